//! Whether the dice service answers, and which of its domes are tilted.
//!
//! One call serves every table, so a large floor is watched as closely as a small one.

use std::{
    convert::Infallible,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use boxman_proto::{v1, v1::dice_client::DiceClient};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};
use tonic::transport::Channel;

pub(crate) const PERIOD: Duration = Duration::from_millis(250);
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);
/// A restart or a lost call is over sooner, and should pause no table.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    #[default]
    Answers,
    /// No bets close, since they could not be taken down again until the dice came.
    InDoubt,
    /// Tables pause.
    Away,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct News {
    pub reach: Reach,
    /// As last heard.
    pub tilted: Vec<String>,
    pub open: Vec<String>,
}

pub(crate) struct DiceWatch {
    pub channel: Channel,
    pub news: watch::Sender<News>,
    /// A service that is too busy to answer this watch in time may still be throwing dice.
    pub has_thrown: AtomicBool,
}

impl DiceWatch {
    pub fn new(channel: Channel) -> Self {
        Self { channel, news: watch::Sender::default(), has_thrown: AtomicBool::new(false) }
    }

    pub async fn run(&self) -> Infallible {
        let (mut dice, mut silent_since) = (DiceClient::new(self.channel.clone()), None);
        loop {
            let asked = Instant::now();
            self.has_thrown.store(false, Relaxed);
            let answer = timeout(PATIENCE, dice.list_tilted(v1::ListTiltedRequest {})).await;
            let tilted = answer.ok().and_then(Result::ok).map(tonic::Response::into_inner);
            let is_heard = tilted.is_some() || self.has_thrown.load(Relaxed);
            silent_since = (!is_heard).then(|| silent_since.unwrap_or(asked));
            self.tell(silent_since, tilted);
            sleep(PERIOD).await;
        }
    }

    fn tell(&self, silent_since: Option<Instant>, tilted: Option<v1::ListTiltedResponse>) {
        self.news.send_if_modified(|old| {
            let reach = match silent_since {
                None => Reach::Answers,
                Some(since) if old.reach == Reach::Away || since.elapsed() >= GRACE => Reach::Away,
                Some(_) => Reach::InDoubt,
            };
            if reach == Reach::Away && old.reach != Reach::Away {
                tracing::error!("the dice service does not answer, so these tables pause");
            }
            let new = match tilted {
                Some(v1::ListTiltedResponse { domes, open }) => News { reach, tilted: domes, open },
                None => News { reach, ..old.clone() },
            };
            std::mem::replace(old, new) != *old
        });
    }
}
