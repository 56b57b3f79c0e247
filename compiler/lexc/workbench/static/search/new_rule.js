// Make a rule of a pattern, and put it in the pack as an unsaved edit.

import { openBuffer, unsaved } from "../editor/buffers.js";
import { offerOwnPack } from "../editor/own_pack.js";
import { visit } from "../page/address.js";
import { call, Latest } from "../page/server.js";
import { status } from "../page/status.js";
import {
  capitalised,
  dialog,
  field,
  fill,
  form,
  row,
  select,
  suggesting,
} from "../page/widgets.js";

const { el } = lexc;
const KINDS = [
  ["slot", "fills a slot"],
  ["candidate", "fills a slot if the corpus shows it to be an argument"],
  ["adjunct", "is an adjunct, and stays out of the frame"],
  ["label", "gives the clause a label"],
];
const FIELDS_OF = {
  slot: ["filler", "name", "type", "marker"],
  adjunct: ["filler"],
  label: ["name"],
};

// `onPlaced` is called once nothing can fail any more.
async function insert(text, kind, onPlaced) {
  const { file, line } = await call("search/rule_place", { unsaved: unsaved(), kind });
  const { session } = await openBuffer(file);
  onPlaced();
  if (line >= session.getLength()) session.insert({ row: line, column: 0 }, "\n");
  const gap = (number) => (session.getLine(number).trim() ? "\n" : "");
  const before = line ? gap(line - 1) : "";
  session.insert({ row: line, column: 0 }, `${before}${text}\n${gap(line)}`);
  visit({ view: "rules", file, line: line + before.length + 1 });
}

export async function askForRule(pattern) {
  if (!status.desk.pack.is_own && !(await offerOwnPack())) return;
  const { nodes, slots, types } = await call("search/rule_choices", {
    unsaved: unsaved(),
    pattern,
  });
  const [kind, predicate, filler] = [select(KINDS), select(nodes), select(nodes)];
  const [name, type, marker] = [
    suggesting({ autofocus: true }),
    suggesting({}),
    suggesting({ placeholder: "none" }),
  ];
  const description = el("input", { size: 40, placeholder: "a few words, for reports and diffs" });
  const [preview, add, writing] = [
    el("div", { id: "rule" }),
    el("button", { class: "primary" }, "Try it in the editor"),
    new Latest(),
  ];
  const fields = {
    filler: field("The word", filler),
    name: field("Name", name.nodes),
    type: field("Type in the frame", type.nodes),
    marker: field("Marker", marker.nodes),
  };

  predicate.value = nodes.includes("v") ? "v" : nodes[0];
  filler.value = nodes.includes("arg")
    ? "arg"
    : (nodes.find((node) => node !== predicate.value) ?? "");
  if (nodes.length < 2) kind.value = "label";
  name.suggest(Object.keys(slots));
  type.suggest(types);
  marker.suggest(nodes.flatMap((node) => [`${node}.lemma`, `${node}.Case`]));
  name.input.addEventListener(
    "input",
    () => Object.hasOwn(slots, name.input.value) && (type.input.value = slots[name.input.value]),
  );

  function text(signal) {
    const controls = {
      kind,
      predicate,
      filler,
      description,
      name: name.input,
      type: type.input,
      marker: marker.input,
    };
    const written = Object.fromEntries(
      Object.entries(controls).map(([title, control]) => [title, control.value.trim()]),
    );
    return call("search/rule_of_pattern", { pattern, form: written }, signal);
  }

  function update() {
    for (const [title, own] of Object.entries(fields))
      own.hidden = !(FIELDS_OF[kind.value] ?? FIELDS_OF.slot).includes(title);
    writing.run(
      async (signal) => fill(preview, lexc.ruleText("new rule", await text(signal))),
      (failure) => fill(preview, lexc.quiet(lexc.withCode(capitalised(failure.message)), ".")),
    );
  }

  async function submit() {
    const rule = await text();
    await insert(rule, kind.value, () => box.close());
  }

  const box = dialog(
    "Make a rule of this pattern",
    form(
      submit,
      row(field("The predicate", predicate), fields.filler, field("What it does", kind)),
      row(fields.name, fields.type, fields.marker),
      field("Description", description),
      preview,
      row(add),
    ),
  );
  box.addEventListener("input", update);
  update();
}
