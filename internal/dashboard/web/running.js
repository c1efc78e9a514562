// The trials that are running, with their curves so far.

import { runPage } from "./address.js";
import { gallery } from "./chart.js";
import { grid, link, quiet, section } from "./parts.js";
import { number } from "./words.js";

/**
 * The last curves stay between two trials, so that the page below does not jump.
 * @type {{url: string, figures: api.Figure[]} | undefined}
 */
let last;

/**
 * @param {api.UnderWay} underWay
 * @param {api.RunState} run
 * @param {string} url where they came from
 */
export function runningNow({ trials, figures }, run, url) {
  if (last?.url !== url) last = undefined;
  if (trials.length > 0) last = { url, figures: figures.length > 0 ? figures : (last?.figures ?? []) };
  if (!last) return false;
  const rows = trials.map((t) => [
    link(runPage(run, "trials", t.trial), t.trial.slice(0, 8)),
    t.configuration,
    t.seed,
    t.epoch,
    number(t.score),
    t.worker,
  ]);
  const head = ["trial", "configuration", "seed", "epoch", run.metric, "worker"];
  return section(
    "Running now",
    gallery(last.figures.map((f) => ({ ...f, wide: true }))),
    rows.length > 0 ? grid("Running trials", head, rows) : quiet("Those have ended, and the next have not reported yet."),
  );
}
