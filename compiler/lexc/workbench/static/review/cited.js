// A sentence of an entry, which can be pinned, banned or taken out.

import { button } from "../page/widgets.js";

const { el } = lexc;
const MARKS = {
  pin: "The dictionary must show it",
  ban: "The dictionary must not show it",
  misparsed: "Its tree is wrong, so it counts for nothing",
};
const keyIn = (citation) => citation.split("#").at(-1);
const has = (verdict, part, citation) =>
  verdict?.[part].some((own) => keyIn(own) === keyIn(citation)) ?? false;

export function citedSentence(example, entry, verdicts, options) {
  const { citation } = example;
  const isMarked = (part) => has(verdicts.of(entry), part, citation);
  const chips = Object.entries(MARKS).map(([part, title]) =>
    button(part, () => verdicts.mark(entry, isMarked(part) ? "unmark" : part, citation), {
      class: "chip",
      title,
      "data-mark": part,
      "aria-pressed": String(isMarked(part)),
    }),
  );
  const attributes = { class: "cited", "data-citation": citation, "data-entry": entry.entry };
  return el("div", attributes, lexc.example(example, options), chips);
}

export function updateChips(place, verdicts) {
  for (const chip of place.querySelectorAll("[data-mark]")) {
    const { entry, citation } = chip.closest(".cited").dataset;
    chip.ariaPressed = String(has(verdicts.of({ entry }), chip.dataset.mark, citation));
  }
}
