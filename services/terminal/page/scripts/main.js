// Opens the seat that the address names, if this browser holds it, and otherwise the lobby.

import { Cabinet } from "./cabinet.js";
import { showNotice } from "./console.js";
import { Controls } from "./controls.js";
import { byId, write } from "./dom.js";
import { openLobby } from "./lobby.js";
import { title } from "./names.js";
import { Seat } from "./seat.js";
import { heldAt } from "./store.js";
import { guardTaps } from "./taps.js";
import { arrive } from "./terminals.js";

guardTaps();
// A page that the Back key brings out of the browser's memory knows nothing of what came since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

if (await arrive()) {
  const address = new URLSearchParams(location.search);
  const held = heldAt(address.get("table") ?? "", Number(address.get("seat")));
  if (held?.token) await openSeat(held);
  else await openLobby();
}

/** @param {import("./types.js").Held} held */
async function openSeat(held) {
  const place = `${title(held.table)} · Seat ${held.seat}`;
  write("place", place);
  byId("cabinet").hidden = false;

  const seat = new Seat(held);
  seat.onChange = () => showNotice(seat.link);
  const game = await seat.game().catch(() => location.replace("/"));
  if (!game) return;
  document.title = `${title(game.name)} craps · ${place}`;

  const cabinet = new Cabinet(seat, game);
  new Controls(seat, game, cabinet).resume();
  cabinet.start();
}
