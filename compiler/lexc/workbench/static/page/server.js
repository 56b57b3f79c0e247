// Call the server's functions. Each result is a line of JSON.

import { LEXICON } from "./address.js";

const BASE = new URL("../..", import.meta.url);

export class Failure extends Error {
  constructor(fields) {
    super(fields.message);
    Object.assign(this, { hints: [], mistakes: [] }, fields);
  }

  get isConflict() {
    return this.status === 409;
  }
}

const stopped = () => new Failure({ message: "the workbench has stopped", isStopped: true });
export const isCancelled = (error) => error.name === "AbortError";

// Half a surrogate pair is no text, and can be left by deleting the other half.
const asJson = (given) =>
  JSON.stringify({ lexicon: LEXICON, ...given }, (_, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );

function resultOf(line) {
  const { result, failure } = JSON.parse(line);
  if (failure) throw new Failure(failure);
  return result;
}

async function responseTo(path, options) {
  const response = await fetch(new URL(path, BASE), options);
  if (response.status === 403) throw stopped();
  return response;
}

async function* linesOf(path, options) {
  try {
    const response = await responseTo(path, options);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let part; !(part = await reader.read()).done;) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      yield* lines;
    }
    if (rest) yield rest;
  } catch (error) {
    throw isCancelled(error) ? error : stopped();
  }
}

export async function* stream(name, given = {}, signal) {
  for await (const line of linesOf(name, { method: "POST", body: asJson(given), signal })) {
    signal?.throwIfAborted();
    yield resultOf(line);
  }
}

export async function call(name, given, signal) {
  let last;
  for await (last of stream(name, given, signal));
  return last;
}

export async function upload(file) {
  for await (const line of linesOf(`upload?${new URLSearchParams({ name: file.name })}`, {
    method: "PUT",
    body: file,
  }))
    return resultOf(line);
}

// Return the `name` and `content` of the file that a function makes, once it is whole.
export async function fetchFile(name, given) {
  let response, content;
  try {
    response = await responseTo(name, { method: "POST", body: asJson(given) });
    content = await response.blob();
  } catch {
    throw response ? new Failure({ message: "the download broke off" }) : stopped();
  }
  if (!response.ok) resultOf(await content.text());
  const written = response.headers.get("content-disposition").split("''").at(-1);
  return { name: decodeURIComponent(written), content };
}

// A call that still goes out when its page is closing.
export const callOnLeaving = (name, given) =>
  responseTo(name, { method: "POST", body: asJson(given), keepalive: true }).catch(() => {});

// Only the latest work counts: starting some cancels that before it, on the server too.
export class Latest {
  #controller;

  async run(work, onFailure) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Failure)) throw error;
      onFailure(error);
    }
  }

  cancel() {
    this.#controller?.abort();
  }
}

// Steps that must reach the server in the order in which they were taken.
export class Queue {
  #last = Promise.resolve();

  add(step) {
    const done = this.#last.then(step);
    this.#last = done.catch(() => {});
    return done;
  }
}
