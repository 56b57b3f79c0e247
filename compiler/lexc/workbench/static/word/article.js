// Articles as the dictionary prints them. The server has escaped all that comes from the corpus.

import { status } from "../page/status.js";

const { el } = lexc;
const style = new CSSStyleSheet();
fetch(new URL("../../article.css", import.meta.url)).then(async (found) =>
  style.replace(await found.text()),
);

// `onFrame(frame)` is told of a click on a pattern.
export function articleBox(id, onFrame) {
  const node = el("div", { id, class: "printed" });
  const onclick = ({ target }) => onFrame?.(target.closest("[data-frame]")?.dataset.frame);
  const content = el("div", { onclick });
  // The book and the page have classes of one name.
  const shadow = node.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [style];
  shadow.append(content);
  function show({ article = "", direction = "ltr" }) {
    node.hidden = !article;
    content.dir = direction;
    content.lang = status.desk.language ?? "";
    content.innerHTML = article;
  }
  return { node, show };
}
