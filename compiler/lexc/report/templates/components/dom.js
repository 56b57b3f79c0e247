// Elements, numbers and words. Corpus text reaches a page only as text nodes and attribute values.

// A page sets these with `configure`. A link function may return null, for plain text.
const settings = {
  language: "",
  // The commonest first, so that they get the most distinct colours.
  slots: [],
  isConverted: false,
  verbLink: (lemma, category, frame) => null,
  frameLink: (frame) => null,
  ruleLink: (title) => null,
  // What else an opened sentence shows, such as buttons.
  actions: (example) => null,
  // What is open, sorted and typed.
  state: new URLSearchParams(),
  onState: () => {},
};

const configure = (values) => Object.assign(settings, values);

const SVG_TAGS = new Set(["svg", "path", "text", "title"]);
const isShown = (value) => value != null && value !== false;
const nodes = (...children) => children.flat(Infinity).filter(isShown);

function el(tag, attributes, ...children) {
  const made = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    // A strict content security policy forbids the attribute.
    else if (name === "style" && value) made.style.cssText = value;
    else if (isShown(value)) made.setAttribute(name, value === true ? "" : value);
  }
  for (const child of nodes(children)) made.append(child);
  return made;
}

const classes = (...names) => names.filter(Boolean).join(" ") || null;
const joined = (items, between) =>
  items.filter(Boolean).flatMap((item, n) => (n ? [between, item] : [item]));
const link = (href, ...children) => (href ? el("a", { href }, children) : el("span", {}, children));
const small = (...children) => el("small", {}, children);
const quiet = (...children) => el("p", { class: "quiet" }, children);
const tag = (text, kind) => el("span", { class: classes("tag", kind) }, text);
const heading = (title, ...note) => el("h2", {}, title, " ", small(note));
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? el("code", {}, part) : part));

const NUMBERS = new Intl.NumberFormat("en");
const number = (count) => NUMBERS.format(count);
const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
// What one occurrence of a headword is called.
const unitOf = (category) => (category === "verb" ? "clause" : "use");
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const isFine = (share > 0 && share < 0.1) || (share >= 0.995 && share < 1);
  return `${(share * 100).toFixed(isFine ? 1 : 0)}%`;
}

function bar(share, low, high) {
  const interval =
    low != null && el("i", { style: `left:${low * 100}%;width:${(high - low) * 100}%` });
  return el(
    "span",
    { class: "bar", "aria-hidden": "true" },
    el("span", { style: `width:${share * 100}%` }),
    interval,
  );
}

// Isolated, so that a right-to-left word does not take its neighbours along.
const word = (text) => el("bdi", { lang: settings.language || null }, text);
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]/;
const TURNED_WORDS = new RegExp(`(${RIGHT_TO_LEFT.source}+(?: ${RIGHT_TO_LEFT.source}+)*)`);
// English that cites words of the corpus, which must not turn what stands around them.
const prose = (text) => text.split(TURNED_WORDS).map((part, n) => (n % 2 ? word(part) : part));
const frameText = (frame) => el("span", { class: "frame" }, frame);
const frameLink = (frame) => link(settings.frameLink(frame), frameText(frame));
const verbLink = (lemma, category, frame) =>
  link(settings.verbLink(lemma, category, frame), word(lemma));
const ruleLink = (title, text = title) => link(settings.ruleLink(title), text);

const slotLabel = ({ type, marker }) => (marker == null ? type : `${type}(${marker})`);

function hueOf(label) {
  if (!settings.slots.includes(label)) settings.slots.push(label);
  return `--hue:${Math.round(48 + 137.5 * settings.slots.indexOf(label)) % 360}`;
}

const slotChip = (label) => el("mark", { class: "frame", style: hueOf(label) }, label);
