//! `boxman ledger`

use std::{
    io::{self, BufWriter, Write},
    ops::ControlFlow,
    path::PathBuf,
};

use anyhow::Result;
use boxman_audit::{Audit, Listing};
use boxman_engine::{LogName, Moment};
use boxman_ledger::Stored;
use boxman_text::inert;
use serde_json::Value;

use super::{Point, off_runtime, open};
use crate::cli::Verdict;

const COLUMNS: [&str; 11] = [
    "log", "index", "time", "actor", "command", "event", "session", "seat", "spot", "amount",
    "details",
];

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A data folder, an archive, an export, or a boxman.toml to read its floor
    path: PathBuf,
    /// Only this log. It can be repeated
    #[arg(long, value_name = "NAME")]
    log: Vec<LogName>,
    /// From this index or time
    #[arg(long, value_name = "WHEN")]
    from: Option<Point>,
    /// Up to and including this index or time
    #[arg(long, value_name = "WHEN")]
    to: Option<Point>,
    /// Only this actor. `staff:` is every member of staff
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// Only entries about this session
    #[arg(long, value_name = "N")]
    session: Option<u64>,
    /// Only entries with this type of event, such as won or handpay_paid. It can be repeated
    #[arg(long, value_name = "TYPE", value_parser = Listing::event_type)]
    event: Vec<String>,
    /// Print CSV, with a row for each event
    #[arg(long)]
    csv: bool,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let audit = open(&args.path).await?;
    off_runtime(move || args.list(&audit)).await.map(|()| Verdict::Fine)
}

/// Whether a record names this session, at any depth.
fn mentions(record: &Value, session: u64) -> bool {
    match record {
        Value::Object(fields) => {
            record["session"] == session || fields.values().any(|field| mentions(field, session))
        }
        Value::Array(items) => items.iter().any(|item| mentions(item, session)),
        _ => false,
    }
}

fn find<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    record.get(name).or_else(|| record.as_object()?.values().find_map(|field| find(field, name)))
}

impl Args {
    fn list(&self, audit: &Audit) -> Result<()> {
        let (mut listing, mut out) = (Listing::default(), BufWriter::new(io::stdout().lock()));
        let mut written = if self.csv { writeln!(out, "{}", COLUMNS.join(",")) } else { Ok(()) };
        audit.entries(&self.log, &mut |log, stored| {
            listing.note(log, stored);
            if self.admits(stored) {
                let entry = listing
                    .json(log, stored)
                    .map_err(|error| boxman_audit::unreadable(stored, error))?;
                written = self.write(&entry, &mut out);
            }
            Ok(if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn admits(&self, Stored { entry, .. }: &Stored) -> bool {
        let order = |point: Point| point.cmp(entry.index, Moment(entry.time));
        self.from.is_none_or(|from| order(from).is_le())
            && self.to.is_none_or(|to| order(to).is_ge())
            && self.actor.as_ref().is_none_or(|actor| {
                entry.actor == *actor || (actor.ends_with(':') && entry.actor.starts_with(actor))
            })
    }

    fn write(&self, entry: &Value, out: &mut impl Write) -> io::Result<()> {
        let is_own = |event: &Value| {
            let about = if find(event, "session").is_some() { event } else { &entry["command"] };
            self.session.is_none_or(|session| mentions(about, session))
        };
        let is_wanted = |event: &&Value| {
            is_own(event)
                && (self.event.is_empty() || self.event.iter().any(|it| event["type"] == **it))
        };
        let events: Vec<_> =
            entry["events"].as_array().into_iter().flatten().filter(is_wanted).collect();
        if events.is_empty() && (self.session.is_some() || !self.event.is_empty()) {
            return Ok(());
        } else if !self.csv {
            return writeln!(out, "{entry}");
        }
        let mut rows = csv::Writer::from_writer(Vec::new());
        for event in events.iter().copied().chain(events.is_empty().then_some(&Value::Null)) {
            rows.write_record(row(entry, event))?;
        }
        out.write_all(&rows.into_inner().map_err(|error| error.into_error())?)
    }
}

/// A state entry has a row with no event.
fn row(entry: &Value, event: &Value) -> [String; COLUMNS.len()] {
    let cell = |value: Option<&Value>| match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) if text.parse::<f64>().is_ok() => text.clone(),
        Some(Value::String(text)) => inert(text),
        Some(Value::Number(number)) => number.to_string(),
        Some(other) => inert(&other.to_string()),
    };
    let state = Value::from("state");
    COLUMNS.map(|column| {
        cell(match column {
            "command" => entry["command"].get("type").or(Some(&state)),
            "event" => event.get("type"),
            "amount" => {
                ["winnings", "amount", "stake"].into_iter().find_map(|name| find(event, name))
            }
            "session" | "seat" | "spot" => find(event, column),
            "details" => Some(event),
            _ => entry.get(column),
        })
    })
}
