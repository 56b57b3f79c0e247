// The headwords with how far each is done, and one word's page beside them.

import { address, linkTo, visit } from "../page/address.js";
import { firstBuild } from "../page/builds.js";
import { call, Latest } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { attempt, button, failureBox, fill, form, select, toast } from "../page/widgets.js";
import { drawUnsaved, entryInWords } from "../review/unsaved_notices.js";
import { Verdicts } from "../review/verdicts.js";
import { wordPage } from "../word/page.js";

const { el, number, counted } = lexc;
const BATCH = 100;
const STATES = {
  new: ["", "not begun"],
  begun: ["◐", "begun"],
  done: ["✓", "done"],
  changed: ["!", "changed since it was done"],
};
const SHOWN = [
  [Object.keys(STATES).join(" "), "All words"],
  ["new begun changed", "Still to do"],
  ["begun", "Begun"],
  ["done", "Done"],
  ["changed", "Changed since done"],
];

function overview(totals, showChanged) {
  const all = Object.values(totals).reduce((sum, count) => sum + count, 0);
  const { done = 0, begun = 0, changed = 0 } = totals;
  return el(
    "div",
    { class: "page" },
    el("h1", {}, "The dictionary"),
    el(
      "p",
      { class: "lead" },
      `${number(done)} of ${counted(all, "headword")} done, ${number(begun)} begun.`,
    ),
    el("progress", { value: done, max: all, "aria-label": "Done" }),
    changed > 0 &&
      el(
        "p",
        { class: "notice" },
        button(
          `${counted(changed, "article has", "articles have")} changed since done`,
          showChanged,
          {
            class: "link",
          },
        ),
      ),
    el(
      "ol",
      {},
      el("li", {}, "Choose a word on the left, or type any form of one."),
      el(
        "li",
        {},
        "Give it senses, and accept, gloss or merge its entries. Its article follows at once.",
      ),
      el(
        "li",
        {},
        "Mark it as done, and ",
        el("a", { href: linkTo({ view: "publish" }) }, "publish"),
        ".",
      ),
    ),
  );
}

export function dictionaryView() {
  const verdicts = new Verdicts(onVerdicts, { asEdited: true });
  const listing = new Latest();
  const find = el("input", {
    type: "search",
    id: "find",
    placeholder: "Find a word",
    "aria-label": "Find a headword",
    dir: "auto",
    autocomplete: "off",
    oninput: () => list(BATCH),
  });
  const states = select(SHOWN, { "aria-label": "Show", onchange: () => list(BATCH) });
  const [words, place] = [el("nav", { id: "headwords", "aria-label": "Headwords" }), el("div", {})];
  const more = button("Show more", () => list(size + BATCH), { class: "more", hidden: true });
  const side = el("div", { class: "queue" }, form(openBest, find), states, words, more);
  const node = el("div", { class: "dictionary" }, side, place);
  let [found, size, lemma, page] = [[], BATCH, "", null];

  async function openBest() {
    await list(BATCH);
    if (found.length) visit({ view: "dictionary", word: found[0].lemma });
  }

  function showChanged() {
    states.value = "changed";
    return list(BATCH);
  }

  function item(word) {
    const [sign, meaning] = STATES[word.state];
    return el(
      "a",
      {
        href: linkTo({ view: "dictionary", word: word.lemma }),
        title: `${meaning}; ${word.decided} of ${counted(word.entries, "entry has", "entries have")} a verdict`,
        "aria-current": word.lemma === lemma && "page",
      },
      el(
        "b",
        { class: word.state, role: sign && "img", "aria-label": sign && meaning },
        sign || null,
      ),
      lexc.word(word.lemma),
      lexc.small(number(word.count)),
    );
  }

  const drawList = () =>
    fill(words, found.map(item), !found.length && lexc.quiet("No headword fits."));

  function list(longer = size) {
    size = longer;
    const given = { find: find.value, states: states.value.split(" "), size };
    return listing.run(
      async (signal) => {
        const answer = await call("dictionary/headwords", given, signal);
        found = answer.words;
        more.hidden = answer.found <= size;
        drawList();
        if (!page) fill(place, overview(answer.totals, showChanged));
      },
      (failure) => fill(page ? words : place, failureBox(failure)),
    );
  }

  function onVerdicts(undone) {
    drawUnsaved(verdicts);
    if (undone && undone.lemma !== lemma) toast("Undone on ", entryInWords(undone), ".");
    return page?.update();
  }

  // The article comes first, as the server answers one call at a time best.
  async function catchUp() {
    if (!status.desk.version) return fill(place, firstBuild());
    await verdicts.load();
    await page?.update();
    await Promise.all([list(), page?.loadRest()]);
  }

  const catchUpIfStale = watchWhileShown(
    node,
    (desk) => [desk.version, desk.recipe, desk.answers, desk.files],
    catchUp,
  );

  async function open(wanted, entry) {
    page?.saveTexts();
    lemma = wanted;
    page = lemma ? wordPage(lemma, entry, verdicts) : null;
    const opened = page;
    fill(place, page?.node);
    drawList();
    if (!page) return list();
    page.focus();
    await page.update();
    await opened.loadRest();
  }

  function show({ word = "", entry }) {
    const isOther = word !== lemma && status.desk.version;
    if (isOther) open(word, entry);
    if (!word) find.focus();
    catchUpIfStale();
  }

  function turn(step) {
    const next = found[found.findIndex((word) => word.lemma === address().word) + step];
    if (next) visit({ view: "dictionary", word: next.lemma });
  }

  const own = {
    "/": () => find.select(),
    z: attempt(() => verdicts.steps.undo()),
    arrowright: () => turn(1),
    arrowleft: () => turn(-1),
  };
  return {
    node,
    show,
    get keys() {
      return { ...own, ...page?.keys };
    },
  };
}
