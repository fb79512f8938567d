// The seat's screen: shows what the table sends, in order, and turns presses into commands.

/** @import { Call, Game, Held, Player, Push, Reply, Roll, View } from "./types.js" */
import { SWITCHES, showBoard } from "./board.js";
import { confirmCashOut, openAcceptor } from "./cashier.js";
import { chairOf, hasNothing, showKeys, showMeters, showNotice, whyNotRoll } from "./console.js";
import { byId, isAnimated, write } from "./dom.js";
import { Dome } from "./dome.js";
import { Felt } from "./felt.js";
import { openHelp } from "./help.js";
import { wireKeyboard } from "./keyboard.js";
import { Menu } from "./menu.js";
import { sum } from "./money.js";
import { bet, oddsBehind } from "./moves.js";
import { call, list, spotName, title } from "./names.js";
import { openPayouts, outcome } from "./payouts.js";
import { Rack } from "./rack.js";
import { Seat, winningsOf } from "./seat.js";
import { settle } from "./settle.js";
import { refreshSheet } from "./sheet.js";
import { sound, wireSound } from "./sound.js";
import { openStatistics } from "./statistics.js";
import { release } from "./store.js";
import { handOverTickets } from "./tickets.js";

export class Cabinet {
  /**
   * What the player sees, which is behind the table while the dice are in the air.
   * @type {View | undefined}
   */
  #shown;
  /** @type {Push | undefined} */
  #waiting;
  #isRolling = false;
  #hasLeft = false;
  /** @type {{ game: Game, felt: Felt, rack: Rack, menu: Menu } | undefined} */
  #parts;
  #dome = new Dome();
  #seat;

