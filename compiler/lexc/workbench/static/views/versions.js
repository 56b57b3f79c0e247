// The lexicon's versions, and the changes between any two.

import { note } from "../page/address.js";
import { firstBuild } from "../page/builds.js";
import { entrySummary, entryTable, idleRules } from "../page/changes.js";
import { call, Latest } from "../page/server.js";
import { status, watchWhileShown } from "../page/status.js";
import { downloadLink, failureBox, fill, row, when } from "../page/widgets.js";

const { el, number } = lexc;

function comparisonView({ groups, idle, statuses, entries }, { before, after }) {
  const table = entryTable("changes", entries);
  const find = el("input", {
    type: "search",
    placeholder: "Find a word or frame",
    "aria-label": "Find a word or frame",
  });
  find.addEventListener("input", () =>
    table.showOnly((rows) =>
      rows.filter(({ lemma, frame }) => `${lemma} ${frame}`.includes(find.value.trim())),
    ),
  );
  const total = Object.values(statuses).reduce((sum, count) => sum + count, 0);
  const rest =
    total > entries.length &&
    lexc.quiet(`These are the first ${number(entries.length)} of ${number(total)}.`);
  return [
    el("h2", {}, `From v${before} to v${after}`),
    el("p", { class: "lead" }, entries.length ? `${entrySummary(statuses)}.` : "No entry changed."),
    lexc.causes(groups, { key: `v${before}-${after}:` }),
    idleRules(idle),
    entries.length > 0 && [el("h2", {}, "Entries"), rest, find, table],
  ];
}

export function versionsView() {
  const [list, comparison] = [el("div", { id: "versions" }), el("div", { id: "comparison" })];
  const node = el("div", { class: "page", tabindex: -1 }, list, comparison);
  const [listing, comparing] = [new Latest(), new Latest()];
  let [chosen, versions] = [{}, []];
  let formats;

  function compare() {
    comparing.cancel();
    for (const radio of list.querySelectorAll("[type=radio]"))
      radio.checked = chosen[radio.name] === Number(radio.value);
    if (!chosen.before || chosen.before === chosen.after)
      return fill(
        comparison,
        lexc.quiet(
          versions.length > 1
            ? "Choose two versions to compare."
            : "After the next build, this shows what changed, and why.",
        ),
      );
    note(chosen);
    comparison.ariaBusy = "true";
    const show = (content) => fill(Object.assign(comparison, { ariaBusy: null }), content);
    comparing.run(
      async (signal) =>
        show(comparisonView(await call("versions/compare", chosen, signal), chosen)),
      (failure) => show(failureBox(failure)),
    );
  }

  function choice(name, title) {
    function onchange({ target }) {
      chosen[name] = Number(target.value);
      compare();
    }
    return {
      title,
      cell: (own) =>
        el("input", {
          type: "radio",
          name,
          value: own.number,
          onchange,
          "aria-label": `${title} v${own.number}`,
        }),
    };
  }

  function draw() {
    const exports = (own) =>
      row(
        Object.entries(formats).map(([format, title]) =>
          downloadLink(title, "versions/export", { version: own.number, format }),
        ),
      );
    const columns = [
      {
        title: "Version",
        cell: (own) => [
          el("b", {}, `v${own.number}`),
          " ",
          own.summary ? lexc.word(own.message ?? "") : el("span", { class: "lost" }, "damaged"),
        ],
      },
      { title: "Built", kind: "nowrap", cell: (own) => own.created && when(own.created) },
      { title: "Entries", kind: "n", cell: (own) => own.summary && number(own.summary.entries) },
      choice("before", "From"),
      choice("after", "To"),
      { title: "Download", cell: (own) => own.summary && exports(own) },
    ];
    fill(
      list,
      el("h1", {}, "Versions"),
      lexc.table({ key: "versions", rows: versions, columns, first: 8 }),
    );
  }

  function load() {
    if (!status.desk.version) return fill(list, firstBuild());
    listing.run(
      async (signal) => {
        const isFirst = !versions.length;
        formats ??= await call("versions/downloads", {}, signal);
        versions = await call("versions/history", {}, signal);
        if (!isFirst || !chosen.after)
          chosen = { before: versions[1]?.number, after: versions[0].number };
        draw();
        compare();
      },
      (failure) => fill(list, failureBox(failure)),
    );
  }

  const catchUp = watchWhileShown(node, (desk) => desk.version, load);
  function show({ before, after }) {
    if (after) chosen = { before: Number(before), after: Number(after) };
    if (after && versions.length) compare();
    catchUp();
    node.focus();
  }
  return { node, show };
}
