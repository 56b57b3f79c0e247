// Each rule, with its text and the words that it took.

// In the order in which they apply, each with what its hits count.
const RULE_KINDS = [
  ["rewrite", "Rewrites", "clause"],
  ["predicate", "Predicates", "clause"],
  ["slot", "Slots", "slot"],
  ["adjunct", "Adjuncts", "word"],
  ["type", "Types", "slot"],
  ["resolve", "Resolutions", "slot"],
  ["label", "Labels", "clause"],
  ["cue", "Cues"],
  ["repair", "Repairs", "dropped slot"],
  ["constraint", "Constraints", "rejected clause"],
  ["frame", "Frames"],
  ["alternation", "Alternations"],
  ["dependent", "Further dependents"],
  ["fixed", "Phrases of idioms"],
  ["free", "Never fixed"],
  ["literal", "Literal fillers"],
  ["correspond", "Correspondences"],
  ["dictionary", "Dictionary"],
  ["order", "Order of slots"],
  ["rename", "Renamed slots"],
  ["pattern", "Patterns"],
  ["attribute", "Attributes"],
  ["set", "Sets"],
  ["table", "Tables"],
];

const titleOf = (rule) => `${rule.kind} ${rule.name}`;
const ruleLinks = (names) =>
  el(
    "span",
    { class: "words" },
    names.map((title) => [ruleLink(title), " "]),
  );

// A definition that `+=` extends has several `statements`.
function ruleRow(statements, unit, { rules, examples }) {
  const [rule] = statements;
  const [title, anchor] = [titleOf(rule), REPORT.ruleAnchors[titleOf(rule)]];
  const place = (own) => `${own.file}:${own.line}`;
  const outcome = (example) =>
    el(
      "small",
      {},
      example.rejected_by ? word(example.lemma) : verbLink(example.lemma, null, example.frame),
      " ",
      frameText(example.frame),
    );
  function body() {
    const users = rules.filter((other) => other.uses.includes(title)).map(titleOf);
    return [
      statements.map((own, n) => [
        n > 0 && el("p", { class: "place" }, el("code", {}, place(own))),
        ruleText(`${anchor}.${n}`, own.text),
      ]),
      rule.uses.length > 0 && quiet("Uses ", ruleLinks(rule.uses)),
      users.length > 0 && quiet("Used by ", ruleLinks(users)),
      examples
        .filter((example) => example.of_rules.includes(title))
        .map((example) =>
          exampleView(example, {
            scope: `${anchor}:`,
            focus: takenBy(example, title),
            note: outcome(example),
          }),
        ),
    ];
  }
  const isTarget = settings.state.has(anchor);
  const size = small(rule.hits != null && `${counted(rule.hits, unit)} · `, place(rule));
  const row = fold({
    key: anchor,
    kind: classes("row", isTarget && "target"),
    open: isTarget,
    summary: [rule.name, " ", size],
    body,
  });
  row.id = anchor;
  return row;
}

async function rulesView() {
  const data = await load("rules");
  const silent = data.rules.filter((rule) => rule.hits === 0).map(titleOf);
  const kinds = RULE_KINDS.map(([kind, title, unit]) => {
    const own = Map.groupBy(
      data.rules.filter((rule) => rule.kind === kind),
      titleOf,
    );
    return (
      own.size > 0 && {
        kind,
        title,
        rows: [...own.values()].map((statements) => ruleRow(statements, unit, data)),
      }
    );
  }).filter(Boolean);
  return [
    el("h1", {}, `Rules of ${REPORT.pack}`),
    el(
      "nav",
      { class: "choices", "aria-label": "On this page" },
      kinds.map(({ kind, title }) => link(`#${kind}`, title)),
    ),
    quiet(
      "In a rule's sentences, the words that it took are outlined.",
      REPORT.isBilingual && " Only clauses with a translation count.",
    ),
    silent.length > 0 &&
      el("section", { id: "silent" }, heading("Never fired"), el("p", {}, ruleLinks(silent))),
    kinds.map(({ kind, title, rows }) => el("section", { id: kind }, heading(title), rows)),
  ];
}
