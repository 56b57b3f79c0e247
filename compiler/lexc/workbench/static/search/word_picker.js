// A tree whose words can be picked, and the pattern that they make.

import { address, note, visit } from "../page/address.js";
import { call, Latest } from "../page/server.js";
import { failureBox, fill, row } from "../page/widgets.js";

const { el } = lexc;
const ADVICE = "Click words to search for others like them.";

// The search shows it at once, and Back leads past the steps of writing it.
function search(pattern, isFirst) {
  if (isFirst || address().view !== "search")
    return visit({ view: "search", q: pattern, keep: "focus" });
  note({ q: pattern, by: null, only: null, page: null, keep: "focus" });
  dispatchEvent(new Event("hashchange"));
}

export function wordPicker(sentence, centre) {
  // The attributes to test of each picked word, or null for the usual ones.
  const picks = new Map();
  const [tests, writing] = [el("div", { class: "picks" }, lexc.quiet(ADVICE)), new Latest()];
  const inOrder = el("input", { type: "checkbox", onchange: () => write() });
  const tree = lexc.tree({ ...sentence, slots: [], id: centre }, { onWord: pick });
  let isFirst = true;

  function pick(id) {
    if (!picks.delete(id)) picks.set(id, null);
    write();
  }

  function chips(id, name, tested) {
    function chip([attribute, value]) {
      const isOn = tested.includes(attribute);
      function onclick() {
        picks.set(id, isOn ? tested.filter((own) => own !== attribute) : [...tested, attribute]);
        write(`${id} ${attribute}`);
      }
      return el(
        "button",
        {
          type: "button",
          class: "chip",
          "aria-pressed": String(isOn),
          "data-chip": `${id} ${attribute}`,
          onclick,
        },
        `${attribute}=`,
        lexc.word(value),
      );
    }
    return row(
      el("code", {}, name),
      el("b", {}, lexc.word(sentence.form[id - 1])),
      Object.entries(sentence.attributes[id - 1]).map(chip),
    );
  }

  function write(focused) {
    for (const word of tree.querySelectorAll("[data-id]"))
      word.ariaPressed = String(picks.has(Number(word.dataset.id)));
    if (!picks.size) {
      writing.cancel();
      return fill(tests, lexc.quiet(ADVICE));
    }
    const { head, deprel, attributes } = sentence;
    // JSON would put the words in the order of their ids.
    const given = {
      tree: { head, deprel, attributes },
      picks: [...picks],
      in_order: inOrder.checked,
    };
    writing.run(
      async (signal) => {
        const found = await call("search/from_words", given, signal);
        const rows = Object.entries(found.nodes).map(([id, name]) =>
          chips(Number(id), name, found.tests[id]),
        );
        const hadFocus = document.activeElement === inOrder;
        fill(tests, rows, rows.length > 1 && el("label", {}, inOrder, " in this order"));
        (hadFocus ? inOrder : tests.querySelector(`[data-chip="${CSS.escape(focused)}"]`))?.focus();
        search(found.pattern, isFirst);
        isFirst = false;
      },
      (failure) => fill(tests, failureBox(failure)),
    );
  }

  return [tree, tests];
}
