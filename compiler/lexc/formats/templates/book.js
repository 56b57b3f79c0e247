// Browsers print no guide words, so the articles are laid out on pages here before printing.

function newPage(pages) {
  const page = pages.appendChild(document.createElement("section"));
  page.append(document.createElement("header"), document.createElement("div"));
  return page;
}

function setPages() {
  const main = document.querySelector("main");
  if (document.querySelector("#pages")) return;
  const pages = Object.assign(document.createElement("div"), { id: "pages", dir: main.dir });
  main.after(pages);
  let page = newPage(pages);
  for (const block of main.querySelectorAll("h2, article > p")) {
    const copy = page.lastChild.appendChild(block.cloneNode(true));
    copy.removeAttribute("id");
    copy.dataset.headword = block.closest("article")?.dataset.headword ?? "";
    const columns = page.lastChild;
    if (columns.scrollWidth > columns.clientWidth + 1 && columns.children.length > 1) {
      const before = copy.previousElementSibling;
      page = newPage(pages);
      page.lastChild.append(...(before.matches("h2") ? [before, copy] : [copy]));
    }
  }
  for (const { firstChild: guide, lastChild: columns } of pages.children) {
    const words = [...columns.children].map((block) => block.dataset.headword).filter(Boolean);
    for (const word of [words.at(0), words.at(-1)]) {
      guide.appendChild(document.createElement("bdi")).textContent = word;
    }
  }
}

addEventListener("beforeprint", setPages);
