// A word's translations, sense by sense, and the verbs that are like it.

import { linkTo } from "../page/address.js";
import { call, Latest } from "../page/server.js";
import { fill } from "../page/widgets.js";

const { el, number } = lexc;

function translationRow(pair) {
  return el(
    "li",
    {},
    el("b", {}, lexc.word(pair.translation)),
    lexc.small(` ${pair.language}, ${number(pair.count)} `),
    el("span", {}, lexc.frameText(pair.frame), " ↔ ", lexc.frameText(pair.translation_frame)),
    pair.example &&
      el(
        "p",
        { class: "quiet" },
        pair.example.split("↔").map((side, n) => [n ? " ↔ " : "", el("bdi", {}, side.trim())]),
      ),
  );
}

function bySense(pairs) {
  const senses = [...Map.groupBy(pairs, ({ sense }) => sense)];
  const hasSenses = senses.some(([sense]) => sense);
  return senses.map(([sense, own]) => [
    hasSenses && el("h3", {}, sense ? lexc.word(sense) : "In no sense"),
    el("ul", {}, own.map(translationRow)),
  ]);
}

function likeVerbs(lemmas) {
  const link = (word) => el("a", { href: linkTo({ view: "dictionary", word }) }, lexc.word(word));
  return el(
    "p",
    {},
    lemmas.map((word, n) => [n ? ", " : "", link(word)]),
  );
}

export function relatedSections(lemma) {
  const loading = new Latest();
  const [translations, like] = ["translations", "like"].map((id) =>
    el("section", { id, hidden: true }),
  );

  const load = () =>
    loading.run(
      async (signal) => {
        const found = await call("dictionary/related", { lemma }, signal);
        translations.hidden = !found.translations.length;
        like.hidden = !found.like.length;
        fill(translations, el("h2", {}, "Translations"), bySense(found.translations));
        fill(like, el("h2", {}, "Like verbs"), likeVerbs(found.like));
      },
      () => (translations.hidden = like.hidden = true),
    );

  return { nodes: [translations, like], load };
}
