// A headword's page.

function related(lemma, category, entries, links) {
  const others = [
    ...Map.groupBy(
      entries.filter((entry) => entry.category !== category),
      (entry) => entry.category,
    ),
  ];
  const items = [
    ...others.map(([name, own]) =>
      link(
        settings.verbLink(lemma, name),
        `the ${name} `,
        word(lemma),
        ` (${number(sum(own, "count"))})`,
      ),
    ),
    ...links.map((own) => [
      own.link !== "see also" && `${own.link}: `,
      own.is_attested ? verbLink(own.other) : word(own.other),
    ]),
  ];
  return items.length > 0 && el("p", {}, "See also ", joined(items, " · "));
}

const command = (...words) => el("code", {}, ["lexc", ...words].join(" "));
const quoted = (text) =>
  /^[\p{L}\p{M}\p{N}_-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function verbParts(lemma, category, entries, rowsOf) {
  const frames = new Set(entries.map((entry) => entry.frame));
  const own = (table) =>
    rowsOf(table).filter((row) =>
      row.category ? row.category === category : frames.has(row.frame),
    );
  const ifAny = (rows, show) => rows.length > 0 && show(rows);
  const [accepted, others] = [true, false].map((verdict) =>
    entries.filter((entry) => entry.accepted === verdict),
  );
  const rest = (name) =>
    REPORT.isBilingual ? command("align") : command(name, "LEXICON", quoted(lemma));
  const notAccepted = (rows) =>
    fold({
      key: "others",
      open: !accepted.length || rows.some((entry) => entry.frame === wanted("frame")),
      summary: `${counted(rows.length, "frame")}, ${counted(sum(rows, "count"), unitOf(category))}`,
      body: () => entrySections("others", rows, rowsOf),
    });
  return [
    [
      "article",
      "Article",
      "frames merged into patterns: (optional), {one | or another}",
      ifAny(own("articles"), ([row]) => article(row, own("examples"))),
    ],
    ["frames", "Frames", null, ifAny(accepted, frameTable)],
    [
      "sketch",
      "Sketch",
      ["typical words, by logDice; ", rest("sketch"), " has all"],
      ifAny(own("sketch"), sketch),
    ],
    [
      "markers",
      "Arguments and adjuncts",
      [command("teach"), " corrects them"],
      ifAny(own("markers"), markerTable),
    ],
    ["alternations", "Alternations", null, ifAny(own("alternations"), alternationList)],
    [
      "groups",
      `By ${REPORT.by}`,
      "the commonest frame, and those far above ▲ or below ▼ the others' share",
      ifAny(own("groups"), (cells) => groupsOfVerb(cells, own("of_groups"))),
    ],
    [
      "constructions",
      "Constructions",
      "the likeliest idioms first",
      category === "verb" && ifAny(rowsOf("constructions"), constructionsOfVerb),
    ],
    [
      "sentences",
      "Sentences",
      ["a few of each frame, with its typical words by logDice; ", rest("sentences"), " has all"],
      ifAny(accepted, (rows) => entrySections("entries", rows, rowsOf)),
    ],
    ["others", "Not accepted", null, ifAny(others, notAccepted)],
  ];
}

async function verbView({ lemma = (wanted("verb") ?? "").normalize("NFC") }) {
  const rowsOf = await lookUp("verbs", lemma);
  const all = rowsOf("entries");
  if (!all.length) {
    return el(
      "p",
      { class: "notice" },
      `This lexicon has no ${REPORT.noun} “`,
      word(lemma),
      "”. ",
      link(pageLink("verbs", { q: lemma }), "Search for it"),
      ".",
    );
  }
  const { category } =
    all.find((entry) => entry.frame === wanted("frame")) ??
    all.find((entry) => entry.category === wanted("category")) ??
    all[0];
  const entries = all.filter((entry) => entry.category === category);
  document.title = `${joined([lemma, wanted("frame")], " ").join("")} · ${REPORT.title}`;
  return [
    el(
      "h1",
      {},
      word(lemma),
      " ",
      small(
        !REPORT.isBilingual && `${category}, `,
        counted(sum(entries, "count"), unitOf(category)),
      ),
    ),
    wanted("frame") &&
      !all.some((entry) => entry.frame === wanted("frame")) &&
      el(
        "p",
        { class: "notice" },
        word(lemma),
        " has no frame ",
        frameText(wanted("frame")),
        " in this version.",
      ),
    related(lemma, category, all, rowsOf("links")),
    !entries.some((entry) => entry.accepted) &&
      el("p", {}, `No frame of this ${category} was accepted.`),
    sections(verbParts(lemma, category, entries, rowsOf)),
  ];
}
