// The top of a run's page: how far it is, what it waits for, and the buttons that steer it.

import { actionButton, downloadButton } from "./actions.js";
import { runPage, runsPage } from "./address.js";
import { h } from "./dom.js";
import { runURL } from "./net.js";
import { about, badge, block, isOver, link, progress, quiet } from "./parts.js";
import { between, count, date } from "./words.js";

/**
 * @param {api.RunState} run
 * @returns {import("./dom.js").Child}
 */
export function heading(run) {
  const took = run.finished && ` · took ${between(run.created, run.finished)}`;
  const phase = !isOver(run) && run.phase && ` · ${run.phase}`;
  const temporal = run.temporal_ui && [" · ", link(run.temporal_ui, "Temporal UI")];
  const report = downloadButton("Report", `${run.name}-report.html`, runURL(run, ["report"]));
  return [
    h("div", { class: "row" }, h("h1", { tabindex: -1 }, run.name, " ", badge(run.status)), steering(run), report),
    quiet(`${run.project} · started ${date(run.created)}`, took, phase, " · ", link(runsPage(run), "All runs"), temporal),
    progress(run),
    run.error && block(run.error),
    notes(run),
  ];
}

/** @param {api.RunState} run */
function steering(run) {
  const server = about();
  const mayRetry = isOver(run) && run.status !== "completed";
  if (!server || server.read_only || (isOver(run) && !mayRetry)) return false;
  if (server.temporal_trouble) return quiet(server.temporal_trouble);
  /** @param {string} action */
  const url = (action) => runURL(run, ["actions", action]);
  if (mayRetry) {
    const { total, computed, reused, failed } = run.trials;
    const onlyFailed = failed > 0 && computed + reused + failed === total;
    const label = onlyFailed ? `Retry ${count(failed, "failed trial")}` : "Run the rest";
    return actionButton(label, url("retry"), { next: runPage({ ...run, run: "latest" }) });
  }
  return h(
    "span",
    { class: "row" },
    run.status === "paused" ? actionButton("Resume", url("resume")) : actionButton("Pause", url("pause")),
    actionButton("Cancel", url("cancel"), { question: `Cancel ${run.name}? Its finished trials are kept.` }),
  );
}

/**
 * While a run goes on, its notes say what it waits for. Afterwards they are folded away.
 * @param {api.RunState} run
 */
function notes(run) {
  const list = h("ul", {}, ...run.notes.map((note) => h("li", {}, note)));
  if (run.notes.length === 0) return false;
  const open = run.finished === undefined;
  return h("details", { class: "notes", open }, h("summary", {}, count(run.notes.length, "note")), list);
}
