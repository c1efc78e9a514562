// Draws the API's figures at the size that they have on the page, so that text is never scaled.

import { save } from "./actions.js";
import { comparePage, itemOf, runPage } from "./address.js";
import { h, svg } from "./dom.js";
import { drawMark } from "./marks.js";
import { scale, ticks } from "./scale.js";
import { fit, widthOf } from "./text.js";
import { pointAt } from "./tooltip.js";
import { duration, interval, number } from "./words.js";

/** @typedef {import("./address.js").RunRef} RunRef */

const legendRow = 18;

const gap = 16;

/** Returns the width of the page's content, as style.css lays it out. */
function pageWidth() {
  return Math.min(Math.max(document.documentElement.clientWidth, 320), 1500) - 2 * gap;
}

/**
 * Returns the width of a drawing in a card, where some cards share a row.
 * @param {number} columns
 */
export function drawingWidth(columns) {
  const frame = 26;
  return Math.floor((pageWidth() + gap) / columns - gap - frame);
}

/**
 * @param {api.Figure[]} figures
 * @param {RunRef} [run] that of the configurations and trials to which marks lead
 * @param {number} [most] in a row
 */
export function gallery(figures, run, most = 3) {
  const leastWidth = 400;
  const fitting = Math.floor((pageWidth() + gap) / (leastWidth + gap));
  const columns = Math.max(1, Math.min(fitting, most, Math.max(figures.length, 2)));
  const cards = figures.map((f) => figureCard(f, drawing(f, drawingWidth(f.wide ? 1 : columns), run)));
  return h("div", { class: `figures columns${columns}` }, cards);
}

/**
 * @param {{name: string, title: string, caption: string, wide: boolean}} figure
 * @param {SVGElement} picture
 */
export function figureCard({ name, title, caption, wide }, picture) {
  /** @param {{target: Element}} event */
  const onclick = (event) => saveSVG(name, event.target.closest("figure")?.querySelector("svg"));
  const button = h("button", { type: "button", class: "small", "aria-label": `SVG: ${title}`, onclick }, "SVG");
  return h(
    "figure",
    { class: wide ? "card wide" : "card", "data-name": name },
    h("div", { class: "row" }, h("h3", {}, title), button),
    picture,
    h("figcaption", {}, caption),
  );
}

/**
 * A file has no style sheet, so each element takes its looks along.
 * @param {string} name
 * @param {SVGElement | null | undefined} picture
 */
