// Start a build, and show its progress in every tab.

import { dirtyBuffers, saveAll } from "../editor/buffers.js";
import { LEXICON, linkTo, visit } from "./address.js";
import { call, Failure, Latest } from "./server.js";
import { refresh, status, watch } from "./status.js";
import { button, dialog, failureBox, field, fill, form, row } from "./widgets.js";

const { el, counted, number } = lexc;
const WAIT_MS = 100;
const SETTINGS = {
  categories: ["Categories", "verb, noun, adjective"],
  where: ["Only the sentences where", "meta.genre = news"],
  by: ["Keep counts by", "meta.genre"],
  filter: ["Filter, in place of the pack's", "frequency(min_share=0.01)"],
};
// The build that this page has started or seen running. An older one is no news.
let followed = Number(sessionStorage.getItem("lexc build"));

// What was typed in the dialog and has not reached a version: a `message`, changed `settings`, and
// the number of any `job` that is trying them.
const draftName = () => `lexc build draft ${JSON.stringify([status.root, LEXICON])}`;
const readDraft = () => JSON.parse(sessionStorage.getItem(draftName())) ?? { settings: {} };
const keepDraft = (draft) => sessionStorage.setItem(draftName(), JSON.stringify(draft));

function settleDraft(job) {
  const draft = readDraft();
  if (draft.job !== job.number || job.state === "running") return;
  if (!job.built) keepDraft({ ...draft, job: null });
  else keepDraft({ message: job.built.is_new ? "" : draft.message, settings: {} });
}

export async function follow(started) {
  followed = (await started).number;
  await refresh();
}

// Build if anything that is saved is not built yet, and wait for that.
export async function buildWhatWaits() {
  async function ended() {
    await refresh();
    while (status.job?.state === "running" && !status.isStopped)
      await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  }
  await ended();
  if (!(await call("versions/unbuilt")).length) return;
  await follow(call("versions/build", { message: "For publishing", settings: {} }));
  await ended();
  if (!status.job.built)
    throw new Failure({ message: "Nothing was downloaded, as the build did not finish." });
}

export function askToBuild() {
  const draft = readDraft();
  const message = el("input", {
    value: draft.message,
    autofocus: true,
    placeholder: "What is new in this version",
    size: 48,
  });
  const written = (name) => [status.desk.settings[name] ?? ""].flat().join(", ");
  const inputs = Object.entries(SETTINGS).map(([name, [, placeholder]]) =>
    el("input", { name, placeholder, value: draft.settings[name] ?? written(name), size: 36 }),
  );
  const retyped = Object.keys(draft.settings).join(", ");
  const unsaved = dirtyBuffers().map((buffer) => buffer.title);

  function typed() {
    const changed = inputs.filter((input) => input.value.trim() !== written(input.name));
    const settings = Object.fromEntries(changed.map(({ name, value }) => [name, value.trim()]));
    return { message: message.value.trim(), settings };
  }

  async function build() {
    const given = typed();
    if ("categories" in given.settings)
      given.settings.categories = given.settings.categories.match(/\w+/g) ?? ["verb"];
    const tried = typed();
    box.close();
    await saveAll();
    const job = await call("versions/build", given);
    keepDraft({ ...tried, job: job.number });
    await follow(job);
    settleDraft(status.job);
  }
  const box = dialog(
    "Build the next version",
    form(
      build,
      field("Message", message),
      el(
        "details",
        {},
        el("summary", {}, "Settings", retyped && lexc.small(`, with your changes to ${retyped}`)),
        inputs.map((input) => field(SETTINGS[input.name][0], input)),
      ),
      unsaved.length > 0 && lexc.quiet(`This saves ${unsaved.join(", ")} first.`),
      row(el("button", { class: "primary" }, "Build")),
    ),
  );
  box.addEventListener("input", () => keepDraft(typed()));
}

export function buildButton() {
  const [waiting, asking] = [el("small", { class: "unbuilt" }), new Latest()];
  const stamps = ({ desk }) => desk && [desk.version, desk.recipe, desk.answers, desk.files];
  watch(stamps, () =>
    asking.run(
      async (signal) => {
        const parts = await call("versions/unbuilt", {}, signal);
        waiting.textContent = parts.length ? `Not built yet: ${parts.join(", ")}` : "";
      },
      () => fill(waiting),
    ),
  );
  return row(
    waiting,
    button("Build…", askToBuild, { class: "primary", "data-alt": "KeyB", onshortcut: askToBuild }),
  );
}

