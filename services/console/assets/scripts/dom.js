// Finding, making and updating elements. Text only ever becomes text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} selector */
export function find(selector) {
  const found = document.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/**
 * @param {string} tag
 * @param {string | Record<string, string>} attributes A string is the class.
 * @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) if (value) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/**
 * Gives `parent` these children, keeping each node that it can, so that focus and half-typed
 * fields survive. An element with an id never becomes another: a click that was aimed at one
 * handpay cannot land on the next.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function update(parent, children) {
  const wanted = new Set(children.map(idOf));
  const named = new Map();
  for (const old of [...parent.childNodes].filter(idOf)) {
    if (wanted.has(idOf(old))) named.set(idOf(old), old);
    else old.remove();
  }
  let next = parent.firstChild;
  /** @param {ChildNode} node */
  const isPassing = (node) => node instanceof Text || isProblem(node);
  for (const child of children) {
    while (next && child instanceof Element && isPassing(next)) next = pass(next);
    const isAlike = next && !idOf(next) && !idOf(child) && next.nodeName === child.nodeName;
    const kept = isAlike ? next : named.get(idOf(child));
    if (kept) match(kept, child);
    if (kept && kept === next) next = kept.nextSibling;
    else parent.insertBefore(kept ?? child, next);
  }
  while (next) next = pass(next);
}

/** @param {Node} node */
const isProblem = (node) => node instanceof Element && node.classList.contains("problem");

/**
 * Removes a node, unless it says why a form was refused. Gives the one after it.
 * @param {ChildNode} node
 */
function pass(node) {
  const next = node.nextSibling;
  if (!isProblem(node)) node.remove();
  return next;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function match(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "aria-busy") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  update(old, [...fresh.childNodes]);
}

/**
 * Greys a part of the page that has stopped changing, and says so.
 * @param {Element} part
 * @param {string | null} why Null once it is fresh again.
 */
export function markStale(part, why) {
  const banner = find("#stale");
  part.classList.toggle("is-stale", why !== null);
  banner.hidden = why === null;
  if (banner.textContent !== (why ?? "")) banner.textContent = why;
}
