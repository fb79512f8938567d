//! Argon2id, off the async threads and a few at a time, so that guessing cannot starve the floor.

use std::sync::Arc;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use tonic::Status;

use crate::Result;

/// Each takes a core and 19 MiB.
const AT_ONCE: usize = 2;
const MOST_WAITING: usize = 64;
const LENGTHS: std::ops::RangeInclusive<usize> = 12..=128;

pub(crate) struct Passwords {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Passwords {
    pub fn new() -> Self {
        Self { running: Arc::new(Semaphore::new(AT_ONCE)), waiting: Semaphore::new(MOST_WAITING) }
    }

    /// Gives a PHC string, which has the salt and the costs in it.
    pub async fn hash(&self, password: String) -> Result<String> {
        let hash = move || {
            Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())
        };
        self.run(hash)
            .await?
            .map_err(|error| Status::internal(format!("the password cannot be hashed: {error}")))
    }

    /// With no hash it does as much work, so that the time does not tell which logins exist.
    pub async fn verify(&self, password: String, hash: Option<String>) -> Result<bool> {
        match hash {
            Some(hash) => {
                self.run(move || {
                    Argon2::default().verify_password(password.as_bytes(), hash.as_str()).is_ok()
                })
                .await
            }
            None => self.hash(password).await.map(|_| false),
        }
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let busy = || {
            Status::resource_exhausted("too many passwords are being checked; try again shortly")
        };
        let _place = self.waiting.try_acquire().map_err(|_| busy())?;
        let turn = Arc::clone(&self.running).acquire_owned().await.map_err(|_| busy())?;
        // The turn goes with the work, which carries on even if the caller hangs up.
        let done = tokio::task::spawn_blocking(move || (work(), turn).0).await;
        done.map_err(|_| Status::unavailable("the floor is stopping"))
    }
}

pub(crate) fn check_new(field: &str, password: &str) -> Result<()> {
    if LENGTHS.contains(&password.chars().count()) {
        return Ok(());
    }
    let (least, most) = LENGTHS.into_inner();
    Err(Status::invalid_argument(format!("{field}: choose one of {least} to {most} characters")))
}
