//! A bill's way through the emulator: escrow, the table's word, the box or the slot, and the report.

use std::mem::take;

use boxman_engine::table::{Bill, BillStage};
use boxman_proto::{read, v1};
use tonic::Code;

use super::{
    Emulator, Stop, dollars,
    memory::{Fault, Note, Whereabouts},
};

impl Emulator {
    pub(super) fn is_moving_a_bill(&self) -> bool {
        self.memory.bill.is_some_and(|note| note.at != Whereabouts::Jammed)
    }

    fn latest_bill(&self) -> Result<Option<Bill>, Stop> {
        Ok(read("bill", self.polled.as_ref().and_then(|polled| polled.bill))?)
    }

    /// A real slot would be dark unless the poll says `takes_bills`. This one lets the table refuse.
    pub(super) fn take_bill(&mut self, amount: i64) -> Result<(), Stop> {
        if self.memory.fault.is_some() || self.memory.bill.is_some() {
            (self.say)("shut: the acceptor takes no bill until it is put right");
            return Ok(());
        }
        let number = self.latest_bill()?.map_or(0, |bill| bill.number).saturating_add(1);
        self.remember(|memory| memory.bill = Some(Note { number, amount, at: Whereabouts::Escrow }))
    }

    /// Carries on from wherever the bill was, before a crash too.
    pub(super) async fn move_bill(&mut self) -> Result<(), Stop> {
        while let Some(note) = self.memory.bill {
            match note.at {
                Whereabouts::Escrow => self.offer(note).await?,
                Whereabouts::Stacked | Whereabouts::Returned => self.report(note).await?,
                Whereabouts::Jammed => return self.await_staff(note),
            }
        }
        Ok(())
    }

    async fn offer(&mut self, note: Note) -> Result<(), Stop> {
        let (Note { number, amount, .. }, (table, seat)) = (note, self.place());
        self.reach("escrow", &format!("escrow {number} {}", dollars(amount))).await;
        let offer = v1::OfferBillRequest { table, seat, number, amount };
        let stage = match self.terminals.call(async |mut it| it.offer_bill(offer).await).await {
            Ok(bill) => read::<Bill, _>("bill", bill.into_inner())?.stage,
            Err(status) if matches!(status.code(), Code::Aborted | Code::InvalidArgument) => {
                return self.finish(&format!("refused {number}: {}", status.message()));
            }
            Err(status) => return Err(status.into()),
        };
        let at = match stage {
            BillStage::Refused { reason } => {
                return self.finish(&format!("refused {number}: {}", reason.sentence()));
            }
            // Staff have had their say while the emulator was down.
            BillStage::Stacked => Whereabouts::Stacked,
            BillStage::Returned => Whereabouts::Returned,
            BillStage::Held { .. } => {
                self.reach("held", &format!("held {number}")).await;
                match (take(&mut self.mishaps.jam), take(&mut self.mishaps.reject)) {
                    (true, _) => Whereabouts::Jammed,
                    (_, true) => Whereabouts::Returned,
                    _ => Whereabouts::Stacked,
                }
            }
        };
        let went = self.put(note, at)?;
        self.reach("moved", &went).await;
        Ok(())
    }

    /// The bill's moving and the record of it are one write, as a sensor would make them.
    fn put(&mut self, note: Note, at: Whereabouts) -> Result<String, Stop> {
        self.remember(|memory| {
            memory.bill = Some(Note { at, ..note });
            match at {
                Whereabouts::Stacked => memory.in_box = memory.in_box.saturating_add(note.amount),
                Whereabouts::Jammed => memory.fault = Some(Fault::Jam),
                Whereabouts::Escrow | Whereabouts::Returned => {}
            }
        })?;
        let went = match at {
            Whereabouts::Escrow => "escrow",
            Whereabouts::Jammed => "jammed",
            Whereabouts::Stacked => "stacked",
            Whereabouts::Returned => "returned",
        };
        Ok(format!("{went} {}", note.number))
    }

    async fn report(&mut self, Note { number, at, .. }: Note) -> Result<(), Stop> {
        let ((table, seat), stacked) = (self.place(), at == Whereabouts::Stacked);
        let end = v1::EndBillRequest { table, seat, number, stacked };
        let line = match self.terminals.call(async |mut it| it.end_bill(end).await).await {
            Ok(_) => format!("{} {number}", if stacked { "credited" } else { "uncredited" }),
            Err(status) if status.code() == Code::Aborted => {
                format!("disputed {number}: {}", status.message())
            }
            Err(status) => return Err(status.into()),
        };
        self.reach("ended", &format!("ended {number}")).await;
        self.finish(&line)
    }

    /// Whoever frees a jammed bill says where it went, and the emulator takes their word.
    fn await_staff(&mut self, note: Note) -> Result<(), Stop> {
        let at = match self
            .latest_bill()?
            .filter(|bill| bill.number == note.number)
            .map(|bill| bill.stage)
        {
            Some(BillStage::Stacked) => Whereabouts::Stacked,
            Some(BillStage::Returned) => Whereabouts::Returned,
            _ => return Ok(()),
        };
        let went = self.put(note, at)?;
        (self.say)(&went);
        Ok(())
    }

    fn finish(&mut self, line: &str) -> Result<(), Stop> {
        self.remember(|memory| memory.bill = None)?;
        (self.say)(line);
        Ok(())
    }
}
