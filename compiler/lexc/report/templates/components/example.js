// A sentence that opens to its tree, the rules behind each slot, and its source.

const formOf = (example, id) => el("b", {}, id ? word(example.form[id - 1]) : "unexpressed");
const titles = (...rules) => rules.filter(([, name]) => name).map((rule) => rule.join(" "));

// Each word that a rule acted on, with the titles of those rules.
function steps(example) {
  // The second predicate of a pair of clauses has a place in the frame, but is no slot.
  const second = example.slots.find((slot) => slot.type === PREDICATE && !slot.slot);
  const packOf = (name) => name?.split("/")[0];
  const ofClause = [
    ["predicate", example.predicate],
    ["predicate", second?.rule],
    ...(example.label_rules ?? []).map((name) => ["label", name]),
    ["constraint", example.rejected_by],
  ];
  const isSecond = ([, name]) => Boolean(second?.rule) && packOf(name) === packOf(second.rule);
  const ofSlot = (slot) =>
    slot === second
      ? { ...slot, rules: titles(...ofClause.filter(isSecond)) }
      : {
          ...slot,
          label: slotLabel(slot),
          rules: titles(
            ["slot", slot.rule],
            ["type", slot.type_rule],
            ["resolve", slot.resolve_rule],
          ),
        };
  const ofAdjunct = (own) => ({
    ...own,
    isLeftOut: true,
    rules: titles([own.type ? "slot" : "adjunct", own.rule], ["repair", own.dropped_by]),
  });
  const all = [
    { id: example.id, rules: titles(...ofClause.filter((rule) => !isSecond(rule))) },
    ...example.slots.map(ofSlot),
    ...(example.adjuncts ?? []).map(ofAdjunct),
  ];
  return all.filter((step) => step.rules.length);
}

// The words that a rule took, as the `focus` of a sentence.
function takenBy(example, title) {
  if (title.startsWith("rewrite "))
    return (example.original ?? []).map(({ id }) => ({ id, isAlone: true }));
  const own = steps(example).filter((step) => step.rules.includes(title));
  return own.map(({ id, isLeftOut }) => ({ id, note: isLeftOut ? "left out" : null }));
}

function stepItem(example, step) {
  const what = step.isLeftOut ? "Left out" : step.label ? slotChip(step.label) : "Predicate";
  const why =
    step.reason &&
    el(
      "div",
      { class: "quiet" },
      prose(`An argument with probability ${step.probability.toFixed(2)}: ${step.reason}`),
    );
  return el(
    "li",
    {},
    what,
    " ",
    formOf(example, step.id),
    " — ",
    joined(
      step.rules.map((title) => ruleLink(title)),
      ", ",
    ),
    why,
  );
}

// The tree is the one that the rules saw, which need not be the one in the cited file.
function differences(example) {
  const rewrites = joined(
    (example.rewrites ?? []).map((name) => ruleLink(`rewrite ${name}`)),
    ", ",
  );
  const was = (example.original ?? []).map(({ id, head, deprel, upos }) => [
    formOf(example, id),
    ` as ${upos}, `,
    el("code", {}, deprel),
    head ? [" of ", word(example.form[head - 1])] : null,
  ]);
  const before = settings.isConverted ? "Before that it had " : "The file has ";
  return [
    settings.isConverted && quiet("A label scheme converted this tree from the file's."),
    rewrites.length > 0 &&
      el(
        "p",
        { class: "rewrites" },
        "This is the sentence after ",
        rewrites,
        ". ",
        was.length ? [before, joined(was, "; "), "."] : "The file's annotation differs.",
      ),
  ];
}

function trace(example, focus = []) {
  const place = example.file && `${example.file}:${example.line}`;
  const source =
    !place || example.sent_id === place ? example.sent_id : `${example.sent_id} (${place})`;
  const items = steps(example).map((step) => stepItem(example, step));
  return el(
    "div",
    { class: "trace" },
    tree(example, { focus }),
    el("ul", {}, items),
    differences(example),
    quiet(source),
    settings.actions(example),
  );
}

// `scope` tells apart the places where one page shows the same sentence. `note` follows it.
function exampleView(example, { scope = "", focus = [], note } = {}) {
  const labels = (example.labels ?? []).map((label) => [" ", tag(label)]);
  const line = sentence(example, focus);
  return fold({
    key: `${scope}${example.sent_id}/${example.id}`,
    kind: "example",
    summary: [line, el("span", { class: "notes" }, note, labels)],
    body: () => trace(example, focus),
  });
}
