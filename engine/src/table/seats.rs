//! Sitting down, taking a player's command, money in and out, and leaving.

use super::{Action, Event, Player, Purpose, Refusal, Rejection, Request, Table};
use crate::{Cents, Seat, Session, TransferNumber};

/// A seated player's command while it is being decided.
pub(super) struct Turn<'a> {
    pub table: &'a Table,
    pub session: Session,
    pub player: &'a Player,
    pub events: Vec<Event>,
}

impl Table {
    pub(super) fn sit(&self, seat: Seat, occupant: u64) -> Result<Vec<Event>, Refusal> {
        Refusal::NoSuchSeat.when(seat > self.last_seat)?;
        Refusal::SeatTaken.when(self.occupant(seat).is_some())?;
        Refusal::Tilted.when(self.tilt.is_some())?;
        let mut events = vec![Event::Sat { session: self.last_session.next(), seat, occupant }];
        if self.shooter.is_none() {
            events.extend(self.pass_dice(Some(seat)));
        }
        Ok(events)
    }

    pub(super) fn play(&self, request: Request) -> Result<Vec<Event>, Rejection> {
        let session = request.session;
        self.answers.check_new(request)?;
        let player = self.seated_player(session).ok_or(Rejection::NotSeated(session))?;
        let mut turn = Turn { table: self, session, player, events: Vec::new() };
        if let Err(reason) = turn.check_timing(request).and_then(|()| turn.act(request.action)) {
            turn.events.retain(|event| matches!(event, Event::Skipped { .. }));
            turn.events.push(Event::Refused { session, reason });
        }
        Ok(turn.events)
    }

    /// Transfers are decided strictly in order, so one number says which have been decided.
    pub(super) fn transfer_in(
        &self,
        number: TransferNumber,
        session: Session,
        amount: Cents,
    ) -> Result<Vec<Event>, Rejection> {
        let next = self.transfers_in.next();
        if number < next {
            return Err(Rejection::AlreadyDone);
        } else if number > next {
            return Err(Rejection::TransferOutOfOrder { got: number, next });
        }
        let accepted = Refusal::Tilted.when(self.tilt.is_some()).and_then(|()| {
            self.check_credit_fits(self.seated_player(session).ok_or(Refusal::NotSeated)?, amount)
        });
        Ok(vec![match accepted {
            Ok(()) => Event::TransferApplied { number, session, amount },
            Err(reason) => Event::TransferRejected { number, session, amount, reason },
        }])
    }

    fn seated_player(&self, session: Session) -> Option<&Player> {
        self.players.get(&session).filter(|player| player.seated)
    }

    fn check_credit_fits(&self, player: &Player, amount: Cents) -> Result<(), Refusal> {
        Refusal::BadAmount
            .when(!amount.is_positive() || player.credit + amount > self.rules.credit_limit)
    }
}

impl Refusal {
    pub(super) fn when(self, refused: bool) -> Result<(), Self> {
        if refused { Err(self) } else { Ok(()) }
    }
}

impl Turn<'_> {
    fn check_timing(&self, request: Request) -> Result<(), Refusal> {
        // A stopped table is when a player most needs an attendant.
        if matches!(request.action, Action::CallAttendant { .. }) {
            return Ok(());
        }
        Refusal::Tilted.when(self.table.tilt.is_some())?;
        // Cash changes no bet, and a bill that is already in the seat cannot be late.
        if matches!(request.action, Action::BuyIn { .. }) {
            return Ok(());
        }
        Refusal::WrongRound.when(request.round != self.table.round)?;
        Refusal::BetsClosed.when(self.table.close.is_some())
    }

    fn act(&mut self, action: Action) -> Result<(), Refusal> {
        match action {
            Action::BuyIn { amount } => self.buy_in(amount),
            Action::Bet { spot, amount } => self.bet(spot, amount),
            Action::Take { spot, amount } => self.take(spot, amount),
            Action::SetMode { spot, mode } => self.set_mode(spot, mode),
            Action::SetSwitch { switch, on } => {
                self.events.push(Event::SwitchSet { session: self.session, switch, on });
                Ok(())
            }
            Action::Repeat => self.repeat(),
            Action::Double => self.double(),
            Action::Clear => self.clear(),
            Action::Undo => self.undo(),
            Action::Roll => self.press_roll(),
            Action::CashOut => self.cash_out(),
            Action::Leave => self.leave_empty_seat(),
            Action::CallAttendant { on } => self.call_attendant(on),
        }
    }

    fn call_attendant(&mut self, on: bool) -> Result<(), Refusal> {
        Refusal::NothingToDo.when(self.player.calling == on)?;
        let (session, seat) = (self.session, self.player.seat);
        self.events.push(Event::AttendantCalled { session, seat, on });
        Ok(())
    }

    fn buy_in(&mut self, amount: Cents) -> Result<(), Refusal> {
        self.table.check_credit_fits(self.player, amount)?;
        self.events.push(Event::BoughtIn { session: self.session, amount });
        Ok(())
    }

    fn cash_out(&mut self) -> Result<(), Refusal> {
        Refusal::NothingToDo.when(self.has_nothing())?;
        let amount = self.player.credit + self.take_down_unlocked();
        if amount.is_positive() {
            self.events.push(Event::TransferredOut {
                number: self.table.transfers_out.next(),
                session: self.session,
                seat: self.player.seat,
                purpose: Purpose::CashOut,
                amount,
            });
        }
        self.leave();
        Ok(())
    }

    fn leave_empty_seat(&mut self) -> Result<(), Refusal> {
        Refusal::CashOutFirst.when(!self.has_nothing())?;
        self.leave();
        Ok(())
    }

    fn has_nothing(&self) -> bool {
        self.player.credit == Cents::ZERO && self.player.stacks.is_empty()
    }

    fn leave(&mut self) {
        let (table, session, seat) = (self.table, self.session, self.player.seat);
        let riding = self.player.stacks.keys().any(|&spot| table.is_locked(spot));
        self.events.push(Event::Left { session, seat, riding });
        if !riding {
            self.events.push(Event::SessionEnded { session });
        }
        if table.shooter == Some(seat) {
            self.events.extend(table.pass_dice(table.seat_after(seat)));
        }
    }
}
