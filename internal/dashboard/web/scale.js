// Where values stand on an axis, and which of them get a tick.

import { duration, number } from "./words.js";

/** @typedef {{low: number, high: number, log?: boolean, whole?: boolean, seconds?: boolean, levels?: string[]}} Range */

/**
 * @param {Range} range
 * @param {number} from the pixel of the low end
 * @param {number} to that of the high end
 */
export function scale(range, from, to) {
  /** @param {number} x */
  const warp = (x) => (range.log ? Math.log(Math.max(x, range.low)) : x);
  const start = warp(range.low);
  const span = warp(range.high) - start;
  return {
    /** @param {number} x */
    pixel(x) {
      const share = span === 0 ? 0.5 : Math.min(Math.max((warp(x) - start) / span, 0), 1);
      return Math.round(100 * (from + share * (to - from))) / 100;
    },
    /** @param {number} pixel */
    value(pixel) {
      const warped = start + ((pixel - from) / (to - from)) * span;
      return range.log ? Math.exp(warped) : warped;
    },
  };
}

/**
 * @param {Range} range
 * @param {number} most
 * @returns {{at: number, label: string}[]}
 */
export function ticks(range, most) {
  if (range.levels?.length) {
    const step = Math.ceil(range.levels.length / Math.max(most, 1));
    return range.levels.map((label, at) => ({ at, label })).filter(({ at }) => at % step === 0);
  }
  const values = range.log && range.high > 8 * range.low ? logTicks(range, most) : linearTicks(range, most);
  return values.map((at) => ({ at, label: range.seconds ? duration(at, 4) : number(at, 8) }));
}

/**
 * Steps by 1, 2 or 5 times a power of ten.
 * @param {Range} range
 * @param {number} most
 */
function linearTicks({ low, high, whole, seconds }, most) {
  if (!(high - low > 1e-12 * Math.abs(high))) return [low];
  const least = Math.max((high - low) / most, whole ? 1 : 0);
  const unit = (seconds && [3600, 60].find((length) => least > length / 2)) || 1;
  const power = unit * 10 ** Math.floor(Math.log10(least / unit));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * @param {Range} range
 * @param {number} most
 */
function logTicks({ low, high }, most) {
  const decades = Math.log10(high / low);
  const step = Math.ceil(decades / most);
  const values = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += step) {
    for (const factor of 3 * decades <= most ? [1, 2, 5] : [1]) values.push(Number(`${factor}e${power}`));
  }
  return values.filter((x) => x >= low && x <= high);
}
