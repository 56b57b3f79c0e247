// One sentence, open below the view: its tree, what the rules make of it, and what they miss.

import { changes, unsaved } from "../editor/buffers.js";
import { offerOwnPack } from "../editor/own_pack.js";
import { wordPicker } from "../search/word_picker.js";
import { linkTo } from "./address.js";
import { call, Latest } from "./server.js";
import { refresh, status, watch } from "./status.js";
import { button, failureBox, fill, row, toast } from "./widgets.js";

const { el, word, withCode } = lexc;
const PAUSE_MS = 700;
const [heading, picker, analysis] = [row(), el("div", {}), el("div", { class: "analysis" })];
const asking = new Latest();
let shown, opener, timer;

const placeOf = ({ file, line, sent_id }) => ({ file, line, sent_id });

function close() {
  asking.cancel();
  drawer.hidden = true;
  opener?.focus();
}

export const drawer = el(
  "aside",
  {
    class: "drawer",
    hidden: true,
    tabindex: -1,
    "aria-label": "Sentence",
    "data-alt": "KeyE",
    onkeydown: (event) => event.key === "Escape" && close(),
    onshortcut: () => (drawer.contains(document.activeElement) ? opener : drawer)?.focus(),
  },
  heading,
  picker,
  analysis,
  button("✕", close, { class: "plain close", "aria-label": "Close the sentence" }),
);

async function addTest(example) {
  if (!status.desk.pack.is_own && !(await offerOwnPack())) return;
  const { file, expected } = await call("rules/add_test", {
    unsaved: unsaved(),
    sentence: placeOf(example),
  });
  await refresh();
  const lines = expected.map((line) => el("div", {}, el("code", {}, line)));
  toast("Added to ", el("a", { href: linkTo({ view: "rules", file, line: "test" }) }, file), lines);
}

const testButton = (example) => button("Make it a test", () => addTest(example));

export const sentenceActions = (example) =>
  example.file &&
  row(
    button("Explain", () => explain(example)),
    testButton(example),
  );

function missItem({ word: id, rule, detail }, sentence) {
  return el(
    "li",
    {},
    id && [el("b", {}, word(sentence.form[id - 1])), " — "],
    lexc.ruleLink(rule),
    ": ",
    withCode(detail),
  );
}

function clauseView(clause, misses, sentence) {
  const own = misses.filter((miss) => miss.verb === clause.id);
  const trace = lexc.trace({ ...clause, file: null, sent_id: "" });
  // The tree above serves every clause.
  trace.firstChild.remove();
  return el(
    "section",
    { class: "clause" },
    el(
      "h3",
      {},
      lexc.verbLink(clause.lemma),
      " ",
      lexc.frameText(clause.frame),
      clause.labels.map((label) => [" ", lexc.tag(label)]),
    ),
    el("p", {}, lexc.sentence(clause)),
    trace,
    own.length > 0 &&
      lexc.fold({
        key: `misses${clause.id}`,
        summary: lexc.counted(own.length, "near miss", "near misses"),
        body: () =>
          el(
            "ul",
            { class: "misses" },
            own.map((miss) => missItem(miss, sentence)),
          ),
      }),
  );
}

function analysisOf({ sentence, clauses, misses }, first) {
  const isFirst = (clause) => Number(clause.id === first);
  const others = misses.filter((miss) => !clauses.some((clause) => clause.id === miss.verb));
  return [
    clauses
      .toSorted((a, b) => isFirst(b) - isFirst(a))
      .map((clause) => clauseView(clause, misses, sentence)),
    !clauses.length && lexc.quiet("The rules find no predicate here."),
    others.length > 0 &&
      el(
        "section",
        { class: "clause" },
        el("h3", {}, "Nearly a predicate"),
        el(
          "ul",
          { class: "misses" },
          others.map((miss) => missItem({ ...miss, word: miss.verb }, sentence)),
        ),
      ),
  ];
}

function load({ withTree }) {
  analysis.ariaBusy = "true";
  const first = shown.id ?? Object.values(shown.nodes ?? {})[0];
  asking.run(
    async (signal) => {
      const found = await call(
        "rules/explain",
        { unsaved: unsaved(), sentence: placeOf(shown) },
        signal,
      );
      if (withTree) fill(picker, wordPicker(found.sentence, first));
      fill(analysis, analysisOf(found, first));
      analysis.ariaBusy = null;
    },
    (failure) => {
      fill(analysis, failureBox(failure));
      analysis.ariaBusy = null;
    },
  );
}

export function explain(example) {
  [shown, opener, drawer.hidden] = [example, document.activeElement, false];
  fill(
    heading,
    el("b", {}, word(example.sent_id ?? `${example.file}:${example.line}`)),
    testButton(example),
  );
  fill(picker, lexc.tree({ slots: [], ...example }));
  fill(analysis);
  drawer.scrollTop = 0;
  drawer.focus();
  opener.scrollIntoView({ block: "nearest" });
  load({ withTree: true });
}

// An answer or a saved rule may change what is shown, and so what a test would expect.
export const followSavedWork = () =>
  watch(
    ({ desk }) => [desk.answers, desk.files, desk.corpus],
    () => drawer.hidden || load({ withTree: !picker.querySelector(".picks") }),
  );

// The explanation follows the rules as they are typed, once the typing pauses.
changes.addEventListener("text", () => {
  clearTimeout(timer);
  timer = setTimeout(() => drawer.hidden || load({ withTree: false }), PAUSE_MS);
});
