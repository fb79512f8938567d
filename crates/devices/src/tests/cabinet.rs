//! An emulated validator, an acceptor with a disk, and a real table with one player.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use boxman_engine::{
    self as engine, Cents, LogName, Machine, Position, PublicKey,
    rules::Rules,
    table::{self, Command, Rejection, Table},
};

use crate::{emulator::Emulator, *};

/// A turn is this many moments, and anything can go wrong between any two.
pub const MOMENTS: u32 = 6;

pub struct Cabinet {
    protocol: ValidatorProtocol,
    pub device: Emulator,
    /// While its process runs.
    pub acceptor: Option<Acceptor>,
    pub disk: String,
    table: Table,
    pub is_table_cut_off: bool,
    pub issuer: Issuer,
    pub barred: [bool; 7],
    /// What the cage or the host says of a ticket, once it says anything.
    pub verdict: Option<bool>,
    pub has_redeemed: bool,
    pub host_heard: Option<bool>,
    /// Every fault that has reached the table.
    pub tilts: BTreeSet<Fault>,
    pub seen: Vec<String>,
    to_device: Vec<u8>,
    to_acceptor: Vec<u8>,
    answer: Option<(Errand, Answer)>,
    moment: u32,
}

fn seat() -> engine::Seat {
    engine::Seat::new(1).unwrap()
}

impl Cabinet {
    pub fn new(protocol: ValidatorProtocol) -> Self {
        thread_local!(static RULES: Arc<Rules> = Arc::new(Rules::built_in("bubble").unwrap()));
        let table =
            Table::new(RULES.with(Arc::clone), seat(), LogName::dome(1), PublicKey::default());
        let mut cabinet = Self {
            protocol,
            device: Emulator::validator(protocol, Duration::from_millis(450)),
            acceptor: None,
            disk: serde_json::to_string(&Memory::default()).unwrap(),
            table,
            is_table_cut_off: false,
            issuer: Issuer::Boxman { session: 1 },
            barred: [false; 7],
            verdict: Some(true),
            has_redeemed: false,
            host_heard: None,
            tilts: BTreeSet::new(),
            seen: Vec::new(),
            to_device: Vec::new(),
            to_acceptor: Vec::new(),
            answer: None,
            moment: 0,
        };
        cabinet.record(Command::Sit { seat: seat(), occupant: 0 }).unwrap();
        cabinet.start();
        cabinet.run(4);
        cabinet
    }

    pub fn start(&mut self) {
        let memory = serde_json::from_str(&self.disk).unwrap();
        self.acceptor.get_or_insert_with(|| Acceptor::new(self.protocol, memory));
    }

    pub fn kill(&mut self) {
        (self.acceptor, self.answer, self.to_acceptor) = (None, None, Vec::new());
    }

    pub fn lose_reply(&mut self) {
        self.to_acceptor.clear();
    }

    pub fn does(&mut self, orders: &[&str], seconds: u32) {
        orders.iter().for_each(|order| assert!(self.device.obey(order), "{order}"));
        self.run(seconds);
    }

    pub fn run(&mut self, seconds: u32) {
        (0..seconds * 5 * MOMENTS).for_each(|_| self.step());
    }

    pub fn step(&mut self) {
        self.moment += 1;
        let now = TURN / MOMENTS * self.moment;
        let heard =
            if self.moment % MOMENTS == 1 { std::mem::take(&mut self.to_device) } else { vec![] };
        self.to_acceptor.extend(self.device.hear(&heard, now));
        self.seen.extend(self.device.news());
        let Some(mut acceptor) = self.acceptor.take() else { return self.to_acceptor.clear() };
        match self.moment % MOMENTS {
            0 => self.to_device = acceptor.turn(),
            2 => {
                acceptor.hear(&std::mem::take(&mut self.to_acceptor));
                self.answer.take().into_iter().for_each(|(errand, it)| acceptor.answer(errand, it));
            }
            3 | 5 => {
                if let Some(memory) = acceptor.unsaved() {
                    self.disk = serde_json::to_string(memory).unwrap();
                    acceptor.saved();
                }
            }
            4 if self.is_table_cut_off => acceptor.observe(None),
            4 => {
                let (faults, bill) = (acceptor.faults(), self.bill());
                self.answer = acceptor.errand().and_then(|it| Some((it, self.serve(it)?)));
                self.tilts.extend(&faults);
                acceptor.told(&faults);
                let tickets = Some(self.issuer).filter(|_| self.tilts.is_empty());
                acceptor.observe(Some(Seat {
                    takes_bills: self.tilts.is_empty(),
                    barred: self.barred,
                    tickets,
                    bill,
                }));
            }
            _ => {}
        }
        self.acceptor = Some(acceptor);
    }

    fn record(&mut self, command: Command) -> Result<(), Rejection> {
        match self.table.decide(&command) {
            Ok(events) => self.table.apply(&command, &events, Position::default()).unwrap(),
            Err(Rejection::AlreadyDone) => {}
            Err(rejection) => return Err(rejection),
        }
        Ok(())
    }

    fn serve(&mut self, errand: Errand) -> Option<Answer> {
        match errand {
            Errand::OfferBill { number, cents } => {
                let amount = Cents::dollars((cents / 100).try_into().unwrap());
                self.record(Command::OfferBill { seat: seat(), number, amount }).unwrap();
                Some(Answer::Bill(self.bill().unwrap().1))
            }
            Errand::EndBill { number, is_stacked: stacked } => {
                if self.record(Command::EndBill { seat: seat(), number, stacked }).is_err() {
                    self.seen.push("disputed".into());
                }
                Some(Answer::Done)
            }
            Errand::Redeem { .. } => {
                self.has_redeemed |= self.verdict?;
                self.verdict.map(Answer::Take)
            }
            Errand::OfferTicket(_) => self.verdict.map(Answer::Take),
            Errand::EndTicket { is_stacked } => {
                assert_ne!(self.host_heard.replace(is_stacked), Some(!is_stacked));
                Some(Answer::Done)
            }
        }
    }

    pub fn bill(&self) -> Option<(u64, BillStage)> {
        let bill = self.table.stations[seat()].bill?;
        let stage = match bill.stage {
            table::BillStage::Held { .. } => BillStage::Held,
            table::BillStage::Refused { .. } => BillStage::Refused,
            table::BillStage::Stacked => BillStage::Stacked,
            table::BillStage::Returned => BillStage::Returned,
        };
        Some((bill.number, stage))
    }

    pub fn staff_say(&mut self, stacked: bool) {
        let number = self.bill().unwrap().0;
        self.record(Command::EndBill { seat: seat(), number, stacked }).unwrap();
    }

    pub fn stand_up(&mut self) {
        let session = self.table.occupant(seat()).unwrap().0;
        self.record(Command::CashOutFor { session, by_hand: true }).unwrap();
    }

    /// In dollars: what the meter says, and what the box holds.
    pub fn meter_and_box(&self) -> (i64, i64) {
        let cents = self.device.in_box().iter().map(|paper| match *paper {
            Paper::Bill { cents } => cents.cast_signed(),
            _ => 0,
        });
        (self.table.stations[seat()].in_box.get() / 100, cents.sum::<i64>() / 100)
    }

    /// Gives the faults that had tilted the seat.
    pub fn clear(&mut self) -> Vec<Fault> {
        self.run(1);
        Vec::from_iter(std::mem::take(&mut self.tilts))
    }

    pub fn saw(&self, line: &str) -> bool {
        self.seen.iter().any(|seen| seen.starts_with(line))
    }
}
