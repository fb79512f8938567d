//! `boxman seat`: enrolling a seat, and trying it out by hand.

use std::{fs, io::Write, path::PathBuf, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use boxman_devices::{PrinterProtocol, ValidatorProtocol};
use boxman_engine::{Cents, LogName, Seat, Spot, floor::Device, table::Action};
use boxman_ledger::{Access, create_folder};
use boxman_proto::{read, v1};
use clap::Subcommand;
use tonic::Status;

use super::{Bundle, Out, Verdict};
use crate::{
    host::record_enrolment,
    install::{Authority, Caller, Credentials, LinkFile, Plugged, Role},
    tools::seat::SeatClient,
};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write the bundle that lets one device act for one seat, and revoke its earlier one, with the administrator's bundle
    Enrol {
        #[command(flatten)]
        bundle: Bundle,
        table: LogName,
        seat: Seat,
        /// A new folder for the seat's bundle
        out: PathBuf,
        /// The device has the seat's bill acceptor, and may report cash. Its bundle has a link.toml
        #[arg(long)]
        bills: bool,
        /// For that file: ebds or id-003, and its port
        #[arg(long, value_name = "PROTOCOL=PORT", requires = "bills")]
        validator: Option<Plugged<ValidatorProtocol>>,
        /// For that file: tcl or esc-pos, and its port
        #[arg(long, value_name = "PROTOCOL=PORT", requires = "bills")]
        printer: Option<Plugged<PrinterProtocol>>,
    },
    /// Do one thing at a seat, with that seat's bundle. On a live floor the money is real
    Try {
        #[command(flatten)]
        bundle: Bundle,
        #[command(subcommand)]
        step: Step,
    },
}

#[derive(Subcommand)]
pub(super) enum Step {
    /// Show the credit and the bets
    Look,
    /// Report a bill
    Bill { amount: Cents },
    /// Put in a voucher
    Voucher { number: String },
    /// Add to a stack
    Bet { spot: Spot, amount: Cents },
    /// Press Roll, and wait for the dice
    Roll,
    /// Cash out, and print the tickets
    Cashout,
}

pub(super) async fn run(command: Command) -> Result<Verdict> {
    match command {
        Command::Enrol { bundle, table, seat, out, bills, validator, printer } => {
            ensure!(!out.exists(), "{} exists already", out.display());
            let config = bundle.load_as(Role::Admin)?;
            // Whatever can fail comes before the earlier certificate is revoked.
            let (authority, peers) =
                (Authority::load(&config.tls())?, config.peers(Role::Admin).await?);
            create_folder(&out, Access::OwnerOnly)?;
            let device = Device { table: table.clone(), seat, takes_bills: bills };
            let recorded = record_enrolment(&peers, &device).await;
            config.write_seat(
                &authority,
                recorded.inspect_err(|_| drop(fs::remove_dir(&out)))?,
                &LinkFile { validator, printer },
                &out,
            )?;
            writeln!(Out, "{} is for seat {seat} of {table}.", out.display())?;
            Ok(Verdict::Fine)
        }
        Command::Try { bundle, step } => {
            attempt(&bundle, step).await.map_err(|error| match error.downcast::<Status>() {
                Ok(status) => anyhow!("{}", status.message()),
                Err(other) => other,
            })
        }
    }
}

async fn attempt(bundle: &Bundle, step: Step) -> Result<Verdict> {
    let config = bundle.load()?;
    let credentials = Credentials::new(&config.tls(), "seat");
    let Some(Caller::Seat(own)) = credentials.check()?.caller() else {
        bail!("{} is not a seat's certificate", credentials.file.display());
    };
    let terminals = config.dial_terminals(&credentials);
    let mut client = SeatClient::sit_at_any(&terminals, own.table.as_str(), own.seat)
        .await?
        .map_err(|refusal| anyhow!(refusal.sentence()))?;

    let round = client.table.round;
    let refusal = match &step {
        Step::Look => String::new(),
        Step::Bill { amount } => client.act(Action::BuyIn { amount: *amount }).await?.message,
        Step::Bet { spot, amount } => {
            client.act(Action::Bet { spot: *spot, amount: *amount }).await?.message
        }
        Step::Roll => client.act(Action::Roll).await?.message,
        Step::Cashout => client.act(Action::CashOut).await?.message,
        Step::Voucher { number } => {
            let redeemed = client.insert_voucher(number).await?;
            match (redeemed.result(), redeemed.claim) {
                (v1::redeemed::Result::Credited, _) => String::new(),
                (v1::redeemed::Result::NotFound, Some(claim)) => claim.message,
                (other, _) => format!("The voucher was not accepted: {other:?}."),
            }
        }
    };
    if !refusal.is_empty() {
        writeln!(Out, "{refusal}")?;
        return Ok(Verdict::Finding);
    }
    client.look().await?;
    let is_awaited = |table: &v1::TableView| {
        table.round == round && table.tilt.is_none() && table.outage.is_none()
    };
    while matches!(step, Step::Roll) && is_awaited(&client.table) {
        tokio::time::sleep(Duration::from_millis(50)).await;
        client.look().await?;
    }
    show(&client, &step)?;
    Ok(Verdict::Fine)
}

fn show(client: &SeatClient, step: &Step) -> Result<()> {
    let money = |cents| read::<Cents, _>("amount", cents).map(Cents::pretty);
    if let Some(tilt) = &client.table.tilt {
        writeln!(Out, "tilted: {tilt}")?;
    } else if let Some(outage) = &client.table.outage {
        writeln!(Out, "paused: {outage}")?;
    } else if let (Step::Roll, Some(dice)) = (step, client.table.history.last()) {
        writeln!(Out, "rolled {}-{}", dice.first, dice.second)?;
    }
    match (step, &client.tickets) {
        (Step::Cashout, None) => writeln!(
            Out,
            "Accounting cannot be reached. The money is safe, and its voucher will be issued."
        )?,
        (_, Some(tickets)) => {
            if let Some(voucher) = &tickets.voucher {
                writeln!(
                    Out,
                    "voucher {} for {}",
                    voucher.validation_number,
                    money(voucher.amount)?
                )?;
            }
            tickets
                .claim_number
                .iter()
                .try_for_each(|number| writeln!(Out, "claim ticket {number}"))?;
        }
        _ => writeln!(Out, "credit {}", money(client.player.credit)?)?,
    }
    for stack in &client.player.stacks {
        writeln!(Out, "{} {}", read::<Spot, _>("spot", stack.spot)?, money(stack.stake)?)?;
    }
    Ok(())
}
