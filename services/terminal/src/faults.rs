//! What staff are told of each fault of a seat's acceptor and printer.

use boxman_proto::{tilts, v1::Fault};
use tonic::Status;

pub(crate) const LINK_LOST: &str = "The bill acceptor and printer are not answering.";
pub(crate) const PAPER_LOW: &str = "The ticket printer is low on paper.";

pub(crate) fn reason_for(fault: i32) -> Result<&'static str, Status> {
    Ok(match Fault::try_from(fault) {
        Ok(Fault::BillJam) => "A bill is jammed in the acceptor.",
        Ok(Fault::StackerFull) => tilts::BOX_FULL,
        Ok(Fault::Printer) => "The ticket printer cannot print.",
        Ok(Fault::BoxOut) => tilts::BOX_TAKEN_OUT,
        Ok(Fault::AcceptorOpen) => "The bill acceptor's head is open.",
        Ok(Fault::AcceptorFailed) => "The bill acceptor has failed.",
        Ok(Fault::AcceptorSilent) => {
            "The bill acceptor is not answering: check its power and cable."
        }
        Ok(Fault::Cheated) => "The bill acceptor reports an attempt to cheat it.",
        Ok(Fault::StrayPaper) => {
            "The acceptor has stacked paper that was not credited: look at the top of its box."
        }
        Ok(Fault::BillInDoubt) => {
            "The acceptor cannot say where a bill went: look in its path, and at the top of its box."
        }
        Ok(Fault::TicketInDoubt) => {
            "The acceptor cannot say where a ticket went: look in its path, and at the top of its box."
        }
        Ok(Fault::PaperOut) => "The ticket printer is out of paper.",
        Ok(Fault::PaperJam) => "The ticket printer is jammed.",
        Ok(Fault::PrinterOpen) => "The ticket printer is open.",
        Ok(Fault::PrinterSilent) => {
            "The ticket printer is not answering: check its power and cable."
        }
        Ok(Fault::Unspecified) | Err(_) => {
            return Err(Status::invalid_argument("fault: name a fault, or leave the field out"));
        }
    })
}
