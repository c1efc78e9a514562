// Configurations side by side. With one, this is a configuration's own page.

import { pick, picked } from "./actions.js";
import { change, datasetPage, join, runPage } from "./address.js";
import { gallery } from "./chart.js";
import { h } from "./dom.js";
import { every, use } from "./net.js";
import { badge, code, grid, link, quiet, section, shown } from "./parts.js";
import { count, exactly, interval, missing, number } from "./words.js";

/**
 * @param {string[]} items
 * @returns {import("./parts.js").Page}
 */
export function comparison(items) {
  const title = items.length === 1 ? "Configuration" : "Compare";
  const clear = picked().length > 0 && h("button", { type: "button", onclick: () => pick([]) }, "Untick all");
  const top = h("div", { class: "row" }, h("h1", { tabindex: -1 }, title), clear);
  if (items.length === 0) {
    const advice = h(
      "p",
      { class: "card" },
      "Tick configurations in a leaderboard, or runs in the list of ",
      link("#/", "sweeps"),
      ", and come back here.",
    );
    return { title, body: [top, advice] };
  }
  /** @type {import("./net.js").Resource<api.Comparison>} */
  const compared = use(join(["compare"], { item: items }), every(2));
  /** @param {api.Comparison} c */
  const draw = (c) => [
    c.items.length > 1 && section(`Paired differences in ${c.metric}`, differences(c)),
    section(c.items.length > 1 ? "Side by side" : "Parameters and means", sideBySide(c, items)),
    c.figures.length > 0 && section("Learning curves", gallery(c.figures)),
    section("Trials", bySeed(c)),
  ];
  const removals = compared.error && h("ul", {}, ...items.map((item) => h("li", {}, code(item), " ", removeButton(items, item))));
  return { title, body: [top, shown(compared, draw), removals] };
}

/**
 * @param {string[]} items
 * @param {string} item
 */
function removeButton(items, item) {
  const onclick = () => {
    pick(picked().filter((other) => other !== item));
    change({ item: items.filter((other) => other !== item) });
  };
  return h("button", { type: "button", class: "small", "aria-label": `Remove: ${item}`, onclick }, "Remove");
}

/** @param {number} i */
function letterOf(i) {
  return String.fromCharCode("A".charCodeAt(0) + i);
}

/** @param {api.Comparison} c */
function differences({ items }) {
  const oneRun = items.every(({ name, run }) => name === items[0].name && run === items[0].run);
  /** @param {number} i */
  const label = (i) => `${letterOf(i)}. ${items[i].configuration}${oneRun ? "" : ` (${items[i].name}, ${items[i].run})`}`;
  const rows = items
    .slice(1)
    .map(({ paired }, i) => [
      h("div", { class: "prose" }, label(i + 1)),
      h("div", { class: "prose" }, h("b", {}, paired?.verdict)),
      number(paired?.difference?.mean, 3),
      interval(paired?.difference),
      number(paired?.corrected_p, 2),
      count(paired?.pairs ?? 0, "seed"),
    ]);
  return [
    quiet(
      `Each minus the first, ${label(0)}, on the seeds that both have. The corrected interval and p allow for any overlap of the splits.`,
    ),
    grid("Differences", ["configuration", "verdict", "difference", "corrected interval", "corrected p", "pairs"], rows),
  ];
}

/**
 * @param {api.Comparison} c
 * @param {string[]} names the items as the address has them
 */
function sideBySide({ items, metric }, names) {
  /** @type {(label: string, cell: (item: api.Compared, i: number) => import("./dom.js").Child) => import("./dom.js").Child[]} */
  const row = (label, cell) => [label, ...items.map(cell)];
  const params = new Set(items.flatMap((item) => item.params.map(({ name }) => name)));
  /** @type {(item: api.Compared, name: string) => string} */
  const setting = (item, name) => exactly(item.params.find((param) => param.name === name)?.value);
  const differing = [...params].filter((name) => new Set(items.map((item) => setting(item, name))).size > 1);
  const shared = [...params].filter((name) => !differing.includes(name));
  const metrics = new Set([metric, ...items.flatMap((item) => Object.keys(item.means))]);
  const metricRows = [...metrics].map((name) =>
    row(name, ({ means }) => [
      h("b", {}, number(means[name]?.mean)),
      means[name]?.low !== undefined && h("small", {}, ` (${interval(means[name])})`),
    ]),
  );
  /** @param {number} i */
  const makeFirst = (i) =>
    h("button", { type: "button", class: "small", onclick: () => change({ item: [names[i], ...names.toSpliced(i, 1)] }) }, "Put first");
  const head = items.map((_, i) =>
    h("th", { scope: "col" }, `${letterOf(i)} `, i > 0 && makeFirst(i), " ", items.length > 1 && removeButton(names, names[i])),
  );
  const rows = [
    row("sweep", (item) => [link(datasetPage(item, item.dataset), item.name), h("small", {}, ` ${item.run}`)]),
    ...(items.some((item) => item.dataset) ? [row("data set", (item) => item.dataset || missing)] : []),
    row("rank", (item) => item.rank),
    ...differing.map((name) => row(name, (item) => h("mark", {}, setting(item, name)))),
    ...metricRows,
    ...shared.map((name) => row(name, (item) => setting(item, name))),
  ];
  return grid("Configurations", ["name", ...head], rows);
}

/** @param {api.Comparison} c */
function bySeed({ items, metric }) {
  const seeds = [...new Set(items.flatMap((item) => item.trials.map(({ seed }) => seed)))].sort((a, b) => a - b);
  const rows = seeds.map((seed) => [
    seed,
    ...items.map((item) => {
      const t = item.trials.find((other) => other.seed === seed);
      if (!t) return missing;
      return [
        link(runPage(item, "trials", t.trial), t.score === undefined ? "open" : number(t.score)),
        " ",
        t.status !== "ok" && badge(t.status),
      ];
    }),
  ]);
  return grid("Scores by seed", ["seed", ...items.map((_, i) => `${letterOf(i)}: ${metric}`)], rows);
}
