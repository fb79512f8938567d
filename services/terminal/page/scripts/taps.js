// Keeps a tap that was meant for one control from reaching another.
//
// Whenever something else comes under a finger that has just tapped, a shield that nobody sees
// covers that place for as long as a double tap can take. Keys marked `data-once` get one at once.

import { html } from "./dom.js";
import { recall, remember } from "./store.js";

const DOUBLE_TAP_MS = 500;
/** How long a finger stays on the glass. */
const TOUCH_MS = 150;
/** The screen can change well after the tap that asked for it. */
const RECENT_MS = 3000;
const REACH_REM = 2.5;

class Shield {
  element = html("div", "shield");
  #until = 0;
  #timer = 0;

  /** @param {{ x: number, y: number, width: number, height: number }} box */
  raise({ x, y, width, height }) {
    const sides = Object.entries({ left: x, top: y, width, height });
    for (const [side, pixels] of sides) this.element.style.setProperty(side, `${pixels}px`);
    this.hold(DOUBLE_TAP_MS);
  }

  /** @param {number} ms At least. */
  hold(ms) {
    this.#until = Math.max(this.#until, performance.now() + ms);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.lower(), this.#until - performance.now());
    this.stayOnTop();
  }

  lower() {
    this.#until = 0;
    this.element.remove();
  }

  /** Nothing outside an open dialog can be hit. */
  stayOnTop() {
    const host = openDialog() ?? document.body;
    if (this.#until && this.element.parentElement !== host) host.append(this.element);
  }
}

const [underFinger, overArea] = [new Shield(), new Shield()];
/** @type {{ x: number, y: number, at: number, control: Element | null, hasChanged?: boolean } | null} */
let tap = null;
let spotTimer = 0;

export function guardTaps() {
  const early = { capture: true };
  addEventListener("pointerdown", begin, early);
  addEventListener("click", finish, early);
  addEventListener("pointermove", ({ x, y }) => {
    if (tap && Math.hypot(x - tap.x, y - tap.y) > reach()) forget();
  });
  for (const scrolling of ["pointercancel", "wheel"]) addEventListener(scrolling, forget);
  new MutationObserver(lookAgain).observe(document.body, {
    subtree: true,
    childList: true,
    attributes: true,
  });

  // Taking a seat and leaving it each load a page, and the second tap can land on the new one.
  const carried = recall("tap");
  remember("tap", null);
  tap = carried && { ...carried, control: null };
  addEventListener("pagehide", () => remember("tap", tap && { x: tap.x, y: tap.y, at: tap.at }));
  guardKeys();
}

/**
 * For a part of the screen that changes unasked, while a finger may be on its way there.
 * @param {Element} part
 */
export function shield(part) {
  overArea.raise(part.getBoundingClientRect());
}

/** @param {PointerEvent} event */
function begin(event) {
  const hit = [underFinger, overArea].find(({ element }) => element === event.target);
  if (hit) {
    event.preventDefault();
    // However many taps follow, none is meant for what has come in the control's place.
    return hit.hold(hit === underFinger && tap?.hasChanged ? DOUBLE_TAP_MS : TOUCH_MS);
  }
  underFinger.lower();
  tap = { x: event.x, y: event.y, at: Date.now(), control: controlAt(event) };
}

/** @param {MouseEvent} event */
function finish({ target, detail }) {
  if (!tap || detail === 0 || !(target instanceof Element)) return;
  if (target.closest("[data-once]")) coverFinger(tap);
  if (!target.closest(".area")) return;
  // Quick taps on a spot are all chips, though the first has put a stack under the finger.
  releaseSpot();
  target.closest(".spot")?.classList.add("tapped");
  spotTimer = setTimeout(releaseSpot, DOUBLE_TAP_MS);
}

function releaseSpot() {
  clearTimeout(spotTimer);
  document.querySelector(".tapped")?.classList.remove("tapped");
}

function forget() {
  tap = null;
  underFinger.lower();
  releaseSpot();
}

function lookAgain() {
  underFinger.stayOnTop();
  overArea.stayOnTop();
  if (!tap || Date.now() - tap.at > RECENT_MS) return;
  const control = controlAt(tap);
  if (control === tap.control) return;
  Object.assign(tap, { control, hasChanged: true });
  coverFinger(tap);
}

/** @param {{ x: number, y: number }} point */
function coverFinger({ x, y }) {
  underFinger.raise({ x: x - reach(), y: y - reach(), width: 2 * reach(), height: 2 * reach() });
}

/** @param {{ x: number, y: number }} point */
function controlAt({ x, y }) {
  const top = document.elementsFromPoint(x, y).find((element) => !element.matches(".shield"));
  return top?.closest(".spot") ?? top?.closest("button, label, dialog, #notice, main") ?? null;
}

function reach() {
  return REACH_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
}

function openDialog() {
  return document.querySelector("#sheet[open]") ?? document.querySelector("dialog[open]");
}

/** The same for a key that is struck twice, where it is the focus that moves to another control. */
function guardKeys() {
  /** @type {{ key: string, at: number, control: Element } | null} */
  let last = null;
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const [{ key, target: control }, at] = [event, performance.now()];
    if (last?.key === key && at - last.at < DOUBLE_TAP_MS && isSpent(last.control, key)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (control instanceof Element) last = { key, at, control };
  };
  addEventListener("keydown", onKey, { capture: true });
}

/**
 * Whether a second stroke of this key could only do what was not meant.
 * @param {Element} control Where the first went.
 * @param {string} key
 */
function isSpent(control, key) {
  if (key.toLowerCase() === "r") return true;
  if (key !== "Enter" && key !== " ") return false;
  const isInReach = control.checkVisibility() && (openDialog()?.contains(control) ?? true);
  return !isInReach || control.matches(key === "Enter" ? "[data-once], input" : "[data-once]");
}
