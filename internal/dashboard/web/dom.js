// A page is built anew for each change, and then patched into the document, so that focus and scrolling stay.
// Text only ever becomes a text node or an attribute's value, and never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @type {WeakMap<Node, Record<string, (event: Event) => unknown>>} */
const handlers = new WeakMap();

/** @param {Event} event */
function dispatch(event) {
  handlers.get(/** @type {Node} */ (event.currentTarget))?.[event.type]?.(event);
}

/**
 * @param {Node} node
 * @param {Record<string, (event: Event) => unknown>} byType
 */
function listen(node, byType) {
  handlers.set(node, byType);
  for (const type of Object.keys(byType)) node.addEventListener(type, dispatch);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  /** @type {Record<string, (event: Event) => unknown>} */
  const byType = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      byType[name.slice("on".length)] = value;
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  listen(element, byType);
  for (const child of children.flat()) {
    // An absent child keeps its place, so that its coming moves no other.
    element.append(child instanceof Node ? child : String(child === false ? "" : (child ?? "")));
  }
  return element;
}

/**
 * Makes an HTML element.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Makes a node of the document equal to a fresh one. One with another data-key is replaced whole.
 * @param {ChildNode} node
 * @param {ChildNode} fresh
 */
export function patch(node, fresh) {
  if (node instanceof Text && fresh instanceof Text) {
    patchText(node, fresh.data);
  } else if (node instanceof Element && fresh instanceof Element && isSame(node, fresh)) {
    patchAttributes(node, fresh);
    patchChildren(node, fresh);
    patchControl(node);
  } else {
    node.replaceWith(fresh);
  }
}

/**
 * @param {Element} a
 * @param {Element} b
 */
function isSame(a, b) {
  return a.nodeName === b.nodeName && a.getAttribute("data-key") === b.getAttribute("data-key");
}

/**
 * @param {Text} node
 * @param {string} text
 */
function patchText(node, text) {
  if (!text.startsWith(node.data)) {
    node.data = text;
  } else if (text !== node.data) {
    node.appendData(text.slice(node.length)); // which keeps what is selected in a growing log
  }
}

/**
 * @param {Element} node
 * @param {Element} fresh
 */
function patchAttributes(node, fresh) {
  if (node instanceof HTMLInputElement && node.getAttribute("value") !== fresh.getAttribute("value")) {
    node.value = fresh.getAttribute("value") ?? ""; // otherwise what is being typed stays
  }
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  listen(node, handlers.get(fresh) ?? {});
}

/**
 * @param {Element} node
 * @param {Element} fresh
 */
function patchChildren(node, fresh) {
  const present = [...node.childNodes];
  const wanted = [...fresh.childNodes];
  for (const [i, child] of wanted.entries()) {
    if (i < present.length) patch(present[i], child);
    else node.append(child);
  }
  for (const child of present.slice(wanted.length)) child.remove();
}

/**
 * A control that has been used no longer follows its attribute.
 * @param {Element} node
 */
function patchControl(node) {
  if (node instanceof HTMLInputElement) node.checked = node.defaultChecked;
  if (node instanceof HTMLOptionElement && node.defaultSelected && !node.selected) node.selected = true;
}

/** Asks for the page to be built again. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}
