// The files that are open in this tab, each with its text and what it had on disk.

import { call, Failure, Queue } from "../page/server.js";
import { refresh, status, watch } from "../page/status.js";
import { newSession } from "./code.js";
import { drop, keepInBrowser, keptRecords, send } from "./keeper.js";

const KEEP_MS = 300;
// `text` tells of an edit, and `state` of anything else that a view of a buffer shows.
export const changes = new EventTarget();
export const buffers = new Map();
const tell = (kind) => changes.dispatchEvent(new Event(kind));
const listed = (name) => status.desk.files.find((file) => file.name === name);

class Buffer {
  // Other unsaved texts of this file, from other tabs or earlier days.
  others = [];
  #steps = new Queue();
  #timer;
  // A file that is not on disk stays open when it is discarded, so that Ctrl-Z can bring it back.
  #isDiscarded = false;

  // `base` is the text that the edits started from, and `disk` the file's now. Null is no file.
  constructor(name, disk, kept) {
    const {
      kind = name.endsWith(".conllu") ? "tests" : "rules",
      is_own: isOwn = true,
      stamp,
    } = listed(name) ?? {};
    Object.assign(this, {
      name,
      kind,
      isOwn,
      stamp,
      disk,
      base: kept ? kept.base : disk,
      key: kept?.key,
    });
    this.session = newSession(kept?.text ?? disk ?? "", kind);
    this.session.on("change", () => this.#edited());
  }

  get title() {
    return this.name.split("/").at(-1);
  }

  get text() {
    return this.session.getValue();
  }

  get isDirty() {
    if (this.#isDiscarded && this.base === null) return this.text !== "";
    return this.text !== this.base;
  }

  get isInConflict() {
    return this.disk !== this.base;
  }

  get record() {
    return { file: this.name, text: this.text, base: this.base, key: this.key };
  }

  // Ace tells of each part of an edit, and only the whole matters.
  #edited() {
    if (this.isEditing) return;
    this.isEditing = true;
    queueMicrotask(() => {
      this.isEditing = false;
      this.keep();
      tell("text");
    });
  }

  keep() {
    keepInBrowser(this.name, this.isDirty && this.record, { isSent: false });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#steps.add(() => this.#send()).catch(() => {}), KEEP_MS);
    tell("state");
  }

  async #send() {
    const { record, isDirty } = this;
    if (isDirty) this.key = await send(record);
    else if (this.key) this.key = await drop(this.key);
    keepInBrowser(this.name, this.isDirty && this.record, { isSent: record.text === this.text });
  }

  // Go on from the file as it is now, with this text. Ctrl-Z brings back the one before.
  restartWith(text) {
    this.base = this.disk;
    this.session.markUndoGroup();
    if (text !== this.text) this.session.doc.setValue(text);
    this.keep();
  }

  reread() {
    return this.#steps.add(async () => {
      this.disk = await call("rules/read", { file: this.name });
      if (this.disk === null && !this.isDirty) closeBuffer(this);
      else if (this.isInConflict && (!this.isDirty || this.disk === this.text))
        this.restartWith(this.disk);
      tell("state");
    });
  }

  async save() {
    try {
      await this.#steps.add(async () => {
        const { file, text, base } = this.record;
        await call("rules/save", { file, text, base });
        this.base = this.disk = text;
        this.keep();
        await this.#send();
      });
    } catch (failure) {
      if (failure.isConflict) await this.reread();
      throw failure;
    }
  }

  discard() {
    this.#isDiscarded = true;
    this.restartWith(this.disk ?? "");
    tell("text");
  }

  // Edit one of the `others`. The two texts change places, so neither is lost.
  swapWith(kept) {
    return this.#steps.add(async () => {
      const mine = this.isDirty ? [{ ...this.record, changed: Date.now() }] : [];
      this.others.splice(this.others.indexOf(kept), 1, ...mine);
      Object.assign(this, { base: kept.base, key: kept.key }).session.doc.setValue(kept.text);
      for (const record of mine) record.key = await send(record);
    });
  }
}

function closeBuffer(buffer) {
  buffers.delete(buffer.name);
  tell("text");
}

export async function openBuffer(name, kept) {
  const disk = buffers.has(name) || (await call("rules/read", { file: name }));
  if (!buffers.has(name)) buffers.set(name, new Buffer(name, disk, kept));
  return buffers.get(name);
}

export const dirtyBuffers = () => [...buffers.values()].filter((buffer) => buffer.isDirty);
export const dirtyRecords = () => dirtyBuffers().map((buffer) => buffer.record);
export const unsaved = () =>
  Object.fromEntries(dirtyBuffers().map(({ name, text }) => [name, text]));

export async function saveAll() {
  for (const buffer of dirtyBuffers()) await buffer.save();
  await refresh();
}

// Unsaved texts whose files are no longer the pack's.
export const strays = [];

export async function restoreBuffers() {
  for (const kept of await keptRecords()) {
    try {
      const isFirst = !buffers.has(kept.file);
      const buffer = await openBuffer(kept.file, kept);
      if (isFirst) await buffer.reread();
      else if (kept.text === buffer.disk) await drop(kept.key);
      else buffer.others.push(kept);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      strays.push(kept);
      keepInBrowser(kept.file, null, { isSent: true });
    }
  }
  const keepAll = () => buffers.forEach((buffer) => buffer.keep());
  keepAll();
  // A page that Back returns to has told the server that it left.
  addEventListener("pageshow", keepAll);

  watch(
    ({ desk }) => desk.files,
    () => {
      for (const buffer of buffers.values()) {
        const stamp = listed(buffer.name)?.stamp;
        if (stamp === buffer.stamp) continue;
        buffer.stamp = stamp;
        buffer.reread().catch((failure) => failure.isStopped || setAside(buffer));
      }
    },
  );
}

function setAside(buffer) {
  if (buffer.isDirty) strays.push(buffer.record);
  closeBuffer(buffer);
  tell("state");
}
