// The table of configurations, to sort, group and page through.

import { pickBox } from "./actions.js";
import { change, comparePage, here, itemOf } from "./address.js";
import { h, svg } from "./dom.js";
import { grid, link, quiet } from "./parts.js";
import { scale } from "./scale.js";
import { count, exactly, interval, missing, number, withCounts } from "./words.js";

export const pageSize = 12;

/**
 * @param {api.Leaderboard} board
 * @param {import("./address.js").RunRef} run
 */
export function leaderboard(board, run) {
  if (board.configurations === 0) return quiet("No trial has finished yet. Configurations appear here as theirs do.");
  if (board.selected === 0) return quiet("No configuration matches the selection. Clear it, or go back.");
  const group = here().query.get("group") ?? "";
  const [first, ...further] = board.metrics;
  const head = [
    h("th", { scope: "col" }, h("span", { class: "unseen" }, "compare")),
    sortable("rank", "rank"),
    ...board.params.map((name) => sortable(name, name)),
    ...(group ? ["best of"] : []),
    sortable(first, `${first}_mean`),
    "95% interval",
    ...further.map((metric) => sortable(metric, `${metric}_mean`)),
    sortable("seeds", "seeds_ok"),
    further.length > 0 ? `${first} minus baseline` : "minus baseline",
    "corrected interval",
    "corrected p (Holm)",
  ];
  const bar = intervalBars(board.rows.flatMap((row) => row.means[first] ?? []));
  const rows = board.rows.map((row) => [
    pickBox(itemOf(run, row.config_id), `rank ${row.rank}`),
    [link(comparePage([itemOf(run, row.config_id)]), row.rank), row.pareto && tag("Pareto"), row.infeasible && tag("infeasible")],
    ...board.params.map((name) => exactly(row.params[name])),
    ...(group ? [groupButton(group, row)] : []),
    h("b", {}, number(row.means[first]?.mean)),
    [bar(row.means[first]), interval(row.means[first])],
    ...further.map((metric) => number(row.means[metric]?.mean)),
    seeds(row.seeds),
    number(row.difference?.mean, 3),
    interval(row.difference),
    row.corrected_p_holm === undefined ? missing : number(row.corrected_p_holm, 2),
  ]);
  const stopped =
    board.rows.some((row) => row.seeds.stopped > 0) && " A stopped configuration has no final score; its rank leads to those that it had.";
  return [
    grid("Configurations", head, rows),
    h("div", { class: "row" }, h("p", { class: "quiet grow" }, board.baseline, stopped), pager(board)),
  ];
}

/** @param {api.SeedCounts} counts */
function seeds({ ok, ...others }) {
  return Object.values(others).some(Boolean) ? withCounts(`${ok} ok`, others) : ok;
}

/** @param {string} text */
function tag(text) {
  return h("span", { class: "tag" }, text);
}

/**
 * @param {string} label
 * @param {string} column
 */
function sortable(label, column) {
  const sort = here().query.get("sort") ?? "rank";
  const direction = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
  const onclick = () => change({ sort: sort === column ? `-${column}` : column, offset: 0 });
  return h("th", { scope: "col", "aria-sort": direction }, h("button", { type: "button", onclick }, label));
}

/**
 * @param {string} group
 * @param {api.Standing} row
 */
function groupButton(group, row) {
  const where = [...here().query.getAll("where"), `${group}=${row.params[group] ?? ""}`];
  const onclick = () => change({ where, group: "", offset: 0 });
  return h("button", { type: "button", class: "small", onclick }, count(row.group_size ?? 1, "configuration"));
}

/**
 * Returns a function that draws each of some intervals, all on one scale.
 * @param {api.Estimate[]} estimates
 */
function intervalBars(estimates) {
  const ends = estimates.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const { pixel } = scale({ low: Math.min(...ends), high: Math.max(...ends) }, 4, 116);
  /** @param {api.Estimate | undefined} e */
  return (e) =>
    svg(
      "svg",
      { class: "bar colour1", width: 120, height: 12, "aria-hidden": "true" },
      e && svg("path", { class: "line", d: `M${pixel(e.low ?? e.mean)},6H${pixel(e.high ?? e.mean)}` }),
      e && svg("circle", { class: "dots", cx: pixel(e.mean), cy: 6, r: 3 }),
    );
}

/** @param {api.Leaderboard} board */
function pager({ total, rows }) {
  const offset = Number(here().query.get("offset") ?? 0);
  /** @type {(label: string, to: number, disabled: boolean) => HTMLElement} */
  const button = (label, to, disabled) => h("button", { type: "button", disabled, onclick: () => change({ offset: to }) }, label);
  return h(
    "div",
    { class: "row", hidden: total <= pageSize && offset === 0 },
    quiet(`${offset + 1} to ${offset + rows.length} of ${total.toLocaleString("en")}`),
    button("Previous", Math.max(0, offset - pageSize), offset === 0),
    button("Next", offset + pageSize, offset + pageSize >= total),
  );
}
