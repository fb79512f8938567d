//! SIGKILL at random moments, with players of the test's own beside the simulated ones.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    time::Duration,
};

use boxman_engine::{
    Cents, Dice,
    dome::{self, Dome},
    table::{Action, Bill, BillStage, Command, Event, Table},
};
use boxman_proto::{
    Wire, read,
    v1::{self, terminal_client::TerminalClient, watch_request::Watcher},
};
use futures_util::future::join_all;
use rustix::process::Signal;
use tempfile::TempDir;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::{Status, transport::Channel};

use crate::support::{
    bet,
    ledger::{self, Partition},
    process::{Running, boxman},
};

const KILLS: usize = 25;
const TABLES: [&str; 2] = ["table-1", "table-2"];

/// A player who remembers every acknowledgement, and resends whatever a kill left unanswered.
pub struct Bettor {
    pub table: &'static str,
    seat: u32,
    session: u64,
    unanswered: Option<(u64, u64, Action)>,
    /// By sequence number: the command, and the index and refusal that its reply gave.
    pub acknowledged: BTreeMap<u64, (Action, v1::Reply)>,
    pub resent: usize,
}

impl Bettor {
    pub fn new(table: &'static str, seat: u32) -> Self {
        Self { table, seat, session: 0, unanswered: None, acknowledged: BTreeMap::new(), resent: 0 }
    }

    /// Plays until a call fails, or it is told not to go on.
    pub async fn play(
        &mut self,
        mut terminal: TerminalClient<Channel>,
        pause: Duration,
        stop: &CancellationToken,
    ) -> Result<(), Status> {
        let sit = v1::SitRequest {
            table: self.table.into(),
            seat: self.seat,
            key: format!("bettor {}", self.seat),
        };
        let token = terminal.sit(sit).await?.into_inner().token;
        self.resent += usize::from(self.unanswered.is_some());
        while !stop.is_cancelled() {
            sleep(pause).await;
            let view = terminal.look(v1::LookRequest { token: token.clone() }).await?.into_inner();
            let (table, player) = (view.table.unwrap(), view.player.unwrap());
            self.session = player.session;
            let mut buy_in = Action::BuyIn { amount: Cents::dollars(20) };
            if table.mode() == v1::FloorMode::Live {
                buy_in = bet("field", 5);
                if player.credit < 5_000 {
                    self.insert_bill(&mut terminal).await?;
                }
            }
            let next = self.acknowledged.len() as u64 + 1;
            let actions = [Action::Roll, buy_in, bet("field", 10), bet("horn", 4)];
            let (sequence, round, action) =
                *self.unanswered.get_or_insert((next, table.round, actions[next as usize % 4]));
            let token = token.clone();
            let reply = match action {
                Action::BuyIn { amount } => {
                    terminal
                        .buy_in(v1::BuyInRequest { token, sequence, amount: amount.get() })
                        .await?
                }
                action => {
                    terminal
                        .play(v1::PlayRequest { token, sequence, round, action: action.to_wire() })
                        .await?
                }
            };
            self.acknowledged.insert(sequence, (action, reply.into_inner()));
            self.unanswered = None;
        }
        Ok(())
    }

    /// Stacks a new bill, or the one that a fault left in escrow.
    async fn insert_bill(&self, terminal: &mut TerminalClient<Channel>) -> Result<(), Status> {
        let (table, seat) = (self.table.to_owned(), self.seat);
        let poll = v1::PollRequest {
            table: table.clone(),
            seat,
            fault: None,
            signing_off: true,
            ..Default::default()
        };
        let mut bill: Option<Bill> = read("bill", terminal.poll(poll).await?.into_inner().bill)?;
        let is_held = |bill: &Bill| matches!(bill.stage, BillStage::Held { .. });
        if !bill.as_ref().is_some_and(is_held) {
            let number = bill.map_or(1, |bill| bill.number + 1);
            let offer = v1::OfferBillRequest { table: table.clone(), seat, number, amount: 10_000 };
            bill = Some(read("bill", terminal.offer_bill(offer).await?.into_inner())?);
        }
        if let Some(Bill { number, .. }) = bill.filter(is_held) {
            terminal.end_bill(v1::EndBillRequest { table, seat, number, stacked: true }).await?;
        }
        Ok(())
    }

    /// Each acknowledged command is in the ledger once, where and as its reply said. At most the
    /// one that was never answered is there besides.
    pub fn check(&self, decisions: &[(u64, Command, Vec<Event>)]) {
        let own = decisions.iter().filter_map(|(index, command, events)| match command {
            Command::Play { request } if request.session.0 == self.session => Some((
                request.sequence,
                request.action,
                *index,
                events.iter().find_map(Event::refusal).to_wire(),
            )),
            _ => None,
        });
        let mut recorded: Vec<_> = own.collect();
        recorded.pop_if(|(sequence, ..)| {
            self.unanswered.is_some_and(|(unanswered, ..)| unanswered == *sequence)
        });
        let acknowledged = self
            .acknowledged
            .iter()
            .map(|(sequence, (action, reply))| (*sequence, *action, reply.index, reply.refusal));
        assert_eq!(recorded, Vec::from_iter(acknowledged));
    }
}

