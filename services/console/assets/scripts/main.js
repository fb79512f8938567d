// Starts whatever the page has need of.

import { markStale, update } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { watchFloor } from "./floor.js";
import { ignoreSecondClick, submit } from "./forms.js";
import { hasTyped, LOGIN, resume } from "./resume.js";
import { ask, sleep } from "./server.js";
import { stepThrough } from "./steps.js";

const REFRESH_MS = 1500;

/** @param {Element} part */
async function keepFresh(part) {
  let heard = Date.now();
  for (await sleep(REFRESH_MS); part.isConnected; await sleep(REFRESH_MS)) {
    if (document.hidden) continue;
    const { status, next, page } = await ask(location.href);
    if (next === LOGIN && hasTyped()) {
      await resume();
      continue;
    }
    if (next) return location.assign(next);
    const fresh = page?.querySelector("#live");
    if (fresh) {
      update(part, [...fresh.childNodes]);
      heard = Date.now();
    } else if (status === 200) {
      return location.reload();
    }
    const age = Math.round((Date.now() - heard) / 1000);
    markStale(part, fresh ? null : `No answer. What you see is ${age} seconds old.`);
  }
}

restoreDrafts();
addEventListener("submit", submit);
addEventListener("click", ignoreSecondClick);
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && "prints" in target.dataset) print();
});
// A page that the Back button brings out of memory would send an old request number.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** @type {[string, (part: HTMLElement) => unknown][]} */
const PARTS = [
  ["floor", watchFloor],
  ["live", keepFresh],
  ["hand", stepThrough],
];
for (const [id, start] of PARTS) {
  const part = document.getElementById(id);
  if (part) start(part);
}
