//! A voucher printed again at the cage.

use askama::Template;
use boxman_proto::v1;
use boxman_ticket::Barcode;

use crate::{
    frame::Frame,
    show::{Figure, Words},
};

#[derive(Template)]
#[template(path = "ticket.html")]
pub(super) struct Ticket {
    pub frame: Frame,
    pub voucher: v1::PrintedVoucher,
    /// Why the cage's own printer did not print it.
    pub problem: Option<String>,
}

impl Ticket {
    fn barcode(&self) -> Option<Barcode> {
        Barcode::of(&self.voucher.validation_number)
    }

    fn number(&self) -> String {
        boxman_ticket::grouped(&self.voucher.validation_number)
    }

    fn words(&self) -> String {
        boxman_ticket::in_words(self.voucher.amount.unsigned_abs())
    }
}
