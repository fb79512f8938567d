// The one large dialog, which help, statistics, the cashier and the tickets take turns to use.

/** @import { Child } from "./dom.js" */
import { button, byId, fill, html } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("sheet"));
dismissOnBackdrop(dialog);

/** @type {(() => void) | null} */
let redraw = null;

/**
 * @typedef {object} Sheet
 * @property {string} title
 * @property {string} look
 * @property {() => Child[]} body
 * @property {boolean} [followsDice] Whether the body is drawn again after each roll.
 * @property {HTMLElement[]} [keys] They stand before the one that closes the sheet.
 * @property {string} [closeLabel]
 */

/** @param {Sheet} sheet */
export function openSheet({ title, look, body, followsDice, keys = [], closeLabel = "Close" }) {
  const attributes = {
    class: "body",
    tabindex: 0,
    role: "group",
    "aria-labelledby": "sheet-title",
  };
  const content = html("div", attributes, ...body());
  redraw = followsDice ? () => fill(content, ...body()) : null;
  dialog.className = look;
  fill(
    dialog,
    html("h2", { id: "sheet-title" }, title),
    content,
    html(
      "div",
      "keys",
      ...keys,
      button("key", () => dialog.close(), closeLabel),
    ),
  );
  if (dialog.open) content.focus();
  else dialog.showModal();
  return dialog;
}

export function refreshSheet() {
  if (dialog.open) redraw?.();
}

/** @param {string} look Any other sheet stays open. */
export function closeSheet(look) {
  if (dialog.className === look) dialog.close();
}

/**
 * Tickets are the exception: a stray tap must not put them away.
 * @param {HTMLDialogElement} modal
 */
export function dismissOnBackdrop(modal) {
  modal.addEventListener("click", ({ target, x, y }) => {
    const { left, right, top, bottom } = modal.getBoundingClientRect();
    const isOutside = target === modal && (x < left || x > right || y < top || y > bottom);
    if (isOutside && !modal.classList.contains("tickets")) modal.close();
  });
}
