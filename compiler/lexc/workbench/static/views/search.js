// Search the corpus as a pattern is typed.

import { changes, unsaved } from "../editor/buffers.js";
import { completeWith, markProblems, newEditor, newSession, Range } from "../editor/code.js";
import { linkTo, note, visit } from "../page/address.js";
import { call, Latest, stream } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { button, downloadLink, failureBox, field, fill, row, suggesting } from "../page/widgets.js";
import { askForRule } from "../search/new_rule.js";
import { countTable, lineList } from "../search/results.js";

const { el, counted, number } = lexc;
const PAGE = 40;
const EXAMPLES = [
  ["Verbs with an object", "v [upos=VERB] -[obj]-> arg"],
  [
    "Obliques with their adpositions",
    "v [upos=VERB] -[obl:*]-> arg -[case]-> p",
    "v.lemma, p.lemma",
  ],
  ["Verbs with no subject", "v [upos=VERB]; not v -[nsubj:*]-> _"],
  ["The order of subject, verb and object", "v -[nsubj]-> s; v -[obj]-> o", "order"],
];

function introduction() {
  const item = ([title, q, by]) =>
    el(
      "tr",
      {},
      el("td", {}, el("a", { href: linkTo({ view: "search", q, by }) }, title)),
      el("td", {}, el("code", {}, q)),
    );
  return el(
    "div",
    { class: "introduction" },
    el(
      "p",
      {},
      "Type a pattern, or start from one of these. Then open a line, and click the words of its tree to write another.",
    ),
    el("table", {}, EXAMPLES.map(item)),
  );
}

function rowInWords(values) {
  const parts = Object.entries(values).map(([name, value], n) => [
    n ? ", " : "",
    el("code", {}, name),
    " is ",
    value === null ? "missing" : lexc.word(value),
  ]);
  return lexc.quiet("Only the matches where ", parts, ", until you edit the pattern.");
}

