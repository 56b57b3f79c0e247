// What the dictionary says of itself, which words it has, and its downloads; and the edits behind it.

import { linkTo } from "../page/address.js";
import { buildWhatWaits, firstBuild } from "../page/builds.js";
import { call, Latest } from "../page/server.js";
import { refresh, status, watchWhileShown } from "../page/status.js";
import { Steps } from "../page/undo.js";
import {
  button,
  downloadLink,
  failureBox,
  field,
  fill,
  fillUnlessTyping,
  moreOnDemand,
  row,
  savedInput,
  when,
} from "../page/widgets.js";
import { articleBox } from "../word/article.js";

const { el, quiet } = lexc;
const IMPRINT = {
  title: ["Title", "A valency dictionary"],
  licence: ["Licence", "CC BY-SA 4.0"],
  credit: ["Credit", "The treebank's makers, and you"],
};
const entryOf = ({ lemma, frame }) => [lexc.verbLink(lemma), " ", frame && lexc.frameText(frame)];

function imprintFields() {
  return Object.entries(IMPRINT).map(([part, [title, placeholder]]) => {
    const save = (text) => call("publish/imprint", { imprint: { [part]: text } }).finally(refresh);
    return field(title, savedInput(status.desk.settings[part], save, { placeholder, size: 28 }));
  });
}

function editInWords({ part, value, sense, sentence, marker }) {
  if (part === "done") return value ? "done" : "no longer done";
  const about = [sense && `in ${sense}`, sentence && `of ${sentence}`, marker];
  return [[part, ...about].filter(Boolean).join(" "), ": ", value ? lexc.word(value) : "withdrawn"];
}

const editRow = (edit) =>
  el(
    "div",
    { class: edit.holds ? "edit" : "edit replaced" },
    lexc.small(edit.time && when(edit.time)),
    lexc.small(edit.by),
    el("span", {}, entryOf(edit)),
    el("span", {}, editInWords(edit)),
  );

function unsettledView(verdict, steps) {
  const settle = (edits, value) =>
    steps.take(async () => {
      const change = await call("review/settle", { entry: verdict.entry, edits, value });
      return () => call("review/undo", { change });
    });
  function point({ part, about, sides, edits }) {
    const kept = verdict.is_gone ? [] : sides.filter(([, value]) => value);
    return row(
      el("b", {}, part, about && ` of ${about}`),
      verdict.is_gone && lexc.word(sides.map(([, value]) => value).join(", ")),
      kept.map(([by, value]) =>
        button(["Keep “", lexc.word(value), "”", by && ` (${by})`], () => settle(edits, value)),
      ),
      button("Withdraw", () => settle(edits, null)),
    );
  }
  return el(
    "div",
    { class: "unsettled" },
    el("p", {}, entryOf(verdict), ": ", lexc.prose(verdict.reason), "."),
    verdict.points.map(point),
  );
}

export function publishView() {
  const [imprint, downloads, summary] = [row(), row(), el("div", {})];
  const [unsettled, history] = [el("div", { id: "unsettled" }), el("div", { id: "history" })];
  const [previewing, listing, steps] = [new Latest(), new Latest(), new Steps()];
  const article = articleBox("preview");
  const onlyDone = el("input", { type: "checkbox", onchange: preview });
  const least = el("input", { type: "number", min: 0, value: 0, oninput: preview });
  const named = el("input", { dir: "auto", placeholder: "run, give", size: 28, onchange: preview });
  const ofWord = el("input", { type: "search", dir: "auto", onchange: showHistory });
  const content = el(
    "div",
    {},
    el("h1", {}, "Publish"),
    imprint,
    el("h2", {}, "Headwords"),
    row(
      field("With at least so many clauses", least),
      field("Only these", named),
      el("label", {}, onlyDone, " Only those that are done"),
    ),
    summary,
    downloads,
    article.node,
    el("h2", { id: "look-again" }, "To look at again ", steps.button),
    unsettled,
    el("h2", {}, "History"),
    field("Only of the word", ofWord),
    history,
  );
  const node = el("div", { class: "page", tabindex: -1 });
  let formats;

  function preview() {
    const words = named.value.split(/[,，،]/).map((word) => word.trim());
    const count = Math.max(0, Math.floor(least.value) || 0);
    const chosen = { only_done: onlyDone.checked, least: count, named: words.filter(Boolean) };
    function show(found) {
      article.show(found);
      fill(
        summary,
        el(
          "p",
          { class: "lead" },
          `${lexc.counted(found.words, "headword")}.${found.words ? " The commonest stand below." : ""}`,
        ),
        found.changed.length > 0 &&
          el(
            "p",
            { class: "notice" },
            "These have changed since they were done, and are left out until they are done again:",
            found.changed.map((lemma) => [" ", lexc.verbLink(lemma)]),
          ),
        !status.desk.settings.licence && quiet("It names no licence, though it quotes the corpus."),
      );
      const link = ([format, title]) =>
        downloadLink(title, "publish/export", { chosen, format }, buildWhatWaits);
      fill(downloads, found.words > 0 && ["Download", Object.entries(formats).map(link)]);
    }
    fill(downloads);
    return previewing.run(
      async (signal) => {
        formats ??= await call("publish/downloads", {}, signal);
        show(await call("publish/preview", { chosen }, signal));
      },
      (failure) => {
        article.show({});
        fill(summary, failureBox(failure));
      },
    );
  }

  function showHistory() {
    const page = (start, size) =>
      call("publish/edits", { lemma: ofWord.value.trim(), start, size });
    fill(history, moreOnDemand(page, editRow, { first: 20 }));
  }

  let isPointedAt = false;
  function load() {
    if (!status.desk.version) return fill(node, firstBuild());
    if (!content.isConnected) fill(node, content);
    fillUnlessTyping(imprint, imprintFields);
    showHistory();
    const lists = listing.run(
      async (signal) => {
        const found = await call("publish/unsettled", {}, signal);
        const views = found.map((verdict) => unsettledView(verdict, steps));
        fill(
          unsettled,
          found.length ? views : quiet("Every verdict fits its entry, and nobody differs."),
        );
      },
      (failure) => fill(unsettled, failureBox(failure)),
    );
    const versions = el("a", { href: linkTo({ view: "versions" }) }, "Versions");
    if (status.desk.is_bilingual)
      fill(summary, quiet("A bilingual lexicon's downloads are under ", versions, "."));
    Promise.all([lists, status.desk.is_bilingual || preview()]).then(pointAt);
  }

  function pointAt() {
    if (isPointedAt) content.querySelector("#look-again").scrollIntoView();
    isPointedAt = false;
  }

  const catchUp = watchWhileShown(
    node,
    (desk) => [desk.version, desk.recipe, desk.answers, desk.settings],
    load,
  );
  function show({ part }) {
    isPointedAt = part === "unsettled";
    catchUp();
    if (isPointedAt) content.querySelector("#look-again").scrollIntoView();
    node.focus({ preventScroll: true });
  }
  return { node, show, keys: { z: () => steps.undo() } };
}
