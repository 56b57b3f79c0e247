// Say at the top of every view which marks the server has refused.

import { button, fill, notSavedBox, row } from "../page/widgets.js";
import { unsavedMarks } from "./unsaved_marks.js";

const place = lexc.el("div", { id: "unsaved" });
let noticed = [];

function markInWords({ part, value }) {
  if (part === "decision") return value ? `The verdict “${value}”` : "Withdrawing the verdict";
  if (["pin", "ban", "unmark"].includes(part)) return `The ${part} of a sentence`;
  if (["misparsed", "split", "done"].includes(part)) return `The mark “${part}”`;
  if (part === "assign") return "The sense of a sentence";
  return value ? [`The ${part} “`, lexc.word(value), "”"] : `Removing the ${part}`;
}

export const entryInWords = ({ lemma, frame }) => [lexc.word(lemma), " ", lexc.frameText(frame)];

function unsavedNotice(mark, verdicts) {
  return notSavedBox(
    [markInWords(mark), " on ", entryInWords(mark)],
    mark.failure,
    row(
      button("Try again", () => verdicts.tryAgain(mark), { class: "primary" }),
      button("Give it up", () => verdicts.giveUp(mark)),
    ),
  );
}

export function drawUnsaved(verdicts) {
  const { failed } = unsavedMarks;
  document.querySelector("#notices").append(...(place.isConnected ? [] : [place]));
  if (failed.length === noticed.length && failed.every((mark) => noticed.includes(mark))) return;
  noticed = failed;
  fill(
    place,
    failed.map((mark) => unsavedNotice(mark, verdicts)),
  );
}
