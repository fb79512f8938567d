// Help and pay tables. Every figure, and every choice that a casino can change, is the rule file's.

/** @import { Game } from "./types.js" */
import { button, fill, grid, html } from "./dom.js";
import { dollars, odds } from "./money.js";
import { crapsIn, list, spotName, title } from "./names.js";
import { openSheet } from "./sheet.js";
import { limits, price } from "./terms.js";

/** @type {[string, RegExp, string][]} Each family of bets: its name, its spots and how it wins. */
const FAMILIES = [
  [
    "Pass Line and Come",
    /^(pass|come)$/,
    "They win if their point comes before a 7. Pass goes up on a come-out, and Come while a point is on. Each is locked once it has its point.",
  ],
  [
    "Don’t Pass and Don’t Come",
    /^dont-(pass|come)$/,
    "They win if a 7 comes before their point, and can be taken down.",
  ],
  ["Odds", /odds/, "They stand behind a flat bet that has its point, and are decided with it."],
  ["Place", /^place/, "The number, before a 7."],
  ["Buy", /^buy/, "The number, before a 7, at true odds with a commission."],
  ["Lay", /^lay/, "A 7, before the number."],
  ["Big 6 and Big 8", /^big/, "The number, before a 7."],
  ["Field", /^field/, "One roll. Any total that is not printed loses."],
  ["Hardways", /^hard/, "The number as a pair, before it comes any other way or a 7 does."],
  [
    "One roll",
    /^(any-.*|two|three|eleven|twelve|c|e)$/,
    "Snake Eyes is 2, Ace Deuce 3, Yo 11 and Boxcars 12. Any Craps and C are 2, 3 or 12, and E is 11.",
  ],
  [
    "Split bets",
    /^(horn|c-and-e)/,
    "One roll. Horn is quarters on 2, 3, 11 and 12; Horn High is fifths, with two on its number; C and E is halves on Any Craps and Yo. One part wins at its own price and the rest lose.",
  ],
  ["Hops", /^hop/, "One roll: those two faces, in either order."],
  [
    "Bonus bets",
    /^(small|tall|all)$/,
    "Every lamp in the bet’s row, before any 7. They go up or come down only while no lamp is lit.",
  ],
];

/**
 * @param {Game} game
 * @param {number | null} handpayFrom
 */
export function openHelp(game, handpayFrom) {
  const page = html("div");
  const pages = {
    "How to play": () => [...howToPlay(game), ...aboutMoney(handpayFrom)],
    "Pay tables": () => payTables(game),
  };
  const tabs = Object.entries(pages).map(([name, draw]) => {
    const turnTo = () => {
      for (const other of tabs) other.ariaPressed = String(other === tab);
      fill(page, ...draw());
      page.parentElement?.scrollTo(0, 0);
    };
    const tab = button("key quiet", turnTo, name);
    return tab;
  });
  tabs[0].click();
  openSheet({ title: `${title(game.name)} craps`, look: "help", body: () => [page], keys: tabs });
}

/**
 * @param {string} heading
 * @param {...(string | false)} sentences
 */
function topic(heading, ...sentences) {
  return html(
    "section",
    "",
    html("h3", "", heading),
    html("p", "", sentences.filter(Boolean).join(" ")),
  );
}

/**
 * The families that have a spot of which `holds` is true.
 * @param {Game} game
 * @param {(offer: Game["offers"][string]) => unknown} holds
 */
function familiesWhere({ offers }, holds) {
  const spots = Object.keys(offers).filter((spot) => holds(offers[spot]));
  return FAMILIES.filter(([, own]) => spots.some((spot) => own.test(spot))).map(([name]) => name);
}

/** @param {Game} game */
function howToPlay(game) {
  const [craps, points] = [crapsIn(game), game.points.map(({ number }) => number)];
  const follow = familiesWhere(game, (offer) => offer.switch === "numbers");
  const startsOn = (/** @type {boolean} */ on) => (on ? "starts on" : "starts off");
  return [
    topic(
      "The hand",
      `On a come-out, ${list(game.naturals, "or")} wins the Pass Line`,
      craps.length ? `and ${list(craps, "or")} loses it.` : "and nothing loses it.",
      `A ${list(points, "or")} becomes the point, which has to come again before a 7.`,
      "A Come bet takes the next roll as its own come-out.",
      "dont-pass" in game.offers && "The Don’t bets take the other side.",
      game.bar.length > 0 &&
        `They get only their stake back on a come-out ${list(game.bar, "or")}.`,
    ),
    topic(
      "Betting",
      `Choose a chip and tap a spot, or drag the chip there. Stakes go in steps of ${dollars(game.unit)},`,
      "and a first chip under the minimum is raised to it. Drop chips on a come bet in its box, or",
      "behind the line, for odds. Tap a stack to press it, pull a chip, take it down or turn it off.",
    ),
    topic(
      "Rolling",
      "Roll needs a working bet other than a bonus bet. The dice pop when everyone with such a bet",
      `has pressed it, or ${game.timerSeconds} seconds after the first did. Alone, you set the pace.`,
      game.hasShooter &&
        "The shooter need not wait for the others, and passes the dice on a seven-out.",
    ),
    topic(
      "On and off",
      "A stack that is off neither wins nor loses; odds that are off come back when their flat bet is decided.",
      follow.length > 0 &&
        `One switch says whether ${list(follow, "and")} work on a come-out; it ${startsOn(game.switches.numbers)}.`,
      `The switch for come odds ${startsOn(game.switches.comeOdds)}.`,
      "A stack starts in Auto, where it follows its switch. One that you turn ON or OFF stays so until you change it.",
    ),
    topic(
      "Keyboard",
      "Tab or the arrows move, and Enter presses. 1 to 6 choose a chip, R rolls and U undoes.",
    ),
    topic("Commission and rounding", ...commissions(game), rounding(game)),
    topic(
      "The keys",
      "Clear Bets takes down all that is not locked. Repeat Bets restores your last roll’s bets.",
      "Double Bets doubles every stack but the line, its odds and come bets that have travelled.",
      "Both do nothing unless your credit covers it all. Undo steps back through this round’s bets.",
    ),
  ];
}

