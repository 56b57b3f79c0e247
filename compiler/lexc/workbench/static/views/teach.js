// The questions of `lexc teach`: is this verb's marker that of an argument?

import { askToBuild, firstBuild } from "../page/builds.js";
import { call, Failure, Latest } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { Steps } from "../page/undo.js";
import {
  button,
  capitalised,
  failureBox,
  fill,
  key,
  moreOnDemand,
  notSavedBox,
  row,
} from "../page/widgets.js";

const { el, counted, quiet, word } = lexc;
const SENTENCES = 5;
export const pairOf = ({ category, verb, marker }) => ({ category, verb, marker });
export const pairTitle = ({ category, verb, marker }) => [
  word(verb),
  category !== "verb" && [" ", lexc.tag(category)],
  " + ",
  marker ? word(marker) : "a bare phrase",
];

export function sentencesOf(question) {
  const show = (example) =>
    lexc.example(example, { scope: "teach", focus: [{ id: example.word, note: "?" }] });
  return moreOnDemand(
    (start, size) => call("teach/sentences", { pair: pairOf(question), start, size }),
    show,
    { first: SENTENCES, step: 20 },
  );
}

export function teachView() {
  const [card, sentences, answered] = [
    el("div", { id: "question" }),
    el("div", {}),
    el("div", { id: "answers" }),
  ];
  const [steps, asking, skipped] = [new Steps(), new Latest(), []];
  const choices = [
    button(["An argument ", key("Y")], () => answer(true), { class: "yes" }),
    button(["An adjunct ", key("N")], () => answer(false), { class: "no" }),
    button(["Skip ", key("S")], skip),
  ];
  const controls = row(choices, steps.button);
  const trouble = el("div", {});
  const parts = [card, controls, trouble, sentences, answered];
  const node = el("div", { class: "page", tabindex: -1 }, parts);
  let current;
  // The steps that are under way, each of which may bring another question.
  let underWay = 0;

  const record = (pair, seen, given, examples = []) =>
    call("teach/answer", { pair: pairOf(pair), seen, answer: given, examples });

  // A key counts only for the question that is on the screen.
  async function answer(isArgument) {
    if (!current || underWay) return;
    const [pair, examples] = [
      current,
      [...sentences.querySelectorAll("summary .sentence")]
        .slice(0, 3)
        .map((own) => own.textContent.trim()),
    ];
    await change(pair, null, isArgument, examples);
  }

  function waitingFor(step) {
    underWay += 1;
    return step.finally(() => (underWay -= 1));
  }

  // After a failure the question stays, unless someone else has answered it.
  async function save(pair, seen, given, examples) {
    try {
      await record(pair, seen, given, examples);
    } catch (failure) {
      if (failure.isConflict) await load();
      throw failure;
    }
    await load();
  }

  function change(pair, seen, given, examples) {
    const step = steps.take(async () => {
      fill(trouble);
      try {
        await save(pair, seen, given, examples);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        return fill(trouble, notSavedBox(["The answer on ", pairTitle(pair)], failure));
      }
      return () => waitingFor(save(pair, given, seen));
    });
    return waitingFor(step);
  }

  function skip() {
    if (!current || underWay) return;
    const step = steps.take(async () => {
      skipped.push(pairOf(current));
      await load();
      return () => {
        skipped.pop();
        return waitingFor(load());
      };
    });
    return waitingFor(step);
  }

  function answerTable(rows) {
    const columns = [
      { title: "Question", value: (own) => own.verb, cell: pairTitle },
      {
        title: "Answer",
        value: (own) => String(own.answer),
        cell: (own) => (own.answer ? "an argument" : "an adjunct"),
      },
      {
        title: "",
        cell: (own) =>
          row(
            button("Reverse", () => change(own, own.answer, !own.answer), { class: "link" }),
            button("Withdraw", () => change(own, own.answer, null), { class: "link" }),
          ),
      },
    ];
    return [
      el(
        "h2",
        {},
        counted(rows.length, "answer"),
        " ",
        button("Apply them in a build", askToBuild, { class: "link" }),
      ),
      lexc.table({ key: "answers", rows: rows.toReversed(), columns, first: 8 }),
    ];
  }

  function draw({ question, open, answers }) {
    const isSame =
      current && question && JSON.stringify(pairOf(current)) === JSON.stringify(pairOf(question));
    current = question;
    controls.hidden = false;
    for (const choice of choices) choice.disabled = !question;
    fill(answered, answers.length > 0 && answerTable(answers));
    if (!isSame) fill(sentences, question && sentencesOf(question));
    if (!question) return fill(card, el("h1", {}, "Nothing is left in doubt"));
    fill(
      card,
      quiet(
        `Does the marked phrase belong in the entry, as in “wait for the bus”, or is it free, as in “wait for an hour”? ${counted(open, "question is", "questions are")} open; the first twenty matter most.`,
      ),
      el("h1", { "aria-live": "polite" }, pairTitle(question)),
      el(
        "p",
        {},
        lexc.prose(question.reason),
        `. lexc gives it a chance of ${lexc.percent(question.probability)} of being an argument.`,
      ),
    );
  }

  function instead(content) {
    [current, controls.hidden] = [null, true];
    for (const part of [sentences, answered]) fill(part);
    fill(card, content);
  }

  // The question on the screen is never changed unasked, or a key would answer an unread one.
  async function load({ keepsQuestion = false } = {}) {
    if (!status.desk.version) return instead(firstBuild());
    await asking.run(
      async (signal) => {
        const found = await call("teach/question", { skipped }, signal);
        draw(keepsQuestion && current ? { ...found, question: current } : found);
      },
      (failure) => instead(failureBox({ ...failure, message: capitalised(failure.message) })),
    );
  }

  let isOpening = false;
  const catchUp = watchWhileShown(
    node,
    (desk) => [desk.version, desk.answers],
    () => underWay || (isOpening ? waitingFor(load()) : load({ keepsQuestion: true })),
  );
  function show() {
    isOpening = true;
    catchUp();
    isOpening = false;
    node.focus();
  }
  return {
    node,
    show,
    keys: { y: () => answer(true), n: () => answer(false), s: skip, z: () => steps.undo() },
  };
}
