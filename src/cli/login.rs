//! `boxman login`

use std::io::Write;

use anyhow::Result;
use boxman_console::WELCOME;
use boxman_engine::{LogName, floor};
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::{host::recover, install::Role};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Print a link that makes a login an administrator with a new password, with the administrator's bundle
    Recover {
        #[command(flatten)]
        bundle: Bundle,
        /// An existing login, or a new one
        login: LogName,
        /// Make it a manager, when none is left to approve one. This needs a floor host's own bundle
        #[arg(long)]
        manager: bool,
    },
}

pub(super) async fn run(Command::Recover { bundle, login, manager }: Command) -> Result<Verdict> {
    let (caller, role) = if manager {
        (Role::Floor, floor::Role::Manager)
    } else {
        (Role::Admin, floor::Role::Administrator)
    };
    let config = bundle.load_as(caller)?;
    let link = recover(&config.peers(caller).await?, login.as_str(), role).await?;
    writeln!(Out, "{}{WELCOME}{link}", config.console_origin())?;
    Ok(Verdict::Fine)
}
