//! Where a reader of several journals stops in each.

use std::{collections::BTreeMap, fmt::Write, fs, io::ErrorKind, path::Path};

use boxman_engine::LogName;
use futures_util::future::try_join_all;

use crate::{
    LedgerError, Result,
    disk::{self, Access, At},
    jetstream::Cluster,
};

/// Journals on different machines cannot be read at one instant, so their ends are taken twice.
/// Whatever any journal held at the first pass, its causes are within every journal's second.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct End {
    pub settled: u64,
    pub commits: u64,
}

impl End {
    pub fn exactly(commits: u64) -> Self {
        Self { settled: commits, commits }
    }
}

pub type Cut = BTreeMap<LogName, End>;

impl Cluster {
    pub async fn cut(&self, partitions: &[LogName]) -> Result<Cut> {
        let floor = self.journal(&LogName::floor());
        let ends = || try_join_all(partitions.iter().map(|partition| self.extent(partition)));
        loop {
            let listed = floor.end().await?;
            let (first, second) = (ends().await?, ends().await?);
            // The list of logs changes rarely, and has to be right for all of the cut.
            if floor.end().await? == listed {
                let ends = first
                    .into_iter()
                    .zip(second)
                    .map(|(first, second)| End { settled: first.end, commits: second.end });
                return Ok(partitions.iter().cloned().zip(ends).collect());
            }
        }
    }
}

pub(crate) fn save(path: &Path, cut: &Cut) -> Result<()> {
    let mut text = String::new();
    for (partition, End { settled, commits }) in cut {
        let _ = writeln!(text, "{partition} {settled} {commits}");
    }
    disk::replace(path, text.as_bytes(), Access::Anyone)
}

pub(crate) fn load(path: &Path) -> Result<Option<Cut>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.at(path)?,
    };
    let row = |line: &str| {
        let mut words = line.split(' ');
        Some((
            words.next()?.parse().ok()?,
            End { settled: words.next()?.parse().ok()?, commits: words.next()?.parse().ok()? },
        ))
    };
    let cut = text.lines().map(row).collect::<Option<_>>();
    cut.map(Some).ok_or_else(|| LedgerError::Damaged {
        path: path.to_owned(),
        offset: 0,
        why: "this is not a cut".into(),
    })
}
