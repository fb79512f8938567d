//! What the story leaves for a later release to pick up.

use std::fs;

use boxman_engine::table::{Action, CloseCause, Purpose, Refusal};

use crate::{
    cabinet::{Cabinet, KEEPSAKE, bet, dice},
    stage::Stage,
    wait,
};

pub fn keep_receipt(cabinet: &Cabinet<'_>, file: &str) {
    let player = cabinet.sit(1, 200);
    cabinet.act(player, bet("hard-8", 5));
    cabinet.act(player, bet("pass", 10));
    cabinet.roll(2, 3);
    for action in [bet("pass-odds", 20), bet("buy-4", 25), bet("field", 10), Action::Roll] {
        cabinet.act(player, action);
    }
    cabinet.close(CloseCause::AllPressed);
    cabinet.refuses(player, bet("any-7", 1), Refusal::BetsClosed);
    cabinet.land(dice(1, 4));
    let roll = wait(cabinet.table.read(|_, size| size - 1)).unwrap();
    let issued = boxman_receipt::issue(&cabinet.table, cabinet.stage.tables.key(), player, roll);
    fs::write(file, wait(issued).unwrap().json()).unwrap();
    cabinet.act(player, Action::CashOut);
}

/// Gives its number.
pub fn keep_voucher(cabinet: &Cabinet<'_>) -> String {
    let player = cabinet.sit(1, 0);
    cabinet.act(player, Action::BuyIn { amount: KEEPSAKE });
    cabinet.act(player, Action::CashOut);
    cabinet.voucher(player, Purpose::CashOut).0
}

pub fn short_visit(stage: &Stage<'_>) {
    let cabinet = stage.cabinet(3);
    let player = cabinet.sit(1, 50);
    cabinet.act(player, bet("field", 10));
    cabinet.roll(1, 2);
    cabinet.act(player, Action::CashOut);
}

/// A departed player's contract bet, in a round whose dome has been asked and has not answered.
pub fn leave_loose(stage: &Stage<'_>) {
    let cabinet = stage.cabinet(3);
    let player = cabinet.sit(8, 100);
    cabinet.act(player, bet("pass", 25));
    cabinet.roll(3, 3);
    cabinet.act(player, Action::CashOut);
    cabinet.close(CloseCause::Timer);
}
