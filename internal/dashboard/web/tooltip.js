// Shows the values under the pointer, and follows a mark to its page on a click.

/** @typedef {{x: number, xEnd: number, y: number, text: string, href?: string}} Target */

const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));
const reach = 24;

export function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * Returns a pointer's place in its drawing's own units.
 * @param {MouseEvent} event
 */
export function placeOf(event) {
  const picture = /** @type {SVGSVGElement} */ (event.currentTarget);
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM()?.inverse());
}

/**
 * Returns the event handlers of a drawing.
 * @param {() => Target[]} list is called only once the pointer comes
 */
export function pointAt(list) {
  /** @type {Target[] | undefined} */
  let targets;
  /** @param {MouseEvent} event */
  const nearest = (event) => {
    const { x, y } = placeOf(event);
    targets ??= list();
    let least = reach;
    let found;
    for (const target of targets) {
      const distance = Math.hypot(Math.max(target.x - x, x - target.xEnd, 0), target.y - y);
      if (distance <= least) {
        least = distance;
        found = target;
      }
    }
    return found;
  };
  return {
    /** @param {MouseEvent} event */
    onpointermove(event) {
      const target = nearest(event);
      tooltip.hidden = !target;
      tooltip.textContent = target ? target.text + (target.href ? "\nClick to open" : "") : "";
      tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
      tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight)}px`;
    },
    onpointerleave: hideTooltip,
    /** @param {MouseEvent} event */
    onclick(event) {
      const href = nearest(event)?.href;
      if (href) location.hash = href;
    },
  };
}
