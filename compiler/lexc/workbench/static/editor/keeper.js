// Keep unsaved text in three places, so that none of it is lost.
//
// A tab's own storage brings its text back after a reload. The server's outlives the tab and any
// port. The browser's holds what the server has not got yet. A record has a `file`, its `text`, the
// `base` that this was edited from, and the `key` under which the server has an earlier state.

import { address, LEXICON, note } from "../page/address.js";
import { call, callOnLeaving } from "../page/server.js";
import { status } from "../page/status.js";

const PAGE = crypto.randomUUID();
const prefix = () => `lexc unsaved ${JSON.stringify([status.root, LEXICON])} `;

// A full storage must not stop the typing.
function store(storage, name, record) {
  try {
    if (record) storage.setItem(name, JSON.stringify(record));
    else storage.removeItem(name);
  } catch {
    storage.removeItem(name);
  }
}

function stored(storage) {
  const names = Object.keys(storage).filter((name) => name.startsWith(prefix()));
  return names.map((name) => [name, JSON.parse(storage.getItem(name))]);
}

export const send = ({ file, text, base, key }) =>
  call("rules/keep", { file, text, base, replaces: key ?? null, tab: PAGE });

// The server keeps a text that another open tab has too.
export const drop = (key) => call("rules/drop", { key, tab: PAGE });
addEventListener("pagehide", () => LEXICON && callOnLeaving("rules/leave", { tab: PAGE }));

// With no record, the file has no unsaved text.
export function keepInBrowser(file, record, { isSent }) {
  store(sessionStorage, prefix() + file, record);
  store(localStorage, `${prefix()}${PAGE} ${file}`, !isSent && record);
}

// Return every unsaved text: this tab's own first, and then the latest.
export async function keptRecords() {
  const own = [
    ...JSON.parse(address().carried ?? "[]"),
    ...stored(sessionStorage).map(([, record]) => record),
  ];
  // A server that cannot write must not keep the page from opening.
  const sent = async (record) => (record.key = await send(record).catch(() => null));
  const unsent = [];
  for (const [name, record] of stored(localStorage)) {
    if (await sent(record)) localStorage.removeItem(name);
    else unsent.push(record);
  }
  for (const record of own) await sent(record);
  note({ carried: null });
  const all = [...own, ...unsent, ...(await call("rules/unsaved_texts"))];
  return all.filter(
    ({ file, text }, n) =>
      all.findIndex((other) => other.file === file && other.text === text) === n,
  );
}
