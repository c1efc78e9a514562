// Turns a figure's marks into SVG. Colours are classes, so that they follow the theme.

import { svg } from "./dom.js";
import { widthOf } from "./text.js";
import { number } from "./words.js";

/** @typedef {{x: (value: number) => number, y: (value: number) => number}} Place */

// Each colour has a shape of its own, for readers who cannot tell the colours apart. The second three are hollow.
const circle = "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0";
const triangle = "m0-4.2l4 7h-8z";
const square = "m-3-3h6v6h-6z";
const shapes = ["", circle, triangle, square, circle, triangle, square, "m-3-3l6 6m0-6l-6 6"];

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
export function drawMark(mark, place) {
  const draw = { series, vertical, horizontal, bars, cells, spans }[mark.kind];
  return svg("g", { class: `colour${mark.colour}`, "data-label": mark.label }, draw(mark, place));
}

/** @param {number[][]} corners */
function through(corners) {
  return `M${corners.join("L")}`;
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function series(mark, { x, y }) {
  const at = mark.points.map((p) => [x(p.x) + 1.5 * (mark.shift ?? 0), y(p.y)]);
  const bounded = mark.points.flatMap((p, i) =>
    p.low === undefined || p.high === undefined ? [] : [{ x: at[i][0], low: y(p.low), high: y(p.high) }],
  );
  const line = mark.line && svg("path", { class: `line ${mark.line}`, d: through(at) });
  if (!mark.shape) {
    const outline = [...bounded.map((p) => [p.x, p.high]), ...bounded.toReversed().map((p) => [p.x, p.low])];
    const marked = at.filter((_, i) => mark.points[i].marked);
    const band = bounded.length > 1 && svg("path", { class: "band", d: `${through(outline)}z` });
    return [band, line, mark.marker !== undefined && dots(mark.marker, marked)];
  }
  return [
    bounded.length > 0 && svg("path", { class: "whiskers", d: bounded.map((p) => `M${p.x},${p.low}V${p.high}`).join("") }),
    line,
    dots(mark.shape, at),
  ];
}

/**
 * @param {number} shape
 * @param {number[][]} at
 */
function dots(shape, at) {
  return svg("path", { class: shape > 3 ? "dots hollow" : "dots", d: at.map((p) => `M${p}${shapes[shape]}`).join("") });
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function vertical(mark, { x, y }) {
  return svg("path", { class: `line ${mark.line}`, d: `M${x(mark.points[0].x)},${y(-Infinity)}V${y(Infinity)}` });
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function horizontal(mark, { x, y }) {
  return svg("path", { class: `line ${mark.line}`, d: `M${x(-Infinity)},${y(mark.points[0].y)}H${x(Infinity)}` });
}

/**
 * @param {number} left
 * @param {number} right
 * @param {number} top
 * @param {number} bottom
 */
function box(left, right, top, bottom) {
  return `M${left},${top}H${right}V${bottom}H${left}z`;
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function bars(mark, { x, y }) {
  return svg("path", { class: "area", d: mark.points.map((p) => box(x(0), x(p.x), y(p.low ?? 0), y(p.high ?? 0))).join("") });
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function spans(mark, { x, y }) {
  const boxes = mark.points.map((p) => {
    const end = Math.max(x(p.value ?? p.x) - 0.5, x(p.x) + 0.75); // a gap parts two trials, and none is too thin to see
    return box(x(p.x), end, y(p.y - 0.4), y(p.y + 0.4));
  });
  return svg("path", { class: "area", d: boxes.join("") });
}

/**
 * @param {api.Mark} mark
 * @param {Place} place
 */
function cells(mark, { x, y }) {
  const widest = Math.max(...mark.points.map((p) => widthOf(number(p.value, 3))));
  // One level has no neighbour, but its cell still reaches half a step to each side.
  const roomy = x(0.5) - x(-0.5) > widest + 2 && y(-0.5) - y(0.5) > 13;
  return mark.points.flatMap((p) => {
    const depth = p.depth ?? 0;
    const d = box(x(p.x - 0.5), x(p.x + 0.5), y(p.y - 0.5), y(p.y + 0.5));
    // The shades are the report's, in both themes, so that darker is always better.
    const fill = `rgb(${238 - 175 * depth},${236 - 205 * depth},${245 - 120 * depth})`;
    const label = { x: x(p.x), y: y(p.y) + 4, class: depth > 0.6 ? "middle on-dark" : "middle on-pale" };
    return [svg("path", { d, fill }), roomy && svg("text", label, number(p.value, 3))];
  });
}
