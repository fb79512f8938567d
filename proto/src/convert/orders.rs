//! Settings, and the orders that take two people.

use boxman_engine::{
    orders::{Approval, CageOrder, TableOrder},
    settings::{Lockup, Settings, Threshold},
};

use crate::{
    Malformed, Wire, v1,
    wire::{message, oneof},
};

message!(Approval = v1::Approval { number, asked_by, approved_by });
oneof!(TableOrder = v1::TableOrder in table_order { ChangeRules { rules, voids }, VoidAndClose {} });
oneof!(CageOrder = v1::CageOrder in cage_order {
    Correct { account, amount, reason },
    VoidVoucher { serial, reason },
});

message!(Threshold = v1::lockup::Threshold { from, amount });
message!(Lockup = v1::Lockup { thresholds, by_bet });
message! {
    Settings = v1::Settings {
        property, lockup, cash_report, voucher_days, variance_points, variance_wagers,
        drop_tolerance, drop_points, idle_minutes, pin_tries, voucher_tries, login_tries,
        login_idle_minutes, login_hours,
    }
}
