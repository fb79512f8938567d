// A link that a test can watch, alter, stall or cut.

/** Stands between a page and the server. `alter` may change a message, or drop it by giving null. */
export class Wire {
  alter = (message) => message;
  bets = [];
  /** While the link is stalled: what it has yet to carry. */
  #held = null;

  prepare = (page) =>
    page.routeWebSocket("**/page/socket", (near) => {
      const far = near.connectToServer();
      this.cut = () => Promise.all([near.close(), far.close()]);
      near.onMessage((text) => {
        const call = JSON.parse(text).ask?.call;
        if (call?.action?.kind === "bet") this.bets.push(call);
        this.#carry(() => far.send(text));
      });
      far.onMessage((text) => {
        const message = this.alter(JSON.parse(text));
        if (message) this.#carry(() => near.send(JSON.stringify(message)));
      });
    });

  #carry(send) {
    if (this.#held) this.#held.push(send);
    else send();
  }

  /** Carries nothing either way, and closes nothing. */
  stall() {
    this.#held = [];
  }

  flow() {
    for (const send of this.#held) send();
    this.#held = null;
  }

  /** Loses the next answer to a call, and says when it has. */
  loseAnswer() {
    return new Promise((resolve) => {
      this.alter = (message) => {
        if (message.id === null) return message;
        this.alter = (later) => later;
        resolve();
        return null;
      };
    });
  }
}
