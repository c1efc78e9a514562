// Measures the text of figures, in the font that style.css gives it.

const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
pen.font = "12px system-ui, Arial, sans-serif";

/** @param {string} text */
export function widthOf(text) {
  return pen.measureText(text).width;
}

/**
 * Cuts a text to a width in pixels.
 * @param {string} text
 * @param {number} width
 */
export function fit(text, width) {
  const share = width / widthOf(text);
  return share >= 1 ? text : `${text.slice(0, Math.max(1, Math.floor(share * text.length) - 2))}…`;
}
