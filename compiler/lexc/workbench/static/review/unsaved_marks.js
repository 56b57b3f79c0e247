// The marks that the server has not saved: those on their way, and those that it refused.
//
// A mark has an `entry`, with its `lemma` and `frame` to show, a `part` and a `value`. A refused one
// has the `failure`. They outlast a reload, and the browser asks before it closes a tab that has any.

import { address, LEXICON, note } from "../page/address.js";
import { status } from "../page/status.js";

const storageName = () => `lexc marks ${JSON.stringify([status.root, LEXICON])}`;
const INTERRUPTED = { message: "the page was left before the workbench had answered" };

class UnsavedMarks {
  all = [];

  get failed() {
    return this.all.filter((mark) => mark.failure);
  }

  add(mark) {
    this.#keep([...this.all, mark]);
  }

  fail(mark, { message, hints }) {
    mark.failure = { message, hints };
    this.#keep(this.all);
  }

  remove(mark) {
    this.#keep(this.all.filter((other) => other !== mark));
  }

  // Return them all, for the page of another server.
  handOver() {
    const marks = this.all;
    this.#keep([]);
    return marks;
  }

  restore() {
    const stored = JSON.parse(sessionStorage.getItem(storageName()) ?? "[]");
    const carried = JSON.parse(address().marks ?? "[]");
    this.#keep([...stored, ...carried].map((mark) => ({ failure: INTERRUPTED, ...mark })));
    note({ marks: null });
  }

  #keep(marks) {
    this.all = marks;
    sessionStorage.setItem(storageName(), JSON.stringify(marks));
  }
}

export const unsavedMarks = new UnsavedMarks();

addEventListener("beforeunload", (event) => {
  // Leaving a field makes a mark of what was typed in it.
  if (document.activeElement?.matches("#entry input, #word input")) document.activeElement.blur();
  if (unsavedMarks.all.length) event.preventDefault();
});
