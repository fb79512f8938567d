// Notices when something that is expected from the server is late.

/** After the page itself was held up, what has already arrived gets this long to be read. */
const GRACE_MS = 100;

export class Delays {
  /** @type {Map<string, number>} */
  #timers = new Map();
  /** @type {Set<string>} */
  #late = new Set();
  #onChange;

  /** @param {() => void} onChange Called when something becomes late, or stops being so. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isAnyLate() {
    return this.#late.size > 0;
  }

  /**
   * @param {string} name
   * @param {number} ms
   */
  expect(name, ms) {
    /** @type {(wait: number, then: () => void) => void} */
    const after = (wait, then) => void this.#timers.set(name, setTimeout(then, wait));
    const miss = () => {
      this.#late.add(name);
      this.#onChange();
    };
    this.end(name);
    after(ms, () => after(GRACE_MS, miss));
  }

  /** @param {string} name */
  end(name) {
    clearTimeout(this.#timers.get(name));
    if (this.#late.delete(name)) this.#onChange();
  }
}
