// The pieces that several pages share.

import { h } from "./dom.js";
import { connection, every, use } from "./net.js";
import { duration, withCounts } from "./words.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{title: string, body: Child[]}} Page */

/** @returns {api.About | undefined} */
export function about() {
  return use("about", every(3)).data;
}

/**
 * Draws a resource, or says why it cannot yet.
 * @template T
 * @param {import("./net.js").Resource<T>} resource
 * @param {(data: T) => Child} draw
 */
export function shown(resource, draw) {
  const error = !connection.lost && resource.error; // the banner tells of a lost connection
  return h(
    "div",
    { "aria-busy": String(resource.loading) },
    error && h("p", { class: "trouble", role: "alert" }, error),
    resource.data === undefined ? !error && quiet("Loading…") : draw(resource.data),
  );
}

/** @param {...Child} children */
export function quiet(...children) {
  return h("p", { class: "quiet" }, ...children);
}

/** @param {string} text */
export function code(text) {
  return h("code", {}, text);
}

/**
 * Shows text with its lines. It can be scrolled by keyboard.
 * @param {string} text
 */
export function block(text) {
  return h("pre", { tabindex: 0 }, text);
}

/**
 * @param {string} href
 * @param {...Child} children
 */
export function link(href, ...children) {
  return h("a", { href }, ...children);
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function section(title, ...children) {
  return h("section", { "aria-label": title }, h("h2", { tabindex: -1 }, title), ...children);
}

/**
 * @param {string} label
 * @param {(string | Element)[]} head
 * @param {Child[][]} rows
 */
export function grid(label, head, rows) {
  const headings = head.map((cell) => (cell instanceof Element ? cell : h("th", { scope: "col" }, cell)));
  const lines = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  const table = h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
  return h("div", { class: "card scroll", role: "group", "aria-label": label, tabindex: 0 }, table);
}

/** @param {[string, Child][]} pairs one without a value is left out */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h("dl", { class: "card" }, ...given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/**
 * @param {string} label
 * @param {string[]} values
 * @param {string} chosen
 * @param {(value: string) => void} choose
 * @param {string} [none] words for choosing nothing
 */
export function menu(label, values, chosen, choose, none) {
  const options = (none ? ["", ...values] : values).map((value) => h("option", { value, selected: value === chosen }, value || none));
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = (event) => choose(event.target.value);
  return h("label", {}, `${label} `, h("select", { onchange }, options));
}

/** @param {string} status */
export function badge(status) {
  return h("span", { class: "badge", "data-status": status }, status);
}

/** @param {api.RunState} run */
export function isOver(run) {
  return run.status !== "running" && run.status !== "paused";
}

/** @param {api.RunState} run */
export function progress(run) {
  const { total, computed, reused, diverged, failed } = run.trials;
  const finished = computed + reused + failed;
  const counted = `${finished.toLocaleString("en")} of ${total.toLocaleString("en")} trials`;
  const left = run.seconds_left !== undefined && finished < total && `, about ${duration(run.seconds_left)} left`;
  return h(
    "span",
    { class: "progress" },
    h("progress", { value: finished, max: Math.max(total, 1), "aria-label": "Trials finished" }),
    h("span", {}, withCounts(counted, { reused, diverged, failed }), left),
  );
}
