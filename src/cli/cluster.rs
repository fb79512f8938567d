//! `boxman cluster`: the administrator's work on JetStream.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use boxman_audit::{Audit, Report, Signatures};
use boxman_engine::LogName;
use boxman_ledger::{
    Cut, Folder, LedgerError, all_partitions, checkpoint, jetstream::Cluster, journal::Reader,
};
use clap::Subcommand;
use futures_util::TryStreamExt;

use super::{Bundle, Out, Verdict, audit, evidence::Home, note};
use crate::install::{Config, Role, has_floor, note_floor};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Make the floor's streams, once NATS is running
    Create {
        #[command(flatten)]
        bundle: Bundle,
        /// They are for `boxman restore`, so let no host found a new floor on them
        #[arg(long)]
        for_restore: bool,
        /// Let a new floor be founded, though this bundle has made streams before
        #[arg(long, conflicts_with = "for_restore")]
        new_floor: bool,
    },
    /// Move a stopped single-process floor onto new streams, before any service has started
    Import {
        #[command(flatten)]
        bundle: Bundle,
        /// Its data folder
        data: PathBuf,
    },
    /// Drop from JetStream what the archive holds and an audit has passed
    Trim {
        #[command(flatten)]
        bundle: Bundle,
        /// The archive's folder
        archive: PathBuf,
        /// How many of each partition's latest archived commits stay in JetStream
        #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..))]
        keep: u64,
    },
}

pub(super) async fn run(command: Command) -> Result<Verdict> {
    let (Command::Create { bundle, .. }
    | Command::Import { bundle, .. }
    | Command::Trim { bundle, .. }) = &command;
    let config = bundle.load_as(Role::Admin)?;
    let (cluster, replicas) =
        (config.cluster(Role::Admin).await?, config.nats.as_ref().map_or(1, |nats| nats.replicas));
    match command {
        Command::Create { for_restore, new_floor, .. } => {
            let permit = (for_restore || new_floor).then_some(new_floor);
            create(&cluster, &config, replicas, permit).await
        }
        Command::Import { data, .. } => import(&cluster, config, &data).await,
        Command::Trim { archive, keep, .. } => trim(&cluster, &archive, keep).await,
    }
}

/// Unless `permit` says otherwise, only a bundle's first streams may have a floor founded on them.
async fn create(
    cluster: &Cluster,
    config: &Config,
    replicas: usize,
    permit: Option<bool>,
) -> Result<Verdict> {
    let (partitions, has_floor) = (all_partitions(), has_floor(config.folder()));
    if permit.is_some() || has_floor {
        cluster.create_streams_again(&partitions, replicas).await?;
    } else {
        cluster.create_streams(&partitions, replicas).await?;
    }
    let is_empty = cluster.extent(&LogName::floor()).await?.end == 0;
    if let Some(is_allowed) = permit {
        ensure!(is_empty, "these streams hold a floor already");
        cluster.permit_founding(is_allowed).await?;
    }
    cluster.check(&partitions, replicas).await?;
    if !has_floor && let Err(error) = note_floor(config.folder()) {
        note(format_args!(
            "WARNING {error}. Without that file, this command would allow a new floor if the streams were lost."
        ));
    }
    writeln!(Out, "The streams are ready, with {replicas} replicas.")?;
    if is_empty && cluster.may_found().await? {
        writeln!(Out, "They are empty, and the floor role will found a new floor on them.")?;
    } else if is_empty {
        writeln!(
            Out,
            "They are empty, and wait for `boxman restore` or `boxman cluster import`. For a new floor, add --new-floor."
        )?;
    }
    Ok(Verdict::Fine)
}

/// Prints the report of an audit that fails.
pub(super) async fn passed(audit: Audit) -> Result<Option<Report>> {
    let report = audit::complete(audit, Signatures::Enough).await?;
    if !report.ok {
        audit::print(&report)?;
    }
    Ok(report.ok.then_some(report))
}

/// Publishes a folder's journals, as far as the cut.
pub(super) async fn fill(cluster: &Cluster, folder: &Folder, cut: &Cut) -> Result<()> {
    for (partition, end) in cut.iter().filter(|(_, end)| end.commits > 0) {
        let (journal, mut reader) =
            (cluster.journal(partition), Reader::open(&folder.journal(partition), 0)?);
        // A commit that is there already is accepted, so an import that broke off can be run again.
        for sequence in 0..end.commits {
            match journal.append(sequence, reader.expect_commit()?).await {
                Err(LedgerError::Fenced(_)) => anyhow::bail!(
                    "the cluster's {partition} holds another history; import needs streams that no service has used"
                ),
                appended => appended?,
            }
        }
    }
    Ok(())
}

async fn import(cluster: &Cluster, config: Config, data: &Path) -> Result<Verdict> {
    Folder::existing(data)?;
    let (folder, _claim) = Folder::claim(data)?;
    let Some(before) = passed(boxman_evidence::open(data)?).await? else {
        return Ok(Verdict::Finding);
    };
    let cut = folder.cut(&folder.partitions()?).into_iter().map(|(name, end)| Ok((name, end?)));
    let cut = cut.collect::<Result<Cut>>()?;
    fill(cluster, &folder, &cut).await?;
    // Only now, so that an import onto streams in use cannot overwrite their private store.
    Home::Folder(data.to_owned()).copy_private(&Home::cluster(config)?).await?;
    for partition in cut.keys() {
        cluster
            .save_checkpoints(partition, &checkpoint::load(&folder.checkpoints(partition))?)
            .await?;
    }
    let Some(after) = passed(boxman_evidence::open_cluster(cluster).await?).await? else {
        return Ok(Verdict::Finding);
    };
    ensure!(
        (after.entries, &after.money) == (before.entries, &before.money),
        "the cluster does not hold just what {} does",
        data.display()
    );
    folder.mark_moved()?;
    writeln!(Out, "Moved {} entries, and audited them on the cluster.", after.entries)?;
    writeln!(Out, "{} can still be audited, but not served.", data.display())?;
    Ok(Verdict::Fine)
}

async fn trim(cluster: &Cluster, archive: &Path, keep: u64) -> Result<Verdict> {
    let folder = Folder::existing(archive)?;
    // Taken first, so that the audit covers at least this much.
    let cut = folder.cut(&all_partitions());
    if passed(boxman_evidence::open(archive)?).await?.is_none() {
        return Ok(Verdict::Finding);
    }
    for (partition, end) in cut {
        let (start, until) =
            (cluster.extent(&partition).await?.start, end?.settled.saturating_sub(keep));
        if until > start {
            let (mut held, mut archived) = (
                cluster.journal(&partition).follow(start),
                Reader::open(&folder.journal(&partition), start)?,
            );
            let mut parts = Vec::new();
            for sequence in start..until {
                let commit = held.try_next().await?.context("the stream has ended")?;
                ensure!(
                    commit == archived.expect_commit()?,
                    "commit {sequence} of {partition} is not the archive's, so it was not trimmed"
                );
                parts.extend(cluster.parts_of(&partition, &commit));
            }
            cluster.trim(&partition, until, parts).await?;
        }
        writeln!(Out, "{partition}: trimmed {} commits", until.saturating_sub(start))?;
    }
    Ok(Verdict::Fine)
}
