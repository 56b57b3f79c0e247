// Small parts that every view uses.

import { Failure, fetchFile } from "./server.js";

const { el, nodes, withCode } = lexc;
const TOAST_MS = 7000;
const DOWNLOAD_MS = 60_000;

export const fill = (node, ...children) => node.replaceChildren(...nodes(children));
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const key = (name) => el("kbd", {}, name);
export const row = (...children) => el("div", { class: "controls" }, children);
export const field = (title, control) =>
  el("label", { class: "field" }, el("span", {}, title), control);
export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function failureBox({ message, hints = [] }, ...more) {
  const advice = hints.map((hint) => lexc.quiet(withCode(capitalised(hint))));
  return el(
    "div",
    { class: "notice failure", role: "alert" },
    el("p", {}, withCode(message)),
    advice,
    more,
  );
}

// Say that `what` is not saved, and why.
export function notSavedBox(what, { message, hints }, ...more) {
  const box = failureBox({ message: capitalised(message), hints }, more);
  box.prepend(el("p", {}, el("b", {}, what, " is not saved.")));
  return box;
}

export function toast(...content) {
  const box = el("div", { class: "toast" }, content);
  // Outside an open dialog it would lie behind the backdrop.
  const front = document.querySelector("dialog[open]");
  document.querySelector(".toast")?.remove();
  (front ?? document.querySelector("#toasts")).append(box);
  setTimeout(() => box.remove(), TOAST_MS);
}

// Return a handler that shows the failure of `work`, if it fails.
export const attempt =
  (work) =>
  async (...given) => {
    try {
      return await work(...given);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      toast(failureBox(error));
    }
  };

// Do the work of a control, unless it is still at its last.
async function busyWith(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  await attempt(work)().finally(() => (control.ariaBusy = null));
}

export function button(title, work, attributes = {}) {
  const onclick = () => busyWith(made, work);
  const made = el("button", { type: "button", onclick, ...attributes }, title);
  return made;
}

export function form(work, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    busyWith(made, work);
  }
  const made = el("form", { onsubmit }, children);
  return made;
}

// A link that saves the file which the server's function makes of `given`, after any `first`.
export function downloadLink(title, functionName, given, first) {
  async function save() {
    await first?.();
    const { name, content } = await fetchFile(functionName, given);
    const href = URL.createObjectURL(content);
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  }
  function onclick(event) {
    event.preventDefault();
    busyWith(link, save);
  }
  const link = el("a", { href: location.hash, onclick }, title);
  return link;
}

// `choices` are pairs of a value and its title, or values alone.
export function select(choices, attributes = {}) {
  const pairs = choices.map((own) => (Array.isArray(own) ? own : [own, own]));
  return el(
    "select",
    attributes,
    pairs.map(([value, title]) => el("option", { value }, title)),
  );
}

// A field that is saved by Enter or by leaving it. Esc brings back what it had.
export function savedInput(value, save, attributes = {}) {
  let saved = value ?? "";
  function onblur() {
    if (input.value.trim() !== saved) attempt(save)((saved = input.value.trim()));
  }
  function onkeydown(event) {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Escape") input.value = saved;
    input.blur();
  }
  const input = el("input", { dir: "auto", value: saved, onblur, onkeydown, ...attributes });
  return input;
}

// Draw a part anew, but not under the hands of one who is typing in it.
export function fillUnlessTyping(node, draw) {
  const active = document.activeElement;
  if (!(node.contains(active) && active.matches("input"))) return fill(node, draw());
  node.redraw = draw;
  active.addEventListener(
    "blur",
    () => setTimeout(() => fillUnlessTyping(node, node.redraw), 200),
    {
      once: true,
    },
  );
}

let lists = 0;

// A field with suggestions, which `suggest(values)` replaces.
export function suggesting(attributes) {
  const list = el("datalist", { id: `list${++lists}` });
  const input = el("input", {
    list: list.id,
    autocomplete: "off",
    spellcheck: "false",
    ...attributes,
  });
  return {
    input,
    nodes: [input, list],
    suggest: (values) =>
      fill(
        list,
        values.map((value) => el("option", { value })),
      ),
  };
}

export function dialog(title, ...content) {
  const close = button("✕", () => box.close(), { class: "plain close", "aria-label": "Close" });
  const box = el(
    "dialog",
    { "aria-label": title, onclose: () => box.remove() },
    el("h2", {}, title),
    content,
    close,
  );
  document.body.append(box);
  box.showModal();
  return box;
}

// A list that fetches more as it is asked to. `fetchPage(start, size)` gives `examples` and a `total`.
export function moreOnDemand(fetchPage, show, { first, step = 50 }) {
  const into = el("div", {});
  let shown = 0;
  async function load(size) {
    const { examples, total } = await fetchPage(shown, size);
    into.append(...nodes(examples.map((example) => show(example, shown++))));
    more.hidden = shown >= total;
    more.textContent = `Show ${lexc.number(Math.min(step, total - shown))} more of ${lexc.number(total - shown)}`;
  }
  const more = button("", () => load(step), { class: "more", hidden: true });
  return el("div", {}, into, more, lexc.later(load(first)));
}
