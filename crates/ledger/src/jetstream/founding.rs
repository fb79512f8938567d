//! Whether a floor may be founded on empty streams.
//!
//! Streams are also empty after they have been lost, and a host that has never served cannot tell the
//! difference. So it needs a permit, which is a note that is lost along with them.

use boxman_engine::LogName;

use super::{Cluster, patiently, streams};
use crate::{LedgerError, Result};

/// The description of the floor's stream. Release 1 gave none, and wrote no permit.
pub(super) const NEEDS_PERMIT: &str = "A floor is founded here only by a permit.";
const ALLOWED: &str = "allowed";

fn subject() -> String {
    streams::note(&LogName::floor(), "founding")
}

impl Cluster {
    pub async fn permit_founding(&self, is_allowed: bool) -> Result<()> {
        self.save_note(subject(), if is_allowed { ALLOWED } else { "forbidden" }.into()).await
    }

    /// Leaves alone streams that have history, or that have been forbidden it.
    pub(super) async fn permit_founding_if_new(&self) -> Result<()> {
        if self.extent(&LogName::floor()).await?.end == 0 && self.permit().await?.is_none() {
            self.permit_founding(true).await?;
        }
        Ok(())
    }

    pub async fn may_found(&self) -> Result<bool> {
        if let Some(is_allowed) = self.permit().await? {
            return Ok(is_allowed);
        }
        let stream = streams::journal(&LogName::floor());
        let description = patiently(|| self.info(&stream)).await?.config.description;
        Ok(description.as_deref() != Some(NEEDS_PERMIT))
    }

    pub(crate) async fn check_founding(&self) -> Result<()> {
        let why = "the streams hold no floor, and none may be founded on them; bring it back with \
                   `boxman restore`, or allow a new one with `boxman cluster create --new-floor`";
        self.may_found().await?.then_some(()).ok_or_else(|| LedgerError::Setup(why.into()))
    }

    async fn permit(&self) -> Result<Option<bool>> {
        let subject = subject();
        let note = patiently(|| self.last(streams::NOTES, &subject)).await?;
        Ok(note.map(|note| note.payload == ALLOWED))
    }
}
