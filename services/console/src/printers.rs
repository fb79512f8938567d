//! The cage's own printers: vouchers printed again, and a receipt for whatever moves cash.

use std::{collections::VecDeque, net::IpAddr, path::Path};

use boxman_devices::{Barcode, Kind, PrinterProtocol, Slip};
use boxman_engine::Moment;
use boxman_ledger::{Calendar, Mode};
use boxman_port::{Cable, PrinterSettings, Route};
use boxman_proto::v1;
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::{Visitor, show::Words, visit::Visit};

const FORMS_KEPT: usize = 64;

/// An ESC/POS printer in a host's configuration. It has either `serial` or `tcp`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CagePrinterSettings {
    serial: Option<std::path::PathBuf>,
    baud: Option<u32>,
    tcp: Option<String>,
    /// The addresses of the browsers beside it. With none, it prints for every browser that no other names.
    #[serde(default)]
    desks: Vec<IpAddr>,
}

pub struct CagePrinter {
    settings: PrinterSettings,
    route: Route,
    desks: Vec<IpAddr>,
    /// The latest forms that it has printed for, so that one which is sent twice prints once.
    forms: Mutex<VecDeque<u64>>,
}

impl CagePrinter {
    /// A path is taken from `folder`.
    pub fn new(settings: &CagePrinterSettings, folder: &Path) -> Result<Self, String> {
        let CagePrinterSettings { serial, baud, tcp, desks } = settings.clone();
        let (protocol, template) = (PrinterProtocol::EscPos, None);
        let settings = PrinterSettings { protocol, serial, baud, tcp, template }.within(folder);
        Ok(Self { route: settings.route()?, settings, desks, forms: Mutex::default() })
    }

    /// Gives what there is to add to a notice. An error is a sentence.
    async fn print(&self, form: u64, slip: Slip) -> Result<&'static str, String> {
        let mut forms = self.forms.lock().await;
        if forms.contains(&form) {
            return Ok("");
        }
        // The port is held only for the job, since other consoles may share the printer.
        let printed =
            Cable::new(self.route.clone()).print(&mut self.settings.spooler(), slip).await;
        let health = printed.map_err(|why| format!("The cage's printer {why}."))?;
        forms.truncate(FORMS_KEPT);
        forms.push_front(form);
        Ok(if health.is_paper_low { " The cage's printer is low on paper." } else { "" })
    }
}

impl Visit {
    /// Nothing if this desk has no printer.
    async fn print(
        &self,
        kind: Kind,
        fill: impl FnOnce(Slip, &Calendar) -> Slip,
    ) -> Option<Result<&'static str, String>> {
        let desk = self.parts.extensions.get::<Visitor>().map(|it| it.0.to_canonical());
        let own = self.printers.iter().find(|it| desk.is_some_and(|desk| it.desks.contains(&desk)));
        let printer = own.or_else(|| self.printers.iter().find(|it| it.desks.is_empty()))?;
        let floor = self.registry.latest().await.ok()?;
        let calendar = Calendar::new(&floor.gaming_day).ok()?;
        let (cashier, now) =
            (format!("Cage: {}", self.actor()), calendar.local(Moment(self.now())));
        let slip =
            fill(Slip::new(kind, &floor.settings.property, &cashier, now.datetime()), &calendar);
        let slip = if self.mode == Mode::Demo { slip.of_demo() } else { slip };
        Some(printer.print(self.fields.number("request").ok()?, slip).await)
    }

    pub async fn print_voucher(
        &self,
        voucher: &v1::PrintedVoucher,
    ) -> Option<Result<&str, String>> {
        let fill = |slip, calendar: &Calendar| {
            let local = |time| calendar.local(Moment(time)).datetime();
            Slip {
                barcode: Barcode::parse(&voucher.validation_number),
                cents: Some(voucher.amount.unsigned_abs()),
                machine: format!("{}, seat {}", voucher.table.title(), voucher.seat),
                time: local(voucher.issued),
                is_reprint: true,
                ..slip
            }
            .numbered(voucher.serial)
            .expiring(local(voucher.expires))
        };
        self.print(Kind::CashOut, fill).await
    }

    /// Gives the notice for a task that has moved cash. The task stands, whatever the printer does.
    pub async fn with_receipt(&self, what: &str, served: &v1::Served) -> String {
        let note = format!("{what}. {}", served.message);
        let serial = served.account.map(|it| format!("Account {it}")).unwrap_or_default();
        match self.print(Kind::Receipt, |slip, _| Slip { note, serial, ..slip }).await {
            None => served.message.clone(),
            Some(Ok(warning)) => format!("{} Its receipt is printed.{warning}", served.message),
            Some(Err(why)) => format!("{} It has no receipt. {why}", served.message),
        }
    }
}
