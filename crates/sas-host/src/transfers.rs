//! Cashless transfers. One is booked only when its machine says how it ended.

use std::io;

use boxman_sas::fields::{Fields, Reader};

use crate::{Host, Shape, dollars};

pub(crate) const ALL: u64 = 9_999_999_999;
pub(crate) const SETS_CASH_OUTS: u8 = 1;
pub(crate) const CASH_OUTS_TO_HOST: u8 = 1 << 1;
pub(crate) const THEN_CASH_OUT: u8 = 1 << 3;

#[derive(Clone)]
pub(crate) struct Transfer {
    id: String,
    to_host: bool,
    cents: u64,
    flags: u8,
}

struct Report {
    status: u8,
    moved: u64,
    id: Vec<u8>,
}

impl Report {
    fn read(reply: &[u8]) -> Option<Self> {
        let mut reply = Reader(reply);
        let ([_, status, _, _], moved, _) = (reply.array()?, reply.bcd(5)?, reply.bytes(15)?);
        Some(Self { status, moved, id: reply.counted()?.to_vec() })
    }
}

fn why_not(status: u8) -> String {
    String::from(match status {
        0x83 => "the seat has not that much free",
        0x84 => "it is over the limit",
        0x87 => "the seat is empty, locked or stopped",
        0x93 => "that is not the seat's asset number",
        _ => return format!("status {status:02X}"),
    })
}

impl Host {
    /// Each later visit carries it on.
    pub(crate) fn begin_transfer(&mut self, address: u8, to_host: bool, cents: u64, flags: u8) {
        let id = format!("T{:012X}", self.luck.u64(..1 << 48));
        match &mut self.machine(address).transfer {
            Some(_) => self.say(address, "has a transfer that has not ended"),
            none => *none = Some(Transfer { id, to_host, cents, flags }),
        }
    }

    pub(crate) fn take_cash_out(&mut self, address: u8) {
        if self.machine(address).transfer.is_none() {
            self.begin_transfer(address, true, ALL, 0);
        }
    }

    /// It asks before it sends, so a transfer is sent again only if the machine never had it.
    pub(crate) async fn settle_transfer(&mut self, address: u8) -> io::Result<()> {
        let latest = Some(Fields::new().bytes(&[0xFF, 0]).counted());
        let reply = self.wire.ask(address, 0x72, latest, Shape::Counted).await?;
        let (Some(reply), Some(transfer)) = (reply, self.machine(address).transfer.clone()) else {
            return Ok(());
        };
        let Some(report) = Report::read(&reply).filter(|it| it.id == transfer.id.as_bytes()) else {
            return self.send(address, &transfer).await;
        };
        let line = match (report.status, transfer.to_host) {
            (0x40, _) => return Ok(()),
            (0x00 | 0x01, _) if transfer.cents == 0 => "done".into(),
            (0x00 | 0x01, true) => {
                self.books.received += report.moved;
                format!("{} has gone to the host", dollars(report.moved))
            }
            (0x00 | 0x01, false) => {
                self.books.sent += report.moved;
                format!("{} has gone to the seat", dollars(report.moved))
            }
            (status, _) => format!("refused the transfer: {}", why_not(status)),
        };
        self.machine(address).transfer = None;
        self.say(address, line);
        Ok(())
    }

    async fn send(&mut self, address: u8, transfer: &Transfer) -> io::Result<()> {
        let Transfer { id, to_host, cents, flags } = transfer;
        let Some(asset) = self.read_asset(address).await? else { return Ok(()) };
        let request = Fields::new().bytes(&[u8::from(*cents == ALL), 0, u8::from(*to_host) << 7]);
        let request = request.bcd(*cents, 5).zeros(10).byte(*flags).binary(asset, 4).zeros(20);
        let request = request.then(Fields::new().bytes(id.as_bytes()).counted()).zeros(9);
        self.wire.ask(address, 0x72, Some(request.counted()), Shape::Counted).await.map(drop)
    }
}
