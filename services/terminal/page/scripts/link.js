// The WebSocket. After any break it connects again and repeats every unanswered call, unchanged.

/** @import { Call, Push } from "./types.js" */

/** A seat hears from the server every second, and the lobby asks every two. */
const SILENCE_MS = 8000;
const RETRY_MS = 750;

/**
 * @typedef {object} Listener
 * @property {() => void} [opened]
 * @property {() => void} broke
 * @property {(push: Push) => void} [pushed]
 * @property {() => void} [turnedAway] The seat's token is from another floor.
 */

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<number, { call: Call, resolve(value: any): void, reject(error: Error): void }>} */
  #unanswered = new Map();
  #lastId = 0;
  #watchdog = 0;
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  /**
   * Fails only if the server says that the call can never work.
   * @param {Call} call
   * @returns {Promise<any>}
   */
  ask(call) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#unanswered.set(id, { call, resolve, reject });
      this.send({ ask: { id, call } });
    });
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/page/socket`);
    this.#socket = socket;
    this.#expectWord();
    socket.onopen = () => {
      this.#listener.opened?.();
      for (const [id, { call }] of this.#unanswered) this.send({ ask: { id, call } });
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.#hangUp();
  }

  /** @param {{ id: number | null, value?: any, error?: string }} message */
  #receive({ id, value, error }) {
    this.#expectWord();
    if (id === null) {
      if (error === undefined) this.#listener.pushed?.(value);
      else this.#listener.turnedAway?.();
      return;
    }
    const caller = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    if (error === undefined) caller?.resolve(value);
    else caller?.reject(new Error(`${error[0].toUpperCase()}${error.slice(1)}.`));
  }

  /** A pulled cable closes nothing, so silence has to count as a break. */
  #expectWord() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#hangUp(), SILENCE_MS);
  }

  #hangUp() {
    clearTimeout(this.#watchdog);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#listener.broke();
    setTimeout(() => this.#connect(), RETRY_MS);
  }
}

/**
 * The sentence in an error from `ask`.
 * @param {unknown} error
 */
export function sentenceOf(error) {
  return error instanceof Error ? error.message : String(error);
}
