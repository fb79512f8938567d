//! The cage's state, commands and events.

use boxman_engine::cage::{
    Cage, Command, Counts, Event, Insertion, Objection, Payout, Redemption, Voucher,
};

use crate::{
    Malformed, Wire, read, v1,
    wire::{enumeration, message, oneof, whole_message},
};

message!(Payout = v1::Payout { table, number, session, seat, purpose, amount });
message!(Voucher = v1::Voucher { serial, tag, payout, issued, expires });
message!(Insertion = v1::Insertion { tag, table, session, attempt });
message!(Redemption = v1::Redemption { insertion, number, serial, amount });
enumeration!(Objection = v1::Objection { NotOutstanding, Expired, InUse });

oneof!(Command = v1::CageCommand in cage_command {
    Issue { payout, tag, now, expires },
    Redeem { insertion, now },
    Finish { table, number, rejected },
});

oneof!(Event = v1::CageEvent in cage_event {
    Issued { voucher },
    Reserved { redemption },
    Objected { objection },
    Paid { redemption },
    Released { redemption, reason },
});

impl Wire<v1::CageState> for Cage {
    fn to_wire(&self) -> v1::CageState {
        let counts = self.counts.iter().map(|(table, counts)| v1::cage_state::Counts {
            table: table.to_wire(),
            to_table: counts.to_table.0,
            from_table: counts.from_table.0,
        });
        v1::CageState {
            vouchers: self.vouchers.values().map(Wire::to_wire).collect(),
            open: self.open.values().map(Wire::to_wire).collect(),
            counts: counts.collect(),
            last_serial: self.last_serial,
        }
    }

    fn from_wire(wire: v1::CageState) -> Result<Self, Malformed> {
        let vouchers: Vec<Voucher> = read("vouchers", wire.vouchers)?;
        let open: Vec<Redemption> = read("open", wire.open)?;
        let counts = wire.counts.into_iter().map(|row| {
            let counts = Counts {
                to_table: read("to_table", row.to_table)?,
                from_table: read("from_table", row.from_table)?,
            };
            Ok((read("table", row.table)?, counts))
        });
        Ok(Self {
            vouchers: vouchers
                .into_iter()
                .map(|voucher| ((voucher.tag, voucher.serial), voucher))
                .collect(),
            open: open.into_iter().map(|redemption| (redemption.key(), redemption)).collect(),
            counts: counts.collect::<Result<_, Malformed>>()?,
            last_serial: wire.last_serial,
        })
    }
}

whole_message!(Cage = v1::CageState);
