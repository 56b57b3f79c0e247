// One entry: its evidence, its sentences, and all that a reviewer can say of it.

import { call } from "../page/server.js";
import { button, field, fill, key, moreOnDemand, row, select } from "../page/widgets.js";

const { el, number, quiet } = lexc;
const keyIn = (citation) => citation.split("#").at(-1);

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

// `actions` are the view's: `decide(decision)`, `show(entry)` and `leave(part)`, which takes the
// focus back.
export function entryCard(entry, verdicts, actions) {
  const verdict = () => verdicts.of(entry) ?? { pin: [], ban: [] };
  const [doubt, signature, sentences, frames] = [
    el("div", {}),
    lexc.small(),
    el("div", { id: "sentences" }),
    el("div", {}),
  ];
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
  const textInput = (part, placeholder) =>
    el("input", { dir: "auto", placeholder, onblur: () => fields[part].save() });
  const fields = {
    note: partField("note", textInput("note", "why")),
    gloss: partField("gloss", textInput("gloss")),
    // A list changes at each arrow key, so a choice counts only once it is confirmed.
    merge: partField("merge", select([["", "nothing"]], { onchange: update })),
  };
  const confirm = button(["Save the merge ", key("Enter")], confirmMerge, { class: "primary" });
  const summary = quiet();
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

  const has = (part, citation) => verdict()[part].some((own) => keyIn(own) === keyIn(citation));

  function sentence(example) {
    const { citation } = example;
    const chip = (part, title) =>
      button(part, () => verdicts.mark(entry, has(part, citation) ? "unmark" : part, citation), {
        class: "chip",
        title,
        "data-citation": citation,
        "aria-pressed": String(has(part, citation)),
      });
    return el(
      "div",
      { class: "cited" },
      lexc.example(example, { scope: "review" }),
      chip("pin", "The dictionary must show it"),
      chip("ban", "The dictionary must not show it"),
    );
  }

  function showAll() {
    const page = (start, size) => call("review/sentences", { entry: entry.entry, start, size });
    fill(sentences, moreOnDemand(page, sentence, { first: 50, step: 200 }));
    actions.leave();
  }

  function frameTable(rows) {
    const columns = [
      {
        title: "Frame",
        cell: (other) =>
          button(lexc.frameText(other.frame), () => actions.show(other), { class: "link" }),
      },
      lexc.numberColumn("Count", "count"),
      lexc.numberColumn("Share", "share", lexc.percent),
      { title: "Status", cell: (own) => (own.accepted ? "accepted" : lexc.small("left out")) },
    ];
    return [
      el("h2", {}, "Frames of ", lexc.word(entry.lemma)),
      lexc.table({
        key: "frames",
        rows,
        columns,
        first: 8,
        rowKind: (other) => other.entry === entry.entry && "own",
      }),
    ];
  }

  function summarise() {
    fill(
      summary,
      `${number(entry.count)} of ${lexc.counted(entry.verb_count, "clause")}, ${lexc.percent(entry.share)}; ${entry.attestation}. `,
      el(
        "span",
        { class: entry.accepted ? "gained" : "lost" },
        entry.accepted ? "In the lexicon" : "Left out",
      ),
      `: ${entry.reason}.`,
    );
  }

  // Any `renewed` is the entry in a later version. The fields stay as they are.
  async function load(signal, renewed) {
    const found = await call("review/evidence", { entry: entry.entry }, signal);
    const figures = found.frames.find((other) => other.entry === entry.entry);
    entry = { ...entry, ...renewed };
    if (figures) summarise();
    else fill(summary, "The latest version no longer has this entry.");
    const all =
      entry.count > found.examples.length &&
      button([`All ${number(entry.count)} sentences `, key("E")], showAll, { class: "more" });
    if (renewed || !sentences.hasChildNodes())
      fill(sentences, found.examples.map(sentence), figures && all);
    fill(frames, found.frames.length > 1 && frameTable(found.frames));
    otherFrames = found.frames.map(({ frame }) => frame).filter((frame) => frame !== entry.frame);
    update();
  }

  function update() {
    const { decision, reviewer, date, review } = verdict();
    [accept.ariaPressed, reject.ariaPressed] = [
      String(decision === "accept"),
      String(decision === "reject"),
    ];
    withdraw.disabled = !decision;
    fill(signature, [reviewer, date].filter(Boolean).join(", "));
    fill(doubt, review && el("p", { class: "notice" }, "Look again: ", review));
    offerMerges();
    for (const partField of Object.values(fields)) partField.update();
    confirm.hidden = !fields.merge.isChanged;
    for (const chip of sentences.querySelectorAll(".chip"))
      chip.ariaPressed = String(has(chip.textContent, chip.dataset.citation));
  }

  const node = el(
    "div",
    {},
    el("h1", {}, lexc.word(entry.lemma), " ", lexc.frameText(entry.frame)),
    summary,
    doubt,
    row(accept, reject, withdraw, signature),
    row(
      field(["Note ", key("N")], fields.note.control),
      field(["Gloss ", key("G")], fields.gloss.control),
      field(["One pattern with ", key("M")], fields.merge.control),
      confirm,
    ),
    sentences,
    frames,
  );
  summarise();
  update();
  return {
    node,
    load,
    update,
    showAll,
    focus: (part) => fields[part].control.focus(),
    isBeingEdited: () => Object.values(fields).some(({ control }) => control.matches(":focus")),
    saveTexts: () => [fields.note, fields.gloss].forEach((text) => text.save()),
  };
}
