// Chooses the page by the address, and draws it again every second and whenever something changes.

import { notice, picked } from "./actions.js";
import { comparePage, here } from "./address.js";
import { comparison } from "./compare.js";
import { h, patch, redraw } from "./dom.js";
import { connection, hasToken, setToken, sweepUnused } from "./net.js";
import { about, code, link } from "./parts.js";
import { settleScroll, startScroll } from "./scroll.js";
import { sweepPage } from "./sweep.js";
import { runsOfSweep, sweepsPage } from "./sweeps.js";
import { hideTooltip } from "./tooltip.js";
import { trialPage } from "./trial.js";
import { workersPage } from "./workers.js";

/** @returns {import("./parts.js").Page} */
function route() {
  const { path, query } = here();
  const [top, project, name, run, below, trial] = path;
  if (connection.refused) return tokenPage();
  if (!top) return sweepsPage();
  if (top === "workers") return workersPage();
  if (top === "compare") return comparison(query.getAll("item"));
  if (top === "sweeps" && below === "trials" && trial) return trialPage({ project, name, run }, trial);
  if (top === "sweeps" && run && !below) return sweepPage({ project, name, run });
  if (top === "sweeps" && name && !run) return runsOfSweep({ project, name });
  return { title: "No such page", body: [h("h1", {}, "No such page"), h("p", {}, "Start from the list of ", link("#/", "sweeps"), ".")] };
}

/** @returns {import("./parts.js").Page} */
function tokenPage() {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = (event) => {
    setToken(event.target.value.trim());
    redraw();
  };
  const advice = [
    "Open the link that pcsweep printed when it started, which has a new token each time. Or enter the value of ",
    code("PCSWEEP_UI_TOKEN"),
    ".",
  ];
  const input = h("label", {}, "Token ", h("input", { type: "password", autocomplete: "off", onchange }));
  const wrong =
    hasToken() && h("p", { class: "trouble", role: "alert" }, "The token that was given last is wrong, or from an earlier start.");
  return { title: "Token", body: [h("h1", {}, "This dashboard needs its token"), wrong, h("p", {}, advice), input] };
}

function banner() {
  const [top = "sweeps"] = here().path;
  const ticked = picked();
  /** @type {(page: string, href: string, label: string) => HTMLElement} */
  const tab = (page, href, label) => h("a", { href, "aria-current": page === top && "page" }, label);
  const server = about();
  return h(
    "header",
    {},
    h(
      "nav",
      { "aria-label": "Pages" },
      h("b", {}, "pcsweep"),
      tab("sweeps", "#/", "Sweeps"),
      tab("compare", comparePage(ticked), ticked.length ? `Compare (${ticked.length})` : "Compare"),
      tab("workers", "#/workers", "Workers"),
      h("small", {}, server?.read_only && "read-only · ", server?.store),
    ),
  );
}

function messages() {
  const lost = [
    "The dashboard's server does not answer, so this is what it last said. If it has ended, start ",
    code("pcsweep ui"),
    " and open its link.",
  ];
  const onclick = () => {
    notice.text = "";
    redraw();
  };
  return h(
    "div",
    { class: "messages", role: "status" },
    connection.lost && h("p", { class: "trouble" }, lost),
    !!notice.text &&
      h(
        "p",
        { class: notice.failed ? "row trouble" : "row card" },
        h("span", { class: "grow" }, notice.text),
        h("button", { type: "button", onclick }, "Close"),
      ),
  );
}

let shownPath = "";

function draw() {
  const path = JSON.stringify(here().path);
  if (path !== shownPath) {
    hideTooltip();
    if (notice.page !== location.hash) notice.text = "";
    startScroll();
    shownPath = path;
  }
  const page = route();
  const main = h("main", { "data-key": `${path} ${connection.refused}` }, messages(), ...page.body);
  patch(/** @type {Element} */ (document.getElementById("app")), h("div", { id: "app" }, banner(), main));
  sweepUnused();
  document.title = `${page.title} – pcsweep`;
  settleScroll();
}

let drawPending = false;

function drawSoon() {
  if (drawPending) return;
  drawPending = true;
  requestAnimationFrame(() => {
    drawPending = false;
    draw();
  });
}

// The token leaves the address at once, so that a copied link does not carry it.
const token = new URLSearchParams(location.search).get("token");
if (token) {
  setToken(token);
  history.replaceState(null, "", location.pathname + location.hash);
}
for (const type of ["redraw", "hashchange", "resize"]) addEventListener(type, drawSoon);
// A hidden tab gets no animation frames, and so asks for nothing.
setInterval(() => {
  connection.tick++;
  drawSoon();
}, 1000);
draw();
