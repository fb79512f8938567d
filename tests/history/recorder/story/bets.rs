//! Every spot of the layout, bet on and settled by each total.

use boxman_engine::{
    Machine, Session, Spot,
    table::{Action, Command, Event},
};

use crate::cabinet::{Cabinet, bet};

/// A digit for each die. They make every total, the hard ways and the easy, and the bonus.
const THROWS: [u8; 26] = [
    22, 11, 12, 23, 33, 44, 45, 55, 56, 66, 13, 66, 12, 56, 11, 34, 15, 26, 46, 14, 36, 24, 35, 25,
    55, 16,
];

pub fn settle_all(cabinet: &Cabinet<'_>) {
    let player = cabinet.sit(1, 50_000);
    if cabinet.table.name().as_str() == "table-1" {
        // So that even a spot which no game here offers is in the ledger.
        let unoffered =
            |spot: &Spot| spot.is_travelled() || cabinet.state().rules.offer(*spot).is_none();
        for spot in Spot::every().into_iter().filter(unoffered) {
            assert!(cabinet.attempt(player, bet(&spot.to_string(), 11)).is_some());
        }
    }
    for throw in THROWS {
        cabinet.attempt(player, Action::Repeat);
        cover(cabinet, player);
        cabinet.roll(throw / 10, throw % 10);
    }
    cabinet.act(player, Action::CashOut);
}

/// Bets on each empty spot that will take it. Few pays divide $11, so this needs rounding.
fn cover(cabinet: &Cabinet<'_>, session: Session) {
    for spot in Spot::every() {
        let (table, request) =
            (cabinet.state(), cabinet.request(session, bet(&spot.to_string(), 11)));
        let events = table.decide(&Command::Play { request }).unwrap();
        let is_empty = !table.players[&session].stacks.contains_key(&spot);
        if is_empty && matches!(events[..], [Event::Placed { .. }]) {
            cabinet.send(request);
        }
    }
}
