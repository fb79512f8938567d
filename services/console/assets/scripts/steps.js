// Shows a hand one roll at a time. On paper, all its rolls show.

/** @param {HTMLElement} hand */
export function stepThrough(hand) {
  const rolls = [...hand.querySelectorAll(".roll")];
  const links = [...hand.querySelectorAll(".steps a")];
  const buttons = [...hand.querySelectorAll("button")];
  let shown = 0;

  /** @param {number} place */
  const show = (place) => {
    if (!rolls[place]) return;
    shown = place;
    rolls.forEach((roll, own) => roll.classList.toggle("shown", own === place));
    links.forEach((link, own) => (link.ariaCurrent = own === place ? "step" : null));
    for (const button of buttons) button.disabled = !rolls[place + Number(button.dataset.by)];
  };

  links.forEach((link, place) => {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      show(place);
    });
  });
  for (const button of buttons) button.onclick = () => show(shown + Number(button.dataset.by));
  addEventListener("keydown", ({ key, altKey, metaKey }) => {
    if (!altKey && !metaKey) show(shown + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
  });
  hand.classList.add("is-stepped");
  show(Number(hand.dataset.step) - 1);
  document.querySelector(".hands [aria-current]")?.scrollIntoView({ block: "nearest" });
}
