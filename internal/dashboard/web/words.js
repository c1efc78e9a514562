// Numbers, times and counts, as people read them.

export const missing = "–";

/**
 * @param {number | null | undefined} x
 * @param {number} [digits]
 */
export function number(x, digits = 4) {
  if (x === undefined || x === null) return missing;
  const rounded = Number.isInteger(x) && Math.abs(x) < 1e9 ? x : Number(x.toPrecision(digits));
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e9);
  return plain ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

/** @param {unknown} cell */
export function value(cell) {
  return typeof cell === "number" ? number(cell) : String(cell ?? missing);
}

/**
 * A parameter is never rounded, since it may be copied, and two may differ in their last digit.
 * @param {unknown} cell
 */
export function exactly(cell) {
  return String(cell ?? missing);
}

/** @param {{low?: number, high?: number} | undefined} estimate */
export function interval(estimate) {
  return estimate?.low === undefined ? missing : `${number(estimate.low, 3)} to ${number(estimate.high, 3)}`;
}

/**
 * @param {number} seconds
 * @param {number} [digits]
 */
export function duration(seconds, digits = 2) {
  if (seconds === 0) return "0";
  if (seconds < 1e-3) return `${number(seconds * 1e6, digits)} µs`;
  if (seconds < 1) return `${number(seconds * 1000, digits)} ms`;
  if (seconds < 59.5) return `${number(seconds, digits)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  const text = whole < 3600 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return text.replace(/ 0 \w+$/, "");
}

/**
 * @param {string} from
 * @param {string} to
 */
export function between(from, to) {
  const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
  return seconds > 0 ? duration(seconds) : "under 1 ms";
}

/** @param {string} time */
export function date(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 3);
  return `${number(n / 1024 ** power, 3)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/**
 * Adds to a text the counts that are not 0.
 * @param {string} text
 * @param {Record<string, number>} counts
 */
export function withCounts(text, counts) {
  const parts = Object.entries(counts).filter(([, n]) => n > 0);
  return [text, ...parts.map(([what, n]) => `${n.toLocaleString("en")} ${what}`)].join(", ");
}
