// What changed between two versions, or how two corpora differ.

const SIDES = ["before", "after"];
const ofItsVerb = (row, side) => [
  number(row[side]),
  " ",
  small(`of ${number(row[`verb_${side}`])}`),
];
const shareOn = (row, side) => row[side] / (row[`verb_${side}`] || 1);
const changedVerb = (row) =>
  row.verb_after
    ? verbLink(row.lemma, row.category, row.after ? row.frame : null)
    : word(row.lemma);

async function examplesOfSides(lemma, sides) {
  const rowsOf = await lookUp("shifts", lemma);
  return (frame, name) =>
    rowsOf(SIDES[sides.findIndex((side) => side.name === name)]).filter(
      (own) => own.frame === frame,
    );
}

function shift(row, sides, open) {
  const key = `shift:${row.entry}`;
  async function body() {
    const of = await examplesOfSides(row.lemma, sides);
    const examplesIn = (name) => of(row.frame, name).filter(({ entry }) => entry === row.entry);
    const side = ({ name }, n) =>
      sideOf([word(name), ": ", ofItsVerb(row, SIDES[n])], examplesIn(name), `${key}:${n}:`);
    return el("div", { class: "sides" }, sides.map(side));
  }
  const shares = sides.map(({ name }, n) => [
    n ? ", " : " is ",
    `${percent(shareOn(row, SIDES[n]))} in `,
    word(name),
  ]);
  return fold({ key, open, summary: [headword(row), " ", frameText(row.frame), shares], body });
}

function changeTable({ entries, sides, ranking, variants }) {
  const count = (side, n) => ({
    title: ranking ? sides[n].name : capitalised(side),
    kind: "n",
    value: (row) => row[side],
    cell: (row) => ofItsVerb(row, side),
  });
  const why = (row) =>
    row.verdict_changed_by === "threshold" ? "only crossed a threshold" : row.causes.join(", ");
  const significance = (row) =>
    row.significant && [
      " ",
      el("span", { class: "tag decided", title: `q = ${row.q}` }, "significant"),
    ];
  const box = table({
    key: "entries",
    rows: entries,
    first: 25,
    columns: [
      { title: capitalised(REPORT.noun), value: (row) => row.lemma, cell: changedVerb },
      { title: "Frame", value: (row) => row.frame, cell: (row) => frameText(row.frame) },
      ...SIDES.map(count),
      ranking
        ? { title: "Difference", cell: significance }
        : {
            title: "Change",
            value: (row) => row.status,
            cell: (row) => [el("span", { class: row.status }, row.status), significance(row)],
          },
      !ranking && { title: "Cause", value: why, cell: why },
    ],
  });
  return searchOf(box, {
    key: "entries",
    rows: entries,
    find: finder(entries, { name: (row) => row.lemma, also: (row) => row.frame, variants }),
    label: `Find ${withArticle(REPORT.noun)} or a frame`,
    linkOf: (row) => row?.verb_after && settings.verbLink(row.lemma, row.category),
    hint: () =>
      ranking
        ? "Both sides have the same counts for it, or neither has it."
        : "No entry of it changed.",
  });
}

