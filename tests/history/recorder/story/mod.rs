//! Three gaming days in which everything happens that release 1 can record.

mod bets;
mod cage;
mod dome;
pub mod ends;
mod staff;
mod table;

use std::sync::Arc;

use boxman_engine::{
    Hash, LogName,
    dome::Dome,
    floor::{self, Kind},
    table::{Command, Table},
};
use boxman_ledger::{Keys, Mode, leaf_hash};

use crate::{
    cabinet::seat,
    files::{GAMES, rules},
    rejections::Rejections,
    stage::{Stage, Venue, name},
    wait,
};

/// Stands in for the hash of a link, a code or a token.
pub fn hash(text: &str) -> Hash {
    leaf_hash(text.as_bytes())
}

/// Gives the rejections, and the number of a voucher that is still good.
pub fn tell(venue: &Venue, floor: &str) -> (Rejections, String) {
    let rejections = Stage::open(venue).perform(|stage| {
        staff::admit(stage);
        add_cabinets(stage);
        staff::log_in(stage);
        staff::propose(stage);
        table::play(&stage.cabinet(1));
        dome::throw(&stage.cabinet(4));
        cage::work(stage);
        // These are most of a ledger's size, so only one of the floors has them.
        if stage.ledger.mode() == Mode::Demo {
            table::crowd(&stage.cabinet(2));
            (1..=3).for_each(|number| bets::settle_all(&stage.cabinet(number)));
        }
        stage.rejections.take()
    });

    let keys = Keys(venue.options.folder.join("keys"));
    for kind in [Kind::Floor, Kind::Dome, Kind::Table, Kind::Accounting] {
        keys.rotate(kind).unwrap();
    }
    let voucher = Stage::open(venue).perform(|stage| {
        let handover = stage.domes.key().handovers()[0];
        for number in 1..=GAMES.len() {
            stage.cabinet(number).does("dice", Command::TrustDome { handover });
        }
        ends::keep_receipt(&stage.cabinet(2), &format!("{floor}/receipt.json"));
        ends::keep_voucher(&stage.cabinet(2))
    });
    (rejections, voucher)
}

fn add_cabinets(stage: &Stage<'_>) {
    let order = |table| floor::Command::OrderCabinet { by: Some(name("root")), table };
    for (number, game) in (1..).zip(GAMES) {
        let (table, dome) = (LogName::table(number), LogName::dome(number));
        stage.staff("staff:root", order(table.clone()));
        wait(stage.domes.create([(dome.clone(), Dome::new(table.clone()))])).unwrap();
        let (rules, key) = (Arc::new(rules(game)), stage.domes.key().public());
        let last_seat = seat(if number == 1 { 6 } else { 8 });
        wait(stage.tables.create([(table, Table::new(rules, last_seat, dome, key))])).unwrap();
    }
    stage.rejects(&stage.floor, order(LogName::table(1)), "NameTaken");
}
