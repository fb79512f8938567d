//! A table's commands and events.

use boxman_engine::{
    Fraction, Odds, Win,
    table::{
        Action, Answer, CloseCause, Command, Event, Mode, Patron, Purpose, Refusal, Request,
        Status, Switch,
    },
};

use crate::{
    Malformed, Wire, read, v1,
    wire::{enumeration, message, oneof, scalar, whole_message},
};

enumeration!(Mode = v1::StackMode { Auto, On, Off });
enumeration!(Switch = v1::Switch { Numbers, ComeOdds });
enumeration!(CloseCause = v1::CloseCause { AllPressed, Shooter, Timer, Called });
enumeration!(Purpose = v1::Purpose { CashOut, Claim });
enumeration! {
    Refusal = v1::Refusal {
        NotOffered, BadAmount, WrongPhase, NoFlatBet, BelowMinimum, AboveMaximum, InsufficientCredit,
        NoSuchBet, Contract, NotSwitchable, NothingToDo, NoAction, BetsClosed, WrongRound, Tilted,
        SeatTaken, NoSuchSeat, NotSeated, CashOutFirst, SeatTilted, Handpay, Paused, Closed,
        ChangingRules, LossLimit, Excluded, OtherAccount, BillInEscrow, Crowded,
    }
}

enumeration!(Status = v1::TableStatus { Open, Paused, Closing, Closed });

message!(Patron = v1::Patron { account, loss_limit, lost, is_excluded });
message!(Request = v1::PlayerRequest { session, sequence, round, action });
message!(Answer = v1::Answer { request, index, notices });

oneof!(Action = v1::Action in action {
    BuyIn { amount },
    Bet { spot, amount },
    Take { spot, amount },
    SetMode { spot, mode },
    SetSwitch { switch, on },
    Repeat {},
    Double {},
    Clear {},
    Undo {},
    Roll {},
    CashOut {},
    Leave {},
    CallAttendant { on },
});

oneof!(Command = v1::TableCommand in table_command {
    Sit { seat, occupant },
    Play { request },
    TransferIn { number, session, amount, patron },
    CloseBets { cause },
    Settle { round, outcome },
    ResetPuck {},
    Tilt { reason },
    ClearTilt {},
    TrustDome { handover },
    TurnDay { day },
    SetLockup { lockup },
    OfferBill { seat, number, amount },
    EndBill { seat, number, stacked },
    TiltSeat { seat, reason },
    ClearSeatTilt { seat },
    PullDrop { number },
    AnswerCall { seat },
    PayHandpay { number, to_credit },
    CashOutFor { session, by_hand },
    SetStatus { status },
    Obey { approval, order },
    CompleteChange {},
    SkipSessions { to },
});

oneof!(Event = v1::TableEvent in table_event {
    Sat { session, seat, occupant },
    Left { session, seat, riding },
    SessionEnded { session },
    BoughtIn { session, amount },
    TransferApplied { number, session, amount, account },
    TransferRejected { number, session, amount, reason },
    TransferredOut { number, session, seat, purpose, amount, patron },
    Identified { session, patron },
    CreditCancelled { session, seat, account, amount },
    HandpayLocked { handpay },
    HandpayPaid { handpay, to_credit },
    BillMoved { seat, bill },
    DropPulled { number, metered },
    Placed { session, spot, amount, commission },
    Taken { session, spot, amount, commission },
    ModeSet { session, spot, mode },
    SwitchSet { session, switch, on },
    Skipped { session, spot, reason },
    Refused { session, reason },
    Pressed { session },
    AttendantCalled { session, seat, on },
    BetsClosed { round, cause },
    Rolled { round, dice, point, streak },
    Won { session, spot, stake, commission, win },
    Lost { session, spot, stake, commission },
    Returned { session, spot, stake, commission, working },
    Refunded { session, spot, stake, commission },
    Travelled { session, from, to },
    Voided { round },
    BettingOpened { round },
    DicePassed { shooter },
    PuckReset {},
    Tilted { reason },
    TiltCleared {},
    DomeKeyChanged { key },
    SeatTilted { seat, reason },
    SeatTiltCleared { seat },
    DayTurned { day },
    LockupSet { lockup },
    StatusSet { status },
    Ordered { approval },
    RulesScheduled { rules },
    VoidOrdered {},
    SessionsSkipped { to },
    RulesChanged { rules },
});

scalar!(
    Odds = v1::Odds,
    "a price",
    |odds| v1::Odds { wins: odds.wins().into(), per: odds.per().into() },
    |odds| Odds::new(odds.wins.try_into().ok()?, odds.per.try_into().ok()?)
);
whole_message!(Odds = v1::Odds);

scalar!(
    Fraction = v1::Fraction,
    "a fraction",
    |fraction| v1::Fraction {
        numerator: fraction.numerator(),
        denominator: fraction.denominator()
    },
    |fraction| Fraction::new(fraction.numerator, fraction.denominator)
);

/// Most wins have no split, commission or rounding, and leaving those out keeps the ledger small.
impl Wire<v1::Win> for Win {
    fn to_wire(&self) -> v1::Win {
        let unless = |usual, fraction: Fraction| (fraction != usual).then(|| fraction.to_wire());
        v1::Win {
            odds: self.odds.to_wire(),
            share: unless(Fraction::ONE, self.share),
            commission: unless(Fraction::ZERO, self.commission),
            rounding: unless(Fraction::ZERO, self.rounding),
            winnings: self.winnings.get(),
            stays_up: self.stays_up,
        }
    }

    fn from_wire(wire: v1::Win) -> Result<Self, Malformed> {
        let or =
            |usual, fraction: Option<v1::Fraction>| fraction.map_or(Ok(usual), Fraction::from_wire);
        Ok(Self {
            odds: read("odds", wire.odds)?,
            share: or(Fraction::ONE, wire.share)?,
            commission: or(Fraction::ZERO, wire.commission)?,
            rounding: or(Fraction::ZERO, wire.rounding)?,
            winnings: read("winnings", wire.winnings)?,
            stays_up: wire.stays_up,
        })
    }
}

whole_message!(Win = v1::Win);
