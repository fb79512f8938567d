//! `boxman recall`

use std::{io::Write, ops::ControlFlow, path::PathBuf};

use anyhow::{Context, Result, ensure};
use boxman_audit::{Audit, printable};
use boxman_engine::{
    Cents, LogName, Moment, Number, Seat, Session,
    table::{Event, Table},
};
use boxman_recall::{Bet, Choice, History, Recall, Roll, Stamp};
use serde_json::json;

use super::{Point, clock, off_runtime, open};
use crate::cli::{Out, Verdict};

const MOVEMENTS: usize = 35;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A data folder, an archive, an export, or a boxman.toml to read its floor
    path: PathBuf,
    /// Such as table-1. With no seat or session, the whole table is shown
    table: String,
    /// The hands of whoever sat here last
    #[arg(long, value_name = "N", conflicts_with = "session")]
    seat: Option<Seat>,
    /// The hands of this session
    #[arg(long, value_name = "N")]
    session: Option<u64>,
    /// As of this entry's index, or this time
    #[arg(long, value_name = "WHEN")]
    at: Option<Point>,
    /// How many of the latest hands
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    hands: u16,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let audit = open(&args.path).await?;
    off_runtime(move || args.show(&audit)).await.map(|()| Verdict::Fine)
}

impl Args {
    fn is_wanted(&self, session: Session, seat: Seat) -> bool {
        self.session == Some(session.0) || self.seat == Some(seat)
    }

    fn start(&self, table: &Table, session: Session) -> Recall {
        Recall::within(table, session).keeping(self.hands.into(), MOVEMENTS)
    }

    /// For a session that was under way before the first entry at hand.
    fn resume(&self, table: &Table) -> Option<Recall> {
        let mut players = table.players.iter().rev();
        let (&session, _) =
            players.find(|(session, player)| self.is_wanted(**session, player.seat))?;
        Some(self.start(table, session))
    }

    fn show(&self, audit: &Audit) -> Result<()> {
        let (mut recall, mut last, mut is_cut) = (None, None, false);
        let (name, table) =
            boxman_evidence::follow_table(audit, &self.table, &mut |table, entry| {
                is_cut = self.at.is_some_and(|at| at.cmp(entry.index, entry.time).is_lt());
                if is_cut {
                    // The entry before this one may be a state.
                    last = last.or(Some((entry.index.saturating_sub(1), entry.time)).filter(
                        |&(index, time)| self.at.is_some_and(|at| at.cmp(index, time).is_ge()),
                    ));
                    return ControlFlow::Break(());
                } else if last.replace((entry.index, entry.time)).is_none() {
                    recall = self.resume(table);
                }
                for event in entry.events {
                    if let Event::Sat { session, seat, .. } = *event
                        && self.is_wanted(session, seat)
                    {
                        recall = Some(self.start(table, session));
                    }
                }
                recall.iter_mut().for_each(|recall| recall.take(entry));
                ControlFlow::Continue(())
            })?;
        ensure!(last.is_some() || !is_cut, "{name} has no command as early as that here");
        if self.seat.is_none() && self.session.is_none() {
            return self.show_table(&name, &table, last);
        }
        let history = recall.or_else(|| self.resume(&table)).map(Recall::history);
        let history = history.with_context(|| format!("{name} has had no such player by then"))?;
        if self.json {
            let mut shown = json!(history);
            shown["version"] = table.version.get().into();
            return Ok(writeln!(Out, "{shown}")?);
        }
        print(&name, &history)
    }

    fn show_table(&self, name: &LogName, table: &Table, last: Option<(u64, Moment)>) -> Result<()> {
        let players =
            table.players.iter().map(|(&it, player)| (Recall::within(table, it).history(), player));
        let dice: Vec<_> = table.history.iter().map(ToString::to_string).collect();
        if self.json {
            let players = players.map(|(History { session, layout, .. }, player)| {
                json!({"session": session.0, "seat": player.seat.get(), "seated": player.seated,
                    "credit": player.credit, "layout": layout})
            });
            let shown = json!({
                "table": name.as_str(), "index": last.map(|(index, _)| index), "game": table.rules.name(),
                "round": table.round.0, "bets_closed": table.close.is_some(), "tilt": table.tilt,
                "point": table.point.map(Number::get), "dice": dice, "players": Vec::from_iter(players),
                "unpaid_handpays": table.unpaid_handpays(), "version": table.version.get(),
            });
            return Ok(writeln!(Out, "{shown}")?);
        }
        let when = last.map(|(index, time)| format!(" after entry {index}, {}", clock(time)));
        writeln!(Out, "{name} ({}){}", printable(&table.rules.name()), when.unwrap_or_default())?;
        let betting = if table.close.is_some() { "closed" } else { "open" };
        writeln!(Out, "  Round {}, point {}, betting {betting}", table.round, point(table.point))?;
        table.tilt.iter().try_for_each(|tilt| writeln!(Out, "  Tilted: {}", printable(tilt)))?;
        if !dice.is_empty() {
            writeln!(
                Out,
                "  Latest dice, oldest first: {}",
                dice[dice.len().saturating_sub(12)..].join(" ")
            )?;
        }
        for (History { session, credit, layout, .. }, player) in players {
            let gone = if player.seated { "" } else { " (left)" };
            let (seat, credit, bets) = (player.seat, credit.pretty(), bets(&layout));
            writeln!(Out, "  Seat {seat}{gone}, session {session}: credit {credit}; {bets}")?;
        }
        for handpay in &table.handpays {
            writeln!(
                Out,
                "  Seat {} is owed a handpay of {}",
                handpay.seat,
                handpay.amount.pretty()
            )?;
        }
        Ok(())
    }
}

