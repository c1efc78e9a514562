// Requests to the API. A page says what it needs with `use`, and is built again when that arrives.

import { join } from "./address.js";
import { redraw } from "./dom.js";

/**
 * What is known of one resource. Its data may be that of the request before, while `loading` is set.
 * @template T
 * @typedef {{data?: T, error?: string, status?: number, loading: boolean}} Resource
 */

/** @typedef {Resource<any> & {url?: string, version?: unknown, text?: string, failedAt?: number, abort?: AbortController}} Slot */

/** @type {Map<string, Slot>} */
const slots = new Map();
/** @type {Set<string>} */
let used = new Set();

export const connection = { tick: 0, lost: false, refused: false };

// Storage is for one port, where a cookie would go to every server on this machine.
const tokenKey = `pcsweep token ${location.pathname}`;

export function hasToken() {
  return !!localStorage.getItem(tokenKey);
}

/** @param {string} token */
export function setToken(token) {
  localStorage.setItem(tokenKey, token);
  connection.refused = false;
  slots.clear();
}

/**
 * @param {import("./address.js").RunRef} ref
 * @param {string[]} [below]
 * @param {import("./address.js").Query} [query]
 */
export function runURL(ref, below = [], query = {}) {
  return join(["sweeps", ref.name, "runs", ref.run, ...below], { project: ref.project, ...query });
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(tokenKey) ?? ""}` };
  const response = await fetch(`api/v1/${url}`, { ...options, headers }).catch((error) => {
    if (!options.signal?.aborted) connection.lost = true;
    throw error;
  });
  connection.lost = response.status === 502 || response.status === 504; // a proxy's words for it
  connection.refused = response.status === 401;
  if (response.ok) return response;
  /** @type {api.ErrorModel} */
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  const details = problem.errors?.map((error) => `${error.location}: ${error.message}`) ?? [];
  throw new Error([problem.detail, ...details].join("; "), { cause: response.status });
}

/**
 * Returns what is known of a resource, and fetches it if its URL or its version is new.
 * @param {string} url
 * @param {unknown} [version] by default it changes every second
 * @param {boolean} [later] holds the request back, so that a more urgent one goes first
 * @returns {Resource<any>}
 */
export function use(url, version = connection.tick, later = false) {
  const [path, query] = url.split("?");
  const key = `${path} ${new URLSearchParams(query).get("project")}`;
  const slot = slots.get(key) ?? { loading: true };
  slots.set(key, slot);
  used.add(key);
  const moved = slot.url !== url;
  const due = slot.version !== version || (slot.failedAt !== undefined && slot.failedAt < connection.tick);
  if (moved) slot.loading = true;
  if (!later && (moved || (due && !slot.abort))) load(slot, url, version);
  return slot;
}

/**
 * @param {Slot} slot
 * @param {string} url
 * @param {unknown} version
 */
async function load(slot, url, version) {
  slot.abort?.abort();
  const abort = new AbortController();
  const looks = () => JSON.stringify([slot.loading, slot.error, connection.lost, connection.refused]);
  const before = { looks: looks(), text: slot.text };
  Object.assign(slot, { url, version, abort, failedAt: undefined });
  try {
    const text = await (await request(url, { signal: abort.signal })).text();
    if (text !== slot.text) Object.assign(slot, { text, data: JSON.parse(text) });
    Object.assign(slot, { error: undefined, status: undefined });
  } catch (error) {
    if (abort.signal.aborted) return;
    slot.error = messageOf(error);
    slot.status = error instanceof Error && typeof error.cause === "number" ? error.cause : undefined;
    const isMistaken = slot.status === 400 || slot.status === 422; // and so not worth asking again
    if (!isMistaken) slot.failedAt = connection.tick;
    if (isMistaken || slot.status === 404) Object.assign(slot, { data: undefined, text: undefined });
  }
  slot.abort = undefined;
  slot.loading = false;
  if (looks() !== before.looks || slot.text !== before.text) redraw();
}

/** Forgets the resources that no page has used since the last call. */
export function sweepUnused() {
  for (const [key, slot] of slots) {
    if (used.has(key)) continue;
    slot.abort?.abort();
    slots.delete(key);
  }
  used = new Set();
}

/**
 * A version that changes every few seconds.
 * @param {number} seconds
 */
export function every(seconds) {
  return Math.floor(connection.tick / seconds);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
