//! The emulator's printer, whose paper is a line of text for each ticket.

use std::{future::pending, mem::take};

use boxman_ledger::random;
use boxman_proto::v1;
use tonic::Streaming;

use super::{Emulator, Stop, dollars, memory::Fault};

/// Gives nothing if the stream has broken.
pub(super) async fn next(jobs: &mut Option<Streaming<v1::PrintJob>>) -> Option<v1::PrintJob> {
    match jobs {
        Some(jobs) => jobs.message().await.ok().flatten(),
        None => pending().await,
    }
}

fn papers(job: v1::PrintJob) -> Vec<String> {
    let v1::Tickets { voucher, claim_number, property, .. } = job.tickets.unwrap_or_default();
    let voucher = voucher.map(|voucher| {
        let mark = if voucher.reprints > 0 {
            format!(", REPRINT {}", voucher.reprints)
        } else {
            String::new()
        };
        let (number, amount) = (voucher.validation_number, dollars(voucher.amount));
        format!("voucher {number} {amount}, {property}, no. {}{mark}", voucher.serial)
    });
    let claim =
        claim_number.map(|number| format!("claim {number}, {property}, session {}", job.session));
    let slips = job.handpays.iter().map(|handpay| {
        format!(
            "handpay {} {}, {property}, session {}",
            handpay.number,
            dollars(handpay.amount),
            job.session
        )
    });
    voucher.into_iter().chain(claim).chain(slips).collect()
}

impl Emulator {
    pub(super) async fn watch_jobs(&mut self) -> Result<(), Stop> {
        let is_ready = self.jobs.is_none() && self.memory.fault != Some(Fault::Printer);
        if let Some(from_index) = self.memory.from_index.filter(|_| is_ready) {
            let ((table, seat), reprint) = (self.place(), self.memory.reprint);
            let request = v1::WatchPrintJobsRequest { table, seat, from_index, reprint };
            let jobs = self.terminals.call(async |mut it| it.watch_print_jobs(request).await);
            self.jobs = Some(jobs.await?.into_inner());
        }
        Ok(())
    }

    /// The job is marked as begun before any paper moves, so no second copy goes unrecorded.
    pub(super) async fn print(&mut self, job: v1::PrintJob) -> Result<(), Stop> {
        let (index, reprint) = (job.index, u64::from_le_bytes(random()?));
        self.remember(|memory| (memory.from_index, memory.reprint) = (Some(index), Some(reprint)))?;
        self.reach("printing", &format!("printing {index}")).await;
        if take(&mut self.mishaps.tear) {
            self.jobs = None;
            self.remember(|memory| memory.fault = Some(Fault::Printer))?;
            (self.say)(&format!("torn {index}"));
            return Ok(());
        }
        papers(job).iter().for_each(|paper| (self.say)(paper));
        self.remember(|memory| (memory.from_index, memory.reprint) = (Some(index + 1), None))?;
        (self.say)(&format!("printed {index}"));
        Ok(())
    }
}
