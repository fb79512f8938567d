// The cabinet's sounds, made from oscillators so that there is nothing to download.

import { byId } from "./dom.js";
import { recall, remember } from "./store.js";

/** Each note is its start and length in seconds, and its pitch. */
const TUNES = {
  chip: [
    [0, 0.03, 2400],
    [0.045, 0.04, 1900],
  ],
  refusal: [[0, 0.18, 150]],
  dice: [
    [0, 0.12, 90],
    [0.53, 0.04, 820],
    [0.6, 0.04, 700],
    [0.88, 0.03, 900],
    [0.99, 0.03, 760],
    [1.2, 0.02, 840],
  ],
  win: [
    [0, 0.2, 523],
    [0.1, 0.2, 659],
    [0.2, 0.2, 784],
    [0.3, 0.5, 1047],
  ],
};

/** @type {AudioContext | undefined} */
let audio;

export function wireSound() {
  const key = byId("sound");
  key.ariaPressed = String(!recall("muted"));
  key.addEventListener("click", () => {
    remember("muted", !recall("muted"));
    key.ariaPressed = String(!recall("muted"));
  });
  // A browser allows sound only once the player has touched the page.
  addEventListener("click", () => (audio ??= new AudioContext()), { once: true });
}

/** @param {keyof typeof TUNES} tune */
export function sound(tune) {
  if (!audio || recall("muted")) return;
  for (const [start, length, frequency] of TUNES[tune]) {
    const at = audio.currentTime + start;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, at).exponentialRampToValueAtTime(0.001, at + length);
    note.connect(volume).connect(audio.destination);
    note.start(at);
    note.stop(at + length);
  }
}
