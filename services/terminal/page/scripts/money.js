// Amounts and prices as people read them.

/** @import { Pair } from "./types.js" */

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/**
 * `$1,234.50`
 * @param {number} cents
 */
export function money(cents) {
  const whole = Math.floor(cents / 100).toLocaleString("en-US");
  return `$${whole}.${String(cents % 100).padStart(2, "0")}`;
}

/**
 * `$10`, with cents only if there are some.
 * @param {number} cents
 */
export function dollars(cents) {
  return money(cents).replace(/\.00$/, "");
}

/**
 * A fraction of cents to four places, with an ellipsis if it goes on: `$11.6666…`
 * @param {number} numerator
 * @param {number} denominator
 */
export function exactly(numerator, denominator) {
  const rest = numerator % denominator;
  const cents = money((numerator - rest) / denominator);
  const places = String(Math.floor((rest * 100) / denominator)).padStart(2, "0");
  return (rest * 100) % denominator ? `${cents}${places}…` : cents + places.replace(/0+$/, "");
}

/** @param {Pair} price */
export function odds([wins, per]) {
  return `${wins} to ${per}`;
}

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen
  fourteen fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
/** @type {[number, string][]} */
const SCALES = [
  [1e12, "trillion"],
  [1e9, "billion"],
  [1e6, "million"],
  [1e3, "thousand"],
  [100, "hundred"],
];

/**
 * @param {number} number
 * @returns {string}
 */
export function spell(number) {
  if (number < 20) return SMALL[number];
  const scale = SCALES.find(([size]) => number >= size);
  if (!scale) {
    return TENS[Math.floor(number / 10) - 2] + (number % 10 ? `-${SMALL[number % 10]}` : "");
  }
  const [size, name] = scale;
  const rest = number % size ? ` ${spell(number % size)}` : "";
  return `${spell(Math.floor(number / size))} ${name}${rest}`;
}

/** @param {number} cents */
export function inWords(cents) {
  /** @type {(count: number, unit: string) => string} */
  const counted = (count, unit) => `${spell(count)} ${unit}${count === 1 ? "" : "s"}`;
  return `${counted(Math.floor(cents / 100), "dollar")} and ${counted(cents % 100, "cent")}`;
}