const timeLeft = (seconds) =>
  seconds < 55
    ? `about ${Math.round(seconds / 5) * 5} seconds`
    : `about ${counted(Math.round(seconds / 60), "minute")}`;

function running(job) {
  const isWaiting = job.fraction === 0 || job.fraction >= 1;
  const stage =
    job.fraction >= 1
      ? "counting and storing"
      : job.passes > 1
        ? `reading the corpus again (${job.passes})`
        : "reading the corpus";
  const bar = el("progress", { value: !isWaiting && job.fraction, "aria-label": "Progress" });
  const left = job.seconds_left > 5 && `, ${timeLeft(job.seconds_left)} left`;
  return [el("span", {}, "Building ", lexc.word(job.lexicon), `: ${stage}`, left), bar];
}

function built({
  built: {
    version,
    is_new: isNew,
    summary,
    skipped,
    moved_verdicts: moved,
    verdicts_to_review: doubted,
  },
}) {
  const words = Object.entries({
    verb: summary.verbs,
    noun: summary.nouns,
    adjective: summary.adjectives,
  }).filter(([, count]) => count);
  const sizes = [
    ...words.map(([noun, count]) => counted(count, noun)),
    counted(summary.entries, "entry", "entries"),
  ];
  return el(
    "span",
    {},
    el("b", {}, isNew ? `Built v${version}` : `v${version} is up to date`),
    `: ${sizes.join(", ")}. `,
    skipped > 0 && `${counted(skipped, "invalid sentence")} skipped. `,
    moved.length > 0 && `${number(moved.length)} of your verdicts followed their clauses. `,
    doubted.length > 0 && [
      el(
        "a",
        { href: linkTo({ view: "publish", part: "unsettled" }) },
        `${counted(doubted.length, "verdict")} to look at again`,
      ),
      ". ",
    ],
    isNew &&
      version > 1 &&
      el(
        "a",
        { href: linkTo({ view: "versions", before: version - 1, after: version }) },
        "See what changed",
      ),
  );
}

// Link each mistake in the rules to its line.
function placesOf({ mistakes }) {
  return mistakes.map(({ file, line, message }) => {
    const path = file.replaceAll("\\", "/");
    const isNamed = ({ name }) => `/${path}`.endsWith(`/${name}`) || name.endsWith(`/${path}`);
    const known = status.desk?.files.find(isNamed);
    const place = `${known?.name ?? path}:${line}`;
    const link = known
      ? el("a", { href: linkTo({ view: "rules", file: known.name, line }) }, place)
      : place;
    return el("p", {}, link, mistakes.length > 1 && [" ", lexc.withCode(message)]);
  });
}

export function buildNotice() {
  const [place, progress] = [el("div", { id: "build" }), el("span", { class: "controls" })];
  const close = button("✕", () => fill(place), { class: "plain close", "aria-label": "Close" });
  const whileRunning = el(
    "div",
    { class: "notice" },
    row(
      progress,
      button("Stop", () => call("start/stop_build")),
    ),
  );
  sessionStorage.removeItem("lexc build");

  watch(
    ({ job, isStopped }) => !isStopped && job,
    (job) => {
      if (job) settleDraft(job);
      if (job?.state === "running") followed = job.number;
      if (!job || job.number !== followed) return fill(place);
      if (job.state === "running") {
        fill(progress, running(job));
        return whileRunning.isConnected || fill(place, whileRunning);
      }
      if (job.state === "done" && !LEXICON) {
        sessionStorage.setItem("lexc build", job.number);
        return visit({ lexicon: job.lexicon });
      }
      if (job.failure) return fill(place, failureBox(job.failure, placesOf(job.failure), close));
      const doubts =
        job.warnings.length > 0 &&
        el(
          "details",
          {},
          el("summary", {}, counted(job.warnings.length, "remark")),
          job.warnings.map((text) => el("p", { class: "remark" }, lexc.withCode(text))),
        );
      fill(
        place,
        el(
          "div",
          { class: "notice done", role: "status" },
          job.built ? built(job) : "The build was stopped. The next one goes on from there.",
          doubts,
          close,
        ),
      );
    },
  );
  return place;
}

// What a view shows in place of itself until there is a version.
export const firstBuild = () =>
  el(
    "div",
    { class: "empty" },
    el("p", {}, "This lexicon has not been built yet."),
    button("Build it", () => follow(call("versions/build", { message: "", settings: {} })), {
      class: "primary",
    }),
  );
