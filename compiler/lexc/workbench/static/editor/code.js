// The Ace editor, set up for lexc's rules. Ace counts columns in UTF-16, and the server in code points.

import { call } from "../page/server.js";

const { Mode } = ace.require("ace/mode/text");
export const { Range } = ace.require("ace/range");
const WORD = /[\p{L}\p{M}\p{N}_@:$-]/u;

function ruleTokens(line) {
  const token = (part) =>
    typeof part === "string"
      ? { type: "text", value: part }
      : { type: part.className, value: part.textContent };
  return lexc
    .coloured(line)
    .map(token)
    .filter(({ value }) => value);
}

const TOKENS = {
  rules: ruleTokens,
  tests: (line) => [
    {
      type: /^#\s*(expect|argument|adjunct|near_miss|known_gap)\b/.test(line)
        ? "k"
        : line.startsWith("#")
          ? "c"
          : "text",
      value: line,
    },
  ],
  table: (line) => [{ type: "text", value: line }],
};

export function newSession(text, kind) {
  const mode = Object.assign(new Mode(), { lineCommentStart: "#" });
  mode.getTokenizer = () => ({
    getLineTokens: (line) => ({ tokens: TOKENS[kind](line), state: "start" }),
  });
  const session = ace.createEditSession(text, mode);
  const isRules = kind === "rules";
  session.setOptions({
    newLineMode: "unix",
    useWorker: false,
    useSoftTabs: isRules,
    tabSize: isRules ? 2 : 8,
    wrap: isRules,
  });
  return session;
}

export const cursorOf = (session, { row, column }) => ({
  line: row,
  column: [...session.getLine(row).slice(0, column)].length,
});
export const positionOf = (session, [row, column]) => ({
  row,
  column: [...session.getLine(row)].slice(0, column).join("").length,
});

export function newEditor(node, label, options = {}) {
  const editor = ace.edit(node, {
    theme: { cssClass: "ace-lexc" },
    showPrintMargin: false,
    showFoldWidgets: false,
    behavioursEnabled: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: label,
    ...options,
  });
  // Its settings and its list of commands need files that are not served.
  editor.commands.removeCommands({
    showSettingsMenu: {},
    openCommandPalette: {},
    gotoline: {},
    goToNextError: {},
    goToPreviousError: {},
  });
  return editor;
}

// `ask(session, position)` returns the server's function and its arguments, or null.
export function completeWith(editor, ask) {
  async function getCompletions(_, session, position, __, done) {
    const question = ask(session, position);
    const found = question && (await call(...question).catch(() => null));
    if (!found) return done(null, []);
    const before = [...session.getLine(position.row).slice(0, position.column)];
    const start = before.slice(0, before.length - found.typed).join("").length;
    const range = () => new Range(position.row, start, position.row, position.column);
    const typed = before
      .slice(before.length - found.typed)
      .join("")
      .toLowerCase();
    // Ace would also offer whatever has these letters anywhere.
    const fitting = found.suggestions.filter(
      ({ text }) =>
        text.toLowerCase().startsWith(typed) ||
        (text.slice(1).startsWith(typed) && text[0] === "@"),
    );
    done(
      null,
      fitting.map(({ text, kind, detail }, n) => ({
        value: text,
        meta: kind,
        docText: detail,
        score: -n,
        range: range(),
      })),
    );
  }
  editor.setOptions({
    enableBasicAutocompletion: [{ identifierRegexps: [WORD], getCompletions }],
    enableLiveAutocompletion: true,
    liveAutocompletionDelay: 150,
  });
  // Any other key calls off the list that typing is about to open. Ace would open it all the same,
  // in place of one that Ctrl+Space has opened meanwhile.
  editor.commands.on("afterExec", ({ command }) => {
    const isTyping = ["insertstring", "backspace"].includes(command.name);
    editor.setOption("liveAutocompletionThreshold", isTyping ? 0 : Infinity);
  });
}

// Each problem has a `start` and an `end`, a `severity` and a `message`.
export function markProblems(session, problems) {
  for (const marker of session.problemMarkers ?? []) session.removeMarker(marker);
  session.problemMarkers = problems.map((problem) => {
    const range = Range.fromPoints(
      positionOf(session, problem.start),
      positionOf(session, problem.end),
    );
    if (range.isEmpty()) range.start.column ? range.start.column-- : range.end.column++;
    return session.addMarker(range, `problem ${problem.severity}`, "text");
  });
  session.setAnnotations(
    problems.map(({ start, severity, message }) => ({
      row: start[0],
      type: severity,
      text: message,
    })),
  );
}
