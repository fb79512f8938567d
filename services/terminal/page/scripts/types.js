// The shapes that the server sends, and that the page keeps. Every amount is in cents.

/** @typedef {[number, number]} Pair Two faces, a price (wins, per) or a fraction. */
/** @typedef {{ numbers: boolean, comeOdds: boolean }} Switches */

/**
 * @typedef {object} Offer
 * @property {number} min
 * @property {number} max
 * @property {Pair | null} pays Null where the price depends on the throw or the point.
 * @property {boolean} staysUp
 * @property {{ rate: string, ofWin: boolean, whenPlaced: boolean } | null} commission
 * @property {boolean} roundsDown
 * @property {boolean} switchable
 * @property {keyof Switches | null} switch
 * @property {string | null} odds The spot of the odds that can stand behind this flat bet.
 * @property {string | null} flat The spot of the flat bet that these odds stand behind.
 * @property {string | null} edge Null where chips arrive only by travelling.
 */

/**
 * @typedef {object} Game
 * @property {string} name
 * @property {number} unit
 * @property {number[]} naturals
 * @property {number[]} bar
 * @property {{ number: number, multiple: number, odds: Pair }[]} points
 * @property {{ total: number, pays: Pair }[]} field
 * @property {Switches} switches
 * @property {number} timerSeconds
 * @property {boolean} hasShooter
 * @property {Record<string, Offer>} offers
 */

/**
 * @typedef {object} Chair
 * @property {number} seat
 * @property {boolean} taken
 * @property {boolean} hasAction
 * @property {boolean} pressed
 * @property {boolean} calling
 */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} game
 * @property {number} nextIndex
 * @property {number} round
 * @property {boolean} betsClosed
 * @property {string | null} tilt
 * @property {number | null} point
 * @property {number[]} streak
 * @property {number | null} shooter
 * @property {Pair[]} history Oldest first.
 * @property {number[]} tally How often each throw has come: 1-1, 1-2 and so on to 6-6.
 * @property {Chair[]} seats
 * @property {number | null} closesInMs
 */

/**
 * @typedef {object} Stack
 * @property {string} spot
 * @property {number} stake
 * @property {number} commission Paid when placing.
 * @property {boolean} working
 * @property {boolean} locked
 */

/**
 * @typedef {object} Player
 * @property {number} seat
 * @property {boolean} seated
 * @property {number} credit
 * @property {Stack[]} stacks
 * @property {Switches} switches
 * @property {number} nextSequence
 * @property {boolean} canUndo
 */

/**
 * @typedef {object} Win
 * @property {Pair} odds
 * @property {Pair} share
 * @property {Pair} commission
 * @property {Pair} rounding
 * @property {number} winnings
 * @property {boolean} staysUp
 */

/**
 * @typedef {{ fate: "won", spot: string, stake: number, commission: number, win: Win }
 *   | { fate: "lost" | "returned", spot: string, stake: number, commission: number }
 *   | { fate: "travelled", spot: string, to: string }} Result
 */

/** @typedef {{ round: number, dice: Pair, point: number | null, results: Result[] }} Roll */
/** @typedef {{ index: number, round: number }} Bookmark */
/** @typedef {{ table: Table, player: Player }} View */
/** @typedef {{ bookmark: Bookmark, rolls: Roll[], table: Table, player: Player | null }} Push */

/** @typedef {{ kind: string } & Record<string, unknown>} Call One of those in `calls.rs`. */

/**
 * @typedef {object} Reply
 * @property {string | null} refusal One sentence for the player.
 * @property {number} [index] The entry that records the command.
 * @property {string[]} [skipped]
 * @property {number} [amount] What a voucher was worth.
 * @property {boolean} [spent] Whether a voucher is worth nothing from now on.
 */

/**
 * @typedef {object} Voucher
 * @property {string} number
 * @property {number} serial
 * @property {number} amount
 * @property {number} issuedMs
 * @property {number} expiresMs
 */

/** @typedef {{ vouchers: Voucher[], claimNumber: string | null }} Tickets */

/**
 * What a browser keeps of a seat, so that a reload loses nothing.
 * @typedef {object} Held
 * @property {string} table
 * @property {number} seat
 * @property {string} key
 * @property {string | null} token
 * @property {Bookmark | null} bookmark
 * @property {Call | null} pending Sent, and not yet answered.
 * @property {Roll[]} rolls The latest that touched this player's bets, oldest first.
 * @property {number} lastWin
 */

export {};
