//! Two sets of checkpoints against each other.

use boxman_engine::LogName;
use boxman_tlog::{
    Attestation,
    checkpoint::{Checkpoint, Verifier},
};

use crate::{Check, Finding};

/// With no entry at hand: whether each checkpoint in `new` is signed, and extends those in `old`.
///
/// Keys are those of `trusted`, or else of `old`, or else those that `new` declares.
pub fn compare(
    old: &Attestation,
    new: &Attestation,
    trusted: Option<&Attestation>,
) -> Vec<Finding> {
    let pinned = trusted.into_iter().chain([old]).find(|it| !it.keys.is_empty()).unwrap_or(new);
    let mut findings = Vec::new();
    // A new cabinet's logs have the keys of their roles, which the floor's other logs share.
    let of_role = |log: &LogName| {
        let role = |log: &LogName| log.as_str().trim_end_matches(char::is_numeric).to_owned();
        let kin = pinned.keys.iter().filter(|(other, _)| role(other) == role(log));
        kin.flat_map(|(_, keys)| keys.clone()).collect()
    };
    for (log, checkpoints) in &new.checkpoints {
        let keys: Vec<_> = pinned.keys.get(log).cloned().unwrap_or_else(|| of_role(log));
        let is_signed = |checkpoint: &Checkpoint| {
            keys.iter().any(|pinned| {
                let verifier = |key| Verifier { floor: pinned.floor, log: log.clone(), key };
                new.heirs([pinned.key])
                    .into_iter()
                    .any(|key| checkpoint.is_signed_by(&verifier(key)))
            })
        };
        if !checkpoints.iter().all(is_signed) {
            let message = "the checkpoint is not signed by the log's key, or by an heir of it";
            findings.push(Finding::new(Check::Trust, log, None, message));
        }
    }
    for held in old.checkpoints.values().flatten() {
        let latest = new.latest(&held.log).filter(|latest| latest.floor == held.floor);
        let top = |it: &Checkpoint| (it.size, it.root);
        let message = match latest.map(|it| (it.size, new.links(&held.log, top(held), top(it)))) {
            Some((_, Some(true))) => continue,
            None => crate::outside::MISSING.to_owned(),
            Some((size, _)) if size < held.size => {
                format!("{}: {size} entries", crate::outside::SHORTER)
            }
            Some((_, Some(false))) => crate::outside::REWRITTEN.to_owned(),
            Some((_, None)) => crate::outside::UNPROVEN.to_owned(),
        };
        findings.push(Finding::new(Check::History, &held.log, held.size.checked_sub(1), message));
    }
    findings
}
