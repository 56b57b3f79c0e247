// Put the page together: the start page, or the views of one lexicon.

import { restoreBuffers } from "./editor/buffers.js";
import { address, LEXICON, linkTo, visit } from "./page/address.js";
import { buildButton, buildNotice } from "./page/builds.js";
import { connectionNotice } from "./page/connection.js";
import { drawer, followSavedWork, sentenceActions } from "./page/drawer.js";
import { helpButton, ignoreRepeats, onKeys } from "./page/keys.js";
import { refresh, status, watch } from "./page/status.js";
import { failureBox, fill } from "./page/widgets.js";
import { unsavedMarks } from "./review/unsaved_marks.js";
import { dictionaryView } from "./views/dictionary.js";
import { publishView } from "./views/publish.js";
import { reviewView } from "./views/review.js";
import { rulesView } from "./views/rules.js";
import { searchView } from "./views/search.js";
import { startView } from "./views/start.js";
import { teachView } from "./views/teach.js";
import { versionsView } from "./views/versions.js";

const { el } = lexc;
// A view has a `node`, and `show(parameters)` for the address. It may have `keys`.
const VIEWS = {
  dictionary: dictionaryView,
  search: searchView,
  rules: rulesView,
  teach: teachView,
  review: reviewView,
  versions: versionsView,
  publish: publishView,
};
const [header, notices, main] = ["header", "#notices", "main"].map((name) =>
  document.querySelector(name),
);

function showLexicon() {
  const made = new Map();
  const isBilingual = status.desk.is_bilingual;
  const home = isBilingual ? "review" : "dictionary";
  const links = Object.keys(VIEWS).map((view) =>
    el("a", { href: linkTo({ view }), "data-view": view }, view),
  );
  const version = el("small", {});
  const name = el(
    "a",
    { class: "name", href: "#start", title: "Open another lexicon" },
    lexc.word(LEXICON.split("/").at(-1)),
    " ",
    version,
  );
  header.append(name, el("nav", { "aria-label": "Views" }, links), buildButton(), helpButton());
  main.after(drawer);
  followSavedWork();

  lexc.configure({
    actions: sentenceActions,
    verbLink: (lemma) =>
      linkTo(isBilingual ? { view: "review", lemma } : { view: "dictionary", word: lemma }),
    ruleLink: (rule) => linkTo({ view: "rules", rule }),
  });
  watch(
    ({ desk }) => [desk?.version, desk?.language],
    ([number, language]) => {
      version.textContent = number ? `v${number}` : "not built";
      lexc.configure({ language: language ?? "" });
    },
  );

  const viewCalled = (title) => {
    if (!made.has(title)) main.append(made.set(title, VIEWS[title]()).get(title).node);
    return made.get(title);
  };
  // Review says in every view what it has not saved.
  if (unsavedMarks.failed.length) viewCalled("review");

  let current;
  function route() {
    const chosen = Object.hasOwn(VIEWS, address().view ?? "") ? address().view : home;
    current = viewCalled(chosen);
    for (const [own, view] of made) view.node.hidden = own !== chosen;
    for (const link of links) link.ariaCurrent = link.dataset.view === chosen ? "page" : null;
    document.title = `${LEXICON}: ${chosen} · lexc`;
    current.show(address());
  }
  addEventListener("hashchange", route);
  onKeys(
    () => current.keys,
    (number) => links[number - 1]?.click(),
  );
  route();
}

async function start() {
  ignoreRepeats();
  notices.append(connectionNotice());
  await refresh();
  if (!LEXICON && status.first && location.hash !== "#start")
    return visit({ lexicon: status.first });
  const trouble = el("div", {});
  notices.append(trouble, buildNotice());
  watch(
    ({ failure }) => failure,
    (failure) => fill(trouble, failure && failureBox(failure)),
  );
  if (!LEXICON) {
    header.append(el("span", { class: "name" }, "lexc"), lexc.small(status.root));
    return main.append(await startView());
  }
  // A broken recipe may be mended while the page waits.
  await new Promise((resolve) =>
    watch(
      ({ desk }) => Boolean(desk),
      (isOpen) => isOpen && resolve(),
    ),
  );
  unsavedMarks.restore();
  await restoreBuffers();
  showLexicon();
}

start();
