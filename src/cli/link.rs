//! `boxman link`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use boxman_link::Link;
use tokio::{
    runtime::Builder,
    signal::unix::{SignalKind, signal},
};

use super::{Out, Verdict, note};
use crate::host::link;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The link's own file, which names its seats and their lines
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
}

/// With two threads, one can answer the host while the other works out a game's edges.
pub(super) fn run(args: &Args) -> Result<Verdict> {
    Builder::new_multi_thread().worker_threads(2).enable_all().build()?.block_on(serve(args))
}

async fn serve(args: &Args) -> Result<Verdict> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let (settings, places) = link::load(&args.config)?;
    let mut link = Link::start(settings, places).await?;
    link.addresses.iter().try_for_each(|address| writeln!(Out, "sas {address}"))?;
    tokio::select! {
        _ = interrupt.recv() => Ok(Verdict::Fine),
        _ = terminate.recv() => Ok(Verdict::Fine),
        failure = link.failure() => {
            note(failure);
            Ok(Verdict::Finding)
        }
    }
}
