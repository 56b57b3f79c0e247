// The editor of the pack, with the effect of each edit beside it.

import {
  buffers,
  changes,
  dirtyBuffers,
  openBuffer,
  saveAll,
  strays,
  unsaved,
} from "../editor/buffers.js";
import { completeWith, cursorOf, newEditor, positionOf } from "../editor/code.js";
import { noticesOf } from "../editor/conflicts.js";
import { fileList, firstFile } from "../editor/file_list.js";
import { describeOnHover } from "../editor/hover.js";
import { ownPackChoices } from "../editor/own_pack.js";
import { trialPanel } from "../editor/trial.js";
import { note } from "../page/address.js";
import { call, Latest } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { attempt, button, fill, row } from "../page/widgets.js";

const { el } = lexc;

function readOnlyNotice() {
  const { is_own: isOwn, name } = status.desk.pack;
  if (!isOwn)
    return el(
      "div",
      { class: "notice" },
      el("p", {}, "The bundled pack ", el("b", {}, name), " cannot be changed."),
      ownPackChoices(),
    );
  return el(
    "div",
    { class: "notice" },
    "This file is bundled, and cannot be changed. Copy a rule into your own file, where it comes first.",
  );
}

const tableNotice = () =>
  el("div", { class: "notice" }, "An edit to a table has its effect once it is saved.");

export function rulesView() {
  const [files, notices, title, code] = [
    el("nav", { class: "files", "aria-label": "Files" }),
    el("div", {}),
    el("b", {}),
    el("div", { id: "editor" }),
  ];
  const [save, discard] = [
    button("Save", saveAll, { title: "Ctrl-S" }),
    button("Discard", discardText, { title: "Ctrl-Z brings it back" }),
  ];
  const [editor, trial, noticing] = [newEditor(code, "Rules"), trialPanel(goTo), new Latest()];
  const node = el(
    "div",
    { class: "rules" },
    files,
    el("div", { class: "sheet" }, row(title, save, discard), notices, code),
    trial.node,
  );
  let buffer, drawn;

  function discardText() {
    buffer.discard();
    editor.focus();
  }

  function draw() {
    if (!buffer) return;
    if (!buffers.has(buffer.name)) return attempt(goTo)({ file: firstFile() });
    const signs = [...buffers.values()].map((own) => [own.name, own.isDirty, own.isInConflict]);
    const state = JSON.stringify([
      buffer.name,
      signs,
      buffer.isInConflict && buffer.disk,
      buffer.others.map(({ key }) => key),
      strays.length,
      status.desk.files,
    ]);
    if (state === drawn) return;
    drawn = state;
    fill(title, buffer.name.replace("bundled:", ""));
    fill(files, fileList(buffer.name));
    save.disabled = !dirtyBuffers().length;
    discard.disabled = !buffer.isDirty;
    noticing.run(
      async (signal) => {
        const found = await noticesOf(buffer);
        if (!signal.aborted)
          fill(
            notices,
            !buffer.isOwn && readOnlyNotice(),
            buffer.isOwn && buffer.kind === "table" && tableNotice(),
            found,
          );
      },
      () => (drawn = null),
    );
  }

  async function goTo({ file, start }) {
    buffer = await openBuffer(file);
    editor.setSession(buffer.session);
    editor.setReadOnly(!buffer.isOwn);
    note({ file, rule: null, line: null });
    trial.mark();
    draw();
    if (start) {
      const { row: line, column } = positionOf(buffer.session, start);
      editor.resize(true);
      editor.gotoLine(line + 1, column, false);
    }
    editor.focus();
  }

  const questionAt = (position) =>
    buffer?.kind === "rules" && {
      unsaved: unsaved(),
      file: buffer.name,
      ...cursorOf(buffer.session, position),
    };
  const describe = describeOnHover(editor, questionAt);
  completeWith(
    editor,
    (_, position) => questionAt(position) && ["rules/completions", questionAt(position)],
  );

  const goToDefinition = attempt(async (position) => {
    const [found] = questionAt(position)
      ? await call("rules/definitions", questionAt(position))
      : [];
    if (found) await goTo(found);
  });
  const command = (name, win, exec) => ({
    name,
    bindKey: { win, mac: win.replace("Ctrl", "Command") },
    exec,
    readOnly: true,
  });
  editor.commands.addCommands([
    command("definition", "Ctrl-B", () => goToDefinition(editor.getCursorPosition())),
    command("describe", "Ctrl-I", () => describe(editor.getCursorPosition())),
    command("problem", "F8", trial.nextProblem),
  ]);
  addEventListener("keydown", (event) => {
    if (node.hidden || !(event.ctrlKey || event.metaKey) || event.code !== "KeyS") return;
    event.preventDefault();
    attempt(saveAll)();
  });

  let pack = status.desk.pack.name;
  const catchUp = watchWhileShown(
    node,
    (desk) => [desk.files, desk.version, desk.recipe, desk.answers, desk.corpus],
    () => {
      if (pack !== (pack = status.desk.pack.name)) attempt(goTo)({ file: firstFile() });
      draw();
      trial.run();
    },
  );
  let wasEditedElsewhere = false;
  changes.addEventListener("state", draw);
  changes.addEventListener("text", () => (node.hidden ? (wasEditedElsewhere = true) : trial.run()));

  const show = attempt(async ({ file, line, rule }) => {
    catchUp();
    if (wasEditedElsewhere) trial.run();
    wasEditedElsewhere = false;
    if (rule) return goTo(await call("rules/place_of", { unsaved: unsaved(), title: rule }));
    const isKnown = buffers.has(file) || status.desk.files.some(({ name }) => name === file);
    if (!isKnown) return goTo({ file: buffer?.name ?? firstFile() });
    const opened = await openBuffer(file);
    if (line === "test") await opened.reread();
    const { session } = opened;
    const lastTest = () =>
      session.doc.getAllLines().findLastIndex((own) => own.startsWith("# expect"));
    await goTo({ file, start: line && [line === "test" ? Math.max(0, lastTest()) : line - 1, 0] });
  });
  return { node, show };
}
