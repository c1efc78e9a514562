// All that a view shows is in its address, after the #, so that it can be shared and Back works.

/** @typedef {{project: string, name: string, run: string}} RunRef */
/** @typedef {Record<string, string | number | string[] | undefined>} Query */

/** Returns the parts of the address's path, and its query. */
export function here() {
  const [path, query] = location.hash.slice("#/".length).split("?");
  return { path: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query) };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // a lone % that was typed
  }
}

/**
 * @param {string[]} path
 * @param {Query} changes an empty value removes its key
 * @param {URLSearchParams} [query]
 */
export function join(path, changes = {}, query = new URLSearchParams()) {
  for (const [key, values] of Object.entries(changes)) {
    query.delete(key);
    for (const value of [values ?? []].flat()) {
      if (value) query.append(key, String(value));
    }
  }
  return path.map(encodeURIComponent).join("/") + (query.size ? `?${query}` : "");
}

/**
 * Goes to this view with other settings.
 * @param {Query} changes
 */
export function change(changes) {
  const { path, query } = here();
  location.hash = `#/${join(path, changes, query)}`;
}

/**
 * @param {RunRef} ref
 * @param {...string} below
 */
export function runPage(ref, ...below) {
  return `#/${join(["sweeps", ref.project, ref.name, ref.run, ...below])}`;
}

/**
 * @param {RunRef} ref
 * @param {string} dataset
 */
export function datasetPage(ref, dataset) {
  return runPage(ref) + join([], { dataset });
}

/** @param {{project: string, name: string}} sweep */
export function runsPage(sweep) {
  return `#/${join(["sweeps", sweep.project, sweep.name])}`;
}

/** @param {string[]} items */
export function comparePage(items) {
  return `#/${join(["compare"], { item: items })}`;
}

/**
 * Names a run's leader or one of its configurations, for comparing.
 * @param {RunRef} ref
 * @param {...string} config
 */
export function itemOf(ref, ...config) {
  return [ref.project, ref.name, ref.run, ...config].join("/");
}
