//! Trying again for as long as a failure may pass. The attempt has to be safe to repeat.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio::time::Instant;

#[derive(Debug, Clone, Copy)]
pub struct Retry {
    first: Duration,
    slowest: Duration,
    patience: Duration,
}

impl Retry {
    /// Without end, and with this pause between attempts.
    pub const fn every(pause: Duration) -> Self {
        Self { first: pause, slowest: pause, patience: Duration::MAX }
    }

    /// Doubles the pause each time, up to `slowest`.
    #[must_use]
    pub const fn slowing_to(self, slowest: Duration) -> Self {
        Self { slowest, ..self }
    }

    /// An attempt that fails after this long is the last.
    #[must_use]
    pub const fn up_to(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Gives the first success, the first failure that will not pass, or the last.
    pub async fn run<T, E, Attempt: Future<Output = Result<T, E>>>(
        self,
        attempt: impl FnMut() -> Attempt,
        mut may_pass: impl FnMut(&E) -> bool,
    ) -> Result<T, E> {
        let pauses =
            ExponentialBuilder::new().with_min_delay(self.first).with_max_delay(self.slowest);
        let started = Instant::now();
        let goes_on = |failure: &E| may_pass(failure) && started.elapsed() < self.patience;
        attempt.retry(pauses.without_max_times()).when(goes_on).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which each attempt was made. Each fails with its number, and 5 does not pass.
    async fn attempts(retry: Retry) -> Vec<u64> {
        let (started, mut seconds) = (Instant::now(), Vec::new());
        let attempt = || {
            seconds.push(started.elapsed().as_secs());
            std::future::ready(Err::<(), _>(seconds.len()))
        };
        let last = retry.run(attempt, |&number| number != 5).await;
        assert_eq!(last, Err(seconds.len()));
        seconds
    }

    #[tokio::test(start_paused = true)]
    async fn it_goes_on_until_its_patience_ends_or_a_failure_will_not_pass() {
        let [one, two, three] = [1, 2, 3].map(Duration::from_secs);
        assert_eq!(attempts(Retry::every(one)).await, [0, 1, 2, 3, 4]);
        assert_eq!(attempts(Retry::every(one).up_to(two)).await, [0, 1, 2]);
        assert_eq!(attempts(Retry::every(one).slowing_to(three)).await, [0, 1, 3, 6, 9]);
    }
}