/** @param {number | null} handpayFrom */
function aboutMoney(handpayFrom) {
  return [
    topic(
      "Cashing out",
      "A voucher pays your credit and every bet that can come down. Locked bets ride on without",
      "you, and a claim ticket collects whatever they win.",
    ),
    topic(
      "Accounts",
      "Sign in under Insert Money to play from your account. Cash Out, and any later win, then goes to it.",
      "A bet is refused if losing all that you have up would pass your daily loss limit.",
    ),
    handpayFrom !== null &&
      topic(
        "Handpays",
        `A win of ${dollars(handpayFrom)} or more, counting its stake, comes down and is paid by an attendant.`,
        "Until then you can take bets down, but not make them.",
      ),
  ];
}

/** @param {Game} game */
function commissions({ offers }) {
  return FAMILIES.flatMap(([name, own]) => {
    const commission = Object.entries(offers).find(([spot]) => own.test(spot))?.[1].commission;
    if (!commission) return [];
    const when = commission.whenPlaced
      ? "paid when the bet goes up, rounded down, and refunded if you take it down"
      : "taken out of each win";
    const base = commission.ofWin ? "what it would win" : "the stake";
    return [`${name} commission is ${commission.rate} of ${base}, ${when}.`];
  });
}

/** @param {Game} game */
function rounding(game) {
  const down = familiesWhere(game, ({ roundsDown }) => roundsDown);
  const isAllDown = Object.values(game.offers).every(({ roundsDown }) => roundsDown);
  const exceptions = down.length ? `; but ${list(down, "and")} round down` : "";
  const how = isAllDown ? "down to the cent" : `to the nearest cent, halves up${exceptions}`;
  return `A win is worked out exactly and then rounded once, ${how}.`;
}

/** @param {Game} game */
function payTables(game) {
  const bettable = Object.keys(game.offers).filter((spot) => game.offers[spot].edge !== null);
  bettable.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const sections = FAMILIES.flatMap(([name, own, how]) => {
    const spots = bettable.filter((spot) => own.test(spot));
    if (spots.length === 0) return [];
    const section = topic(name, how);
    section.append(name === "Odds" ? oddsTable(game) : payTable(spots, game));
    return [section];
  });
  const edge =
    "The house edge is the average loss on each decision, as a share of the money put up.";
  return [...sections, html("p", "", `${edge} ${rounding(game)}`)];
}

/**
 * Spots with the same terms share a row.
 * @param {string[]} spots
 * @param {Game} game
 */
function payTable(spots, game) {
  const columns = (/** @type {string} */ spot) => {
    const offer = game.offers[spot];
    return [
      price(spot, game),
      limits(offer),
      offer.staysUp ? "stays up" : "comes down",
      offer.edge ?? "",
    ];
  };
  const alike = [...Map.groupBy(spots, (spot) => columns(spot).join()).values()];
  const rows = alike.map((same) => [same.map(spotName).join(", "), ...columns(same[0])]);
  return grid(["Bet", "Pays", "Limits", "After a win", "House edge"], rows);
}

/** @param {Game} game */
function oddsTable({ points, offers }) {
  const alike = Map.groupBy(points, ({ odds, multiple }) => [odds, multiple].join());
  const rows = [...alike.values()].map((same) => {
    const {
      number,
      multiple,
      odds: [wins, per],
    } = same[0];
    const laid = "dont-pass-odds" in offers;
    const offer = offers[`come-odds-${number}`];
    return [
      list(
        same.map((point) => point.number),
        "or",
      ),
      odds([wins, per]) + (laid ? `; laid, ${odds([per, wins])}` : ""),
      offer ? limits(offer) : "",
      `${multiple}× the flat bet${laid ? "; laid, what wins that" : ""}`,
      offer?.edge ?? "",
    ];
  });
  return grid(["Point", "Pays", "Limits", "At most", "House edge"], rows);
}
