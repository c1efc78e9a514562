// A run's page: the answer, and below it every panel, under one selection.

import { downloadButton } from "./actions.js";
import { change, here, runPage } from "./address.js";
import { gallery } from "./chart.js";
import { conditionsOf, textOf } from "./conditions.js";
import { h } from "./dom.js";
import { heading } from "./heading.js";
import { leaderboard, pageSize } from "./leaderboard.js";
import { connection, every, runURL, use } from "./net.js";
import { parallelCoordinates } from "./parallel.js";
import { badge, block, isOver, link, menu, quiet, section, shown } from "./parts.js";
import { runningNow } from "./running.js";
import { count } from "./words.js";

/** @template T @typedef {import("./net.js").Resource<T>} Resource */
/** @typedef {{run: api.RunState, contents: api.Contents, dataset: api.DatasetContents, query: URLSearchParams}} View */

/**
 * @param {import("./address.js").RunRef} ref
 * @returns {import("./parts.js").Page}
 */
export function sweepPage(ref) {
  /** @type {Resource<api.RunState>} */
  const state = use(runURL(ref));
  const run = state.data;
  // Until the state has come, the results are asked for by the address, which may say "latest".
  /** @type {Resource<api.Contents>} */
  const contents = use(runURL(run ?? ref, ["contents"]), run && isOver(run) ? `${run.status} ${every(5)}` : connection.tick);
  return {
    title: ref.name,
    body: [!run && h("h1", {}, ref.name), shown(state, heading), run && shown(contents, (found) => panels(run, found))],
  };
}

/**
 * @param {api.RunState} run
 * @param {api.Contents} contents
 */
function panels(run, contents) {
  const noTimeline = contents.interim ? "The timeline comes later." : "This run has computed no trial, so it has no timeline.";
  const { query } = here();
  const dataset = contents.datasets.find(({ name }) => name === query.get("dataset")) ?? contents.datasets[0];
  const view = { run, contents, dataset, query };
  const where = query.getAll("where");
  /** @param {string} key */
  const setting = (key) => query.get(key) ?? "";
  /** @type {(panel: string, settings?: import("./address.js").Query) => string} */
  const url = (panel, settings) => runURL(run, [panel], { dataset: dataset.name, where, ...settings });

  const order = { sort: setting("sort"), group: setting("group"), offset: setting("offset"), limit: pageSize };
  /** @type {Resource<api.Leaderboard>} */
  const board = use(url("leaderboard", order), contents.version);
  if (board.status === 400 && where.length > 0) {
    // Every panel would say the same. The hidden section keeps the box in its place, and so in focus.
    const mistake = h("p", { class: "trouble", role: "alert" }, board.error);
    return [h("section", { hidden: true }), selectionBar(view), mistake];
  }
  /** @type {(panel: string, settings?: import("./address.js").Query, version?: unknown) => Resource<any>} */
  const later = (panel, settings, version = contents.version) => use(url(panel, settings), version, board.loading || !!board.error);
  const moving = isOver(run) ? contents.version : connection.tick;
  /** @type {Resource<api.Coordinates>} */
  const parallel = later("parallel");
  /** @type {Resource<api.Answer>} */
  const answer = later("answer");
  /** @type {Resource<api.Figure[]>} */
  const curves = later("curves", { metric: setting("curve") });
  /** @type {Resource<api.Figure[]>} */
  const figures = later("figures", { across: setting("across"), up: setting("up") });
  /** @type {Resource<api.Figure[]>} */
  const timeline = later("timeline", {}, moving);
  /** @type {Resource<api.UnderWay> | undefined} */
  const running = isOver(run) ? undefined : later("running", {}, moving);

  /** @param {string} topic */
  const on = (topic) => figures.data?.filter((f) => f.topic === topic) ?? [];
  /** @type {(title: string, topic: string, most?: number) => HTMLElement | false} */
  const topic = (title, name, most) => on(name).length > 0 && section(title, gallery(on(name), run, most));
  const groups = menu("Best of each", dataset.params, order.group, (group) => change({ group, offset: 0 }), "–");
  const metrics = menu("Metric", contents.curves, setting("curve"), (curve) => change({ curve }), "the first two");
  const sections = [
    section(
      "Leaderboard",
      dataset.params.length > 1 && groups,
      shown(board, (data) => leaderboard(data, run)),
    ),
    !!running?.data && runningNow(running.data, run, url("running")),
    !!answer.data?.failures.length &&
      section(
        "Failures",
        answer.data.failures.map((f) => failure(f, run)),
      ),
    contents.curves.length > 0 &&
      section(
        "Learning curves",
        metrics,
        shown(curves, (data) => orNothing(data, run)),
      ),
    dataset.params.length > 0 &&
      section(
        "Parameters",
        shown(parallel, (data) => data.axes.length > 1 && parallelCoordinates(data, where)),
        heatMenus(view),
        shown(figures, () => gallery(on("parameters"), run)),
      ),
    topic("Tuned methods", "tuned"),
    topic("Search", "search"),
    topic("Bias and variance", "bias-variance", 2),
    topic("Diagnostics", ""),
    section(
      "Running time",
      gallery(on("time"), run),
      shown(timeline, (data) => (data.length > 0 ? gallery(data, run) : quiet(noTimeline))),
    ),
    section("Tables", downloads(view), h("details", {}, h("summary", {}, "The sweep file"), block(contents.source))),
  ];
  return [answerCard(view, answer), selectionBar(view, board.data), contentsList(sections), ...sections];
}

