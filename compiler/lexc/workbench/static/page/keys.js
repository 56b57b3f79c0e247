// The keyboard: keys that work everywhere, those of the view in front, and the list of them.

import { attempt, button, dialog, key } from "./widgets.js";

const { el } = lexc;
// There Option alone types brackets and `#`, as Ctrl with Alt does elsewhere.
const IS_MAC = navigator.platform.startsWith("Mac");
const onThisMachine = (name) =>
  IS_MAC ? name.replace(/Ctrl(?! Space)/, "⌘").replace("Alt", "⌃⌥") : name;
// Only these keys work again while they are held, since they record nothing.
const MOVES = /^(arrow.*|j|k|[.,])$/;
const KEYS = {
  Everywhere: {
    "Alt 1 … 7": "Go to a view",
    "Alt B": "Build",
    "Alt E": "Go to the open sentence, or back",
    Esc: "Close it; leave an editor; stop a search",
    "?": "This list",
  },
  "A word": {
    "/": "Find a word",
    "← →": "Another word",
    "↑ ↓": "Another entry",
    "A R U": "Accept, reject, withdraw",
    "G N": "Gloss, note",
    "M S": "Merge, keep apart",
    "L E": "Its number, its roles",
    O: "Propose groups",
    ". ,": "Another sentence",
    "1 … 9, 0": "Give it a sense, or a new one",
    "P B X": "Pin, ban, misparsed",
    "Y T": "The first question: argument, adjunct",
    D: "Done",
    Z: "Undo",
  },
  Search: {
    "/": "Go to the pattern",
    "↑ ↓": "Move among the lines",
    Enter: "Open a line; pick a word of its tree",
    "← →": "Turn the page",
  },
  Rules: {
    "Ctrl S": "Save",
    "Ctrl Space": "Complete",
    "Ctrl B": "Go to a definition",
    "Ctrl I": "Describe a rule or name",
    F8: "Next problem",
    "Ctrl F": "Find",
    "Ctrl /": "Comment lines out",
  },
  Teach: { Y: "An argument", N: "An adjunct", S: "Skip", Z: "Undo" },
  Review: {
    "↑ ↓": "Another entry",
    A: "Accept",
    R: "Reject",
    U: "Withdraw the verdict",
    Z: "Undo",
    N: "Note; straight after A or R, on that entry",
    "G M": "Gloss, merge",
    E: "Every sentence",
    "/": "Find a word",
  },
};

function showHelp() {
  const part = ([title, keys]) =>
    el(
      "section",
      {},
      el("h3", {}, title),
      el(
        "dl",
        {},
        Object.entries(keys).map(([name, does]) => [
          el("dt", {}, key(onThisMachine(name))),
          el("dd", {}, does),
        ]),
      ),
    );
  dialog("Keys", el("div", { class: "keys" }, Object.entries(KEYS).map(part)));
}

export const helpButton = () =>
  button("?", showHelp, { class: "plain", "aria-label": "Keys", title: "Keys" });

// With a Cyrillic or Arabic keyboard, a letter's key is the one in its place.
const letterOf = (event) =>
  (/^[^\p{ASCII}]$/u.test(event.key) ? event.code.replace("Key", "") : event.key).toLowerCase();

// One gesture is one act. After the first click or Enter, the same place may hold another entry,
// question or button, which nobody has read yet. A button with `data-repeats` only moves about.
export function ignoreRepeats() {
  function ignore(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  function onClick(event) {
    if (event.detail > 1 && event.target.closest("a, button:not([data-repeats])")) ignore(event);
  }
  function onKey(event) {
    if (event.repeat && event.key === "Enter" && !event.target.closest(".ace_editor"))
      ignore(event);
  }
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}

// `keysOfView()` returns the work for each key.
export function onKeys(keysOfView, goToView) {
  function withAlt({ code }) {
    if (/^Digit[1-7]$/.test(code)) return () => goToView(Number(code.at(-1)));
    const target = document.querySelector(`[data-alt="${CSS.escape(code)}"]`);
    return target && (() => target.dispatchEvent(new Event("shortcut")));
  }

  function workFor(event) {
    if (event.metaKey || event.isComposing || document.querySelector("dialog[open]")) return null;
    if (event.altKey && event.ctrlKey === IS_MAC) return withAlt(event);
    if (event.altKey || event.ctrlKey) return null;
    if (event.target.closest("input:not([type=checkbox]), textarea, select, .ace_editor, .drawer"))
      return null;
    return event.key === "?" ? showHelp : keysOfView()?.[letterOf(event)];
  }

  // A key that has led into a field must not go on to type there.
  let held = null;
  function onKey(event) {
    const isHeld = event.repeat && event.code === held;
    const work = workFor(event);
    if (!event.repeat) held = work && event.code;
    if (!work && !isHeld) return;
    event.preventDefault();
    event.stopPropagation();
    if (work && (!event.repeat || MOVES.test(letterOf(event)))) attempt(work)();
  }
  addEventListener("keydown", onKey, { capture: true });
}