export function searchView() {
  const code = el("div", { id: "pattern" });
  const editor = newEditor(code, "Pattern", {
    minLines: 2,
    maxLines: 8,
    showGutter: false,
    highlightActiveLine: false,
    placeholder: "v [upos=VERB] -[obj]-> arg",
  });
  const by = suggesting({
    placeholder: "v.lemma, meta.genre",
    oninput: () => run(0),
    onfocus: suggestFields,
  });
  const [summary, downloads, trouble, results] = [
    el("output", { id: "total" }),
    row(),
    el("div", {}),
    el("div", { id: "results" }),
  ];
  const [back, forth] = [
    button("←", () => turn(-1), { "aria-label": "Previous page", "data-repeats": true }),
    button("→", () => turn(1), { "aria-label": "Next page", "data-repeats": true }),
  ];
  const stop = button("Stop", cancel, { class: "stop", hidden: true });
  const makeRule = button("Make a rule…", () => askForRule(editor.getValue()));
  const [searching, tools] = [new Latest(), row(summary, stop, back, forth, downloads)];
  const node = el(
    "div",
    { class: "search" },
    el("div", { class: "question" }, code, row(field("Count by", by.nodes), makeRule)),
    trouble,
    tools,
    results,
  );
  let [page, nodes, attributes, isQueued] = [0, [], null, false];
  // The row of counts whose matches are shown. It holds until the pattern is edited.
  let only = null;
  let ignoresUnsaved = false;
  changes.addEventListener("text", () => {
    ignoresUnsaved = false;
    if (!node.hidden) queue(page);
  });

  editor.setSession(newSession("", "rules"));
  editor.commands.removeCommands({ indent: {}, outdent: {} });
  completeWith(editor, (session, { row: line, column }) => [
    "search/completions",
    { before: session.getTextRange(new Range(0, 0, line, column)) },
  ]);
  editor.session.on("change", () => {
    only = null;
    queue(0);
  });

  // Ace tells of each part of an edit, and the last page that is asked for counts.
  function queue(wanted) {
    page = wanted;
    if (!isQueued) queueMicrotask(() => run(page));
    isQueued = true;
  }

  async function suggestFields() {
    attributes ??= await call("search/attributes").catch(() => null);
    const fields = nodes.flatMap((name) => attributes?.words.map((own) => `${name}.${own}`) ?? []);
    by.suggest([
      ...fields,
      ...(attributes?.sentences ?? []),
      ...(nodes.length > 1 ? ["order"] : []),
      ...(nodes.length === 2 ? ["distance"] : []),
    ]);
  }

  function turn(step) {
    if (!(step < 0 ? back : forth).disabled) run(page + step);
  }

  function cancel() {
    if (stop.hidden) return;
    searching.cancel();
    stop.hidden = true;
    summary.textContent = results.ariaBusy
      ? "Stopped."
      : summary.textContent.replace("so far", "when it was stopped");
  }

  async function narrow(asked, values) {
    const q = await call("search/narrowed_pattern", { pattern: asked.pattern, values });
    visit({ view: "search", q, only: JSON.stringify({ ...asked.only, ...values }) });
  }

  function showPage(found, asked) {
    const size = found.groups ?? found.total;
    const shown =
      size > PAGE
        ? `; ${number(page * PAGE + 1)}–${number(Math.min(size, (page + 1) * PAGE))}`
        : "";
    const groups = found.groups == null ? "" : ` in ${counted(found.groups, "group")}`;
    summary.textContent = `${counted(found.total, "match", "matches")}${groups}${found.is_whole ? "" : " so far"}${shown}`;
    [nodes, back.disabled, forth.disabled, stop.hidden] = [
      found.nodes,
      !page,
      (page + 1) * PAGE >= size,
      found.is_whole,
    ];
    [makeRule.disabled, results.ariaBusy] = [false, null];
    markProblems(editor.session, []);
    fill(
      trouble,
      ignoresUnsaved && lexc.quiet("This is by the saved rules, without your unsaved edits."),
      status.desk.settings.where &&
        lexc.quiet(
          "Only the lexicon's subcorpus is searched: ",
          el("code", {}, status.desk.settings.where),
        ),
      asked.only && rowInWords(asked.only),
      found.absent.length > 0 &&
        lexc.quiet("No word of the corpus has ", el("code", {}, found.absent.join(", ")), "."),
    );
    fill(
      downloads,
      "Download",
      ["csv", "tsv", "jsonl"].map((format) =>
        downloadLink(format.toUpperCase(), "search/table", { ...asked, format }),
      ),
    );
    if (!found.rows) return;
    const hadFocus = results.contains(document.activeElement);
    fill(
      results,
      asked.by ? countTable(found, (values) => narrow(asked, values)) : lineList(found),
    );
    if (hadFocus) move(1);
  }

  function useSavedRules() {
    ignoresUnsaved = true;
    run(page);
  }

  // The rules rewrite the trees, so no count can be trusted while they have a mistake.
  function brokenRules(failure) {
    const { file, line } = failure.mistakes[0];
    const place = `${file.split(/[\\/]/).at(-1)}:${line}`;
    const canIgnore = !ignoresUnsaved && Object.keys(unsaved()).length > 0;
    return failureBox(
      { message: `The rules have a mistake, at ${place}: ${failure.message}` },
      row(
        el("a", { href: linkTo({ view: "rules" }) }, "Mend it"),
        canIgnore && button("Search with the saved rules", useSavedRules),
      ),
    );
  }

  function showFailure(failure) {
    const own = failure.mistakes.filter(({ file }) => file === "PATTERN");
    markProblems(
      editor.session,
      own.map((m) => ({
        ...m,
        start: [m.line - 1, m.column - 1],
        end: [m.end_line - 1, m.end_column - 1],
      })),
    );
    const isOfRules = failure.mistakes.some(({ file }) => !["PATTERN", "--by"].includes(file));
    fill(trouble, isOfRules ? brokenRules(failure) : failureBox(failure));
    // The lines of the last good pattern stay, dimmed, but nothing claims that they answer this one.
    for (const part of [summary, downloads]) fill(part);
    back.disabled = forth.disabled = true;
    stop.hidden = makeRule.disabled = true;
  }

  function run(wanted) {
    const [pattern, fields] = [editor.getValue(), by.input.value.trim()];
    [page, isQueued, tools.hidden] = [wanted, false, !pattern.trim()];
    const shown = { q: pattern, by: fields, only: only && JSON.stringify(only) };
    if (!node.hidden) note({ ...shown, page: page && page + 1, keep: null });
    if (tools.hidden) {
      searching.cancel();
      [makeRule.disabled, results.ariaBusy] = [true, null];
      fill(trouble);
      return fill(results, introduction());
    }
    [results.ariaBusy, stop.hidden] = ["true", false];
    const asked = {
      unsaved: ignoresUnsaved ? {} : unsaved(),
      pattern,
      only,
      ...(fields && { by: fields }),
    };
    const given = { ...asked, start: page * PAGE, size: PAGE };
    searching.run(async (signal) => {
      for await (const found of stream(fields ? "search/counts" : "search/lines", given, signal))
        showPage(found, asked);
    }, showFailure);
  }

  function move(step) {
    const lines = [...results.querySelectorAll(".line")];
    lines[Math.max(0, lines.indexOf(document.activeElement) + step)]?.focus();
  }

  const catchUp = watchWhileShown(
    node,
    (desk) => [desk.corpus, desk.files, desk.answers, desk.settings],
    () => {
      attributes = null;
      queue(page);
    },
  );
  node.addEventListener("keydown", (event) => event.key === "Escape" && cancel(), {
    capture: true,
  });

  function show({ q, by: fields = "", only: values = "null", page: wanted = 1, keep }) {
    catchUp();
    if (q !== undefined) {
      if (q !== editor.getValue()) editor.setValue(q, 1);
      by.input.value = fields;
      only = JSON.parse(values);
    }
    queue(q === undefined ? page : Math.max(0, Math.floor(wanted) - 1 || 0));
    if (!keep) editor.focus();
  }

  const keys = {
    "/": () => editor.focus(),
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    arrowleft: () => turn(-1),
    arrowright: () => turn(1),
  };
  return { node, show, keys };
}