/**
 * @param {api.Figure[]} figures
 * @param {api.RunState} run
 */
function orNothing(figures, run) {
  return figures.length > 0 ? gallery(figures, run) : quiet("The selected trials have nothing to draw here.");
}

/**
 * @param {View} view
 * @param {Resource<api.Answer>} answer
 */
function answerCard({ run, contents, dataset, query }, answer) {
  const selecting = query.has("where");
  const waiting = isOver(run) ? "No trial has finished with a score." : "No trial has finished yet. The answer appears here when one has.";
  const lacking = selecting ? "No finished configuration matches the selection." : waiting;
  const finding = answer.data ? answer.data.finding || lacking : (!selecting && dataset.leader) || "Loading…";
  /** @param {string[]} lines */
  const list = (lines) => h("ul", {}, ...lines.map((line) => h("li", {}, line)));
  const scope = [!isOver(run) && "so far", selecting && "within the selection"].filter(Boolean).join(", ");
  return h(
    "section",
    { class: "card answer", "aria-label": "Answer", "aria-busy": String(answer.loading) },
    h("h2", {}, "Answer", scope && ` (${scope})`),
    answer.error && !connection.lost && h("p", { class: "trouble" }, answer.error),
    h("p", { class: "finding" }, finding),
    !!answer.data?.headlines.length && list(answer.data.headlines),
    !!answer.data?.effects.length && list(answer.data.effects),
    contents.interim && quiet("This run is large, so its ranking may be a minute or two behind. Bias, variance and times come later."),
    contents.behind > 0 &&
      quiet(`The ranking has every trial. Bias, variance and times are catching up on ${count(contents.behind, "configuration")}.`),
    !!answer.data?.caveats.length && h("details", {}, h("summary", {}, "How far this holds"), list(answer.data.caveats)),
  );
}

/**
 * @param {View} view
 * @param {api.Leaderboard} [board]
 */
function selectionBar({ contents, dataset, query }, board) {
  const where = query.getAll("where");
  const placeholder = `${dataset.params.length ? `${dataset.params[0]}=…  ` : ""}${contents.metric}>0.5`;
  /** @param {{target: HTMLInputElement}} event */
  const onchange = (event) => change({ where: conditionsOf(event.target.value), offset: 0 });
  const names = contents.datasets.map(({ name }) => name);
  return h(
    "search",
    { class: "row selection" },
    names.length > 1 && menu("Data set", names, dataset.name, (name) => change({ dataset: name, offset: 0 })),
    h(
      "label",
      { class: "grow" },
      "Select ",
      h("input", { type: "text", value: textOf(where), placeholder, spellcheck: "false", onchange }),
    ),
    h("output", {}, board && `${board.selected.toLocaleString("en")} of ${count(board.configurations, "configuration")}`),
    h("button", { type: "button", disabled: where.length === 0, onclick: () => change({ where: [], offset: 0 }) }, "Clear"),
  );
}

/** @param {(HTMLElement | false)[]} sections */
function contentsList(sections) {
  const titles = sections.filter((s) => s !== false).map((s) => s.ariaLabel ?? "");
  /** @param {string} title */
  const jump = (title) => {
    const target = /** @type {HTMLElement | null} */ (document.querySelector(`section[aria-label="${title}"] h2`));
    target?.scrollIntoView();
    target?.focus();
  };
  const buttons = titles.map((title) => h("button", { type: "button", onclick: () => jump(title) }, title));
  return h("nav", { class: "contents", "aria-label": "On this page" }, buttons);
}

/** @param {View} view */
function heatMenus({ dataset, query }) {
  const across = query.get("across") ?? "";
  const up = query.get("up") ?? "";
  /** @param {string} taken */
  const besides = (taken) => dataset.params.filter((name) => name !== taken);
  return (
    dataset.params.length > 1 &&
    h(
      "div",
      { class: "row start" },
      menu("Heat map of", besides(up), across, (name) => change({ across: name, up: name && (up || besides(name)[0]) }), "–"),
      menu("against", besides(across), up, (name) => change({ up: name, across: name && (across || besides(name)[0]) }), "–"),
    )
  );
}

/**
 * @param {api.Failure} group
 * @param {api.RunState} run
 */
function failure(group, run) {
  const trials = group.trials.map((t) => h("li", {}, link(runPage(run, "trials", t.trial), `${t.configuration}, seed ${t.seed}`)));
  const which = group.trials.length < group.count ? `The first ${group.trials.length} of them` : "Which trials";
  return h(
    "div",
    { class: "card" },
    h("h3", {}, count(group.count, "trial"), " ", badge(group.status)),
    block(group.cause),
    h("details", {}, h("summary", {}, which), h("ul", {}, trials)),
  );
}

/** @param {View} view */
function downloads({ run, contents, dataset, query }) {
  const several = contents.datasets.length > 1;
  /** @type {(table: string, format: string, label: string) => HTMLElement} */
  const button = (table, format, label) => {
    const url = runURL(run, ["tables", table], { format, dataset: dataset.name, where: query.getAll("where") });
    return downloadButton(label, `${run.name}${several ? `-${dataset.name}` : ""}-${table}.${format}`, url);
  };
  const items = contents.tables.map((table) =>
    h("li", { class: "card row" }, h("b", { class: "grow" }, table), button(table, "csv", "CSV"), button(table, "parquet", "Parquet")),
  );
  return [
    quiet(`Each has the rows of the selected configurations${several ? ` on ${dataset.name}` : ""}.`),
    h("ul", { class: "tables" }, items),
  ];
}
