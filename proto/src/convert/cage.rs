//! The cage's state, commands and events.

use std::collections::BTreeMap;

use boxman_engine::{
    Hash, LogName, TransferNumber,
    cage::{
        Attempt, Balances, Cage, Command, Counts, DayClose, Done, Drop, Ending, Event, Funds,
        Holding, Limits, Objection, Payout, Pin, Sitting, TableEnd, Task, Till, Transfer, Tried,
        Voucher,
    },
};

use crate::{
    Malformed, Wire, v1,
    wire::{enumeration, message, oneof},
};

message! {
    Cage = v1::CageState {
        vouchers, last_serial, accounts, open, counts, drops, till, done, last_approval, day,
        open_from, endings, last_declined, tried,
    }
}
message!(Counts = v1::cage_state::Counts { to_table, from_table, first_close });
message!(Done = v1::cage_state::Done { request, task, events });
message!(Payout = v1::Payout { table, number, session, seat, purpose, amount, patron });
message!(Voucher = v1::Voucher { serial, tag, payout, issued, expires, reprints });
message!(Attempt = v1::Attempt { table, session, number });
message!(Transfer = v1::Transfer { attempt, number, amount, funds });
oneof!(Funds = v1::Funds in funds { Voucher { voucher }, Account { patron } });
message!(Holding = v1::Holding { balance, wrong_pins, is_locked, limits, lost, sitting, drawn });
message!(Sitting = v1::holding::Sitting { table, session });
message!(Tried = v1::cage_state::Tried { attempt, tag, account, amount, objection, rejected });
message!(Limits = v1::Limits { loss_today, loss_from_tomorrow, excluded_until });
message!(Pin = v1::Pin { is_right, tries });
message!(Drop = v1::Drop { table, number, metered });
message!(Till = v1::Till { cash, lapsed, corrections, over_short });
message!(DayClose = v1::DayClose { day, cage, settings, tables });
message!(Ending = v1::day_close::Ending { at, next_day, balances });
message!(Balances = v1::day_close::Balances { vouchers, accounts, uncounted, till });
message!(TableEnd = v1::day_close::TableEnd { table, day, at, standing });
enumeration! {
    Objection = v1::Objection {
        NotOutstanding, Expired, InUse, WrongPin, Locked, Excluded, InsufficientFunds,
        NoSuchAccount, TooLarge, NotEmpty, NoSuchDrop,
    }
}

oneof!(Command = v1::CageCommand in cage_command {
    Receive { payout, tag, now, expires },
    ReceiveDrop { drop },
    Redeem { attempt, tag, now },
    Draw { attempt, account, amount, pin },
    Finish { table, number, rejected },
    Serve { request, task, pin, now },
    Obey { approval, order },
    Expire { now },
    TurnDay { day },
    CloseDay { close },
});

oneof!(Task = v1::CageTask in cage_task {
    CashVoucher { tag, account },
    Reprint { tag },
    Open { account },
    Deposit { account, amount },
    Withdraw { account, amount },
    ResetPin { account },
    LimitLoss { account, limit },
    Exclude { account, until },
    Erase { account },
    Count { table, number, counted },
});

oneof!(Event = v1::CageEvent in cage_event {
    Issued { voucher },
    Credited { payout },
    Reserved { transfer },
    Paid { transfer },
    Released { transfer, reason },
    Objected { objection },
    Cashed { voucher, account },
    Expired { voucher },
    Voided { voucher, reason },
    Reprinted { voucher },
    Opened { account },
    Deposited { account, amount },
    Withdrawn { account, amount },
    PinRefused { account, locks },
    PinReset { account },
    Limited { account, limits },
    Erased { account },
    DropReceived { drop },
    Counted { drop, counted },
    Ordered { approval },
    Corrected { account, amount, reason },
    DayTurned { day },
    DayClosed { day },
});

/// A map whose values hold their own keys travels as a list of the values.
macro_rules! keyed {
    ($key:ty => $value:ty = $wire:ty, $key_of:expr) => {
        impl Wire<Vec<$wire>> for BTreeMap<$key, $value> {
            fn to_wire(&self) -> Vec<$wire> {
                self.values().map(Wire::to_wire).collect()
            }

            fn from_wire(wire: Vec<$wire>) -> Result<Self, Malformed> {
                let key_of: fn(&$value) -> $key = $key_of;
                let values = wire.into_iter().map(<$value>::from_wire);
                values.map(|value| value.map(|value| (key_of(&value), value))).collect()
            }
        }
    };
}

keyed!((Hash, u64) => Voucher = v1::Voucher, |voucher| (voucher.tag, voucher.serial));
keyed!((LogName, TransferNumber) => Transfer = v1::Transfer, Transfer::key);
keyed!((LogName, TransferNumber) => Drop = v1::Drop, |drop| (drop.table.clone(), drop.number));
