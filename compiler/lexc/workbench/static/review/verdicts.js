// The lexicon's verdicts, and the marks that change them.
//
// An entry, and a mark on it, have as `entry` the id that the server gave it.

import { call, Failure, Latest } from "../page/server.js";
import { Steps } from "../page/undo.js";
import { unsavedMarks } from "./unsaved_marks.js";

// A mark on a headword or a sense is in no entry's verdict.
const isOfTheVerdict = (mark) => Boolean(mark.frame) && !mark.sense;

export class Verdicts {
  steps = new Steps();
  #all = new Map();
  #loading = new Latest();

  // `onChange(entry)` is given the entry whose mark was undone, if one was. The next step waits for
  // it. With `asEdited`, the entries are those of the next build.
  constructor(onChange, { asEdited = false } = {}) {
    this.onChange = onChange;
    this.asEdited = asEdited;
  }

  of({ entry }) {
    return this.#all.get(entry);
  }

  // A part of the entry's verdict, as it will be once the marks on their way are saved.
  written(entry, part) {
    const isOfPart = (mark) =>
      !mark.failure && !mark.sense && mark.part === part && mark.entry === entry.entry;
    return unsavedMarks.all.findLast(isOfPart)?.value ?? this.of(entry)?.[part] ?? "";
  }

  get decided() {
    return [...this.#all.values()].filter((verdict) => verdict.decision).length;
  }

  load() {
    return this.#loading.run(
      async (signal) => {
        const found = await call("review/verdicts", { as_edited: this.asEdited }, signal);
        this.#all = new Map(Object.entries(found));
        this.#forgetThoseInForce();
        this.onChange();
      },
      () => {},
    );
  }

  // A mark may have been saved although its answer never came.
  #forgetThoseInForce() {
    for (const mark of unsavedMarks.failed)
      if (isOfTheVerdict(mark) && (this.of(mark)?.[mark.part] ?? "") === mark.value)
        unsavedMarks.remove(mark);
  }

  // A list that was asked for before this change would bring the old verdicts back.
  #put(verdicts, undone) {
    this.#loading.cancel();
    for (const [entry, verdict] of Object.entries(verdicts)) this.#all.set(entry, verdict);
    return this.onChange(undone);
  }

  // Any `seen` is the verdict that the reviewer had before them, if it has changed since.
  mark({ entry, lemma, frame, sense, sentences }, part, value, seen) {
    const mark = { entry, lemma, frame, sense, sentences, part, value };
    unsavedMarks.add(mark);
    return this.steps.take(async () => {
      try {
        return await this.#save(mark, seen);
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        unsavedMarks.fail(mark, failure);
        this.onChange();
        await this.load();
      }
    });
  }

  async #save(mark, seen = this.of(mark) ?? null) {
    const isNeedless = isOfTheVerdict(mark) && !mark.value && !this.of(mark)?.[mark.part];
    if (isNeedless) return unsavedMarks.remove(mark);
    const change = await call("review/mark", { mark, seen, as_edited: this.asEdited });
    unsavedMarks.remove(mark);
    await this.#put(change.after);
    return async () => {
      await call("review/undo", { change, as_edited: this.asEdited });
      await this.#put(change.before, mark);
    };
  }

  giveUp(mark) {
    unsavedMarks.remove(mark);
    this.onChange();
  }

  tryAgain(mark) {
    this.giveUp(mark);
    return this.mark(mark, mark.part, mark.value);
  }
}