fn point(point: Option<Number>) -> String {
    point.map_or("off".into(), |point| point.to_string())
}

fn bets(layout: &[Bet]) -> String {
    let bet = |bet: &Bet| {
        let mode = bet.turned_on.map_or("", |on| if on { " (on)" } else { " (off)" });
        format!("{} {}{mode}", bet.spot, bet.stake.pretty())
    };
    if layout.is_empty() {
        "no bets".into()
    } else {
        Vec::from_iter(layout.iter().map(bet)).join(", ")
    }
}

fn step(at: Stamp, credit: Cents, what: &str) -> std::io::Result<()> {
    writeln!(Out, "  {:>7}  {}  {:>11}  {what}", at.index, clock(at.time), credit.pretty())
}

fn detail(what: &str) -> std::io::Result<()> {
    writeln!(Out, "{:48}{what}", "")
}

fn print(name: &LogName, history: &History) -> Result<()> {
    let History { session, credit, layout, has_ended, .. } = history;
    let seat = history.seat.map_or("unknown".into(), |seat| seat.to_string());
    let now = if *has_ended {
        "ended".into()
    } else {
        format!("credit {}; {}", credit.pretty(), bets(layout))
    };
    writeln!(Out, "{name}, seat {seat}, session {session}: {now}")?;
    for hand in &history.hands {
        let [opening, closing, net] =
            [hand.opening_credit, hand.closing_credit, hand.net].map(Cents::pretty);
        let end = if hand.sevened_out { ", ended by a seven-out" } else { "" };
        writeln!(Out, "\nHand {}: credit {opening} to {closing}, net {net}{end}", hand.number)?;
        writeln!(Out, "  {:>7}  {:<20}  {:>11}", "Entry", "Time", "Credit")?;
        hand.rolls.iter().try_for_each(print_roll)?;
    }
    writeln!(Out, "\nMoney movements")?;
    for moved in &history.movements {
        step(moved.at, moved.credit, &format!("{}: {}", moved.what, moved.amount.pretty()))?;
    }
    Ok(())
}

fn print_roll(roll: &Roll) -> std::io::Result<()> {
    let choice = |choice: &Choice| {
        let refusal = choice.refusal.map(|it| format!(": refused. {}", it.sentence()));
        let by =
            choice.actor.strip_prefix("staff:").map(|login| format!(", by {}", printable(&login)));
        let said = [choice.asked.clone(), by.unwrap_or_default(), refusal.unwrap_or_default()];
        step(choice.at, choice.credit, &said.concat())?;
        choice.effects.iter().try_for_each(|effect| detail(effect))
    };
    roll.choices.iter().try_for_each(choice)?;
    if let Some(close) = &roll.close {
        let (round, point, bets) = (close.round, point(close.point), bets(&close.layout));
        step(close.at, close.credit, &format!("Round {round} closes, point {point}: {bets}"))?;
    }
    roll.late.iter().try_for_each(choice)?;
    if roll.more_choices > 0 {
        detail(&format!("and {} more choices, which `boxman ledger` lists", roll.more_choices))?;
    }
    let Some(outcome) = &roll.outcome else { return Ok(()) };
    let thrown =
        outcome.dice.map_or("Void".into(), |dice| format!("Dice {dice}, total {}", dice.total()));
    step(outcome.at, roll.closing_credit, &thrown)?;
    outcome
        .payouts
        .iter()
        .try_for_each(|payout| detail(&format!("{} {}", payout.spot, payout.story)))?;
    outcome
        .handpay
        .iter()
        .try_for_each(|amount| detail(&format!("{} locks up as a handpay", amount.pretty())))
}
