// All that a reader has chosen stands in the address, so Back, reloading and shared links restore it.

const readAddress = () => new URLSearchParams(location.hash.slice(1) || location.search);
const wanted = (key) => settings.state.get(key);

function writeAddress() {
  // An empty fragment would bring back what the query says.
  history.replaceState(
    history.state,
    "",
    `#${String(settings.state) || (location.search && "all")}`,
  );
}

function pageLink(page, values) {
  if (REPORT.isAlone) return null;
  const given = Object.entries(values).filter(([, value]) => value != null);
  return `${root()}${page}.html#${new URLSearchParams(given)}`;
}

const categoryInLink = (category) => (category === "verb" ? null : category);

const LINKS = {
  verbLink: (verb, category, frame) =>
    pageLink("verb", { verb, category: categoryInLink(category), frame }),
  frameLink: (frame) =>
    REPORT.isBilingual || frame.endsWith(" (rejected)") ? null : pageLink("frames", { frame }),
  ruleLink: (title) =>
    Object.hasOwn(REPORT.ruleAnchors, title)
      ? `${root()}rules.html#${REPORT.ruleAnchors[title]}`
      : null,
};

// A link within the page, which keeps what is open.
function placeLink(values, ...children) {
  const href = () => {
    const state = new URLSearchParams(settings.state);
    for (const key of ["frame", "construction", "part"]) state.delete(key);
    for (const [key, value] of Object.entries(values)) state.set(key, value);
    return `#${state}`;
  };
  function onclick() {
    made.href = href();
    if (made.hash === location.hash) showTarget();
  }
  const made = el("a", { href: href(), onclick }, children);
  return made;
}

// A page of several parts, with links to them. Each is its name, title, note and any content.
function sections(parts) {
  const shown = parts.filter(([, , , content]) => content);
  const section = ([id, title, note, content]) =>
    el(
      "section",
      { id, class: classes(id === wanted("part") && "target") },
      heading(title, note),
      content,
    );
  const links = shown.map(([part, title]) => placeLink({ part }, title));
  return [
    links.length > 2 && el("nav", { class: "choices", "aria-label": "On this page" }, links),
    shown.map(section),
  ];
}

// What the address points at: a view marks it with the class `target`, or a bare key is its id.
function showTarget() {
  const named = [...settings.state]
    .filter(([, value]) => !value)
    .map(([key]) => document.getElementById(key));
  const target = document.querySelector(".target") ?? named.find(Boolean);
  for (let box = target?.closest("details"); box; box = box.parentElement.closest("details"))
    box.open = true;
  if (!target) return scrollTo(0, 0);
  // The next Tab goes on from here.
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// The browser would restore the position before the view has been drawn.
function keepPosition() {
  if (!pending.size) history.replaceState({ top: scrollY }, "");
}

function restorePosition(earlier) {
  if (earlier?.top == null) showTarget();
  else scrollTo(0, earlier.top);
}
