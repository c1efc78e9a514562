// Parallel coordinates. A drag along an axis becomes conditions of the page's one selection.

import { change } from "./address.js";
import { canvas, drawingWidth, figureCard } from "./chart.js";
import { redraw, svg } from "./dom.js";
import { scale, ticks } from "./scale.js";
import { fit, widthOf } from "./text.js";
import { placeOf } from "./tooltip.js";
import { number } from "./words.js";

const top = 40;
const bottom = 280;
/** Where a line crosses an axis that does not apply to it. */
const absent = bottom + 26;

/** @type {{axis: number, from: number, to: number} | undefined} */
let drag;

/**
 * @param {api.Coordinates} data
 * @param {string[]} where
 */
export function parallelCoordinates({ axes, lines, total }, where) {
  const width = drawingWidth(1);
  const room = width / axes.length;
  /** @param {number} axis */
  const x = (axis) => Math.round(room * (axis + 0.5));
  const scales = axes.map((axis) => scale(axis, bottom, top));

  const selected = lines.filter((line) => line.selected);
  const paths = lines.map((line) => {
    const corners = line.values.map((value, i) => [x(i), value === null ? absent : scales[i].pixel(value)]);
    return svg("path", { class: `trace ${shadeOf(line, selected)}`, d: `M${corners.join("L")}` });
  });
  const rulers = axes.map((axis, i) => {
    const values = new Set(lines.map((line) => line.values[i]));
    const lacking = values.delete(null);
    const extent = drag?.axis === i ? [drag.from, drag.to] : brushed(axis, where)?.map(scales[i].pixel);
    return drawAxis(axis, { x: x(i), room, values: [...values].map(Number), lacking, extent, raised: room < 130 && i % 2 === 1 });
  });

  /** @param {PointerEvent} event */
  const heightOf = (event) => Math.min(Math.max(placeOf(event).y, top - 8), bottom + 8);
  const events = {
    class: "brushable",
    /** @param {PointerEvent} event */
    onpointerdown(event) {
      /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
      const axis = Math.min(Math.floor(placeOf(event).x / room), axes.length - 1);
      drag = { axis, from: heightOf(event), to: heightOf(event) };
    },
    /** @param {PointerEvent} event */
    onpointermove(event) {
      if (!drag) return;
      drag.to = heightOf(event);
      redraw();
    },
    onpointerup() {
      if (!drag) return;
      const { axis, from, to } = drag;
      drag = undefined;
      const others = where.filter((term) => parse(term)?.column !== axes[axis].column);
      const ends = [Math.max(from, to), Math.min(from, to)].map(scales[axis].value);
      const isClick = Math.abs(to - from) < 4;
      change({ where: isClick ? others : [...others, ...conditions(axes[axis], ends[0], ends[1])], offset: 0 });
      redraw();
    },
    onpointercancel() {
      drag = undefined;
    },
  };
  const sampled = selected.length < total ? ` ${selected.length} of ${total} are drawn, evenly by rank.` : "";
  const title = "Parallel coordinates";
  const caption = `A line for each configuration, stronger where it ranks higher. Drag along an axis to select, and click it to undo that.${sampled}`;
  const picture = canvas(`${title}. ${caption}`, width, absent + 12, events, svg("g", {}, paths), svg("g", {}, rulers));
  return figureCard({ name: "parallel-coordinates", title, caption, wide: true }, picture);
}

/**
 * @param {api.Line} line
 * @param {api.Line[]} selected the worst first
 */
function shadeOf(line, selected) {
  if (!line.selected) return "unselected";
  if (line === selected.at(-1)) return "first";
  return selected.indexOf(line) >= 0.8 * selected.length ? "strong" : "weak";
}

/**
 * @param {api.Coordinate} axis
 * @param {{x: number, room: number, values: number[], lacking: boolean, extent?: number[], raised: boolean}} how
 */
function drawAxis(axis, { x, room, values, lacking, extent, raised }) {
  const { pixel } = scale(axis, bottom, top);
  // In a narrow window, titles take turns on two lines, and the outer ones move inwards.
  const title = fit(axis.label, room < 130 ? 1.5 * room : room - 8);
  const titleX = Math.min(Math.max(x, widthOf(title) / 2), drawingWidth(1) - widthOf(title) / 2);
  // A grid's few values say more than round numbers, as long as their labels keep apart.
  const crowded = values.length > 8 || values.some((a) => values.some((b) => a < b && pixel(a) - pixel(b) < 14));
  const marked = axis.levels.length || crowded ? ticks(axis, axis.levels.length ? 14 : 6) : values.map((at) => ({ at, label: number(at) }));
  /** @type {(text: string, y: number) => SVGElement} */
  const label = (text, y) => svg("text", { class: "middle halo", x, y: y + 4 }, fit(text, room));
  const brush = extent && { x: x - 14, y: Math.min(...extent) - 3, width: 28, height: Math.abs(extent[1] - extent[0]) + 6 };
  return svg(
    "g",
    { "data-axis": axis.column },
    svg("path", { class: "axis", d: `M${x},${top}V${bottom}` }),
    brush && svg("rect", { class: "brush", ...brush }),
    svg("text", { class: "middle title", x: titleX, y: raised ? 11 : 25 }, title),
    lacking && label("n/a", absent),
    marked.map((tick) => label(tick.label, pixel(tick.at))),
  );
}

/** @param {string} term */
function parse(term) {
  const [, column, operator, value] = term.match(/^([^=<>!]+)(<=|>=|=|<|>)(.*)$/s) ?? [];
  return column ? { column, operator, value } : undefined;
}

/**
 * @param {api.Coordinate} axis
 * @param {number} low
 * @param {number} high
 */
function conditions({ column, levels }, low, high) {
  if (levels.length) {
    return levels.filter((_, at) => at >= low && at <= high).map((level) => `${column}=${level}`);
  }
  // Enough digits to tell the ends apart, and no more than can be read.
  const digits = Math.min(3 + Math.max(0, Math.ceil(Math.log10(Math.abs(high) / (high - low)))) || 15, 15);
  return [`${column}>=${Number(low.toPrecision(digits))}`, `${column}<=${Number(high.toPrecision(digits))}`];
}

/**
 * Returns the range of an axis that the selection keeps, if it has a condition on it.
 * @param {api.Coordinate} axis
 * @param {string[]} where
 */
function brushed(axis, where) {
  const own = where.flatMap((term) => parse(term) ?? []).filter(({ column }) => column === axis.column);
  /** @param {string} sign */
  const bounds = (sign) =>
    own
      .filter(({ operator }) => operator === "=" || operator.startsWith(sign))
      .map(({ value }) => (axis.levels.length ? axis.levels.indexOf(value) : Number(value)))
      .filter(Number.isFinite);
  if (own.length === 0) return undefined;
  const lows = bounds(">");
  const highs = bounds("<");
  return [lows.length ? Math.min(...lows) : axis.low, highs.length ? Math.max(...highs) : axis.high];
}