function saveSVG(name, picture) {
  if (!picture) return;
  const looks = "fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray font-size font-family text-anchor paint-order";
  const copy = /** @type {Element} */ (picture.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  for (const [i, element] of picture.querySelectorAll("*").entries()) {
    const style = getComputedStyle(element);
    for (const property of looks.split(" ")) copies[i].setAttribute(property, style.getPropertyValue(property));
  }
  save(`${name}.svg`, new XMLSerializer().serializeToString(copy));
}

/**
 * @param {string} label
 * @param {number} width
 * @param {number} height
 * @param {import("./dom.js").Attributes} events
 * @param {...import("./dom.js").Child} children
 */
export function canvas(label, width, height, events, ...children) {
  const attributes = { viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": label, ...events };
  return svg("svg", attributes, svg("rect", { class: "ground", width, height }), ...children);
}

/**
 * @param {api.Figure} f
 * @param {number} width
 * @param {RunRef} [run]
 */
function drawing(f, width, run) {
  const legend = drawLegend(f.legend, width);
  const isTimeline = f.marks.some((mark) => mark.kind === "spans");
  const plotHeight = isTimeline ? Math.min(24 * (f.y.levels?.length ?? 1), 480) : 220;
  const yTicks = ticks(f.y, f.y.levels ? plotHeight / 14 : 6);
  const longest = Math.min(Math.max(...yTicks.map(({ label }) => widthOf(label)), 0), width / 2.7);

  const left = Math.round((f.y.label ? 26 : 10) + longest);
  const right = width - 14;
  const top = legend.height + 8;
  const bottom = top + plotHeight;
  const place = { x: scale(f.x, left, right).pixel, y: scale(f.y, bottom, top).pixel };
  const numberRoom = f.x.seconds ? 76 : 52;
  const xRoom = f.x.levels ? Math.min(Math.max(...f.x.levels.map(widthOf)), 90) + 6 : numberRoom;
  const fitting = Math.floor((right - left) / xRoom);
  const xRows = (f.x.levels?.length ?? 0) > fitting ? 2 : 1; // a category without its name says nothing
  const xTicks = ticks(f.x, xRows * fitting);
  const levelRoom = (xRows * (right - left)) / Math.max(xTicks.length, 1) - 4;
  const foot = bottom + 14 * (xRows - 1);

  const xLabel = fit(f.x.label, width);
  const yAxis = yTicks.flatMap(({ at, label }) => [
    !f.y.levels && svg("path", { class: "rule", d: `M${left},${place.y(at)}H${right}` }),
    svg("text", { class: "y end", x: left - 6, y: place.y(at), dy: 4 }, fit(label, longest)),
  ]);
  const xAxis = xTicks.flatMap(({ at, label }, i) => {
    const x = place.x(at);
    const drop = 14 * (i % xRows);
    return [
      svg("path", { class: "axis", d: `M${x},${bottom}v${4 + drop}` }),
      svg("text", { class: "x middle", x, y: bottom + 17 + drop }, f.x.levels ? fit(label, Math.min(levelRoom, 2 * (width - x))) : label),
    ];
  });
  return canvas(
    `${f.title}. ${f.caption}`,
    width,
    foot + 42,
    pointAt(() => targets(f, place, run)),
    legend.entries,
    svg("g", {}, yAxis, xAxis, svg("path", { class: "axis", d: `M${left},${top}V${bottom}H${right}` })),
    svg("text", { class: "middle", x: Math.min((left + right) / 2, width - widthOf(xLabel) / 2), y: foot + 36 }, xLabel),
    svg(
      "text",
      { class: "middle", transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` },
      fit(f.y.label, plotHeight + 2 * Math.min(top, 40)),
    ),
    svg("g", { class: "marks" }, ...f.marks.map((mark) => drawMark(mark, place))),
  );
}

/**
 * Lets the entries flow along the top, where they cover no data.
 * @param {api.Mark[]} legend
 * @param {number} width
 */
function drawLegend(legend, width) {
  const sample = 22;
  let left = 0;
  let row = 0;
  const entries = legend.map((mark) => {
    const label = fit(mark.label ?? "", width - sample - 4);
    const length = sample + 4 + widthOf(label);
    if (left > 0 && left + length > width) {
      left = 0;
      row++;
    }
    const at = `translate(${left} ${(row + 0.5) * legendRow})`;
    left += length + 14;
    return svg("g", { transform: at }, legendSample(mark, sample), svg("text", { x: sample + 4, y: 4 }, label));
  });
  return { entries: svg("g", {}, entries), height: legend.length ? (row + 1) * legendRow : 0 };
}

/**
 * @param {api.Mark} mark
 * @param {number} width
 */
function legendSample(mark, width) {
  /** @type {import("./marks.js").Place} */
  const place = { x: (x) => x * width, y: (y) => y * 12 };
  if (mark.kind === "spans") return drawMark({ ...mark, points: [{ x: 0, y: 0, value: 1 }] }, place);
  const ends = [0, 1].map((x) => ({ x, y: 0 }));
  const line = drawMark({ ...mark, shape: 0, points: ends }, place);
  return [line, drawMark({ ...mark, line: undefined, points: [{ x: 0.5, y: 0, marked: true }] }, place)];
}

/**
 * Lists what the pointer can rest on.
 * @param {api.Figure} f
 * @param {import("./marks.js").Place} place
 * @param {RunRef} [run]
 * @returns {import("./tooltip.js").Target[]}
 */
function targets(f, place, run) {
  /** @type {(axis: api.AxisData, at: number) => string} */
  const read = (axis, at) => `${axis.label}${axis.label && ": "}${axis.levels?.[at] ?? (axis.seconds ? duration(at) : number(at))}`;
  const marks = f.marks.filter(({ kind }) => kind !== "vertical" && kind !== "horizontal");
  return marks.flatMap((mark) =>
    mark.points.map((p) => {
      const lines = [mark.label, read(f.x, p.x), read(f.y, p.y)];
      if (mark.kind === "series" && p.low !== undefined) lines.push(`95% interval: ${interval(p)}`);
      if (mark.kind === "cells") lines.push(number(p.value));
      const x = place.x(p.x) + 1.5 * (mark.shift ?? 0);
      const xEnd = mark.kind === "spans" ? place.x(p.value ?? p.x) : x;
      const config = p.config_id && run && comparePage([itemOf(run, p.config_id)]);
      const href = p.trial_id && run ? runPage(run, "trials", p.trial_id) : config;
      return { x, xEnd, y: place.y(p.y), text: lines.filter(Boolean).join("\n"), href };
    }),
  );
}
