// Who serves each pool, what they run, and who waits.

import { runPage } from "./address.js";
import { h } from "./dom.js";
import { use } from "./net.js";
import { about, badge, code, grid, link, section, shown } from "./parts.js";
import { bytes, missing } from "./words.js";

/** @returns {import("./parts.js").Page} */
export function workersPage() {
  /** @type {import("./net.js").Resource<api.Fleet>} */
  const fleet = use("workers");
  const trouble = about()?.temporal_trouble;
  const content = trouble ? h("p", { class: "card" }, trouble) : shown(fleet, draw);
  return { title: "Workers", body: [h("h1", { tabindex: -1 }, "Workers"), content] };
}

/** @param {api.Fleet} fleet */
function draw({ pools, workers, runs }) {
  const waiting = runs.flatMap((run) =>
    run.unserved_pools.map((pool) =>
      h(
        "p",
        { class: "trouble" },
        link(runPage(run), `${run.project}/${run.name}`),
        ` waits for the pool ${pool}, which nobody serves. Start `,
        code(`pcsweep worker --pool ${pool}`),
        ".",
      ),
    ),
  );
  const poolRows = pools.map((pool) => [pool.name, pool.workers, slots(pool)]);
  const workerRows = workers.map((w) => [
    w.name,
    [badge(w.state), ...w.causes.map((cause) => h("div", { class: "prose" }, cause))],
    w.pools.join(", "),
    slots(w),
    trialsOn(w, runs),
    w.memory_bytes ? bytes(w.memory_bytes) : missing,
    w.gpus || missing,
    w.version || missing,
  ]);
  const none = h("p", { class: "card" }, "No worker is running. Start one with ", code("pcsweep worker"), ".");
  return [
    h("div", {}, waiting),
    pools.length > 0 && section("Pools", grid("Pools and their slots", ["pool", "ready workers", "busy slots"], poolRows)),
    workers.length === 0
      ? none
      : section(
          "Each worker",
          grid("Workers", ["worker", "state", "pools", "busy slots", "runs", "memory", "GPUs", "version"], workerRows),
        ),
  ];
}

/** @param {{busy_slots: number, slots: number}} capacity */
function slots({ busy_slots: busy, slots: all }) {
  const bar = h("progress", { value: busy, max: Math.max(all, 1), "aria-label": "Busy slots" });
  return all === 0 ? missing : h("span", { class: "progress" }, bar, `${busy} of ${all}`);
}

/**
 * @param {api.Worker} worker
 * @param {api.RunState[]} runs
 */
function trialsOn(worker, runs) {
  const lines = runs.flatMap((run) =>
    run.running
      .filter((t) => t.worker === worker.name)
      .map((t) =>
        h("div", {}, link(runPage(run, "trials", t.trial), `${run.name}, trial ${t.trial.slice(0, 8)}`), !!t.epoch && `, epoch ${t.epoch}`),
      ),
  );
  return lines.length > 0 ? lines : missing;
}
