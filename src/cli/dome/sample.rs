//! `boxman rng-sample`

use std::io::{self, BufWriter, ErrorKind, Write};

use anyhow::Result;
use boxman_dice::Software;

use crate::cli::Verdict;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(in crate::cli) struct Args {
    /// Write this many throws, as two faces on a line
    #[arg(long, value_name = "N")]
    rolls: Option<u64>,
    /// Write this many of the raw bytes that faces are made from
    #[arg(long, value_name = "N")]
    bytes: Option<u64>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    match write(args) {
        // A test suite closes the pipe once it has had enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Verdict::Fine),
    }
}

fn write(args: &Args) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for _ in 0..args.rolls.unwrap_or(0) {
        let dice = Software::throw().map_err(io::Error::other)?;
        writeln!(out, "{} {}", dice.first.get(), dice.second.get())?;
    }
    let (mut left, mut block) = (args.bytes.unwrap_or(0), vec![0; 1 << 16]);
    while left > 0 {
        block.truncate(left.try_into().unwrap_or(usize::MAX));
        Software::fill(&mut block).map_err(io::Error::other)?;
        out.write_all(&block)?;
        left -= block.len() as u64;
    }
    out.flush()
}
