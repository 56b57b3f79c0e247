// A lexicon's counts by genre, speaker or period.

// A count this far from what is expected is unlikely to be chance.
const [STRIKING_RESIDUAL, BY_ACCIDENT] = [2, 2];
const isHigh = (cell) => cell.residual > STRIKING_RESIDUAL && cell.count > BY_ACCIDENT;
const isLow = (cell) => cell.residual < -STRIKING_RESIDUAL;

const inGroup = (examples) => (frame, group) =>
  examples.filter((own) => own.frame === frame && own.of_group === group);

// A verb needs so many clauses in each of two groups, and a frame this χ², to be listed.
const [LEAST_IN_EACH, BEYOND_CHANCE] = [5, 6.63];

// The frame in which a verb differs most between two groups, as a row for `contrast`.
function differenceOf(cells, groups) {
  const sides = groups.map((group) => cells.filter((cell) => cell.group === group));
  const [total, otherTotal] = sides.map((side) => sum(side, "count"));
  if (Math.min(total, otherTotal) < LEAST_IN_EACH) return [];
  const countIn = (side, frame) => side.find((cell) => cell.frame === frame)?.count ?? 0;
  const gap = ({ frame }) =>
    countIn(sides[0], frame) / total - countIn(sides[1], frame) / otherTotal;
  const [cell] = sides[0].toSorted((a, b) => gap(b) - gap(a));
  const [instead] = sides[1].toSorted((a, b) => gap(a) - gap(b));
  const count = total + otherTotal;
  const pooled = (cell.count + countIn(sides[1], cell.frame)) / count;
  const effect = (gap(cell) * Math.sqrt((total * otherTotal) / (pooled * (1 - pooled)))) / count;
  if (!(count * effect ** 2 > BEYOND_CHANCE)) return [];
  const share = cell.count / total;
  const other = {
    other_group: groups[1],
    other_frame: instead.frame,
    other_share: share - gap(cell),
  };
  return [{ ...cell, ...other, share, count, effect }];
}

function twoGroups(counts, groups, examplesOf) {
  const verbs = Map.groupBy(counts, (cell) => `${cell.lemma} ${cell.category}`).values();
  const rows = [...verbs].flatMap((cells) => differenceOf(cells, groups));
  rows.sort((a, b) => b.count * b.effect ** 2 - a.count * a.effect ** 2);
  return [
    quiet(
      `${counted(rows.length, REPORT.noun)} with a frame that differs at p < 0.01, each tested by itself. `,
      command("compare", "--between"),
      " allows for the number of tests.",
    ),
    list("differs", rows, 15, (row, n) => fold({ ...contrast(row, examplesOf), open: n < 3 })),
  ];
}

function groupChooser(sizes, onChoice) {
  function chooser(key, title) {
    const onchange = ({ target }) => {
      remember(key, target.value);
      onChoice();
    };
    const options = ["", ...sizes.map((row) => row.group)].map((group) =>
      el("option", { value: group, selected: group === wanted(key) }, group || "any"),
    );
    return el("label", {}, title, " ", el("select", { onchange }, options), " ");
  }
  return el("p", {}, chooser("one", "Compare"), chooser("other", "with"));
}

async function groupsView() {
  const { ranking, sizes, counts } = await load("groups");
  const examplesOf = async (lemma) => inGroup((await lookUp("verbs", lemma))("of_groups"));
  const found = el("div", {});
  function draw() {
    const groups = [wanted("one"), wanted("other")];
    const isPair = groups.every(Boolean) && groups[0] !== groups[1];
    found.replaceChildren(
      ...nodes(isPair ? twoGroups(counts, groups, examplesOf) : contrasts(ranking, examplesOf)),
    );
  }
  draw();
  return [
    el("h1", {}, `By ${REPORT.by}`),
    el(
      "p",
      {},
      wordList("sizes", sizes, 30, (row) => [
        word(row.group),
        " ",
        small(counted(row.count, "clause")),
      ]),
    ),
    heading(`${capitalised(REPORT.noun)}s that differ most`),
    sizes.length > 2 && groupChooser(sizes, draw),
    found,
  ];
}

// Each group opens to its frames, with a sentence for each.
function groupsOfVerb(cells, examples) {
  const byGroup = [...Map.groupBy(cells, (cell) => cell.group)].sort(
    ([, a], [, b]) => b[0].total - a[0].total,
  );
  const share = (cell) => [
    frameText(cell.frame),
    " ",
    el(
      "span",
      { class: classes(isHigh(cell) && "gained", isLow(cell) && "lost") },
      percent(cell.count / cell.total),
      isHigh(cell) ? " ▲" : isLow(cell) && " ▼",
    ),
  ];

  function show([group, own]) {
    const seen = own.filter((cell) => cell.count).sort((a, b) => b.count - a.count);
    const notable = [...new Set([seen[0], ...own.filter(isHigh), ...own.filter(isLow)])];
    const frames = () =>
      seen.map((cell) =>
        sideOf(
          [share(cell), " ", small(number(cell.count))],
          inGroup(examples)(cell.frame, group),
          `${group}:`,
        ),
      );
    return fold({
      key: `group:${group}`,
      summary: [
        el("b", {}, word(group)),
        " ",
        small(counted(own[0].total, unitOf(own[0].category))),
        " ",
        el(
          "span",
          { class: "words" },
          notable.map((cell) => [el("span", {}, share(cell)), " "]),
        ),
      ],
      body: frames,
    });
  }
  return list("groups", byGroup, 8, show);
}
