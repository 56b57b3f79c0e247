// The queue of `lexc review`, with one entry open beside it.

import { note, visit } from "../page/address.js";
import { firstBuild } from "../page/builds.js";
import { call, Latest } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { button, failureBox, fill, form, row, suggesting, toast } from "../page/widgets.js";
import { verdictSign } from "../review/controls.js";
import { entryCard } from "../review/entry.js";
import { unsavedMarks } from "../review/unsaved_marks.js";
import { drawUnsaved, entryInWords } from "../review/unsaved_notices.js";
import { Verdicts } from "../review/verdicts.js";

const { el, number } = lexc;
const BATCH = 100;
const ALL = 1e6;

export function reviewView() {
  const [listing, opening, suggestions] = [new Latest(), new Latest(), new Latest()];
  const verdicts = new Verdicts(onVerdicts);
  const find = suggesting({
    type: "search",
    placeholder: "Find a word",
    "aria-label": "Find a word",
    dir: "auto",
    oninput: suggest,
  });
  const undecided = el("input", { type: "checkbox", onchange: () => load() });
  const list = el("div", { id: "queue", role: "listbox", tabindex: 0, "aria-label": "Entries" });
  const [progress, place] = [lexc.small(), el("div", { id: "entry" })];
  const more = button("Show more", () => load({ limit: limit + BATCH }), {
    class: "more",
    hidden: true,
  });
  const side = el(
    "div",
    { class: "queue" },
    form(() => visit({ view: "review", lemma: find.input.value.trim(), all: true }), find.nodes),
    row(el("label", {}, undecided, " without a verdict"), verdicts.steps.button),
    progress,
    list,
    more,
  );
  const node = el("div", { class: "review" }, side, place);
  let [entries, total, limit, lemma, current, card] = [[], 0, BATCH, "", null, null];
  // The entry that was judged last, for as long as the reviewer has done nothing else.
  let justJudged = null;
  // Where the queue goes on after a note on that entry.
  let afterNote = null;
  // An undo opens its entry, unless the reviewer has gone to another one since asking for it.
  let undosBeforeMoving = 0;
  drawUnsaved(verdicts);

  function suggest() {
    const start = find.input.value.trim();
    if (!start) return visit({ view: "review", all: true });
    suggestions.run(
      async (signal) => find.suggest(await call("review/lemmas", { start }, signal)),
      () => {},
    );
  }

  const indexOf = (entry) => entries.findIndex((other) => other.entry === entry?.entry);

  function drawList() {
    function item(entry, n) {
      return el(
        "div",
        {
          role: "option",
          id: `entry${n}`,
          class: !entry.accepted && "out",
          "aria-selected": String(entry === current),
          onclick: () => open(entry),
        },
        verdictSign(verdicts.of(entry)),
        el("span", {}, entryInWords(entry)),
        lexc.small(number(entry.count)),
      );
    }
    fill(list, entries.map(item));
    list.setAttribute("aria-activedescendant", `entry${indexOf(current)}`);
    fill(
      progress,
      `${number(verdicts.decided)} of ${lexc.counted(total, "entry has", "entries have")} a verdict.`,
      !lemma && " The most doubtful come first.",
    );
  }

  function close(instead) {
    card?.saveTexts();
    opening.cancel();
    current = card = justJudged = afterNote = null;
    fill(place, instead);
  }

  function open(entry, { byUndo = false } = {}) {
    if (!byUndo) undosBeforeMoving = verdicts.steps.undosAsked;
    close(!entry && el("p", { class: "empty" }, "No entry is left here."));
    current = entry;
    drawList();
    if (!entry) return;
    list.querySelector("[aria-selected=true]").scrollIntoView({ block: "nearest" });
    const queue = { undecided: undecided.checked, limit: limit > BATCH && limit };
    note({ lemma, entry: entry.entry, frame: null, all: null, ...queue });
    const show = (other) => visit({ view: "review", lemma: other.lemma, entry: other.entry });
    card = entryCard(entry, verdicts, { decide, show, leave });
    fill(place, card.node);
    opening.run(card.load, (failure) => place.append(failureBox(failure)));
  }

  function leave(part) {
    if (part === "note" && afterNote) open(entries[indexOf(afterNote)] ?? current);
    list.focus();
  }

  function onVerdicts(undone) {
    drawUnsaved(verdicts);
    const mayLeave = verdicts.steps.undosAsked > undosBeforeMoving && !card?.isBeingEdited();
    if (indexOf(undone) >= 0 && mayLeave) return open(entries[indexOf(undone)], { byUndo: true });
    if (undone) toast("Undone on ", entryInWords(undone), ".");
    drawList();
    card?.update();
  }

  function move(step) {
    const next = entries[indexOf(current) + step];
    if (next) open(next);
    if (step > 0 && !more.hidden && !list.ariaBusy && indexOf(current) >= entries.length - 3)
      load({ limit: limit + BATCH });
    list.focus();
  }

  // The next entry opens at once, and the verdicts are saved in order. If one fails, the queue waits.
  function decide(decision) {
    if (!current) return;
    if (unsavedMarks.failed.length) return toast("First save what is listed above, or give it up.");
    const judged = current;
    const saved = verdicts.mark(judged, "decision", decision);
    if (decision) move(1);
    justJudged = judged === current ? null : judged;
    return saved;
  }

  // A note says why, so straight after a verdict it is about that verdict.
  function goToNote() {
    const next = current;
    if (indexOf(justJudged) >= 0) {
      open(entries[indexOf(justJudged)]);
      afterNote = next;
    }
    card?.focus("note");
  }

  function goTo(part) {
    justJudged = null;
    card?.focus(part);
  }

  function showSentences() {
    justJudged = null;
    card?.showAll();
  }

  // The open entry stays open, in the queue and as it is being edited, whatever has become of it.
  async function renewCurrent(signal) {
    const given = { lemma: current.lemma, undecided: false, limit: ALL };
    const entry = current;
    const shown = card;
    const found = await call("review/queue", given, signal).catch(() => ({ entries: [] }));
    const renewed = found.entries.find((other) => other.entry === entry.entry);
    Object.assign(entry, renewed);
    drawList();
    await shown.load(signal, entry);
  }

  function keepCurrent() {
    const index = indexOf(current);
    if (index < 0) entries.unshift(current);
    else entries[index] = current;
    drawList();
    opening.run(renewCurrent, (failure) => place.append(failureBox(failure)));
  }

  // A longer list keeps the entries that are shown, in their order.
  function load({ limit: wanted = BATCH, entry, frame, isUnasked = false } = {}) {
    if (!status.desk.version) return close(firstBuild());
    list.ariaBusy = "true";
    const keepsCurrent = () => card && (isUnasked || card.isBeingEdited());
    listing.run(
      async (signal) => {
        const found = await call(
          "review/queue",
          { lemma, undecided: undecided.checked, limit: lemma ? ALL : wanted },
          signal,
        );
        const isLonger = wanted > BATCH && !entry;
        // An address names its entry by the id, or as a person would, by the frame.
        const isNamed = (other) => other.entry === entry || other.frame === frame;
        const chosen = entry || frame ? found.entries.find(isNamed) : current;
        entries = isLonger
          ? [...entries, ...found.entries.filter((entry) => indexOf(entry) < 0)]
          : found.entries;
        [total, limit, more.hidden, list.ariaBusy] = [
          found.total,
          wanted,
          lemma || found.entries.length < wanted,
          null,
        ];
        if (isLonger) drawList();
        else if (keepsCurrent()) keepCurrent();
        else open(entries[indexOf(chosen)] ?? entries[0]);
      },
      (failure) => {
        list.ariaBusy = null;
        if (keepsCurrent()) return toast(failureBox(failure));
        entries = [];
        close(failureBox(failure));
        drawList();
      },
    );
  }

  const catchUp = [
    watchWhileShown(
      node,
      (desk) => desk.version,
      () => load({ isUnasked: true }),
    ),
    watchWhileShown(
      node,
      (desk) => desk.recipe,
      () => verdicts.load(),
    ),
  ];

  function show({ lemma: wanted = "", entry, frame, all, ...queue }) {
    const isOther = Boolean(wanted || all || entry);
    if (isOther) {
      if (entry && !card) undecided.checked = Boolean(queue.undecided);
      lemma = find.input.value = wanted;
      entries = [];
      close();
      drawList();
    }
    for (const own of catchUp) own();
    if (isOther) load({ entry, frame, limit: Number(queue.limit) || BATCH });
    if (wanted || !all) list.focus();
  }

  const keys = {
    arrowdown: () => move(1),
    j: () => move(1),
    arrowup: () => move(-1),
    k: () => move(-1),
    a: () => decide("accept"),
    r: () => decide("reject"),
    u: () => decide(""),
    z: () => verdicts.steps.undo(),
    n: goToNote,
    g: () => goTo("gloss"),
    m: () => goTo("merge"),
    e: showSentences,
    "/": () => find.input.select(),
  };
  return { node, show, keys };
}
