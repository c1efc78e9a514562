// The lists of sweeps and schedules, and of one sweep's runs.

import { pickBox } from "./actions.js";
import { itemOf, join, runPage, runsPage } from "./address.js";
import { gallery } from "./chart.js";
import { h } from "./dom.js";
import { every, use } from "./net.js";
import { about, badge, code, grid, link, progress, quiet, section, shown } from "./parts.js";
import { count, date, missing, number } from "./words.js";

/** @template T @typedef {import("./net.js").Resource<T>} Resource */

/** @returns {import("./parts.js").Page} */
export function sweepsPage() {
  /** @type {Resource<api.RunState[]>} */
  const sweeps = use("sweeps");
  /** @type {Resource<api.Schedule[]>} */
  const schedules = use("schedules", every(2));
  return {
    title: "Sweeps",
    body: [
      h("h1", { tabindex: -1 }, "Sweeps"),
      shown(sweeps, (runs) => (runs.length > 0 ? byProject(runs) : nothingYet())),
      schedules.data?.length !== 0 && section("Schedules", shown(schedules, scheduleTable)),
    ],
  };
}

function nothingYet() {
  const store = code(about()?.store ?? "");
  return h(
    "p",
    { class: "card" },
    "The store ",
    store,
    " has no sweep yet. Start one with ",
    code("pcsweep run FILE"),
    ", and it appears here.",
  );
}

/** @param {api.RunState[]} runs */
function byProject(runs) {
  const projects = [...new Set(runs.map((run) => run.project))].sort();
  return projects.map((project) => {
    const own = runs.filter((run) => run.project === project);
    const table = runTable("sweep", own, (run) => h("b", {}, link(runPage(run), run.name)));
    return section(`Project ${project}`, table);
  });
}

/**
 * @param {string} noun
 * @param {api.RunState[]} runs
 * @param {(run: api.RunState) => import("./dom.js").Child} name
 */
function runTable(noun, runs, name) {
  const rows = runs.map((run) => [
    pickBox(itemOf(run), `the leader of ${run.name}, ${run.run}`),
    name(run),
    badge(run.status),
    progress(run),
    leader(run),
    [date(run.created), noun === "sweep" && h("small", {}, h("br"), link(runsPage(run), "All runs"))],
  ]);
  const compare = h("th", { scope: "col" }, h("span", { class: "unseen" }, "compare"));
  return grid(`${noun}s`, [compare, noun, "status", "progress", "leader", "started"], rows);
}

/** @param {api.RunState} run */
function leader({ leaders, metric }) {
  if (leaders.length === 0) return missing;
  const [{ dataset, problem, configuration, method, mean, ties }] = leaders;
  const datasets = new Set(leaders.map((other) => other.dataset)).size;
  const where = [problem && ` at ${problem}`, datasets > 1 && ` on ${dataset}, of ${datasets} data sets`];
  const score = h("small", {}, `${metric} ${number(mean)}`, where, !!ties && `, ${count(ties, "tie")}`);
  return h("div", { class: "prose" }, configuration ?? method, h("br"), score);
}

/** @param {api.Schedule[]} schedules */
function scheduleTable(schedules) {
  const rows = schedules.map((s) => [
    link(runsPage(s), s.name),
    s.project,
    [code(s.cron), ` ${s.timezone}`],
    h("div", { class: "prose" }, s.state),
    s.next.length > 0 ? date(s.next[0]) : missing,
  ]);
  return grid("Schedules", ["sweep", "project", "when", "state", "next run"], rows);
}

/**
 * @param {{project: string, name: string}} sweep
 * @returns {import("./parts.js").Page}
 */
export function runsOfSweep({ project, name }) {
  /** @type {Resource<api.History>} */
  const history = use(join(["sweeps", name, "runs"], { project }));
  /** @param {api.RunState} run */
  const runName = (run) => [link(runPage(run), run.run), run.scheduled && h("span", { class: "tag" }, "scheduled")];
  /** @param {api.History} data */
  const draw = ({ runs, total, figures }) => [
    runs.length > 1 && figures.length > 0 && section("Over time", gallery(figures)),
    section("Runs", runTable("run", runs, runName), total > runs.length && quiet(`These are the latest of ${total}.`)),
  ];
  return { title: `Runs of ${name}`, body: [h("h1", { tabindex: -1 }, `Runs of ${name}`), shown(history, draw)] };
}
