//! `boxman device-emulator`

use std::{io::Write, time::Duration};

use anyhow::Result;
use boxman_devices::{
    PrinterProtocol, ValidatorProtocol,
    emulator::{Emulator, LINE_ORDERS, PRINTER_ORDERS, VALIDATOR_ORDERS},
};

use super::{
    Out, Verdict,
    emulators::{Input, Socket},
    note,
};
use crate::tools::device::{Device, PLUG_ORDER};

#[derive(clap::Args)]
#[command(after_help = format!("{LINE_ORDERS}\n{PLUG_ORDER}\n\n{VALIDATOR_ORDERS}\n\n{PRINTER_ORDERS}"))]
pub(super) struct Args {
    protocol: Protocol,
    #[command(flatten)]
    socket: Socket,
    /// How long paper takes to move from one place to the next, or a job to print
    #[arg(long, value_name = "MS", default_value_t = 500)]
    step_ms: u16,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Protocol {
    /// A validator
    Ebds,
    /// A validator
    #[value(name = "id-003", alias = "id003")]
    Id003,
    /// A ticket printer
    Tcl,
    /// A receipt printer
    #[value(alias = "escpos")]
    EscPos,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let step = Duration::from_millis(args.step_ms.into());
    let emulator = match args.protocol {
        Protocol::Ebds => Emulator::validator(ValidatorProtocol::Ebds, step),
        Protocol::Id003 => Emulator::validator(ValidatorProtocol::Id003, step),
        Protocol::Tcl => Emulator::printer(PrinterProtocol::Tcl, step),
        Protocol::EscPos => Emulator::printer(PrinterProtocol::EscPos, step),
    };
    let mut input = Input::new()?;
    let (plug, place) = args.socket.plug().await?;
    let mut device = Device::new(emulator, plug);
    writeln!(Out, "listening {place}")?;
    loop {
        tokio::select! {
            news = device.news() => news?.iter().try_for_each(|line| writeln!(Out, "{line}"))?,
            line = input.next() => match line {
                // The rest of the line may be a ticket's number.
                Some(line) if device.obey(&line)? => {
                    writeln!(Out, "ok {}", if line.starts_with("ticket") { "ticket" } else { &line })?;
                }
                Some(line) => note(format_args!("cannot read {line:.12}; --help lists the orders")),
                None => return Ok(Verdict::Fine),
            },
        }
    }
}
