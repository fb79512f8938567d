//! `boxman key`

use std::io::Write;

use anyhow::{Context, Result};
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::install::Role;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Give a role a new signing key, on one of its own hosts
    Rotate {
        #[command(flatten)]
        bundle: Bundle,
        role: Role,
    },
}

pub(super) fn run(Command::Rotate { bundle, role }: Command) -> Result<Verdict> {
    let (keys, kind) = (
        bundle.load_as(role)?.keys(),
        role.kind().with_context(|| format!("the {role} role signs nothing"))?,
    );
    writeln!(Out, "The new {role} key is {:?}.", keys.rotate(kind)?)?;
    writeln!(
        Out,
        "Copy {} to the role's other hosts, and then restart them one at a time.",
        keys.key_file(kind).display()
    )?;
    Ok(Verdict::Fine)
}
