// A word's senses, and the groups of like sentences that could become some.

import { call } from "../page/server.js";
import {
  button,
  fill,
  fillUnlessTyping,
  form,
  key,
  row,
  savedInput,
  toast,
} from "../page/widgets.js";

const { el, number, quiet } = lexc;

function groupView(group, word) {
  const name = el("input", { required: true, dir: "auto", "aria-label": "The sense's name" });
  name.placeholder = "Name it as a sense";
  const ticks = group.citations.map(() => el("input", { type: "checkbox", checked: true }));
  const sentence = ({ phrases }, n) =>
    el("p", { class: "quoted" }, el("label", {}, ticks[n], " ", lexc.cutSentence(phrases)));
  async function declare() {
    const ticked = group.citations.filter((_, n) => ticks[n].checked);
    if (!ticked.length) return toast("Tick at least one sentence.");
    await word.assign(ticked, name.value.trim());
    made.remove();
  }
  const made = el(
    "div",
    { class: "group" },
    quiet(
      `About ${lexc.counted(group.count, "clause")}: `,
      lexc.frameText(group.frames.join(" · ")),
      group.fillers.length > 0 && [", with ", lexc.word(group.fillers.join(", "))],
    ),
    group.sentences.map(sentence),
    form(declare, row(name, el("button", {}, "Make it a sense"))),
  );
  return made;
}

// `word` has the `lemma`, `assign(citations, name)`, `markSense(name, part, value)` and `showSense(name)`.
export function sensesSection(word) {
  const [list, groups] = [el("div", { id: "senses" }), el("div", { id: "groups" })];
  const close = button("Close the groups", () => fill(groups));
  const propose = button(["Propose groups ", key("O")], async () => {
    const found = await call("dictionary/groups", { lemma: word.lemma });
    fill(
      groups,
      quiet(
        "Name a group, after unticking any sentence that has another meaning. ",
        "A name that is taken adds to that sense.",
      ),
      found.map((group) => groupView(group, word)),
      close,
    );
    groups.querySelector("form input")?.focus({ preventScroll: true });
  });

  function senseRow({ sense, gloss, count, assigned, is_printed: isPrinted }, n) {
    const sentences = button(
      `${lexc.counted(count, "sentence")}${assigned ? `, ${number(assigned)} yours` : ""}`,
      () => word.showSense(sense ?? ""),
      { class: "link" },
    );
    if (!sense) return count > 0 && row(lexc.small("In no sense:"), sentences);
    const input = (value, part, placeholder) =>
      savedInput(value, (typed) => word.markSense(sense, part, typed), {
        placeholder,
        "aria-label": `The ${part} of ${sense}`,
      });
    const absent = "It is not in the article, as none of its sentences is in a printed pattern.";
    return el(
      "div",
      { class: "sense-row" },
      el("span", {}, n < 9 && key(String(n + 1))),
      input(sense, "sense name", "name"),
      input(gloss, "sense gloss", "What it means"),
      sentences,
      !isPrinted && lexc.small(absent),
    );
  }

  const none = "None yet. Name a proposed group, or press “new sense…” under a sentence.";
  const update = (senses) =>
    fillUnlessTyping(list, () =>
      senses.some(({ sense }) => sense) ? senses.map(senseRow) : quiet(none),
    );
  const node = el("section", {}, el("h2", {}, "Senses ", propose), list, groups);
  return { node, update, propose: () => propose.click() };
}
