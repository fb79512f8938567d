// Carries what is typed in a page's other forms over the reload that follows sending one.

const KEY = "drafts";

const drafts = () => [...document.querySelectorAll(/** @type {"form"} */ ("form[data-draft]"))];

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => [...form.querySelectorAll("input")].filter((it) => it.type === "text");

/** @param {HTMLFormElement} sent */
export function keepDrafts(sent) {
  const others = drafts().filter((form) => form !== sent && sent.matches("[data-draft]"));
  const typed = others.map((form) => [form.dataset.draft, fieldsOf(form).map((it) => it.value)]);
  if (typed.length > 0) sessionStorage.setItem(KEY, JSON.stringify(Object.fromEntries(typed)));
}

export function restoreDrafts() {
  /** @type {Record<string, string[] | undefined>} */
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  sessionStorage.removeItem(KEY);
  for (const form of drafts()) {
    const values = kept[form.dataset.draft ?? ""];
    if (values) fieldsOf(form).forEach((field, place) => (field.value = values[place] ?? ""));
  }
}
