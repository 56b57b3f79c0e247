// Open a lexicon, or go from a treebank or raw text to a first build.

import { linkTo } from "../page/address.js";
import { follow } from "../page/builds.js";
import { call, Failure, upload } from "../page/server.js";
import { attempt, field, fill, form, row, select } from "../page/widgets.js";

const { el, quiet } = lexc;
const [ANY, OTHER] = ["ud", "other"];
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
const sizeOf = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
const step = (title, ...children) => el("fieldset", {}, el("legend", {}, title), children);

function corpusChooser(found, onChange) {
  const [list, chosen, copying] = [
    el("div", { class: "corpora", onchange: onChange }),
    new Set(),
    el("output", {}),
  ];
  const boxes = new Map();
  let files = found;

  // One box stands for a file, or for all the files of a folder.
  function choice(title, some) {
    const names = some.map((file) => file.name);
    const box = el("input", {
      type: "checkbox",
      checked: names.every((name) => chosen.has(name)),
      onchange: () => {
        for (const name of names) chosen[box.checked ? "add" : "delete"](name);
        for (const [other, own] of boxes) other.checked = own.every((name) => chosen.has(name));
      },
    });
    boxes.set(box, names);
    const size = some.reduce((sum, file) => sum + file.size, 0);
    return el("label", {}, box, " ", title, " ", lexc.small(sizeOf(size)));
  }

  function draw() {
    const folders = Map.groupBy(files, (file) => file.name.replace(/[^/]*$/, ""));
    boxes.clear();
    fill(
      list,
      [...folders].map(([folder, some]) => [
        folder && some.length > 2 && choice(el("b", {}, "All of ", lexc.word(folder)), some),
        some.map((file) => choice(lexc.word(file.name), [file])),
      ]),
    );
  }

  const add = attempt(async (dropped) => {
    try {
      for (const file of dropped) {
        fill(copying, `Copying ${file.name}…`);
        chosen.add(await upload(file));
      }
    } finally {
      fill(copying);
      files = (await call("start/choices")).corpora;
      draw();
      onChange();
    }
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
  const picker = el("input", {
    type: "file",
    multiple: true,
    onchange: () => add([...picker.files]),
  });
  draw();
  const advice = `${found.length ? "Or drop" : "Drop"} files here: those of a Universal Dependencies treebank, or raw text as .txt. They are copied into the project.`;
  return {
    nodes: [list, el("label", { class: "drop" }, quiet(advice), picker, copying)],
    chosen: () => files.filter(({ name }) => chosen.has(name)),
  };
}

function newLexicon({ corpora, packs, schemes, lexicons, parsers }) {
  const named = Object.keys(packs)
    .filter((code) => code !== ANY)
    .map((code) => [code, LANGUAGES.of(code)]);
  named.sort((a, b) => a[1].localeCompare(b[1]));
  const pack = select(
    [
      ["", "Choose, or tick a file"],
      [ANY, "Any language, with the shared rules"],
      ...named,
      [OTHER, "Another language, with a pack written for it"],
    ],
    { required: true, onchange: choose },
  );
  const code = el("input", {
    size: 6,
    pattern: "\\w[\\w\\-]*",
    placeholder: "sv",
    oninput: choose,
  });
  const [codeField, about] = [field("Its code", code), quiet()];
  const name = el("input", { required: true, oninput: () => (name.dataset.isTyped = true) });
  const [scheme, skip] = [
    select([["", "Universal Dependencies"], ...Object.keys(schemes)]),
    el("input", { type: "checkbox" }),
  ];
  const parser = select([["", "The one that the language's rules name"], ...parsers]);
  const parserField = field("Parser", parser);
  const chooser = corpusChooser(corpora, guess);
  const language = () => (pack.value === OTHER ? code.value.trim() : pack.value);

  let isChosen = false;
  function choose() {
    isChosen = true;
    describe();
  }

  function guess() {
    const [first] = chooser.chosen();
    const found = first?.language ?? ANY;
    // A language that stands there may be the user's choice, even if it was a guess at first.
    if (first && !pack.value)
      [pack.value, code.value] = Object.hasOwn(packs, found) ? [found, ""] : [OTHER, found];
    if (!first && !isChosen) pack.value = "";
    describe();
  }

  function describe() {
    parserField.hidden = !chooser.chosen().some((file) => file.is_text);
    codeField.hidden = !(code.required = pack.value === OTHER);
    about.hidden = !pack.value;
    fill(
      about,
      lexc.withCode(
        packs[pack.value] ?? "lexc surveys the corpus, and writes rules for you to refine",
      ),
      ".",
    );
    if (name.dataset.isTyped) return;
    name.value = language();
    for (let n = 2; name.value && lexicons.includes(`lexicons/${name.value}`); n++)
      name.value = `${language()}-${n}`;
  }

  async function build() {
    const files = chooser.chosen().map((file) => file.name);
    if (!files.length) throw new Failure({ message: "Choose a corpus file first." });
    await follow(
      call("start/first_build", {
        name: name.value.trim(),
        language: language(),
        corpora: files,
        scheme: scheme.value,
        parser: parserField.hidden ? "" : parser.value,
        skip_invalid: skip.checked,
      }),
    );
  }

  describe();
  return form(
    build,
    step("1. The corpus", chooser.nodes),
    step(
      "2. The rules",
      row(field("Language", pack), codeField, parserField),
      about,
      el(
        "details",
        {},
        el("summary", {}, "If the corpus is not plain UD"),
        field("Its labels", scheme),
        el("label", {}, skip, " Leave out invalid sentences"),
      ),
    ),
    step(
      "3. The lexicon",
      row(field("Name", name), el("button", { class: "primary" }, "Build it")),
    ),
  );
}

export async function startView() {
  const choices = await call("start/choices");
  const links = choices.lexicons.map((lexicon) =>
    el("li", {}, el("a", { href: linkTo({ lexicon }) }, lexc.word(lexicon))),
  );
  return el(
    "div",
    { class: "page" },
    links.length > 0 && [el("h1", {}, "Open a lexicon"), el("ul", { class: "lexicons" }, links)],
    el("h1", {}, "Start a lexicon"),
    newLexicon(choices),
  );
}
