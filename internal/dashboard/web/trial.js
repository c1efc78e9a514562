// A trial's page.

import { actionButton, attempt, downloadButton } from "./actions.js";
import { comparePage, datasetPage, itemOf } from "./address.js";
import { gallery } from "./chart.js";
import { h } from "./dom.js";
import { connection, every, request, runURL, use } from "./net.js";
import { about, badge, block, code, facts, grid, isOver, link, quiet, section, shown } from "./parts.js";
import { between, bytes, date, duration, exactly, value } from "./words.js";

/** @template T @typedef {import("./net.js").Resource<T>} Resource */
/** @typedef {import("./address.js").RunRef} RunRef */

/**
 * @param {RunRef} ref
 * @param {string} id
 * @returns {import("./parts.js").Page}
 */
export function trialPage(ref, id) {
  /** @type {api.RunState | undefined} */
  const run = use(runURL(ref)).data;
  const going = !!run && !isOver(run);
  const version = going ? connection.tick : `${run?.status} ${every(10)}`;
  /** @type {Resource<api.TrialPage>} */
  const trial = use(runURL(ref, ["trials", id]), version);
  const title = `Trial ${id.slice(0, 8)}`;
  /** @param {api.TrialPage} t */
  const draw = (t) => [
    quiet(
      link(datasetPage(ref, t.dataset), ref.name),
      " · ",
      t.dataset && `${t.dataset} · `,
      configurationLink(ref, t),
      ` · seed ${t.seed}`,
    ),
    t.status === "unfinished" && quiet(going ? "It has not started, or has reported nothing yet." : "The run ended before this trial did."),
    !!t.error && section("Error", block(t.error)),
    t.figures.length > 0 && section("Curves", gallery(t.figures)),
    t.has_log && section("Log", shown(use(runURL(ref, ["trials", id, "log"]), version), drawLog)),
    t.outputs.length > 0 && section("Outputs", outputs(ref, t)),
    t.explanations.length > 0 && section("Explanation", gallery(t.explanations)),
    h(
      "div",
      { class: "halves" },
      section("Parameters", facts(t.params.map((param) => [param.name, exactly(param.value)]))),
      section("Result", result(t)),
    ),
    section("To repeat it", block(t.command), !!t.program && [quiet("That runs"), block(t.program)]),
  ];
  const unfinished = trial.data?.status === "running" || trial.data?.status === "unfinished";
  const question = "Stop this trial? It counts as failed, and the sweep goes on.";
  const cancel =
    going &&
    unfinished &&
    about()?.read_only === false &&
    actionButton("Cancel trial", runURL(ref, ["trials", id, "cancel"]), { question });
  const top = h("div", { class: "row" }, h("h1", { tabindex: -1 }, title, " ", trial.data && badge(trial.data.status)), cancel);
  return { title, body: [top, shown(trial, draw)] };
}

/**
 * @param {RunRef} ref
 * @param {api.TrialPage} t
 */
function configurationLink(ref, t) {
  return t.status === "running" || t.status === "unfinished"
    ? t.configuration
    : link(comparePage([itemOf(ref, t.config_id)]), t.configuration);
}

/**
 * @param {api.Fact} fact
 * @returns {[string, string]}
 */
function pair({ name, value: cell }) {
  return [name, typeof cell === "number" && name.endsWith("_seconds") ? duration(cell) : value(cell)];
}

/** @param {api.TrialPage} t */
function result(t) {
  return facts([
    ...t.values.map(pair),
    ["worker", t.worker],
    ["started", t.started && date(t.started)],
    ["took", t.started && t.finished && between(t.started, t.finished)],
    ["reused", t.reused && "from another run"],
    ["id", code(t.trial)],
  ]);
}

/** @param {api.ProgramLog} log */
function drawLog({ text }) {
  // A terminal would take the colour codes, and let a progress bar overwrite its line.
  const colours = new RegExp(`${String.fromCharCode(27)}\\[[0-9;?]*[A-Za-z]`, "g");
  const lines = text.replace(colours, "").split(/\r*\n/);
  const plain = lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
  return text ? h("div", { class: "log", tabindex: 0 }, h("pre", {}, plain)) : quiet("The program has printed nothing.");
}

const previewBytes = 4 << 20;
/** @type {Record<string, string | undefined>} */
const imageTypes = { png: "png", jpg: "jpeg", jpeg: "jpeg", gif: "gif", webp: "webp", svg: "svg+xml" };
/** @type {{sha256: string, path: string, image?: string, text?: string} | undefined} */
let preview;

/**
 * @param {RunRef} ref
 * @param {api.TrialPage} t
 */
function outputs(ref, t) {
  const rows = t.outputs.map((output) => {
    const url = runURL(ref, ["trials", t.trial, "output"], { path: output.path });
    const onclick = () => attempt(`Fetching ${output.path}…`, () => loadPreview(output, url));
    return [
      code(output.path),
      bytes(output.bytes),
      downloadButton("Download", output.path.slice(output.path.lastIndexOf("/") + 1), url),
      output.bytes <= previewBytes && h("button", { type: "button", "aria-label": `Preview: ${output.path}`, onclick }, "Preview"),
    ];
  });
  const own = t.outputs.some(({ sha256 }) => sha256 === preview?.sha256) ? preview : undefined;
  const content = own?.image ? h("img", { src: own.image, alt: own.path }) : block(own?.text ?? "");
  return [
    grid("Files", ["file", "size", "save", "look"], rows),
    own && h("div", { class: "card preview" }, h("h3", {}, own.path), content),
  ];
}

/**
 * An output is only ever an image from a data address, where no script runs, or else plain text.
 * @param {api.Output} output
 * @param {string} url
 */
async function loadPreview({ sha256, path }, url) {
  const content = await (await request(url)).blob();
  const type = imageTypes[path.slice(path.lastIndexOf(".") + 1).toLowerCase()];
  if (type) {
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([content], { type: `image/${type}` }));
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    preview = { sha256, path, image: String(reader.result) };
    return "";
  }
  const text = await content.text();
  if (text.includes("\0")) return `${path} is neither text nor a picture; download it.`;
  preview = { sha256, path, text };
  return "";
}
