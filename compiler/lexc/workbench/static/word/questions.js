// The questions of Teach that are about one word.

import { call, Latest } from "../page/server.js";
import { button, fill, key, row } from "../page/widgets.js";
import { pairOf, pairTitle, sentencesOf } from "../views/teach.js";

const { el } = lexc;

// An answer is one of the `steps`, after which `onAnswer` is awaited.
export function questionsSection(lemma, steps, onAnswer) {
  const [list, loading] = [el("div", { id: "questions" }), new Latest()];
  const node = el("section", { hidden: true }, el("h2", {}, "Arguments or adjuncts?"), list);

  async function record(pair, seen, answer) {
    await call("teach/answer", { pair: pairOf(pair), seen, answer, examples: [] });
    await onAnswer();
    await load();
  }

  function questionRow(pair, isFirst) {
    const seen = pair.answer ?? null;
    function choice(answer, title, letter) {
      const given = answer === seen ? null : answer;
      const take = () =>
        steps.take(async () => {
          await record(pair, seen, given);
          return () => record(pair, given, seen);
        });
      const attributes = { class: "chip", "aria-pressed": String(answer === seen) };
      return button([title, isFirst && [" ", key(letter)]], take, {
        ...attributes,
        "data-answer": isFirst && String(answer),
      });
    }
    const sentences = lexc.fold({
      key: `question:${lemma}:${pair.marker}`,
      summary: pairTitle(pair),
      body: () => sentencesOf(pair),
    });
    const choices = row(choice(true, "argument", "Y"), choice(false, "adjunct", "T"));
    return el("div", { class: "asked" }, sentences, choices);
  }

  const load = () =>
    loading.run(
      async (signal) => {
        const { open, answers } = await call("dictionary/questions", { lemma }, signal);
        node.hidden = !open.length && !answers.length;
        fill(
          list,
          open.map((pair, n) => questionRow(pair, n === 0)),
          answers.map((pair) => questionRow(pair, false)),
        );
      },
      () => (node.hidden = true),
    );

  const answer = (value) => list.querySelector(`[data-answer=${value}]`)?.click();
  return { node, load, keys: { y: () => answer(true), t: () => answer(false) } };
}
