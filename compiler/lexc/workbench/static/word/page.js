// A word's page: its article as it will be printed, beside all that can change it.

import { note, visit } from "../page/address.js";
import { call, Failure } from "../page/server.js";
import { button, dialog, failureBox, field, fill, form, key, row } from "../page/widgets.js";
import { articleBox } from "./article.js";
import { entriesSection } from "./entries.js";
import { questionsSection } from "./questions.js";
import { relatedSections } from "./related.js";
import { sensesSection } from "./senses.js";
import { sentenceList } from "./sentences.js";

const { el } = lexc;

function changeNotice({ lost, gained }) {
  const lines = (texts, sign, kind) =>
    texts.map((text) => el("li", { class: kind }, `${sign} `, lexc.word(text)));
  return el(
    "div",
    { class: "notice changed" },
    el("p", {}, "The article has changed since it was done."),
    el("ul", {}, lines(lost, "−", "lost"), lines(gained, "+", "gained")),
    !lost.length && !gained.length && lexc.quiet("Its patterns stand in another order."),
  );
}

// A sense keeps its key while the page is open, though its place in the article may change.
function inOrderOf(earlier, senses) {
  const names = new Set(senses.map(({ sense }) => sense));
  const gone = earlier.findIndex(({ sense }) => sense && !names.has(sense));
  function place({ sense }) {
    if (!sense) return earlier.length + 1;
    const known = earlier.findIndex((other) => other.sense === sense);
    // A renamed one stands where its old name did.
    return [known, gone, earlier.length].find((index) => index >= 0);
  }
  return senses.toSorted((one, other) => place(one) - place(other));
}

// `entry` is the id of the one to open first.
export function wordPage(lemma, entry, verdicts) {
  let shown = null;
  const headword = () => ({ entry: shown.entry, lemma, frame: "" });
  const word = {
    lemma,
    senses: () => shown.senses.map(({ sense }) => sense).filter(Boolean),
    assign: (sentences, name) => verdicts.mark({ ...headword(), sentences }, "assign", name),
    markSense: (sense, part, value) => verdicts.mark({ ...headword(), sense }, part, value),
    showSense(sense) {
      fill(title, sense ? ["Sentences of the sense ", lexc.word(sense)] : "Sentences in no sense");
      sentences.show({ sense });
      title.scrollIntoView();
    },
  };
  const [title, notices] = [el("h2", {}), el("div", {})];
  const sentences = sentenceList(word, verdicts);
  const senses = sensesSection(word);
  const questions = questionsSection(lemma, verdicts.steps, load);
  const related = relatedSections(lemma);
  const entries = entriesSection(verdicts, (opened) => {
    note({ entry: opened.entry });
    fill(title, "Sentences of ", lexc.frameText(opened.frame));
    sentences.show({ entry: opened.entry });
  });
  const article = articleBox("article", entries.openFrame);
  const isFinished = () => shown.is_done && !shown.change;
  const toggleDone = () => shown && verdicts.mark(headword(), "done", isFinished() ? "" : "yes");
  const done = button(["Done ", key("D")], toggleDone, { class: "yes" });

  function respell() {
    const spelling = el("input", { value: lemma, dir: "auto", autofocus: true });
    function submit() {
      box.close();
      return verdicts.mark(headword(), "spelling", spelling.value.trim());
    }
    const advice = lexc.quiet("It joins any headword that is spelt so.");
    const controls = row(
      field("Spelling", spelling),
      el("button", { class: "primary" }, "Respell"),
    );
    const box = dialog("Respell the headword", form(submit, controls, advice));
  }

  const tools = row(
    el("h1", {}, lexc.word(lemma)),
    done,
    verdicts.steps.button,
    button("Respell…", respell),
  );
  const node = el(
    "div",
    { id: "word", "aria-busy": "true" },
    el("div", { class: "print" }, tools, notices, article.node),
    el(
      "div",
      { class: "work" },
      senses.node,
      entries.node,
      el("section", {}, title, sentences.nodes),
      questions.node,
      related.nodes,
    ),
  );

  function draw(found) {
    const earlier = shown;
    shown = found;
    if (earlier) found.senses = inOrderOf(earlier.senses, found.senses);
    article.show(found);
    done.ariaPressed = String(isFinished());
    fill(
      notices,
      found.change && changeNotice(found.change),
      found.waits_for_a_build &&
        lexc.quiet("Rules, answers and misparsed clauses change these counts at the next build."),
    );
    senses.update(found.senses);
    entries.update(found, entry);
    node.ariaBusy = null;
    const counts = (own) => JSON.stringify([own.senses, own.entries.map(({ count }) => count)]);
    if (earlier && counts(earlier) !== counts(found)) sentences.load().then(related.load);
  }

  // The server's work for an edit is not lost, so a later load waits for it and does not cancel it.
  let [running, waiting] = [Promise.resolve(), null];
  function load() {
    waiting ??= running = running.then(async () => {
      waiting = null;
      try {
        const found = await call("dictionary/word", { lemma });
        if (!node.isConnected) return;
        if (found.respelt) visit({ view: "dictionary", word: found.respelt });
        else draw(found);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        fill(notices, failureBox(failure));
        node.ariaBusy = null;
      }
    });
    return waiting;
  }

  function update() {
    if (shown) entries.update();
    sentences.update();
    return load();
  }

  return {
    node,
    update,
    loadRest: () => Promise.all([questions.load(), related.load()]),
    focus: entries.focus,
    saveTexts: entries.saveTexts,
    keys: {
      ...entries.keys,
      ...sentences.keys,
      ...questions.keys,
      d: toggleDone,
      o: senses.propose,
    },
  };
}
