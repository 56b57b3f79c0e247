// All that an editor can say of one entry.

import { button, field, fill, key, row, select } from "../page/widgets.js";

const { el } = lexc;

// A field for one part of a verdict. Whatever else changes, it keeps what is being written in it.
class PartField {
  #saved = "";
  #shown = "";
  #seen = null;

  constructor(control, part, entry, verdicts) {
    Object.assign(this, { control, part, entry, verdicts });
  }

  get isChanged() {
    return this.control.value.trim() !== this.#shown;
  }

  reset() {
    const written = this.verdicts.written(this.entry, this.part);
    if (this.control.value.trim() !== written) this.control.value = written;
    this.#saved = written;
    // A field drops line breaks, which is no edit.
    this.#shown = this.control.value.trim();
    this.#seen = this.verdicts.of(this.entry) ?? null;
  }

  update() {
    if (!this.isChanged) this.reset();
  }

  save() {
    if (!this.isChanged) return;
    // What someone else wrote here meanwhile was never shown, so the server must refuse this.
    const isOvertaken = this.verdicts.written(this.entry, this.part) !== this.#saved;
    const value = this.control.value.trim();
    this.verdicts.mark(this.entry, this.part, value, isOvertaken ? this.#seen : undefined);
    this.reset();
  }
}

// `actions` are the view's: `decide(decision)`, and `leave(part)`, which takes the focus back.
// `further` has the title and placeholder of any more parts that are typed.
export function entryControls(entry, verdicts, actions, further = {}) {
  const [doubt, signature] = [el("div", {}), lexc.small()];
  const [accept, reject] = [
    ["Accept", "A", "yes"],
    ["Reject", "R", "no"],
  ].map(([title, letter, kind]) =>
    button([`${title} `, key(letter)], () => actions.decide(title.toLowerCase()), { class: kind }),
  );
  const withdraw = button(["Withdraw ", key("U")], () => actions.decide(""));

  function partField(part, control) {
    const made = new PartField(control, part, entry, verdicts);
    control.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") made.save();
      else made.reset();
      update();
      actions.leave(part);
    });
    return made;
  }
  const typed = {
    note: [["Note ", key("N")], "why"],
    gloss: [["Gloss ", key("G")]],
    ...further,
  };
  const texts = Object.entries(typed).map(([part, [, placeholder]]) =>
    partField(part, el("input", { dir: "auto", placeholder, onblur: () => fields[part].save() })),
  );
  const fields = {
    ...Object.fromEntries(texts.map((text) => [text.part, text])),
    // A list changes at each arrow key, so a choice counts only once it is confirmed.
    merge: partField("merge", select([["", "nothing"]], { onchange: () => update() })),
  };
  const confirm = button(["Save the merge ", key("Enter")], confirmMerge, { class: "primary" });
  let otherFrames = [];

  function confirmMerge() {
    fields.merge.save();
    update();
    actions.leave();
  }

  function offerMerges() {
    const { control } = fields.merge;
    const offered = [...control.options].map((option) => option.value);
    for (const frame of new Set([...otherFrames, verdicts.written(entry, "merge")]))
      if (!offered.includes(frame)) control.append(el("option", { value: frame }, frame));
  }

  // Any `frames` are those of the entry's headword.
  function update(frames) {
    otherFrames = frames?.filter((frame) => frame !== entry.frame) ?? otherFrames;
    const { decision, reviewer, date, review } = verdicts.of(entry) ?? {};
    accept.ariaPressed = String(decision === "accept");
    reject.ariaPressed = String(decision === "reject");
    withdraw.disabled = !decision;
    fill(signature, [reviewer, date].filter(Boolean).join(", "));
    fill(doubt, review && el("p", { class: "notice" }, "Look again: ", review));
    offerMerges();
    for (const partField of Object.values(fields)) partField.update();
    confirm.hidden = !fields.merge.isChanged;
  }

  const buttons = row(accept, reject, withdraw, signature);
  const nodes = [
    doubt,
    buttons,
    row(
      texts.map((text) => field(typed[text.part][0], text.control)),
      field(["One pattern with ", key("M")], fields.merge.control),
      confirm,
    ),
  ];
  update();
  return {
    nodes,
    update,
    addButton: (made) => withdraw.after(made),
    focus: (part) => fields[part].control.focus(),
    isBeingEdited: () => Object.values(fields).some(({ control }) => control.matches(":focus")),
    saveTexts: () => texts.forEach((text) => text.save()),
  };
}

const SIGNS = { accept: ["✓", "gained"], reject: ["✕", "lost"] };

// What stands before an entry in a list.
export function verdictSign({ decision, review } = {}) {
  const [sign, kind] = review ? ["?", "sign"] : (SIGNS[decision] ?? []);
  const label = review ? "look again" : decision;
  return el("b", { class: kind, role: sign && "img", "aria-label": label }, sign);
}
