// A headword's article, as `dictionary/composition.py` makes it.

function patternSlot({ choices, optional, is_head }) {
  const texts = joined(
    choices.map(({ text }) =>
      is_head || text === JOINT || text === PREDICATE ? text : slotChip(text),
    ),
    " | ",
  );
  const slot = choices.length > 1 ? ["{", texts, "}"] : texts;
  return optional ? ["(", slot, ")"] : slot;
}

// Slots that look alike go by their function.
function typicalWords({ slots }) {
  const choices = slots.flatMap((slot) => slot.choices);
  const name = (own) =>
    choices.filter((other) => other.text === own.text).length > 1 ? own.function : own.text;
  const filled = choices.filter((own) => Object.keys(own.fillers).length);
  const show = (own) => [
    frameText(name(own)),
    " ",
    el("span", { class: "typical" }, joined(Object.keys(own.fillers).map(word), ", ")),
  ];
  return filled.length > 0 && quiet(joined(filled.map(show), "; "));
}

function slotRoles({ slots }) {
  const having = slots.flatMap((slot) => slot.choices).filter((own) => own.role);
  const show = (own) => [frameText(own.text), " ", word(own.role)];
  return having.length > 0 && quiet(joined(having.map(show), "; "));
}

const clausesOf = (patterns) =>
  patterns.flatMap((pattern) => Object.values(pattern.frames)).reduce((a, b) => a + b);

function patternView(pattern, place, examples, unit) {
  const frames = Object.entries(pattern.frames);
  const clauses = counted(
    frames.reduce((total, [, count]) => total + count, 0),
    unit,
  );
  const covered = frames.map(([frame, count]) =>
    el("span", {}, placeLink({ frame }, frameText(frame)), " ", small(number(count))),
  );
  const own = examples.filter(
    (example) => example.pattern === pattern.index && Object.hasOwn(pattern.frames, example.frame),
  );
  return el(
    "div",
    { class: "pattern", "data-number": place },
    el(
      "p",
      {},
      pattern.sense && pattern.subentry && [el("b", {}, word(pattern.subentry)), " "],
      el("span", { class: "frame slots" }, joined(pattern.slots.map(patternSlot), " ")),
      " ",
      pattern.reading && [el("i", {}, word(pattern.reading)), " "],
      pattern.mostly_passive && [small("mostly passive"), " "],
      pattern.gloss && ["‘", el("bdi", {}, pattern.gloss), "’ "],
      small(frames.length > 1 ? clauses : placeLink({ frame: frames[0][0] }, clauses)),
    ),
    frames.length > 1 && el("p", { class: "words quiet" }, joined(covered, " ")),
    pattern.with_kinds && quiet(word(pattern.with_kinds)),
    pattern.sense && slotRoles(pattern),
    typicalWords(pattern),
    own
      .sort((a, b) => a.quoted - b.quoted)
      .map((example) => exampleView(example, { scope: "article:" })),
  );
}

function minorView({ frames, subentry, sense }) {
  const [[frame, count]] = Object.entries(frames);
  const title = [sense, subentry].map((text) => text && [word(text), " "]);
  return el("span", {}, title, placeLink({ frame }, frameText(frame)), " ", small(number(count)));
}

function article(row, examples) {
  const section = (key, patterns, first) =>
    list(key, patterns, first, (pattern, n) =>
      patternView(pattern, n + 1, examples, unitOf(row.category)),
    );
  const all = JSON.parse(row.patterns).map((pattern, index) => ({ ...pattern, index }));
  const minor = all.filter((pattern) => pattern.minor);
  const bySubentry = Map.groupBy(
    all.filter((pattern) => !pattern.minor && !pattern.sense),
    (pattern) => pattern.subentry,
  );
  const subentries = [...bySubentry].filter(([title]) => title);
  const subentry = ([title, patterns]) => {
    const clauses = clausesOf(patterns);
    return fold({
      key: `subentry:${title}`,
      open: !bySubentry.has(null),
      summary: [
        el("b", { class: "construction" }, word(title)),
        " ",
        small(counted(clauses, unitOf(row.category))),
      ],
      body: () => section(`subentry:${title}`, patterns, 5),
    });
  };
  const senses = Map.groupBy(
    all.filter((pattern) => !pattern.minor && pattern.sense),
    (pattern) => pattern.sense,
  );
  const sense = ([name, patterns], n) => {
    const gloss = patterns[0].sense_gloss;
    const clauses = clausesOf(all.filter((pattern) => pattern.sense === name));
    return fold({
      key: `sense:${name}`,
      open: n < 3,
      summary: [
        el("b", {}, word(name)),
        gloss && [" ‘", el("bdi", {}, gloss), "’"],
        " ",
        small(counted(clauses, unitOf(row.category))),
      ],
      body: () => section(`sense:${name}`, patterns, 5),
    });
  };
  return [
    senses.size > 0 && list("senses", [...senses], 12, sense),
    senses.size > 0 && bySubentry.size > 0 && quiet("In no sense:"),
    section("article", bySubentry.get(null) ?? [], 5),
    list("subentries", subentries, 6, subentry),
    minor.length > 0 &&
      el("p", { class: "words quiet" }, "Also attested: ", joined(minor.map(minorView), "; ")),
  ];
}
