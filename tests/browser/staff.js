// What staff do to a demo floor, through the gRPC calls that the console makes.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:http2";

const STATUSES = { open: 1, paused: 2, closing: 3 };

function varint(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];
}

/** A message is an object whose keys are field numbers. A buffer is a fixed64. */
function encode(message) {
  return Object.entries(message).flatMap(([field, value]) => {
    if (Buffer.isBuffer(value)) return [...varint(field * 8 + 1), ...value];
    if (["number", "boolean"].includes(typeof value))
      return [...varint(field * 8), ...varint(+value)];
    const bytes = typeof value === "string" ? Buffer.from(value) : encode(value);
    return [...varint(field * 8 + 2), ...varint(bytes.length), ...bytes];
  });
}

/** Gives a message's numbers and texts by field. */
function decode(bytes) {
  const [fields, rest] = [{}, [...bytes]];
  const number = () => ((byte) => (byte < 128 ? byte : byte - 128 + 128 * number()))(rest.shift());
  while (rest.length) {
    const key = number();
    fields[key >> 3] = key % 8 === 0 ? number() : Buffer.from(rest.splice(0, number()));
  }
  return fields;
}

export class Staff {
  #addresses;

  /** Takes what the demo printed: each address and login link, by its label. */
  constructor(addresses) {
    this.#addresses = addresses;
  }

  async #call(service, method, message) {
    const session = connect(`http://${this.#addresses[service]}`);
    const headers = { ":method": "POST", "content-type": "application/grpc", te: "trailers" };
    const request = session.request({ ...headers, ":path": `/boxman.v1.${method}` });
    const frame = Buffer.from([0, 0, 0, 0, 0, ...encode(message)]);
    frame.writeUInt32BE(frame.length - 5, 1);
    const [chunks, ending] = [[], {}];
    for (const type of ["response", "trailers"])
      request.on(type, (more) => Object.assign(ending, more));
    await once(request.on("data", (chunk) => chunks.push(chunk)).end(frame), "end");
    session.close();
    assert.equal(ending["grpc-status"], "0", decodeURIComponent(ending["grpc-message"]));
    return decode(Buffer.concat(chunks).subarray(5));
  }

  #attend(table, deed) {
    return this.#call("wagering", "Wagering/Attend", { 1: `table-${table}`, 2: "pit", ...deed });
  }

  #serve(task) {
    return this.#call("accounting", "Cashier/Serve", { 1: "cage", 2: randomBytes(8), ...task });
  }

  setStatus(table, status) {
    return this.#attend(table, { 3: { 1: STATUSES[status] } });
  }

  payHandpay(table, number, toCredit) {
    return this.#attend(table, { 4: { 1: number, 2: toCredit } });
  }

  cashOutFor(table, session, byHand) {
    return this.#attend(table, { 5: { 1: session, 2: byHand } });
  }

  tiltSeat(table, seat, reason) {
    return this.#attend(table, { 7: { 1: seat, 2: reason } });
  }

  clearSeat(table, seat) {
    return this.#attend(table, { 8: { 1: seat } });
  }

  /** One manager proposes, and the other approves. */
  async changeRules(table, rules) {
    const staff = (method, message) => this.#call("floor", `Staff/${method}`, message);
    const logIn = async (login) => {
      const link = this.#addresses[login].split("/").at(-1);
      return String(
        (
          await staff("AcceptInvitation", { 1: link, 3: "snake eyes and boxcars", 4: "127.0.0.1" })
        )[1],
      );
    };
    const [asker, approver] = [await logIn("manager-1"), await logIn("manager-2")];
    const change = { 2: { 1: `table-${table}`, 2: { 1: { 1: rules } } } };
    const { 1: proposal } = await staff("Propose", { 1: asker, 2: change });
    await staff("Approve", { 1: approver, 2: proposal });
  }

  /** Gives the account's number. */
  async openAccount(pin, cents, lossLimit) {
    const { 2: account } = await this.#serve({ 5: { 1: "A player", 2: pin } });
    await this.#serve({ 6: { 1: account, 2: cents } });
    if (lossLimit) await this.#serve({ 9: { 1: account, 2: lossLimit } });
    return account;
  }
}
