//! `boxman key`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use boxman_ledger::{Folder, Keys};
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::{
    host::keys::{Found, KeyFile, Marks, keys_in},
    install::{Config, Role},
};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Give a role a new signing key, on one of its own hosts
    Rotate {
        #[command(flatten)]
        bundle: Bundle,
        role: Role,
    },
    /// Check this host's keys and secrets against the ledger, and copy them
    Backup {
        #[command(flatten)]
        bundle: Bundle,
        /// A folder, which other hosts' keys may share. It will hold secrets
        out: PathBuf,
    },
    /// Name each key or secret that is missing from some folders, or does not fit a ledger
    Check {
        /// A backup, a data folder or a boxman.toml
        ledger: PathBuf,
        /// Folders of keys, bundles or backups. The ledger's own is looked in if none is given
        folders: Vec<PathBuf>,
    },
}

pub(super) async fn run(command: Command) -> Result<Verdict> {
    match command {
        Command::Rotate { bundle, role } => rotate(&bundle, role),
        Command::Backup { bundle, out } => backup(&bundle.load()?, &Keys(out)).await,
        Command::Check { ledger, folders } => check(&ledger, &folders).await,
    }
}

async fn backup(config: &Config, out: &Keys) -> Result<Verdict> {
    let (files, keys) = (KeyFile::of(&config.roles), config.keys());
    ensure!(!files.is_empty(), "none of the roles of {} has a key or a secret", config.host);
    if report(&Marks::of_bundle(config).await?, &files, std::slice::from_ref(&keys))?
        == Verdict::Finding
    {
        writeln!(Out, "Nothing was copied.")?;
        return Ok(Verdict::Finding);
    }
    files.iter().try_for_each(|file| file.copy(&keys, out))?;
    writeln!(
        Out,
        "Copied them to {}, and read them back. Guard it as you do the host.",
        out.0.display()
    )?;
    if let lacking @ [_, ..] = &out.lacking()[..] {
        writeln!(Out, "Other hosts have {}.", lacking.join(", "))?;
    }
    Ok(Verdict::Fine)
}

async fn check(ledger: &Path, folders: &[PathBuf]) -> Result<Verdict> {
    let given = folders.iter().map(|folder| keys_in(folder)).collect::<Result<Vec<_>>>()?;
    let (marks, own) = if ledger.is_file() {
        let config = Config::load(ledger)?;
        (Marks::of_bundle(&config).await?, config.keys())
    } else {
        let folder = Folder::existing(ledger)?;
        (Marks::of_folder(&folder).await, folder.keys())
    };
    report(&marks, &KeyFile::all(), &if given.is_empty() { vec![own] } else { given })
}

fn report(marks: &Marks, files: &[KeyFile], folders: &[Keys]) -> Result<Verdict> {
    let mut is_fine = true;
    for &file in files {
        let found = marks.find(file, folders);
        is_fine &= matches!(found, Found::Fits(..));
        match found {
            Found::Fits(keys, how) => {
                writeln!(Out, "ok      {}: {how}", file.path(&keys).display())?
            }
            Found::Wrong(why) => writeln!(Out, "FAILED  {why:#}")?,
            Found::Missing => writeln!(Out, "FAILED  {file} is missing")?,
        }
    }
    Ok(Verdict::fine_if(is_fine))
}

fn rotate(bundle: &Bundle, role: Role) -> Result<Verdict> {
    let (keys, kind) = (
        bundle.load_as(role)?.keys(),
        role.kind().with_context(|| format!("the {role} role signs nothing"))?,
    );
    writeln!(Out, "The new {role} key is {:?}.", keys.rotate(kind)?)?;
    writeln!(
        Out,
        "Copy {} to the role's other hosts, restart them one at a time, and run `boxman key backup` again.",
        keys.key_file(kind).display()
    )?;
    Ok(Verdict::Fine)
}
