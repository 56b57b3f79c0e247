// A page of concordance lines, or of counts.

import { explain } from "../page/drawer.js";
import { button } from "../page/widgets.js";

const { el } = lexc;

// The report's view of a sentence, cut in two at the pattern's first node.
function line(example, names) {
  const focus = names.map((name) => ({
    id: example.nodes[name],
    note: name,
    isAlone: true,
    kind: "node",
  }));
  const whole = lexc.sentence({ ...example, slots: [] }, focus);
  const parts = [...whole.childNodes];
  const cut = Math.max(
    0,
    parts.findIndex((part) => part.dataset?.type === names[0]),
  );
  const side = (kind, own) => el("span", { class: kind }, el("span", {}, own));
  whole.replaceChildren(side("before", parts.slice(0, cut)), side("after", parts.slice(cut)));
  return el(
    "button",
    { type: "button", class: "line", title: example.sent_id, onclick: () => explain(example) },
    whole,
  );
}

export const lineList = ({ rows, nodes }) =>
  el(
    "div",
    { class: "concordance" },
    rows.map((example) => line(example, nodes)),
  );

// `narrow(values)` searches for the matches of one row.
export function countTable({ rows, total }, narrow) {
  if (!rows.length) return null;
  const fields = Object.keys(rows[0]).filter(
    (name) => !["count", "example", "sent_id"].includes(name),
  );
  const count = (row) => {
    const values = Object.fromEntries(fields.map((name) => [name, row[name]?.toString() ?? null]));
    return button(lexc.number(row.count), () => narrow(values), {
      class: "link line",
      title: "Show these matches",
    });
  };
  const columns = [
    ...fields.map((name) => ({ title: name, cell: (row) => lexc.word(String(row[name] ?? "_")) })),
    { title: "Count", kind: "n", cell: count },
    { title: "Share", kind: "n", cell: (row) => lexc.percent(row.count / total) },
    { title: "", kind: "share", cell: (row) => lexc.bar(row.count / rows[0].count) },
    { title: "Example", kind: "long", cell: (row) => lexc.word(row.example) },
  ];
  return lexc.table({ key: "counts", rows, columns, first: rows.length });
}
