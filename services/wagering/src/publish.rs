//! A table's events on NATS, for other systems. They are a convenience: the journal is the record.

use std::collections::BTreeMap;

use boxman_engine::table::Table;
use boxman_ledger::Log;
use boxman_proto::v1::{self, table_event::Kind};
use futures_util::TryStreamExt;
use prost::Message;

fn topic(event: &v1::TableEvent) -> Option<&'static str> {
    use Kind::*;
    match event.kind.as_ref()? {
        BetsClosed(_) | Rolled(_) | Voided(_) => Some("rolls"),
        Won(_) | Lost(_) | Returned(_) | Refunded(_) => Some("settlements"),
        BoughtIn(_) | TransferApplied(_) | TransferRejected(_) | TransferredOut(_)
        | CreditCancelled(_) | HandpayLocked(_) | HandpayPaid(_) => Some("money"),
        Tilted(_) | TiltCleared(_) | SeatTilted(_) | SeatTiltCleared(_) => Some("alarms"),
        _ => None,
    }
}

/// Publishes each entry from `start` on, once it is durable. Ends when the log or the connection does.
pub(crate) async fn publish(log: Log<Table>, start: u64, nats: async_nats::Client) -> Option<()> {
    let (mut entries, mut since) = (log.follow(start), BTreeMap::new());
    loop {
        let Some(update) = boxman_proto::update(entries.try_next().await.ok()??).ok()? else {
            continue;
        };
        let mut by_topic = BTreeMap::<_, Vec<_>>::new();
        for event in update.events {
            if let Some(topic) = topic(&event) {
                by_topic.entry(topic).or_default().push(event);
            }
        }
        for (topic, events) in by_topic {
            let message = v1::Published {
                table: log.name().to_string(),
                since: since.insert(topic, update.index + 1).unwrap_or(start),
                update: Some(v1::Update { index: update.index, time: update.time, events }),
            };
            nats.publish(
                format!("boxman.events.{}.{topic}", log.name()),
                message.encode_to_vec().into(),
            )
            .await
            .ok()?;
        }
    }
}
