// When the server has stopped, take this page's unsaved text and marks to the next one.

import { dirtyRecords } from "../editor/buffers.js";
import { unsavedMarks } from "../review/unsaved_marks.js";
import { address, linkTo } from "./address.js";
import { Failure } from "./server.js";
import { watch } from "./status.js";
import { field, fill, form, row } from "./widgets.js";

const { el } = lexc;

// The text goes after `#`, which no request carries.
function moveTo(written) {
  const url = URL.canParse(written) && new URL(written);
  const isHere =
    url && url.protocol === "http:" && ["127.0.0.1", "localhost"].includes(url.hostname);
  if (!isHere || !url.searchParams.has("token"))
    throw new Failure({ message: "this is not an address that `lexc serve` printed" });
  const carried = JSON.stringify(dirtyRecords());
  url.hash = linkTo({ ...address(), carried, marks: JSON.stringify(unsavedMarks.handOver()) });
  location.assign(url);
}

export function connectionNotice() {
  const input = el("input", { type: "url", required: true, size: 60 });
  const notice = el(
    "div",
    { class: "notice failure", role: "alert" },
    el(
      "p",
      {},
      el("b", {}, "The workbench has stopped. "),
      "What you type is kept in this page. Start ",
      el("code", {}, "lexc serve"),
      " again, and paste its address here.",
    ),
    form(
      () => moveTo(input.value.trim()),
      row(field("New address", input), el("button", {}, "Continue there")),
    ),
  );
  const place = el("div", {});
  watch(
    ({ isStopped }) => isStopped,
    (isStopped) => fill(place, isStopped && notice),
  );
  return place;
}
