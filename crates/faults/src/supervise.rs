//! Starting a long-lived task again when it fails.

use std::{
    convert::Infallible,
    fmt::{self, Display},
    future::poll_fn,
    pin::pin,
    time::Duration,
};

use futures_util::FutureExt;
use tokio::time::sleep;

use crate::{Fault, Kind, catch, caught, trip};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A task that has run for this long since it failed has come right.
const PROBATION: Duration = Duration::from_secs(10);

/// Work that remembers nothing which it could not read again, so that it can start afresh at any moment.
pub struct Task {
    name: &'static str,
    subject: String,
}

/// Adds to the count of a task's failures. An alert sees it rise only if it has been served at zero.
pub fn count_failure(task: &'static str, count: u64) {
    failures_of(task).increment(count);
}

fn failures_of(task: &'static str) -> metrics::Counter {
    metrics::counter!("boxman_task_failures_total", "task" => task)
}

/// Runs a check once, on a thread of its own. If it panics or gets no thread, that is logged and counted.
pub fn on_thread(task: &'static str, check: impl FnOnce() + Send + 'static) {
    let failures = failures_of(task);
    failures.increment(0);
    let failed = move |why: &dyn Display| {
        tracing::error!("the {task} task has failed, and will be run at the next start: {why}");
        failures.increment(1);
    };
    let report = failed.clone();
    let run = move || catch(check).unwrap_or_else(|panic| report(&panic));
    if let Err(error) = std::thread::Builder::new().name(task.into()).spawn(run) {
        failed(&error);
    }
}

impl Task {
    /// The name labels a metric, so there are few.
    pub fn new(name: &'static str) -> Self {
        count_failure(name, 0);
        Self { name, subject: String::new() }
    }

    /// Which table, dome or post it works for.
    #[must_use]
    pub fn of(self, subject: impl Display) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    /// Gives what the work ends with, and starts it again after each panic.
    pub async fn run<T, Work: Future<Output = T>>(self, mut start: impl FnMut() -> Work) -> T {
        self.persist(|| start().map(Ok::<T, Infallible>)).await
    }

    /// The same, and after each error too.
    pub async fn persist<T, E: Display, Work: Future<Output = Result<T, E>>>(
        self,
        mut start: impl FnMut() -> Work,
    ) -> T {
        let (mut fault, mut pause) = (None, FIRST_PAUSE);
        loop {
            let why = {
                let mut work = pin!(start());
                let mut attempt = pin!(caught(poll_fn(|context| {
                    trip(self.name, &self.subject);
                    work.as_mut().poll(context)
                })));
                let mut probation = pin!(sleep(PROBATION));
                loop {
                    tokio::select! {
                        biased;
                        ended = &mut attempt => match ended {
                            Ok(Ok(value)) => return value,
                            Ok(Err(error)) => break error.to_string(),
                            Err(panic) => break panic.to_string(),
                        },
                        () = &mut probation, if fault.is_some() => {
                            (fault, pause) = (None, FIRST_PAUSE);
                        }
                    }
                }
            };
            tracing::error!("{self} has failed, and will be started again: {why}");
            count_failure(self.name, 1);
            fault = Some(Fault::new(Kind::Task, &self, why));
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

impl Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject.as_str() {
            "" => write!(f, "the {} task", self.name),
            subject => write!(f, "the {} task of {subject}", self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use tokio::time::Instant;

    use super::*;
    use crate::current;

    #[tokio::test(start_paused = true)]
    async fn a_task_starts_again_ever_more_slowly_and_is_listed_until_it_has_run_for_a_while() {
        let (began, starts) = (Instant::now(), RefCell::new(Vec::new()));
        let work = || async {
            starts.borrow_mut().push(began.elapsed().as_millis());
            let count = starts.borrow().len();
            assert!(count != 1, "the first");
            if count < 4 {
                return Err("an error");
            }
            let listed = current();
            sleep(PROBATION * 2).await;
            Ok((listed, current()))
        };
        let (at_first, later) = Task::new("counting").of("table-1").persist(work).await;
        assert_eq!(*starts.borrow(), [0, 250, 750, 1750]);
        assert_eq!(at_first, [("the counting task of table-1".into(), "an error".into())]);
        assert_eq!(later, []);
    }
}
