//! A seat's meters, bills and handpays.

use boxman_engine::{
    Cents, Spot,
    table::{Bill, BillStage, Handpay, Meters, Standing, Station, Stations, Totals},
};
use litemap::LiteMap;

use crate::{
    Malformed, Wire, read, v1,
    wire::{message, oneof},
};

message!(Station = v1::Station { meters, tilt, bill, in_box });
message! {
    Meters = v1::Meters {
        money, games_played, games_won, commission, rounding, bills, coin_in_by_bet,
    }
}
message! {
    Totals = v1::Totals {
        coin_in, coin_out, jackpots, bills_in, vouchers_in, vouchers_out, cashless_in, cashless_out,
        cancelled_credits,
    }
}
message!(Standing = v1::Standing { totals, credits, stakes, handpays });
message!(Bill = v1::Bill { number, amount, stage });
oneof!(BillStage = v1::BillStage in bill_stage {
    Held { session },
    Refused { reason },
    Stacked {},
    Returned {},
});
message!(Handpay = v1::Handpay { number, session, seat, account, round, amount });

impl Wire<Vec<v1::Station>> for Stations {
    fn to_wire(&self) -> Vec<v1::Station> {
        self.0.iter().map(Wire::to_wire).collect()
    }

    fn from_wire(wire: Vec<v1::Station>) -> Result<Self, Malformed> {
        let stations = Vec::<Station>::from_wire(wire)?.try_into();
        stations.map(Self).map_err(|_| Malformed("there have to be eight".into()))
    }
}

impl Wire<v1::Stake> for (Spot, Cents) {
    fn to_wire(&self) -> v1::Stake {
        v1::Stake { spot: self.0.to_wire(), stake: self.1.get() }
    }

    fn from_wire(wire: v1::Stake) -> Result<Self, Malformed> {
        Ok((read("spot", wire.spot)?, read("stake", wire.stake)?))
    }
}

impl Wire<Vec<v1::Stake>> for LiteMap<Spot, Cents> {
    fn to_wire(&self) -> Vec<v1::Stake> {
        self.iter().map(|(&spot, &stake)| (spot, stake).to_wire()).collect()
    }

    fn from_wire(wire: Vec<v1::Stake>) -> Result<Self, Malformed> {
        wire.into_iter().map(Wire::from_wire).collect()
    }
}