// `give subject object:call` has the fixed word `call`.
function parsedConstruction(text) {
  const [lemma, ...slots] = text.match(/(?:[^\s(]|\([^)]*\)?)+/g);
  const slot = (own) =>
    /^(?<name>(?:[^:(]|\(.*?\))*)(?::(?<filler>.*))?$/s.exec(own)?.groups ?? { name: own };
  return { lemma, slots: slots.map(slot) };
}

function constructionChanges({ constructions, sides, ranking }) {
  const name = (row) => [
    constructionName(parsedConstruction(row.construction)),
    " ",
    openSlots(parsedConstruction(row.construction)),
  ];
  const counts = SIDES.map((side, n) =>
    numberColumn(ranking ? sides[n].name : capitalised(side), side),
  );
  const columns = [
    { title: "Construction", value: (row) => row.construction, cell: name },
    ...counts,
  ];
  return table({ key: "constructions", rows: constructions, first: 15, columns });
}

function verbChanges({ verbs, sides, ranking }, gained) {
  const rows = verbs.filter((row) => row.gained === gained);
  const title = ranking
    ? `Only ${sides[Number(gained)].name} has entries for`
    : `${capitalised(REPORT.noun)}s ${gained ? "gained" : "lost"}`;
  const show = (row) => [
    row.after ? verbLink(row.lemma, row.category) : word(row.lemma),
    row.category !== REPORT.noun && [" ", tag(row.category)],
    " ",
    small(number(Math.max(row.before, row.after))),
  ];
  return [
    gained ? "gained" : "lost",
    title,
    number(rows.length),
    rows.length > 0 && el("p", {}, wordList(gained ? "gained" : "lost", rows, 40, show)),
  ];
}

const idleRules = (rules) =>
  list("idle", rules, 20, (rule, n) =>
    fold({
      key: `idle${n}`,
      summary: [titleOf(rule), " ", small(rule.status)],
      body: () => edit(rule, `idle${n}`),
    }),
  );

function changesLead({ entries, sides, ranking, idle }, real) {
  if (ranking) {
    const sizes = sides.map((side, n) => [
      n ? " " : "",
      word(side.name),
      ` has ${counted(side.words, "word")} and ${counted(side.clauses, "clause")}.`,
    ]);
    return [
      el("h1", {}, word(sides[0].name), " compared with ", word(sides[1].name)),
      el(
        "p",
        { class: "lead" },
        sizes,
        ` The two corpora give ${counted(real.length, "entry", "entries")} clearly other shares.`,
      ),
      idle.length > 0 &&
        el("p", { class: "notice" }, "The rules differ too, and may be the cause of what follows."),
    ];
  }
  const count = (status) => entries.filter((row) => row.status === status).length;
  const chance = real.length
    ? `Of all these, ${counted(real.length, "change is", "changes are")}`
    : "None of these changes is";
  const summary = `${counted(count("gained"), "entry", "entries")} gained, ${number(count("lost"))} lost and ${number(count("shifted"))} with another count. ${chance} too large for chance.`;
  return [
    el("h1", {}, "Changes ", small(word(sides[0].name), " → ", word(sides[1].name))),
    el("p", { class: "lead" }, entries.length ? summary : "No entry changed."),
  ];
}

async function changesView() {
  const data = await load("changes");
  const { entries, sides, ranking, groups, idle, constructions } = data;
  const real = entries.filter((row) => row.significant);
  const parts = [
    [
      "differs",
      `${capitalised(REPORT.noun)}s that differ most`,
      null,
      ranking && contrasts(ranking, (lemma) => examplesOfSides(lemma, sides)),
    ],
    [
      "causes",
      "By cause",
      "words that joined or left a frame are outlined",
      groups.length > 0 && causes(groups, { noun: REPORT.noun }),
    ],
    [
      "shifts",
      ranking ? "Entries with other shares" : "Real shifts",
      "too large for chance; the surest first",
      real.length > 0 &&
        list("shifts", real, 15, (row, n) => shift(row, sides, Boolean(ranking) && n < 1)),
    ],
    [
      "idle",
      ranking ? "Rules that differ" : "Changed, but gave no clause another frame",
      null,
      idle.length > 0 && idleRules(idle),
    ],
    verbChanges(data, true),
    verbChanges(data, false),
    [
      "constructions",
      "Constructions",
      "with another count; 0 is not on the list",
      constructions.length > 0 && constructionChanges(data),
    ],
    [
      "entries",
      "All entries",
      `${number(entries.length)} differ; the largest shifts first`,
      entries.length > 0 && changeTable(data),
    ],
  ];
  return [changesLead(data, real), sections(parts)];
}
