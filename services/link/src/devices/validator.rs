//! The loop that owns a seat's validator.

use std::{collections::BTreeSet, convert::Infallible, path::PathBuf};

use boxman_devices::{Acceptor, Answer, DOLLARS, Errand, Fault, Issuer, Seat};
use boxman_engine::Cents;
use boxman_port::{Cable, ValidatorSettings};
use boxman_sas::Condition;
use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::watch;

use super::{Cabinet, Polled, calls::stage_of, file::Kept};
use crate::{Error, sas::Escrow};

pub(super) struct ValidatorTask {
    cabinet: Cabinet,
    pub cable: Cable,
    pub acceptor: Acceptor,
    file: Kept,
    polls: watch::Receiver<Option<Polled>>,
    errand: Option<(Errand, BoxFuture<'static, Answer>)>,
    rejections: u64,
}

fn condition(fault: &Fault) -> Option<Condition> {
    match fault {
        Fault::Jam | Fault::PathOpen => Some(Condition::BillJam),
        Fault::BoxFull => Some(Condition::BoxFull),
        Fault::BoxOut => Some(Condition::BoxOut),
        Fault::Failed | Fault::Silent => Some(Condition::ValidatorFailed),
        Fault::Cheated => Some(Condition::Counterfeit),
        Fault::Stray | Fault::BillInDoubt | Fault::TicketInDoubt => None,
    }
}

impl ValidatorTask {
    pub fn open(
        cabinet: &Cabinet,
        settings: &ValidatorSettings,
        file: PathBuf,
    ) -> Result<Self, Error> {
        let (file, memory) = Kept::open(file)?;
        let acceptor = Acceptor::new(settings.protocol, memory);
        cabinet.change_report(|report| report.has_paper = acceptor.has_paper());
        Ok(Self {
            cable: Cable::new(settings.route().map_err(Error)?),
            polls: cabinet.polled.subscribe(),
            cabinet: cabinet.clone(),
            acceptor,
            file,
            errand: None,
            rejections: 0,
        })
    }

    pub async fn run(mut self) -> Infallible {
        loop {
            self.turn().await;
        }
    }

    pub async fn turn(&mut self) {
        self.observe();
        self.settle().await;
        self.cable.send(&self.acceptor.turn()).await;
        loop {
            let Self { cable, acceptor, polls, errand, .. } = self;
            let answer = async {
                let (errand, answer) = errand.as_mut()?;
                Some((*errand, answer.await))
            };
            tokio::select! {
                heard = cable.receive() => match heard {
                    Some(bytes) => acceptor.hear(&bytes),
                    None => return,
                },
                Some((errand, answer)) = answer => {
                    acceptor.answer(errand, answer);
                    self.errand = None;
                }
                Ok(()) = polls.changed() => self.observe(),
            }
            self.settle().await;
        }
    }

    fn observe(&mut self) {
        let polled = self.polls.borrow_and_update().clone();
        let host = self.cabinet.host.as_ref();
        self.acceptor.observe(polled.as_ref().map(|Polled { seat, .. }| {
            let tickets = match host.filter(|host| host.has_host_tickets()) {
                Some(host) => host.takes_tickets().then_some(Issuer::Host),
                None => seat.session.map(|session| Issuer::Boxman { session }),
            };
            let is_barred = |dollars: u64| {
                let value = Cents::dollars(dollars.try_into().unwrap_or(0));
                host.is_some_and(|host| !host.allows_bill(value))
            };
            Seat {
                takes_bills: seat.takes_bills,
                barred: DOLLARS.map(is_barred),
                tickets: tickets.filter(|_| seat.takes_bills),
                bill: seat.bill.and_then(|bill| Some((bill.number, stage_of(&bill)?))),
            }
        }));
        // While a fault is in the table's last answer, the seat is tilted for it.
        if let Some(Polled { report, .. }) = polled {
            self.acceptor.told(&report.validator);
        }
    }

    /// Saves what has changed, and only then lets anybody hear of it.
    async fn settle(&mut self) {
        if let Some(memory) = self.acceptor.unsaved()
            && self.file.save(memory).await
        {
            self.acceptor.saved();
        }
        // Staff have said that the host's ticket is with its player, or the link has lost track of it.
        let host = self.cabinet.host.as_ref().filter(|_| !self.acceptor.has_paper());
        let is_awaited = host.is_some_and(|host| host.escrow() == Some(Escrow::Return));
        let wanted = self
            .acceptor
            .errand()
            .or(is_awaited.then_some(Errand::EndTicket { is_stacked: false }));
        if wanted != self.errand.as_ref().map(|(errand, _)| *errand) {
            self.errand =
                wanted.map(|errand| (errand, self.cabinet.clone().run_errand(errand).boxed()));
        }
        let mut faults = self.acceptor.faults();
        faults.extend(self.file.has_failed.then_some(Fault::Failed));
        self.announce(&faults);
        let has_paper = self.acceptor.has_paper();
        self.cabinet
            .change_report(|report| (report.validator, report.has_paper) = (faults, has_paper));
    }

    /// Tells the log and the casino's host of each change.
    fn announce(&mut self, faults: &BTreeSet<Fault>) {
        let (before, place) = (self.cabinet.report.borrow().validator.clone(), &self.cabinet.place);
        for fault in faults.difference(&before) {
            let advice = if *fault == Fault::Silent {
                format!(" ({})", self.cable.advice())
            } else {
                String::new()
            };
            tracing::warn!("the validator of {place} {fault}{advice}");
        }
        let is_box_back = before.contains(&Fault::BoxOut) && !faults.contains(&Fault::BoxOut);
        let rejections = self.acceptor.rejections();
        let has_rejected = std::mem::replace(&mut self.rejections, rejections) != rejections;
        if let Some(host) = &self.cabinet.host {
            let ended = [
                is_box_back.then_some(Condition::BoxIn),
                has_rejected.then_some(Condition::BillRejected),
            ];
            let begun = faults.difference(&before).map(condition);
            begun.chain(ended).flatten().for_each(|condition| host.report(condition));
        }
    }
}
