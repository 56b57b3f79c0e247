// The parts of a headword's page that are about its frames and their fillers.

// A word seen once scores high by accident, so those stand apart.
function fillerWords({ words, kinds }) {
  const [common, once] = [
    words.filter((own) => own.count > 1),
    words.filter((own) => own.count === 1),
  ];
  return [
    common.map((own) => [
      el(
        "span",
        { class: "filler" },
        word(own.filler),
        " ",
        el("i", {}, own.log_dice.toFixed(1)),
        " ",
        small(`×${number(own.count)}`),
      ),
      " ",
    ]),
    once.length > 0 &&
      el(
        "span",
        { class: "quiet" },
        "once: ",
        joined(
          once.map((own) => word(own.filler)),
          ", ",
        ),
      ),
    kinds > words.length && [" ", small(`and ${number(kinds - words.length)} more`)],
  ];
}

const fillerList = (rows, title) =>
  el(
    "dl",
    { class: "fillers" },
    rows.map((row) => [el("dt", {}, title(row)), el("dd", { class: "words" }, fillerWords(row))]),
  );

function sketch(rows) {
  const title = ({ slot, slot_count }) => {
    const [, name, label] = /^(?:([^\s(]+) )?(.*)$/s.exec(slot);
    return [slotChip(label), " ", small(name, " ", number(slot_count))];
  };
  const into = el("dl", { class: "fillers" });
  return [
    into,
    paged({
      key: "sketch",
      items: rows,
      first: 6,
      into,
      show: (row) => [...fillerList([row], title).children],
    }),
  ];
}

function frameTable(entries) {
  const units = `${capitalised(unitOf(entries[0].category))}s`;
  return table({
    key: "frames",
    rows: entries,
    first: 12,
    sortedBy: units,
    columns: [
      {
        title: "Frame",
        value: (entry) => entry.frame,
        cell: (entry) => placeLink({ frame: entry.frame }, frameText(entry.frame)),
      },
      numberColumn(units, "count"),
      numberColumn("Share", "share", percent),
      {
        title: "95% interval",
        kind: "wide",
        cell: (entry) => bar(entry.share, entry.share_low, entry.share_high),
      },
      {
        title: "",
        kind: "quiet nowrap optional",
        cell: (entry) => `${percent(entry.share_low)}–${percent(entry.share_high)}`,
      },
      REPORT.documents > 1 && { ...numberColumn("Documents", "documents"), kind: "n optional" },
      entries[0].attestation && {
        title: "Attestation",
        kind: "quiet optional",
        cell: (entry) => entry.attestation,
      },
    ],
  });
}

function entrySection(entry, rowsOf) {
  const own = (table) => rowsOf(table).filter((row) => row.entry === entry.entry);
  const fillers = own("fillers").sort((a, b) => a.position - b.position);
  const slot = ({ position }) => [
    slotChip(entry.slots[position]),
    " ",
    small(entry.roles?.[position]),
  ];
  const verdict = entry.decision
    ? tag(entry.reason, "decided")
    : `${entry.accepted ? "accepted" : "not accepted"}: ${entry.reason}`;
  const others = pageLink("frames", {
    frame: REPORT.isBilingual ? entry.family : entry.frame,
    verb: entry.lemma,
  });
  return el(
    "section",
    { class: classes("entry", entry.frame === wanted("frame") && "target") },
    el(
      "h3",
      {},
      word(entry.lemma),
      " ",
      frameText(entry.frame),
      " ",
      entry.vector &&
        el("span", { class: "frame quiet", title: REPORT.vector.join(" ") }, entry.vector),
      small(
        counted(entry.count, unitOf(entry.category)),
        spread(entry),
        `, ${percent(entry.share)}`,
      ),
      " ",
      entry.attestation && tag(entry.attestation),
    ),
    quiet(
      joined(
        [
          link(others, `Other ${REPORT.isBilingual ? "pair" : entry.category}s with this frame`),
          !REPORT.isBilingual && entry.family && ruleLink(`frame ${entry.family}`, entry.family),
          verdict,
          entry.note,
        ],
        " · ",
      ),
      entry.labels.map(({ label, count }) => [" ", tag(`${label} ${number(count)}`)]),
    ),
    fillers.length > 0 && fillerList(fillers, slot),
    own("examples").map((example) => exampleView(example)),
  );
}

function entrySections(key, entries, rowsOf) {
  const needed = entries.findIndex((entry) => entry.frame === wanted("frame")) + 1;
  return list(key, entries, Math.max(20, needed), (entry) => entrySection(entry, rowsOf));
}

function markerTable(rows) {
  return table({
    key: "markers",
    rows,
    first: 8,
    columns: [
      {
        title: "Marker",
        value: (row) => row.marker ?? "",
        cell: (row) => (row.marker ? frameText(row.marker) : "none"),
      },
      numberColumn("Phrases", "count"),
      numberColumn("Argument", "probability", percent),
      { title: "Decided by", kind: "quiet", cell: (row) => row.decided_by },
      { title: "Evidence", kind: "quiet long", cell: (row) => prose(row.reason) },
    ],
  });
}

function alternationList(rows) {
  const frame = (name) => placeLink({ frame: name }, frameText(name));
  return el(
    "ul",
    {},
    rows.map((row) =>
      el(
        "li",
        {},
        ruleLink(`alternation ${row.alternation}`, row.alternation),
        ": ",
        frame(row.frame),
        " ↔ ",
        frame(row.other_frame),
      ),
    ),
  );
}
