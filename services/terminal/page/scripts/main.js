// Opens the seat that the address names, if this browser holds it, and otherwise the lobby.

import { Cabinet } from "./cabinet.js";
import { openLobby } from "./lobby.js";
import { heldAt } from "./store.js";

const address = new URLSearchParams(location.search);
const held = heldAt(address.get("table") ?? "", Number(address.get("seat")));

if (held?.token) await new Cabinet(held).open();
else await openLobby();
