// Going back returns to the same place on a page. The browser would try that before the page has its data.

history.scrollRestoration = "manual";

/** @type {number | undefined} */
let wanted;

/** Is called when another page is about to be drawn. */
export function startScroll() {
  wanted = history.state?.scroll ?? 0;
}

/** Is called after each drawing. */
export function settleScroll() {
  if (wanted === undefined) return;
  scrollTo(0, wanted);
  if (wanted === 0 || !document.querySelector("[aria-busy=true]")) wanted = undefined;
}

// A click, by mouse or by key, comes before each move to another page.
addEventListener("click", () => history.replaceState({ scroll: scrollY }, ""), { capture: true });
