// Making and finding elements. Text only ever goes in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean>} Attributes */

/** Marks a key on which a double tap counts as one. */
export const ONCE = { "data-once": true };

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes A string is the class.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== "") element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = "", ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes | string} attributes
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes | string} attributes
 * @param {() => unknown} onPress
 * @param {...Child} children
 */
export function button(attributes, onPress, ...children) {
  const element = html("button", attributes, ...children);
  element.addEventListener("click", onPress);
  return element;
}

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/**
 * Leaves the same text alone, which a screen reader would otherwise read again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * A table whose rows are each headed by their first cell.
 * @param {string[]} headings
 * @param {string[][]} rows
 * @param {string[][]} totals
 */
export function grid(headings, rows, totals = []) {
  const head = html("tr", "", ...headings.map((text) => html("th", { scope: "col" }, text)));
  const row = (/** @type {string[]} */ [first, ...rest]) =>
    html(
      "tr",
      "",
      html("th", { scope: "row" }, first),
      ...rest.map((text) => html("td", "", text)),
    );
  const foot = totals.length > 0 && html("tfoot", "", ...totals.map(row));
  return html("table", "", html("thead", "", head), html("tbody", "", ...rows.map(row)), foot);
}

/** @param {Element} element */
export function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** Whether things may move on the screen just now. */
export function isAnimated() {
  return !document.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
