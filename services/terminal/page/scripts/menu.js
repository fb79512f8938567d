// The menu that opens on a stack.

/** @import { Call, Game, Player, View } from "./types.js" */
import { button, byId, centreOf, fill, html } from "./dom.js";
import { dollars, money } from "./money.js";
import { bet, oddsBehind, pull, stackOn, toggle } from "./moves.js";
import { spotName } from "./names.js";
import { dismissOnBackdrop } from "./sheet.js";
import { price } from "./terms.js";

const GAP_PIXELS = 8;

/** @typedef {(make: (player: Player) => Call) => Promise<string | null>} Play Gives any refusal. */

export class Menu {
  #dialog = /** @type {HTMLDialogElement} */ (byId("menu"));
  /** @type {(view: View) => void} */
  #refresh = () => {};
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    dismissOnBackdrop(this.#dialog);
  }

  /**
   * @param {string} spot
   * @param {HTMLElement} anchor
   * @param {View} view
   * @param {number} chip
   * @param {Play} play
   */
  open(spot, anchor, view, chip, play) {
    const game = this.#game;
    const [title, about] = [html("h2", { id: "menu-title" }), html("p", "about")];
    const refusal = html("p", { class: "refusal", role: "status" });
    /** @type {(label: string, make: (player: Player) => Call) => HTMLElement} */
    const key = (label, make) =>
      button("key", async () => (refusal.textContent = await play(make)), label);

    const stack = stackOn(view.player, spot);
    if (!stack) return;
    const odds = oddsBehind(game, view, spot);
    const onOff = key("", (player) => toggle(game, { ...view, player }, spot));
    fill(
      this.#dialog,
      title,
      about,
      html(
        "div",
        "choices",
        odds && key(`Add ${dollars(chip)} Odds`, (player) => bet(game, player, odds, chip)),
        !odds &&
          !stack.locked &&
          key(`Press ${dollars(chip)}`, (player) => bet(game, player, spot, chip)),
        !stack.locked && key(`Pull ${dollars(chip)}`, (player) => pull(game, player, spot, chip)),
        !stack.locked && key("Take Down", () => ({ kind: "take", spot, amount: null })),
        game.offers[spot].switchable && onOff,
        button("key quiet", () => this.close(), "Close"),
      ),
      refusal,
    );

    this.#refresh = ({ table, player }) => {
      const now = stackOn(player, spot);
      if (!now || table.round !== view.table.round) return this.close();
      const paid = now.commission ? ` You have paid ${money(now.commission)} of it.` : "";
      const lock = now.locked ? " Locked until the dice decide it." : "";
      title.textContent = `${spotName(spot)} · ${dollars(now.stake)}`;
      about.textContent = `Pays ${price(spot, game)}.${paid}${lock}`;
      onOff.textContent = now.working ? "Turn Off" : "Turn On";
    };
    this.#refresh(view);
    this.#dialog.showModal();
    this.#standBy(anchor);
  }

  /** @param {View} view */
  show(view) {
    if (this.#dialog.open) this.#refresh(view);
  }

  close() {
    this.#dialog.close();
  }

  /**
   * Below a stack in the upper half of the screen, and above one in the lower.
   * @param {HTMLElement} anchor
   */
  #standBy(anchor) {
    const { style, offsetWidth, offsetHeight } = this.#dialog;
    const { x, y } = centreOf(anchor);
    const reach = anchor.offsetHeight / 2 + GAP_PIXELS;
    const furthest = innerWidth - offsetWidth - GAP_PIXELS;
    style.left = `${Math.max(GAP_PIXELS, Math.min(furthest, x - offsetWidth / 2))}px`;
    style.top = `${y < innerHeight / 2 ? y + reach : y - reach - offsetHeight}px`;
  }
}
