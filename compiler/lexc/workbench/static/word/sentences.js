// The sentences of an entry or a sense, each of which can be marked or given a sense.

import { call, Latest } from "../page/server.js";
import { button, dialog, failureBox, field, fill, form, key, row } from "../page/widgets.js";
import { citedSentence, updateChips } from "../review/cited.js";

const { el, number } = lexc;
const [FIRST, STEP] = [12, 50];

function askForName(assign) {
  const name = el("input", { required: true, autofocus: true, dir: "auto", placeholder: "manage" });
  function submit() {
    box.close();
    return assign(name.value.trim());
  }
  const submitButton = el("button", { class: "primary" }, "Declare it");
  const box = dialog("A new sense", form(submit, row(field("Its name", name), submitButton)));
}

// `word` has the `lemma`, the `senses()` by name, and `assign(citations, name)`.
export function sentenceList(word, verdicts) {
  const [list, loading] = [el("div", { id: "sentences" }), new Latest()];
  const more = button("", () => load(size + STEP), { class: "more", hidden: true });
  let [wanted, size] = [null, FIRST];

  function senseChips({ citation, in_sense: sense, sense_by: by, sense_probability: chance }) {
    const isAssigned = by === "editor";
    const chip = (name, n) => {
      const isOwn = name === sense;
      const guess = isOwn && !isAssigned && ` ${lexc.percent(chance)}`;
      const choose = () => word.assign([citation], isOwn && isAssigned ? "" : name);
      return button([n < 9 && [key(String(n + 1)), " "], lexc.word(name), guess], choose, {
        class: isOwn && !isAssigned ? "chip guessed" : "chip",
        "data-sense": n + 1,
        "aria-pressed": String(isOwn && isAssigned),
      });
    };
    const declare = () => askForName((name) => word.assign([citation], name));
    return row(word.senses().map(chip), button("new sense…", declare, { class: "chip new" }));
  }

  function item(example) {
    const entry = { entry: example.entry, lemma: word.lemma, frame: example.frame };
    const note = !wanted.entry && [" ", lexc.frameText(example.frame)];
    const made = citedSentence(example, entry, verdicts, { scope: "word", note });
    made.append(senseChips(example));
    return made;
  }

  const current = () => document.activeElement.closest("#sentences .cited");

  function draw({ examples, total }) {
    const items = [...list.children];
    const [place, cited] = [items.indexOf(current()), current()?.dataset.citation];
    fill(list, examples.map(item), !total && lexc.quiet("No sentence."));
    const kept = [...list.children].find((other) => other.dataset.citation === cited);
    (kept ?? list.children[place])?.querySelector("summary")?.focus({ preventScroll: true });
    list.ariaBusy = null;
    more.hidden = size >= total;
    more.textContent = `Show ${number(Math.min(STEP, total - size))} more of ${number(total - size)}`;
  }

  function load(longer = size) {
    size = longer;
    list.ariaBusy = "true";
    const shown = [...list.querySelectorAll(".cited")].map(({ dataset }) => dataset.citation);
    const given = { lemma: word.lemma, entry: null, sense: null, ...wanted, start: 0, size, shown };
    return loading.run(
      async (signal) => draw(await call("dictionary/sentences", given, signal)),
      (failure) => {
        fill(list, failureBox(failure));
        list.ariaBusy = null;
      },
    );
  }

  // `chosen` has an `entry` or a `sense`.
  function show(chosen) {
    wanted = chosen;
    fill(list);
    more.hidden = true;
    return load(FIRST);
  }

  function move(step) {
    const items = [...list.querySelectorAll(".cited")];
    items[Math.max(0, items.indexOf(current()) + step)]?.querySelector("summary").focus();
  }

  const press = (selector) => current()?.querySelector(selector)?.click();
  const digits = [..."123456789"].map((digit) => [digit, () => press(`[data-sense="${digit}"]`)]);
  const keys = {
    ".": () => move(1),
    ",": () => move(-1),
    p: () => press("[data-mark=pin]"),
    b: () => press("[data-mark=ban]"),
    x: () => press("[data-mark=misparsed]"),
    0: () => press(".chip.new"),
    ...Object.fromEntries(digits),
  };
  return { nodes: [list, more], show, load, keys, update: () => updateChips(list, verdicts) };
}
