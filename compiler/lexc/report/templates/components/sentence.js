// A sentence with its predicate and slots marked. `report/examples.py` describes an example's data.

// This word parts a sentence from its translation.
const JOINT = "↔";
const PREDICATE = "V";
const OUTSIDE = { isOutside: true };

// The ids of each sentence: two lists for a pair of clauses, and otherwise one.
function halves(example) {
  const ids = example.form.map((_, n) => n + 1);
  const joint = example.slots.find((slot) => slot.type === JOINT)?.id;
  return joint ? [ids.slice(0, joint - 1), ids.slice(joint)] : [ids];
}

// The mark on each word that heads a phrase, by its id.
function marksOf(example, focus) {
  const marks = new Map();
  for (const slot of example.slots.filter((own) => own.id && own.type !== JOINT)) {
    marks.set(
      slot.id,
      slot.type === PREDICATE ? { isPredicate: true } : { label: slotLabel(slot) },
    );
  }
  if (example.id) marks.set(example.id, { isPredicate: true });
  for (const { id, note, kind = "taken", isAlone } of focus.filter((own) => own.id)) {
    marks.set(id, { ...(marks.get(id) ?? { isAlone, isAside: true }), note, kind });
  }
  return marks;
}

// Each word goes with its nearest marked ancestor, as in `lexicon/examples.py`.
function ownersOf(example, marks) {
  const headOf = (id) => example.head[id - 1];
  // The phrase of an antecedent holds the predicate's own clause, so only its head is marked.
  const aboveAPredicate = new Set();
  for (const [start, mark] of marks) {
    for (let id = start; mark.isPredicate && id && !aboveAPredicate.has(id); id = headOf(id))
      aboveAPredicate.add(id);
  }
  const inherited = (id) => {
    while (id && !aboveAPredicate.has(id) && (!marks.has(id) || marks.get(id).isAlone))
      id = headOf(id);
    return id && !aboveAPredicate.has(id) ? marks.get(id) : OUTSIDE;
  };
  const owners = example.form.map((_, n) => inherited(n + 1));
  const hasLetters = (n) => /[\p{L}\p{M}\p{Nd}\p{Pc}\p{S}]/u.test(example.form[n]);
  for (const run of runsOf(owners.keys(), (n) => owners[n])) {
    const [first, last] = [run.find(hasLetters), run.findLast(hasLetters)];
    for (const n of run) if (!(n >= first && n <= last)) owners[n] = OUTSIDE;
  }
  return owners.map((owner, n) => marks.get(n + 1) ?? owner);
}

function runsOf(items, keyOf) {
  const runs = [];
  for (const item of items) {
    if (runs.length && keyOf(runs.at(-1)[0]) === keyOf(item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}

// Each word's part of the running text. A fused token is spelled out if a mark parts it.
function writtenWords(example, owners) {
  const unspaced = new Set(example.unspaced);
  const space = (n) => (unspaced.has(n + 1) ? "" : " ");
  const texts = example.form.map((form, n) => form + space(n));
  const fused = new Map((example.fused ?? []).map(({ id, text }) => [id - 1, text]));
  for (const [start, text] of fused) {
    let end = start + 1;
    while (fused.get(end) === "") end++;
    if (text && owners.slice(start, end).every((owner) => owner === owners[start])) {
      texts.fill("", start, end)[start] = text + space(end - 1);
    }
  }
  return texts;
}

function phrase(text, mark) {
  const words = text.replace(/ +$/, "");
  if (mark.isOutside) return text;
  const attributes = {
    class: classes(mark.kind, mark.isAside && "aside"),
    style: mark.label && hueOf(mark.label),
    "data-type": [mark.label, mark.note].filter(Boolean).join(" · ") || null,
  };
  return [el(mark.isPredicate ? "b" : "mark", attributes, words), text.slice(words.length)];
}

// A browser goes by the first letter, but an Arabic sentence may start with an English name.
function directionOf(text) {
  const words = text.match(/\p{L}+/gu) ?? [];
  const turned = words.filter((own) => RIGHT_TO_LEFT.test(own));
  const isOfLanguage = /^(ar|fa|ur|he|yi|ps|sd|ug|ckb|dv)\b/.test(settings.language);
  return turned.length > (isOfLanguage ? 0 : words.length / 2) ? "rtl" : "ltr";
}

function sentenceBox(...children) {
  const box = el("span", { class: "sentence", lang: settings.language || null }, children);
  box.dir = directionOf(box.textContent);
  return box;
}

// `focus` lists words to point at: each has an `id`, and may have a `note` and a `kind`.
function sentence(example, focus = []) {
  const owners = ownersOf(example, marksOf(example, focus));
  const texts = writtenWords(example, owners);
  const sides = halves(example).map((ids) =>
    sentenceBox(
      runsOf(ids, (id) => owners[id - 1]).map((run) =>
        phrase(run.map((id) => texts[id - 1]).join(""), owners[run[0] - 1]),
      ),
    ),
  );
  return sides.length > 1 ? el("span", { class: "pair" }, sides) : sides[0];
}

// A sentence that comes already cut into phrases, each a `text` and a `type`.
function cutSentence(phrases) {
  const markOf = (type) =>
    type == null ? OUTSIDE : type === PREDICATE ? { isPredicate: true } : { label: type };
  return sentenceBox(phrases.map(({ text, type }) => phrase(text, markOf(type))));
}