  /** @param {Held} held */
  constructor(held) {
    this.#seat = new Seat(held, {
      pushed: (push) => {
        this.#waiting = { ...push, rolls: [...(this.#waiting?.rolls ?? []), ...push.rolls] };
        void this.#catchUp();
      },
      changed: () => this.#showState(),
      // The seat belongs to another floor, which once had this address.
      turnedAway: () => {
        release(held);
        location.replace("/");
      },
    });
  }

  async open() {
    const { table, seat } = this.#seat.held;
    write("place", `${title(table)} · Seat ${seat}`);
    byId("cabinet").hidden = false;
    void this.#seat.resume()?.then((reply) => this.#report(reply));

    const game = await this.#seat.game();
    document.title = `${title(game.name)} craps · ${title(table)} · Seat ${seat}`;
    const rack = new Rack(game, (target) => this.#drop(target));
    const menu = new Menu(game, (make) => this.#play(make));
    const felt = new Felt(game, {
      bet: (spot) => this.#bet(spot),
      openMenu: (spot, stack) => {
        const obstacle = this.#obstacle();
        if (obstacle) this.#report({ refusal: obstacle });
        else if (this.#shown) menu.open(spot, stack, this.#shown, rack.chip);
      },
    });
    this.#parts = { game, felt, rack, menu };
    this.#wireKeys(game);
    wireKeyboard(rack);
    wireSound();
    await this.#catchUp();
  }

  /** @param {Game} game */
  #wireKeys(game) {
    /** @type {(id: string, act: (view: View) => unknown) => void} */
    const on = (id, act) =>
      byId(id).addEventListener("click", () => this.#shown && act(this.#shown));
    /** @type {(view: View) => () => View} */
    const live = (view) => () => this.#shown ?? view;

    for (const kind of ["undo", "clear", "repeat", "double"])
      on(kind, () => this.#play(() => ({ kind })));
    for (const kind of SWITCHES)
      on(kind, () => this.#play(({ switches }) => ({ kind, on: !switches[kind] })));
    on("roll", (view) => {
      // With bets still on their way, only the table knows whether there is action.
      const refusal = this.#seat.unfinished ? null : whyNotRoll(view);
      return refusal ? this.#report({ refusal }) : this.#play(() => ({ kind: "roll" }));
    });
    on("attendant", async (view) => {
      const action = { kind: "attendant", on: !chairOf(view)?.calling };
      const reply = await this.#seat.command(() => ({
        kind: "play",
        round: view.table.round,
        action,
      }));
      this.#report(reply, action.on ? "An attendant has been called." : "The call is cancelled.");
    });
    on("insert", () => openAcceptor(this.#seat, (text) => say(text, "win")));
    on("cash-out", (view) => {
      if (hasNothing(view.player)) return this.#play(() => ({ kind: "leave" }));
      return confirmCashOut(live(view), (round) => this.#send(() => ({ kind: "cashOut", round })));
    });
    on("help", () => openHelp(game));
    on("statistics", (view) => openStatistics(live(view)));
    on("payouts", (view) => openPayouts(this.#seat.held, live(view)));
  }

  /** @param {string} spot */
  #bet(spot) {
    if (!this.#parts) return;
    const [{ game }, { chip }] = [this.#parts, this.#parts.rack];
    void this.#play((player) => bet(game, player, spot, chip));
  }

  /**
   * A chip dropped on a flat bet that has its point goes behind it, as odds.
   * @param {Element} target
   */
  #drop(target) {
    const spot = target.closest(".spot")?.getAttribute("data-spot");
    if (!spot || !this.#parts || !this.#shown) return;
    const odds = oddsBehind(this.#parts.game, this.#shown, spot);
    if (odds || target.closest("button")) this.#bet(odds ?? spot);
  }

  /**
   * A move belongs to the round that the player was looking at when they made it.
   * @param {(player: Player) => Call} make
   */
  #play(make) {
    const round = this.#shown?.table.round;
    return this.#send((player) => ({ kind: "play", round, action: make(player) }));
  }

  /**
   * Gives the refusal, if there is one.
   * @param {(player: Player) => Call} make
   */
  async #send(make) {
    const obstacle = this.#obstacle();
    if (!obstacle) say("", "plain");
    const reply = obstacle ? { refusal: obstacle } : await this.#seat.command(make);
    this.#report(reply);
    return reply.refusal;
  }

  /**
   * @param {Reply} reply
   * @param {string} [success]
   */
  #report({ refusal, skipped = [] }, success) {
    sound(refusal ? "refusal" : "chip");
    if (refusal) say(refusal, "refusal");
    else if (skipped.length) say(`Skipped ${list(skipped.map(spotName), "and")}.`, "plain");
    else if (success) say(success, "plain");
  }

  /** Why no bet can be made just now, if none can. */
  #obstacle() {
    if (!this.#seat.isOnline || !this.#shown) return "The seat is offline.";
    if (this.#shown.table.tilt !== null) return "The table is stopped.";
    return this.#isRolling || this.#shown.table.betsClosed ? "No more bets on this roll." : null;
  }

  async #catchUp() {
    while (this.#waiting && this.#parts && !this.#isRolling && !this.#hasLeft) {
      const { table, player, rolls } = this.#waiting;
      this.#waiting = undefined;
      if (!player?.seated) {
        this.#hasLeft = true;
        if (this.#shown)
          this.#show({
            table,
            player: { ...this.#shown.player, credit: 0, stacks: player?.stacks ?? [] },
          });
        return handOverTickets(this.#seat, player?.stacks ?? []);
      }
      const { lastWin } = this.#seat.held;
      const roll = rolls.at(-1);
      if (roll && this.#shown) {
        const before = rolls.length > 1 ? rolls[rolls.length - 2].point : this.#shown.table.point;
        await this.#playOut(roll, before, sum(table.tally), rolls.length === 1 && isAnimated());
      } else if (!this.#shown) {
        say(hasNothing(player) ? "Welcome. Insert money to play." : "Welcome back.", "plain");
      }
      this.#show({ table, player }, lastWin);
    }
  }

  /**
   * @param {Roll} roll
   * @param {number | null} before The point before it.
   * @param {number} count How many rolls the table has had.
   * @param {boolean} isMoving
   */
  async #playOut(roll, before, count, isMoving) {
    if (!this.#parts) return;
    const { game, felt, menu } = this.#parts;
    this.#isRolling = true;
    menu.close();
    this.#showState();
    if (isMoving) {
      say("", "plain");
      sound("dice");
      await this.#dome.pop(roll.dice, count);
    }
    const hasWon = winningsOf(roll) > 0;
    say(`${call(roll, before, game)} ${outcome(roll)}`.trim(), hasWon ? "win" : "plain");
    if (hasWon) sound("win");
    felt.movePuck(roll.point);
    if (isMoving) await settle(roll.results, felt, game.unit);
    this.#isRolling = false;
  }

  /**
   * @param {View} view
   * @param {number} lastWin
   */
  #show(view, lastWin = this.#seat.held.lastWin) {
    if (!this.#parts) return;
    const isNewRound = view.table.round !== this.#shown?.table.round;
    this.#shown = view;
    this.#parts.felt.show(view);
    this.#parts.menu.show(view);
    this.#dome.show(view.table);
    showBoard(view, this.#parts.game);
    showMeters(view.player, lastWin);
    if (isNewRound) refreshSheet();
    byId("cabinet").dataset.round = String(view.table.round);
    this.#showState();
  }

  #showState() {
    const { isOnline, hasBroken, unfinished } = this.#seat;
    const tilt = this.#shown?.table.tilt ?? null;
    byId("cabinet").dataset.busy = String(unfinished > 0 || this.#isRolling || !this.#shown);
    if (!isOnline || tilt !== null) this.#parts?.menu.close();
    if (this.#shown) showKeys(this.#shown, this.#obstacle());
    if (this.#shown || hasBroken) showNotice(isOnline, tilt);
    this.#dome.stop(!isOnline || tilt !== null);
  }
}

/**
 * @param {string} text
 * @param {"plain" | "win" | "refusal"} tone
 */
function say(text, tone) {
  byId("message").className = tone;
  byId("message").textContent = text;
}
