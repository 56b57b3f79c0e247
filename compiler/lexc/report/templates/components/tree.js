// A dependency tree, which opens with its predicate in view.

const LEVEL_HEIGHT = 20;

// Shorter arcs lie lower.
function arcsOf(example, ids) {
  const arcs = ids
    .map((id) => ({ id, head: example.head[id - 1] }))
    .filter(({ head }) => head)
    .map((arc) => ({ ...arc, from: Math.min(arc.id, arc.head), to: Math.max(arc.id, arc.head) }))
    .sort((a, b) => a.to - a.from - (b.to - b.from));
  const heights = Array(example.form.length + 1).fill(0);
  for (const arc of arcs) {
    arc.level = 1 + Math.max(...heights.slice(arc.from, arc.to));
    heights.fill(arc.level, arc.from, arc.to);
  }
  return arcs;
}

function layOut(example, ids) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = "bold 14px system-ui, sans-serif";
  const centres = new Map();
  let width = 0;
  for (const id of ids) {
    const own = Math.max(
      ruler.measureText(example.form[id - 1]).width + 14,
      (example.deprel[id - 1] ?? "").length * 6 + 22,
      48,
    );
    centres.set(id, width + own / 2);
    width += own;
  }
  const isMirrored = directionOf(ids.map((id) => example.form[id - 1]).join(" ")) === "rtl";
  return { width, x: (id) => (isMirrored ? width - centres.get(id) : centres.get(id)) };
}

function arcPath(start, end, base, top) {
  const turn = 6 * Math.sign(end - start);
  return `M${start + turn},${base} V${top + 6} q0,-6 ${turn},-6 H${end - turn} q${turn},0 ${turn},6 V${base} m-3,-5 l3,5 l3,-5`;
}

function treeOf(example, ids, { focus = [], onWord }) {
  const { width, x } = layOut(example, ids);
  const arcs = arcsOf(example, ids);
  const base = Math.max(0, ...arcs.map((arc) => arc.level)) * LEVEL_HEIGHT + 12;
  const marks = marksOf(example, focus);
  const originals = new Map((example.original ?? []).map((own) => [own.id, own]));
  const isRewritten = (id, ...names) =>
    originals.has(id) && names.some((name) => originals.get(id)[name] !== example[name][id - 1]);

  const [paths, labels] = [[], []];
  for (const { id, head, level } of arcs) {
    const [top, rewritten] = [
      base - level * LEVEL_HEIGHT,
      isRewritten(id, "head", "deprel") && "rewritten",
    ];
    paths.push(
      el("path", {
        d: arcPath(x(head), x(id), base, top),
        class: classes(marks.has(id) && marks.has(head) && "filling", rewritten),
      }),
    );
    labels.push(
      el(
        "text",
        { x: (x(head) + x(id)) / 2, y: top + 3, class: classes("relation", rewritten) },
        example.deprel[id - 1],
      ),
    );
  }
  for (const id of ids) {
    const mark = marks.get(id);
    const kind = classes("form", mark && "filling", mark?.isPredicate && "predicate", mark?.kind);
    const form = el(
      "text",
      { x: x(id), y: base + 16, class: kind, "data-id": id, lang: settings.language || null },
      example.form[id - 1],
    );
    if (onWord) asButton(form, (event) => onWord(id, event));
    labels.push(
      form,
      el(
        "text",
        { x: x(id), y: base + 33, class: classes("upos", isRewritten(id, "upos") && "rewritten") },
        example.upos[id - 1],
      ),
    );
  }
  const svg = el(
    "svg",
    { width, height: base + 38, role: onWord ? "group" : "img", "aria-label": "Dependency tree" },
    paths,
    labels,
  );
  const box = el("div", { class: "scroll dependencies", tabindex: 0, dir: "ltr" }, svg);
  centreOnceShown(
    box,
    x(ids.find((id) => marks.get(id)?.isPredicate) ?? ids.find((id) => marks.has(id)) ?? ids[0]),
  );
  return box;
}

function asButton(element, press) {
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", 0);
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => event.key === "Enter" && press(event));
}

function centreOnceShown(box, centre) {
  const observer = new ResizeObserver(() => {
    if (!box.clientWidth) return;
    box.scrollTo(centre - box.clientWidth / 2, box.scrollHeight);
    observer.disconnect();
  });
  observer.observe(box);
}

// `focus` is as for a sentence. With `onWord(id, event)`, the words are buttons.
function tree(example, options = {}) {
  return el(
    "div",
    {},
    halves(example).map((ids) => treeOf(example, ids, options)),
  );
}
