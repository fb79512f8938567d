// One player's session: the latest view, and their commands, sent one at a time and once each.

/** @import { Call, Held, Player, Push, Reply, Tickets } from "./types.js" */
import { Link, sentenceOf } from "./link.js";
import { sum } from "./money.js";
import { hold } from "./store.js";

const ROLLS_KEPT = 50;
const OFFLINE = { refusal: "The seat is offline, so nothing was sent." };

/**
 * @typedef {object} Screen
 * @property {(push: Push) => void} pushed
 * @property {() => void} changed The link or the queue of commands did.
 * @property {(why: string) => void} turnedAway
 */

/** @param {import("./types.js").Roll} roll */
export function winningsOf({ results }) {
  return sum(results.map((result) => (result.fate === "won" ? result.win.winnings : 0)));
}

export class Seat {
  isOnline = false;
  /** Until the link has broken once, being offline only means that the page is loading. */
  hasBroken = false;
  /** How many commands are sent or waiting their turn. */
  unfinished = 0;
  /** @type {Push | undefined} */
  #latest;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #onPush = () => {};
  #link;
  #screen;

  /**
   * @param {Held} held
   * @param {Screen} screen
   */
  constructor(held, screen) {
    this.held = held;
    this.#screen = screen;
    this.#link = new Link({
      opened: () => this.#link.send({ follow: { token: held.token, from: held.bookmark } }),
      broke: () => {
        this.isOnline = false;
        this.hasBroken = true;
        screen.changed();
      },
      pushed: (push) => this.#receive(push),
      turnedAway: screen.turnedAway,
    });
  }

  /** Finishes the command that a reload cut short, if there was one. */
  resume() {
    const { pending } = this.held;
    return pending && this.#inTurn(() => this.#deliver(pending));
  }

  /**
   * @param {(player: Player) => Call} make Runs when every earlier command has had its effect, so
   *   that two quick taps add up as two slow ones would.
   */
  command(make) {
    if (!this.isOnline) return Promise.resolve(/** @type {Reply} */ (OFFLINE));
    return this.#inTurn(async () => {
      const player = this.#latest?.player;
      if (!this.isOnline || !player) return OFFLINE;
      const { token } = this.held;
      return this.#deliver({ ...make(player), token, sequence: player.nextSequence });
    });
  }

  /** @returns {Promise<Tickets>} */
  tickets() {
    return this.#link.ask({ kind: "tickets", token: this.held.token });
  }

  /** @returns {Promise<import("./types.js").Game>} */
  game() {
    return this.#link.ask({ kind: "game", table: this.held.table });
  }

  /** @param {() => Promise<Reply>} work */
  #inTurn(work) {
    this.unfinished += 1;
    this.#screen.changed();
    const done = this.#queue.then(work).finally(() => {
      this.unfinished -= 1;
      this.#screen.changed();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {Call} call */
  async #deliver(call) {
    this.#keep({ pending: call });
    /** @type {Reply} */
    const reply = await this.#link.ask(call).catch((error) => ({ refusal: sentenceOf(error) }));
    this.#keep({ pending: null });
    while ((this.#latest?.table.nextIndex ?? 0) <= (reply.index ?? -1)) {
      await new Promise((resolve) => (this.#onPush = () => resolve(null)));
    }
    return reply;
  }

  /** @param {Push} push */
  #receive(push) {
    this.#latest = push;
    this.isOnline = true;
    if (push.bookmark.index !== this.held.bookmark?.index) {
      const own = push.rolls.filter(({ results }) => results.length > 0);
      this.#keep({
        bookmark: push.bookmark,
        rolls: [...this.held.rolls, ...own].slice(-ROLLS_KEPT),
        lastWin: own.map(winningsOf).findLast((won) => won > 0) ?? this.held.lastWin,
      });
    }
    this.#screen.pushed(push);
    this.#onPush();
  }

  /** @param {Partial<Held>} changes */
  #keep(changes) {
    hold(Object.assign(this.held, changes));
  }
}
