// The list of headwords, and its search.

const headwordLink = (row) => settings.verbLink(row.lemma, row.category);

// The commonest headwords that start as the query does, for as long as any does.
function nearMisses(rows, find, query) {
  const letters = [...query];
  for (
    let length = Math.min(letters.length - 1, 12);
    length >= Math.min(2, letters.length - 1) && length > 0;
    length--
  ) {
    const found = find(rows, letters.slice(0, length).join(""));
    if (found.length) return found.slice(0, 5);
  }
  return [];
}

// A verb is found by its forms too, and with a marker: `took`, `give up`.
function headwordFinder({ headwords, variants }) {
  const alone = finder(headwords, { name: (row) => row.lemma, also: (row) => row.forms, variants });
  const folded = folder(variants);
  const takes = (row, markers) =>
    markers.every((marker) =>
      ` ${folded(`${row.markers ?? ""} ${row.forms ?? ""}`).replaceAll("+", " ")}`.includes(
        ` ${marker}`,
      ),
    );
  return (rows, query, isSorted) => {
    const found = alone(rows, query, isSorted);
    const [first, ...markers] = wordsOf(query);
    return found.length || !markers.length
      ? found
      : alone(rows, first, isSorted).filter((row) => takes(row, markers.map(folded)));
  };
}

// The constructions that a query of several words names, under the headwords.
async function constructionMatches() {
  const data = await load("constructions");
  const find = (data.find ??= constructionFinder(data));
  const found = (query) => (wordsOf(query).length > 1 ? find(data.constructions, query) : []);
  const box = constructionTable(data.constructions, 10);
  const part = el("div", {}, heading("Constructions"), box);
  function show(query) {
    const rows = found(query);
    box.showOnly((all, isSorted) => (isSorted ? find(all, query, true) : rows));
    part.hidden = !rows.length;
    return rows.length > 0;
  }
  return { part, show, best: (query) => found(query)[0] };
}

async function verbsView() {
  const [data, constructions] = await Promise.all([
    load("search"),
    REPORT.hasConstructions && constructionMatches(),
  ]);
  const [rows, find] = [ofChosenCategory(data.headwords), (data.find ??= headwordFinder(data))];
  const noun = wanted("category") ?? REPORT.noun;
  const unlisted = rows.filter((row) => !row.frames).length;
  const box = table({
    key: "verbs",
    rows,
    sortedBy: "Clauses",
    columns: [
      {
        title: capitalised(noun),
        value: (row) => row.lemma,
        cell: (row) => [
          verbLink(row.lemma, row.category),
          row.category !== noun && [" ", tag(row.category)],
        ],
      },
      numberColumn("Clauses", "verb_count"),
      numberColumn("Frames", "frames"),
      { title: "Commonest", kind: "frame quiet long", cell: (row) => row.top.join(" · ") },
    ],
  });
  function hint(query) {
    const near = nearMisses(rows, find, query).map((row) => verbLink(row.lemma, row.category));
    return [
      `${capitalised(noun)}s are listed in their dictionary form.`,
      near.length > 0 && [" Did you mean ", joined(near, ", "), "?"],
    ];
  }
  function linkOf(row, query) {
    // An idiom finds its verb too, but its construction shows more.
    const isOwn = (word) => row && `${row.lemma} ${row.markers ?? ""}`.includes(word);
    const construction = !wordsOf(query).every(isOwn) && constructions && constructions.best(query);
    return construction ? constructionLink(construction) : row && headwordLink(row);
  }
  return [
    el(
      "h1",
      {},
      `${capitalised(noun)}s `,
      small(
        number(rows.length - unlisted),
        unlisted > 0 && `, and ${number(unlisted)} with no accepted entry`,
      ),
    ),
    categoryChoice("verbs"),
    searchOf(box, {
      key: "verbs",
      rows,
      find,
      label: `Find ${withArticle(noun)}`,
      linkOf,
      hint,
      onSearch: constructions?.show,
      autofocus: true,
    }),
    constructions?.part,
  ];
}
