// A word's entries, with one of them open for editing.

import { button, field, fill, fillUnlessTyping, key, row, savedInput } from "../page/widgets.js";
import { entryControls, verdictSign } from "../review/controls.js";

const { el, number } = lexc;

// A reason that says how often it was seen needs nothing before it.
const grounds = ({ attestation, reason }) =>
  reason.startsWith("seen ") ? `${reason}.` : `${attestation}; ${reason}.`;

// `onOpen(entry)` is told which entry's sentences to show.
export function entriesSection(verdicts, onOpen) {
  const list = el("div", { id: "entries", role: "listbox", tabindex: 0, "aria-label": "Entries" });
  const [place, reason, ofSenses] = [el("div", { id: "controls" }), lexc.quiet(), row()];
  const split = button(["Keep it apart ", key("S")], toggleSplit, {
    title: "Give it a pattern of its own",
  });
  let [word, current, controls] = [{ entries: [] }, null, null];

  function toggleSplit() {
    return current && verdicts.mark(current, "split", verdicts.of(current)?.split ? "" : "yes");
  }

  const decide = (decision) => current && verdicts.mark(current, "decision", decision);
  const indexOf = (entry) => word.entries.findIndex((other) => other.entry === entry?.entry);

  function whereItStands(entry) {
    const patterns = word.patterns.filter(({ frames }) => frames.includes(entry.frame));
    if (!patterns.length) return "left out";
    return patterns.every((pattern) => pattern.is_minor) ? "also attested" : "";
  }

  function item(entry, n) {
    return el(
      "div",
      {
        role: "option",
        id: `frame${n}`,
        class: !entry.accepted && "out",
        "aria-selected": String(entry.entry === current?.entry),
        onclick: () => open(entry),
      },
      verdictSign(verdicts.of(entry)),
      el("span", {}, lexc.frameText(entry.frame), " ", lexc.small(whereItStands(entry))),
      lexc.small(number(entry.count)),
    );
  }

  const rolesOf = (entry) =>
    entry.slots
      .flatMap((slot, n) => (/^[VNA]$/.test(slot) ? [] : (entry.roles?.[n] ?? "_")))
      .join(" ");

  function senseRoles(entry) {
    return (entry.senses ?? []).map(({ sense }) => {
      const save = (roles) => verdicts.mark({ ...entry, sense }, "roles", roles);
      const input = savedInput(word.roles[`${entry.entry} ${sense}`], save, {
        placeholder: rolesOf(entry),
      });
      return field(["Roles in ", lexc.word(sense)], input);
    });
  }

  function draw() {
    fill(list, word.entries.map(item));
    list.setAttribute("aria-activedescendant", `frame${indexOf(current)}`);
    const entry = word.entries[indexOf(current)];
    fill(reason, entry ? grounds(entry) : "It has no clause any more.");
    if (entry) fillUnlessTyping(ofSenses, () => senseRoles(entry));
    split.ariaPressed = String(Boolean(current && verdicts.of(current)?.split));
    controls?.update(word.entries.map(({ frame }) => frame));
  }

  function open(entry) {
    if (!entry) return;
    controls?.saveTexts();
    current = entry;
    controls = entryControls(
      entry,
      verdicts,
      { decide, leave: () => list.focus({ preventScroll: true }) },
      {
        place: [["Its number ", key("L")], "1, 2, … or minor"],
        roles: [["Roles ", key("E")], rolesOf(entry)],
        obligatory: ["Obligatory slots"],
      },
    );
    controls.addButton(split);
    fill(ofSenses);
    fill(place, el("h3", {}, lexc.frameText(entry.frame)), reason, controls.nodes, ofSenses);
    draw();
    const shown = list.children[indexOf(entry)];
    list.scrollTop = shown.offsetTop - (list.clientHeight - shown.offsetHeight) / 2;
    onOpen(entry);
  }

  // `wanted` is the id of the entry to open first.
  function update(renewed = word, wanted) {
    word = renewed;
    if (current) return draw();
    open(word.entries.find(({ entry }) => entry === wanted) ?? word.entries[0]);
  }

  function move(step) {
    open(word.entries[indexOf(current) + step]);
    list.focus({ preventScroll: true });
  }

  const focusing = Object.entries({ n: "note", g: "gloss", m: "merge", l: "place", e: "roles" });
  const keys = {
    arrowdown: () => move(1),
    j: () => move(1),
    arrowup: () => move(-1),
    k: () => move(-1),
    a: () => decide("accept"),
    r: () => decide("reject"),
    u: () => decide(""),
    s: toggleSplit,
    ...Object.fromEntries(focusing.map(([letter, part]) => [letter, () => controls?.focus(part)])),
  };
  return {
    node: el("section", {}, el("h2", {}, "Entries"), list, place),
    keys,
    update,
    openFrame: (frame) => open(word.entries.find((entry) => entry.frame === frame)),
    focus: () => list.focus({ preventScroll: true }),
    saveTexts: () => controls?.saveTexts(),
  };
}