/// Each round that a table's dome threw dice for. None may be there twice.
pub fn throws(folder: &Path, table: &str) -> Vec<(u64, Dice)> {
    let dome = table.replace("table", "dome");
    let events = Partition::of(folder, &dome)
        .decisions::<Dome>(&dome)
        .into_iter()
        .flat_map(|(_, _, events)| events);
    let thrown: Vec<_> = events
        .filter_map(|event| match event {
            dome::Event::Landed { round, dice, .. } => Some((round.0, dice)),
            _ => None,
        })
        .collect();
    assert_eq!(BTreeSet::from_iter(thrown.iter().map(|(round, _)| round)).len(), thrown.len());
    thrown
}

/// Notes each roll that a table shows, from where the last watch broke off.
async fn watch(
    mut terminal: TerminalClient<Channel>,
    table: &str,
    (from_index, seen): &mut (u64, Vec<(u64, Dice)>),
) -> Result<(), Status> {
    let request =
        v1::WatchRequest { watcher: Some(Watcher::Table(table.into())), from_index: *from_index };
    let mut updates = terminal.watch(request).await?.into_inner();
    while let Some(update) = updates.message().await? {
        *from_index = update.index + 1;
        if let Some(Event::Rolled { round, dice, .. }) =
            read::<Vec<Event>, _>("events", update.events)?.first()
        {
            seen.push((round.0, *dice));
        }
    }
    Ok(())
}

#[tokio::test]
async fn every_acknowledged_command_is_there_once_and_no_roll_is_thrown_twice() {
    let folder = TempDir::new().unwrap();
    let mut bettors: Vec<_> =
        TABLES.into_iter().flat_map(|table| [7, 8].map(|seat| Bettor::new(table, seat))).collect();
    let mut watched = TABLES.map(|_| (0, Vec::new()));
    let never = CancellationToken::new();
    let mut luck = fastrand::Rng::new();
    println!("the kills were timed with seed {}", luck.get_seed());

    for kill in 0..KILLS {
        if kill % 5 == 0 {
            // One kill that may come while the floor is being founded or recovered.
            let _starting = Running::busy_demo(folder.path());
            sleep(Duration::from_millis(luck.u64(..120))).await;
        }
        if kill % 7 == 6 {
            fs::remove_dir_all(folder.path().join("cache")).unwrap();
        }
        let mut demo = Running::busy_demo(folder.path());
        let terminal = TerminalClient::new(demo.connect("terminal"));
        // The kill is timed from a roll, so that a slow machine gets as much play as a fast one.
        let mut probe = terminal.clone();
        let mut round = async || {
            probe.list_tables(v1::ListTablesRequest {}).await.unwrap().into_inner().tables[0].round
        };
        let killing = async {
            let goal = round().await + 2;
            while round().await < goal {}
            sleep(Duration::from_micros(luck.u64(..250_000))).await;
            demo.signal(Signal::KILL);
        };
        let playing = join_all(
            bettors.iter_mut().map(|bettor| bettor.play(terminal.clone(), Duration::ZERO, &never)),
        );
        let watching = join_all(
            TABLES
                .iter()
                .zip(&mut watched)
                .map(|(table, seen)| watch(terminal.clone(), table, seen)),
        );
        tokio::join!(playing, watching, killing);
        drop(demo);
        if kill % 5 == 4 {
            assert_eq!(ledger::audit(folder.path()).findings, [], "after kill {kill}");
        }
    }

    let last_run = boxman(&[&"demo", &"--data", &folder.path(), &"--rolls", &"2", &"--port", &"0"]);
    assert_eq!(last_run.code, 0, "{}{}", last_run.out, last_run.errors);
    assert!(
        bettors.iter().all(|bettor| bettor.acknowledged.len() > KILLS)
            && bettors.iter().any(|bettor| bettor.resent > 0)
    );
    for (table, (_, seen)) in TABLES.into_iter().zip(watched) {
        let decisions = Partition::of(folder.path(), table).decisions::<Table>(table);
        bettors
            .iter()
            .filter(|bettor| bettor.table == table)
            .for_each(|bettor| bettor.check(&decisions));

        let thrown = throws(folder.path(), table);
        assert!(
            !seen.is_empty() && thrown.starts_with(&seen),
            "{table} showed a roll that its dome does not have"
        );
    }
}
