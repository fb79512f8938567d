//! Writes a run's ledger out as a data folder, and has the real audit replay it.

use std::path::Path;

use boxman_audit::Signatures;
use boxman_ledger::{
    Folder, checkpoint,
    journal::{FileJournal, Journal},
};

use crate::{
    Check,
    failure::{Checked, require},
    world::World,
};

pub(crate) fn audit(world: &World) -> Checked {
    let (report, entries) = (replay(world), world.model.lock().entries);
    let report = report.map_err(|error| Check::Audit.failed(format_args!("{error:#}")))?;
    if let Some(finding) = report.findings.first() {
        return Err(Check::Audit.failed(finding));
    }
    require!(report.entries == entries, Audit, "it read {} of {entries} entries", report.entries);
    Ok(())
}

fn replay(world: &World) -> anyhow::Result<boxman_audit::Report> {
    // Each commit is synced, which on a real disk would take longer than all the rest.
    let scratch = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir())?;
    tokio::runtime::Builder::new_current_thread()
        .build()?
        .block_on(write(world, scratch.path()))?;
    Ok(boxman_evidence::open(scratch.path())?.run(Signatures::Every, &|| {})?)
}

async fn write(world: &World, path: &Path) -> anyhow::Result<()> {
    let (folder, _claim) = Folder::claim(path)?;
    for post in world.posts() {
        checkpoint::save(&folder.checkpoints(&post.name), &post.checkpoints.lock())?;
        let journal = FileJournal::open(&folder.journal(&post.name))?;
        let commits = post.commits.stored.lock().clone();
        for (sequence, commit) in (0..).zip(commits) {
            journal.append(sequence, commit).await?;
        }
    }
    Ok(())
}
