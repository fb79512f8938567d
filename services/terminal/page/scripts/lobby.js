// The lobby: every cabinet on the floor, and its seats.

/** @import { Chair, Held, Table } from "./types.js" */
import { Delays } from "./delays.js";
import { dieFace } from "./dice.js";
import { button, byId, fill, html, pause, write } from "./dom.js";
import { Failure, Link, sentenceOf } from "./link.js";
import { title } from "./names.js";
import { heldAt, hold, release } from "./store.js";

const REFRESH_MS = 2000;
const ANSWER_MS = 750;
const [PICK, WAITING] = ["Pick a seat.", "Waiting for the table…"];
const OFFLINE = "The floor cannot be reached. Trying again…";

export async function openLobby() {
  const say = (/** @type {string} */ text) => write("lobby-message", text);
  const link = new Link({ broke: () => say(OFFLINE) });
  /** @type {Map<string, (table: Table, own: number[]) => void>} */
  const cards = new Map();
  byId("lobby").hidden = false;

  const delays = new Delays(() => say(delays.isAnyLate ? WAITING : PICK));
  let isSitting = false;
  /** @type {(table: string, seat: number) => Promise<void>} One person takes one seat. */
  const take = async (table, seat) => {
    if (isSitting) return;
    isSitting = true;
    delays.expect("seat", ANSWER_MS);
    try {
      await sit(link, table, seat);
    } catch (error) {
      isSitting = false;
      delays.end("seat");
      say(sentenceOf(error));
    }
  };

  for (;;) {
    /** @type {Table[]} */
    const tables = await link.ask({ kind: "tables" });
    if (byId("lobby-message").textContent === OFFLINE) say(PICK);
    tables.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    for (const table of tables) {
      const show = cards.get(table.name) ?? addCard(table, (seat) => take(table.name, seat));
      cards.set(table.name, show);
      show(table, await ownSeats(link, table));
    }
    await pause(REFRESH_MS);
  }
}

/**
 * What this browser holds of a seat, unless that is from another demo that once had this address.
 * @param {Link} link
 * @param {string} table
 * @param {number} seat
 */
async function heldHere(link, table, seat) {
  const held = heldAt(table, seat);
  return !held?.token || (await link.ask({ kind: "knows", token: held.token })) ? held : null;
}

/**
 * @param {Link} link
 * @param {Table} table
 */
async function ownSeats(link, { name, seats }) {
  const held = await Promise.all(seats.map(({ seat }) => heldHere(link, name, seat)));
  return held.flatMap((own) => own?.seat ?? []);
}

/**
 * @param {Link} link
 * @param {string} table
 * @param {number} seat
 */
async function sit(link, table, seat) {
  const held = (await heldHere(link, table, seat)) ?? newHold(table, seat);
  if (!held.token) {
    // The key is kept before it is used: if the answer is lost, it still opens the same session.
    if (!hold(held))
      throw new Failure("Let this site store data, or a reload would lose your seat.");
    const { refusal, token, bookmark } = await link.ask({
      kind: "sit",
      table,
      seat,
      key: held.key,
    });
    if (refusal) {
      release(held);
      throw new Failure(`${refusal} Pick another.`);
    }
    hold({ ...held, token, bookmark });
  }
  location.assign(`/?${new URLSearchParams({ table, seat: String(seat) })}`);
}

/**
 * @param {string} table
 * @param {number} seat
 * @returns {Held}
 */
function newHold(table, seat) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { table, seat, key, token: null, bookmark: null, pending: null, rolls: [], lastWin: 0 };
}

/**
 * Gives the function that keeps the card up to date.
 * @param {Table} first
 * @param {(seat: number) => void} take
 */
function addCard(first, take) {
  const [dice, pace, state] = [html("div", "bubble"), html("p", "pace"), html("p", "state")];
  const stools = first.seats.map(({ seat }) => button("stool", () => take(seat), String(seat)));
  byId("cabinets").append(
    html(
      "section",
      { class: "card", "aria-label": title(first.name) },
      dice,
      html("h2", "", title(first.game || "closed"), html("small", "", title(first.name))),
      pace,
      state,
      html("div", "stools", ...stools),
    ),
  );

  return (/** @type {Table} */ table, /** @type {number[]} */ own) => {
    const playing = table.seats.filter(({ taken }) => taken).length;
    const point = table.point ? `The point is ${table.point}` : "Coming out";
    fill(dice, ...(table.history.at(-1) ?? [3, 4]).map(dieFace));
    pace.textContent = playing ? `${playing} playing` : "Self-paced";
    pace.classList.toggle("alone", !playing);
    state.textContent = playing ? point : "The dice wait for you";
    if (table.changingPays) state.textContent = "The pays are changing";
    if (table.status !== "open") state.textContent = `This table is ${table.status}`;
    if (table.tilt) state.textContent = "Stopped for an attendant";
    stools.forEach((stool, at) => showStool(stool, table.seats[at], own));
  };
}

/**
 * @param {HTMLButtonElement} stool
 * @param {Chair | undefined} chair A halted table lists none.
 * @param {number[]} own
 */
function showStool(stool, chair, own) {
  const isOwn = chair !== undefined && own.includes(chair.seat);
  stool.disabled = !chair || ((chair.taken || chair.tilt !== null) && !isOwn);
  stool.classList.toggle("own", isOwn);
  const state = isOwn ? "yours" : chair?.tilt ? "stopped" : stool.disabled ? "taken" : "free";
  stool.ariaLabel = `Seat ${stool.textContent}, ${state}`;
}
