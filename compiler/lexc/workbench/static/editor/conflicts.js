// Ask what to do when a file and its unsaved text have both changed, or there are several texts.

import { call } from "../page/server.js";
import { button, row, toast, when } from "../page/widgets.js";
import { changes, strays } from "./buffers.js";
import { drop, send } from "./keeper.js";

const { el } = lexc;
const notice = (...children) => el("div", { class: "notice conflict" }, children);
const merged = (base, mine, theirs) =>
  call("rules/merge", { base: base ?? "", mine, theirs: theirs ?? "" });

async function conflictNotice(buffer) {
  const { text, theirs } = await merged(buffer.base, buffer.text, buffer.disk);
  const isGone = buffer.disk === null;

  // The text may have changed again since this was drawn.
  async function combine() {
    const { text: mine, disk } = buffer;
    const now = await merged(buffer.base, mine, disk);
    if (now.text !== null && buffer.text === mine && buffer.disk === disk)
      buffer.restartWith(now.text);
  }
  return notice(
    el(
      "p",
      { role: "alert" },
      el("b", {}, `${buffer.title} was ${isGone ? "removed" : "changed"} elsewhere`),
      " while you had unsaved text.",
      text === null && !isGone && " Both edits touch the same lines.",
    ),
    !isGone && lexc.ruleDiff("conflict", theirs),
    row(
      text !== null && !isGone && button("Keep both edits", combine, { class: "primary" }),
      button("Drop my edit", () => buffer.discard()),
      button(isGone ? "Keep my text" : "Drop the other edit", () =>
        buffer.restartWith(buffer.text),
      ),
    ),
  );
}

async function dropFrom(list, kept) {
  async function bringBack() {
    if (list.includes(kept)) return;
    list.push(kept);
    changes.dispatchEvent(new Event("state"));
    kept.key = await send(kept);
  }
  if (kept.key) await drop(kept.key);
  list.splice(list.indexOf(kept), 1);
  changes.dispatchEvent(new Event("state"));
  toast(`An unsaved text of ${kept.file} is discarded. `, button("Bring it back", bringBack));
}

async function otherNotice(buffer, kept) {
  const { theirs } = await merged(buffer.text, buffer.text, kept.text);
  return notice(
    el(
      "details",
      {},
      el(
        "summary",
        {},
        `There is another unsaved text of ${buffer.title}, from ${when(kept.changed ?? Date.now())}.`,
      ),
      lexc.ruleDiff("other", theirs),
    ),
    row(
      button("Edit that one", () => buffer.swapWith(kept)),
      button("Discard it", () => dropFrom(buffer.others, kept)),
    ),
  );
}

const strayNotice = (kept) =>
  notice(
    el(
      "details",
      {},
      el("summary", {}, `${kept.file} has unsaved text, but is no longer in the pack.`),
      lexc.ruleText("stray", kept.text),
    ),
    row(button("Discard it", () => dropFrom(strays, kept))),
  );

export const noticesOf = (buffer) =>
  Promise.all([
    buffer.isInConflict && conflictNotice(buffer),
    ...buffer.others.map((kept) => otherNotice(buffer, kept)),
    ...strays.map(strayNotice),
  ]);
