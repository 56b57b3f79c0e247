// One entry: its evidence, its sentences, and all that a reviewer can say of it.

import { call } from "../page/server.js";
import { button, fill, key, moreOnDemand } from "../page/widgets.js";
import { citedSentence, updateChips } from "./cited.js";
import { entryControls } from "./controls.js";

const { el, number, quiet } = lexc;

// `actions` are the view's: `decide(decision)`, `show(entry)` and `leave(part)`, which takes the
// focus back.
export function entryCard(entry, verdicts, actions) {
  const [summary, sentences, frames] = [quiet(), el("div", { id: "sentences" }), el("div", {})];
  const controls = entryControls(entry, verdicts, actions);
  const sentence = (example) => citedSentence(example, entry, verdicts, { scope: "review" });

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
    update(found.frames.map(({ frame }) => frame));
  }

  function update(ofHeadword) {
    controls.update(ofHeadword);
    updateChips(sentences, verdicts);
  }

  const node = el(
    "div",
    {},
    el("h1", {}, lexc.word(entry.lemma), " ", lexc.frameText(entry.frame)),
    summary,
    controls.nodes,
    sentences,
    frames,
  );
  summarise();
  return { ...controls, node, load, update, showAll };
}
