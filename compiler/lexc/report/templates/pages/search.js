// Find rows by a word, whatever its case, accents or Chinese script.

// `variants` maps Chinese characters to one script.
function folder(variants = {}) {
  const hasVariants = Object.keys(variants).length > 0;
  return (text) => {
    const plain = text
      .toLowerCase()
      .normalize("NFD")
      .replace(/[\p{Mn}\u0640]/gu, "");
    return hasVariants
      ? plain.replace(/\p{Script=Han}/gu, (letter) => variants[letter] ?? letter)
      : plain;
  };
}

const withArticle = (noun) => `${noun === "adjective" ? "an" : "a"} ${noun}`;
const wordsOf = (text) => text.split(/[\s+:()]+/).filter(Boolean);

// Returns `find(rows, query, isSorted)`, which puts the best matches first unless the rows are sorted.
// A row is found by its `name(row)`, or if each word of the query starts a word of its `also(row)`.
function finder(rows, { name, also, variants }) {
  const folded = folder(variants);
  const [plain, words] = [Symbol("plain"), Symbol("words")];
  // One long text folds much faster than many short ones.
  const names = folded(rows.map(name).join("\0")).split("\0");
  const others = folded(rows.map((row) => ` ${name(row)} ${also?.(row) ?? ""} `).join("\0"))
    .replace(/[+:()]/g, " ")
    .split("\0");
  rows.forEach((row, n) => Object.assign(row, { [plain]: names[n], [words]: others[n] }));

  return (among, typed, isSorted) => {
    const query = typed.trim().normalize("NFC");
    const [lower, wantedPlain] = [query.toLowerCase(), folded(query)];
    const starts = wordsOf(wantedPlain).map((own) => ` ${own}`);
    const wholes = starts.map((own) => `${own} `);
    if (!query) return among;
    function rank(row) {
      if (row[plain] === wantedPlain)
        return name(row) === query ? 0 : name(row).toLowerCase() === lower ? 1 : 2;
      const hasStarts = starts.length > 0 && starts.every((own) => row[words].includes(own));
      const isPart = row[plain].includes(wantedPlain);
      if (!hasStarts) return isPart ? 6 : null;
      const hasWholes = wholes.every((own) => row[words].includes(own));
      if (isPart && hasWholes) return 3;
      return hasWholes ? 4 : row[plain].startsWith(wantedPlain) ? 5 : 7;
    }
    const ranks = Array.from({ length: 8 }, () => []);
    for (const row of among) {
      const own = rank(row);
      if (own != null) ranks[isSorted ? 0 : own].push(row);
    }
    return [].concat(...ranks);
  };
}

// A box above a table of `rows`. Enter follows `linkOf` the best match; `hint` helps if there is none.
function searchOf(box, { key, rows, find, label, linkOf, hint, onSearch, autofocus }) {
  const [count, advice] = [el("output", {}), el("div", { role: "status" })];
  const input = el("input", {
    type: "search",
    id: "search",
    autocomplete: "off",
    spellcheck: "false",
    dir: "auto",
    placeholder: label,
    "aria-label": label,
  });
  function search() {
    box.showOnly((all, isSorted) => {
      const found = find(all, input.value, isSorted);
      const isFoundElsewhere = onSearch?.(input.value);
      const isMissing = !found.length && input.value.trim() && !isFoundElsewhere;
      count.value = input.value.trim() ? `${number(found.length)} of ${number(rows.length)}` : "";
      advice.replaceChildren(
        ...nodes(
          isMissing
            ? el(
                "p",
                { class: "notice" },
                "Nothing matches “",
                word(input.value.trim()),
                "”. ",
                hint(input.value.trim()),
              )
            : null,
        ),
      );
      return found;
    });
  }
  input.addEventListener("input", () => {
    settings.state.delete(`${key}.shown`);
    remember("q", input.value);
    search();
  });
  input.addEventListener("keydown", (event) => {
    const href =
      event.key === "Enter" &&
      !event.isComposing &&
      input.value.trim() &&
      linkOf(find(rows, input.value)[0], input.value);
    if (href) {
      keepPosition();
      location.href = href;
    }
  });
  input.value = wanted("q") ?? "";
  search();
  if (autofocus) requestAnimationFrame(() => input.focus({ preventScroll: true }));
  return [el("p", { class: "searching" }, input, count), advice, box];
}

// A row of links that choose among the categories.
function categoryChoice(page) {
  const choices = [null, ...REPORT.categories].map((category) => {
    const href = () => pageLink(page, { category, q: wanted("q") });
    const onclick = (event) => (event.currentTarget.href = href());
    return el(
      "a",
      { href: href(), onclick, "aria-current": category === wanted("category") && "true" },
      category ? `${capitalised(category)}s` : "All",
    );
  });
  return (
    REPORT.categories.length > 1 &&
    el("nav", { class: "choices", "aria-label": "Category" }, choices)
  );
}

const ofChosenCategory = (rows) =>
  wanted("category") ? rows.filter((row) => row.category === wanted("category")) : rows;
