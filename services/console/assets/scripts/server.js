// Asking the console for a page without leaving this one.

const PATIENCE_MS = { refresh: 6000, submit: 30_000 };

/**
 * @typedef {object} Answer
 * @property {number} status 0 if nothing came.
 * @property {string | null} next Where the console says to go.
 * @property {Document | null} page
 */

/**
 * Unlike `fetch`, this can parse a page under a policy that lets no string become markup.
 * @param {string} address
 * @param {URLSearchParams} [form] Without one it is a refresh, which does not count as using the login.
 * @returns {Promise<Answer>}
 */
export function ask(address, form) {
  const request = new XMLHttpRequest();
  request.open(form ? "POST" : "GET", address);
  request.setRequestHeader("Boxman-Script", form ? "submit" : "refresh");
  request.responseType = "document";
  request.timeout = form ? PATIENCE_MS.submit : PATIENCE_MS.refresh;
  request.send(form);
  return new Promise((resolve) => {
    request.onloadend = () => {
      const next = request.getResponseHeader("Location");
      resolve({ status: request.status, next, page: request.response });
    };
  });
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
