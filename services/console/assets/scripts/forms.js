// Sends forms in place, so that a refusal appears beside what was typed.

import { find, html } from "./dom.js";
import { keepDrafts } from "./drafts.js";
import { isSure, wordQuestion } from "./question.js";
import { adoptToken, LOGIN, resume } from "./resume.js";
import { ask } from "./server.js";

const NO_ANSWER = "No answer came. Reload the page to see whether this was done.";
const UNKNOWN =
  "No answer came, so this may or may not have been done. " +
  "Send it again unchanged: it will not be done twice.";
const NOT_SENT = "You had been logged out, so this was not done. Check it, and send it again.";

/**
 * What each form sent last.
 * @type {WeakMap<HTMLFormElement, URLSearchParams>}
 */
const latest = new WeakMap();

/** @param {SubmitEvent} event */
export async function submit(event) {
  const { target: form, submitter, defaultPrevented } = event;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  const { scans } = form.dataset;
  if (defaultPrevented || (form.ariaBusy && !scans)) return;
  // Read before any question, because a live page goes on changing behind it.
  const address = submitter?.getAttribute("formaction") ?? form.action;
  const entries = [...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]);
  const question = submitter?.dataset.confirm;
  if (question && !(await isSure(wordQuestion(question, form)))) return;

  const fields = new URLSearchParams(entries);
  latest.set(form, fields);
  form.ariaBusy = "true";
  // An earlier "Pay $100" must not be taken for the answer to this form.
  for (const old of document.querySelectorAll("#notice, .problem")) old.remove();
  if (scans) startScan(form, scans);
  const send = "downloads" in form.dataset ? download : act;
  const problem = await send(form, address, fields);
  if (!problem) return;
  form.ariaBusy = null;
  const banner = html("p", { class: "banner bad problem", role: "alert" }, problem);
  if (form.isConnected) form.append(banner);
  else find("main > .heading").after(banner);
  banner.scrollIntoView({ block: "nearest" });
}

/**
 * Whatever comes of a scan, nothing of the one before is left to be paid or typed after.
 * @param {HTMLFormElement} form
 * @param {string} result The id of what the last scan found.
 */
function startScan(form, result) {
  document.getElementById(result)?.remove();
  const field = form.querySelector(/** @type {"input"} */ ("[autofocus]"));
  if (field) field.value = "";
  field?.focus();
}

/**
 * Gives what went wrong, if anything did.
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {URLSearchParams} fields
 * @returns {Promise<string | void>}
 */
async function act(form, address, fields) {
  const { status, next, page } = await ask(address, fields);
  if (latest.get(form) !== fields) return;
  if (next === LOGIN && !address.endsWith("/logout")) return resume().then(() => NOT_SENT);
  if (next) {
    keepDrafts(form);
    return location.assign(next);
  }
  const main = page?.querySelector("main");
  const failure = page?.getElementById("failure");
  // A page that has the refusal as one of its own problems also shows what has changed.
  if (status === 200 && page && main && (!failure || failure.matches(".problem")))
    return turnTo(page, main);
  if (status !== 200 || !page || !failure)
    return fields.has("request") ? UNKNOWN : (failure?.textContent ?? NO_ANSWER);

  const [why, { sequel }] = [failure.textContent ?? NO_ANSWER, failure.dataset];
  const token = sequel === "resend" && adoptToken(page);
  if (token && token !== fields.get("token")) {
    fields.set("token", token);
    return act(form, address, fields);
  }
  if (sequel === "ask") {
    if (!(await isSure(why))) return `Nothing was done. ${why}`;
    fields.set("sure", "yes");
    return act(form, address, fields);
  }
  if (sequel === "renew") {
    const request = form.querySelector("[name=request]");
    request?.setAttribute("value", String(crypto.getRandomValues(new BigUint64Array(1))[0]));
  }
  // A second press must not spend another of the few tries that a PIN or a password has.
  for (const secret of form.querySelectorAll(/** @type {"input"} */ ("[data-once]")))
    secret.value = "";
  return why;
}

/**
 * @param {Document} page
 * @param {HTMLElement} main
 */
function turnTo(page, main) {
  document.title = page.title;
  find("main").replaceWith(main);
  scrollTo(0, 0);
  // A scanner types the next voucher's number wherever the focus is.
  main.querySelector(/** @type {"input"} */ ("[autofocus]"))?.focus();
}

/**
 * The form goes the browser's own way, which saves the file that comes back.
 * @param {HTMLFormElement} form
 * @param {string} address
 */
async function download(form, address) {
  const usual = form.action;
  form.action = address;
  form.submit();
  [form.action, form.ariaBusy] = [usual, null];
}

/**
 * The second click of a double click falls on whatever the first has put under the pointer.
 * @param {MouseEvent} event
 */
export function ignoreSecondClick(event) {
  const button = event.target instanceof Element && event.target.closest("button");
  const method = button && button.form?.getAttribute("method");
  if (event.detail > 1 && (method === "post" || method === "dialog")) event.preventDefault();
}
