// What a button does: steer a sweep, save a file, or pick something to compare.

import { h, redraw } from "./dom.js";
import { connection, messageOf, request } from "./net.js";

/** The outcome of the latest action, and the page that it belongs on. */
export const notice = { text: "", failed: false, page: "" };

/**
 * @param {string} doing
 * @param {() => Promise<string>} action returns what it has done
 */
export async function attempt(doing, action) {
  Object.assign(notice, { text: doing, failed: false });
  redraw();
  try {
    notice.text = await action();
  } catch (error) {
    Object.assign(notice, { text: messageOf(error), failed: true });
  }
  notice.page = location.hash;
  connection.tick++;
  redraw();
}

/**
 * @param {string} label
 * @param {string} url
 * @param {{question?: string, next?: string}} [options] what to ask first, and where to go afterwards
 */
export function actionButton(label, url, { question, next } = {}) {
  const act = async () => {
    /** @type {api.Done} */
    const done = await (await request(url, { method: "POST" })).json();
    if (next) location.hash = next;
    return done.message;
  };
  const onclick = () => (!question || confirm(question)) && attempt(`${label}…`, act);
  return h("button", { type: "button", class: question && "danger", disabled: connection.lost, onclick }, label);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  // With this type, no browser shows the content as a page of the dashboard.
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * A plain link would not carry the token.
 * @param {string} label
 * @param {string} name the file's
 * @param {string} url
 */
export function downloadButton(label, name, url) {
  const fetchAndSave = async () => {
    save(name, await (await request(url)).blob());
    return `Saved ${name}.`;
  };
  const onclick = () => attempt(`Fetching ${name}…`, fetchAndSave);
  return h("button", { type: "button", "aria-label": `${label}: ${name}`, onclick }, label);
}

/** @returns {string[]} what has been ticked for comparing, on any page of this tab */
export function picked() {
  return JSON.parse(sessionStorage.getItem("picked") ?? "[]");
}

/** @param {string[]} items */
export function pick(items) {
  sessionStorage.setItem("picked", JSON.stringify(items));
  redraw();
}

/**
 * @param {string} item
 * @param {string} name
 */
export function pickBox(item, name) {
  const checked = picked().includes(item);
  const onchange = () => pick(checked ? picked().filter((other) => other !== item) : [...picked(), item]);
  return h("input", { type: "checkbox", checked, onchange, "aria-label": `Compare ${name}` });
}
