//! `boxman certificate`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::install::{Authority, Role};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Issue the certificates of some bundles again, with the administrator's bundle
    Renew {
        #[command(flatten)]
        bundle: Bundle,
        #[arg(required = true)]
        bundles: Vec<PathBuf>,
    },
}

pub(super) fn run(Command::Renew { bundle, bundles }: Command) -> Result<Verdict> {
    let authority = Authority::load(&bundle.load_as(Role::Admin)?.tls())?;
    for bundle in bundles {
        for renewed in authority.renew(&bundle.join("tls"))? {
            writeln!(Out, "Renewed {}", renewed.file.display())?;
        }
    }
    Ok(Verdict::Fine)
}
