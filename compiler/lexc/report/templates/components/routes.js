// A diff's causes, and the routes by which clauses moved. The data are `Group.for_page()`.

// The earlier frame may be in the lexicon no longer.
function movement({ after, movement: words, of_senses }) {
  if (of_senses) return withCode(words);
  return words
    .split("`")
    .map((part, n) => (n % 2 === 0 ? part : part === after ? frameLink(part) : frameText(part)));
}

function movedSentence(example, scope) {
  const focus = [
    ...example.left.map((slot) => ({ id: slot.id, kind: "left", note: `was ${slotLabel(slot)}` })),
    ...example.joined.map((slot) => {
      const was = example.left.find((other) => other.id === slot.id);
      return { id: slot.id, kind: "joined", note: was ? `was ${slotLabel(was)}` : "new" };
    }),
  ];
  return exampleView(example, { scope, focus });
}

function route(own, key) {
  const size = [
    el("b", {}, counted(own.clauses, unitOf(own.category))),
    ` of ${counted(own.verbs, own.category)} `,
  ];
  return el(
    "div",
    { class: "route" },
    el("p", {}, size, movement(own)),
    el(
      "p",
      { class: "verbs" },
      wordList(`${key}.verbs`, own.lemmas, 8, (lemma) => verbLink(lemma, own.category, !own.of_senses && own.after)),
    ),
    own.examples.map((example) => movedSentence(example, `${key}:`)),
  );
}

function edit(rule, key) {
  return [
    el("p", { class: "place" }, el("code", {}, rule.place)),
    rule.diff.length > 0 && ruleDiff(key, rule.diff),
  ];
}

function cause(group, key, { open = true, noun = "verb" } = {}) {
  const size = group.clauses
    ? `${counted(group.clauses, "clause")} of ${counted(group.verbs, noun)}`
    : `${counted(group.gained.length, "entry", "entries")} gained, ${number(group.lost.length)} lost`;
  const named = (title, part, items, show = word) =>
    items.length > 0 &&
    el("p", {}, title && el("b", {}, `${title}: `), wordList(`${key}.${part}`, items, 20, show));
  return fold({
    key,
    kind: "row group",
    open,
    summary: [
      group.causes.map((name) => [tag(name, "decided"), " "]),
      withCode(group.title),
      " ",
      small(size),
    ],
    body: () => [
      named("", "details", group.details),
      group.rules.map((rule, n) =>
        group.rules.length > 1 || !group.clauses
          ? edit(rule, `${key}.edit${n}`)
          : ruleDiff(`${key}.edit`, rule.diff),
      ),
      named("Through", "through", group.through, ruleLink),
      list(`${key}.routes`, group.routes, 4, (own, n) => route(own, `${key}.${n}`)),
      named("Gained", "gained", group.gained),
      named("Lost", "lost", group.lost),
    ],
  });
}

function causes(groups, { key = "cause", noun } = {}) {
  return el(
    "div",
    {},
    list(key, groups, 20, (group, n) => cause(group, `${key}${n}`, { open: n < 3, noun })),
  );
}
