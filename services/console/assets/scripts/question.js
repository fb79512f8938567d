// The question that comes before what cannot be undone.

import { find } from "./dom.js";

const DATE = new Intl.DateTimeFormat("en-US", { dateStyle: "full", timeZone: "UTC" });
const MONEY = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/**
 * Puts what was typed in place of each `{field}`: a date in words, or what the amounts come to.
 * @param {string} question
 * @param {HTMLFormElement} form
 */
export function wordQuestion(question, form) {
  return question.replace(/\{(\w+)\}/g, (whole, name) => {
    const fields = [...form.querySelectorAll("input")].filter((field) => field.name === name);
    if (fields.length === 0) return whole;
    if (fields[0].valueAsDate) return DATE.format(fields[0].valueAsDate);
    const sum = fields.reduce((sum, { value }) => sum + Number(value.replace(/[$,\s]/g, "")), 0);
    return Number.isFinite(sum) ? MONEY.format(sum) : "what you typed";
  });
}

/**
 * @param {string} question
 * @returns {Promise<boolean>}
 */
export function isSure(question) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#confirm"));
  find("#question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
