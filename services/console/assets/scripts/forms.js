// Sends forms in place, so that a refusal appears beside what was typed.

import { find, html } from "./dom.js";
import { ask } from "./server.js";

const NO_ANSWER = "No answer came. Reload the page to see whether this was done.";
const UNKNOWN =
  "No answer came, so this may or may not have been done. " +
  "Send it again unchanged: it will not be done twice.";

/** @param {SubmitEvent} event */
export async function submit(event) {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  // Read before any question, because a live page goes on changing behind it.
  const address = submitter?.getAttribute("formaction") ?? form.action;
  const fields = [...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]);
  const question = submitter?.dataset.confirm;
  if (question && !(await isSure(question))) return;

  form.ariaBusy = "true";
  // An earlier "Pay $100" must not be taken for the answer to this form.
  for (const old of document.querySelectorAll("#notice, .problem")) old.remove();
  const send = "downloads" in form.dataset ? download : act;
  const problem = await send(form, address, new URLSearchParams(fields));
  if (!problem) return;
  form.ariaBusy = null;
  const banner = html("p", { class: "banner bad problem", role: "alert" }, problem);
  if (form.isConnected) form.append(banner);
  else find("main > .heading").after(banner);
  banner.scrollIntoView({ block: "nearest" });
}

/**
 * Gives what went wrong, if anything did.
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {URLSearchParams} fields
 */
async function act(form, address, fields) {
  const { status, next, page } = await ask(address, fields);
  if (next) return location.assign(next);
  const main = page?.querySelector("main");
  const failure = page?.querySelector("#failure")?.textContent;
  if (status === 200 && page && main && !failure) {
    document.title = page.title;
    find("main").replaceWith(main);
    scrollTo(0, 0);
    // A scanner types the next voucher's number wherever the focus is.
    return main.querySelector(/** @type {"input"} */ ("[autofocus]"))?.focus();
  }
  if (status !== 200 || !failure) return fields.has("request") ? UNKNOWN : (failure ?? NO_ANSWER);
  // The cage remembers a refusal too, so a corrected form has to be a new request.
  const request = form.querySelector("[name=request]");
  request?.setAttribute("value", String(crypto.getRandomValues(new BigUint64Array(1))[0]));
  return failure;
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

/** @param {string} question */
function isSure(question) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#confirm"));
  find("#question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
