//! What an insider with every key could do with versions, and the audit's finding for each.

use std::sync::Arc;

use boxman::host::{Options, Standalone};
use boxman_engine::{
    Cents, Moment, Round, Seat, Session,
    floor::{Floor, Upgrade},
    table::{Action, CloseCause, Command, Event, Request, Table},
};
use boxman_ledger::{Charter, Head, Mode, Stored, decode_decision, leaf_hash};
use boxman_proto::{
    Logged, Record,
    v1::{self, entry::Body},
};
use prost::Message;

use super::*;
use crate::support::ledger::Partition;

/// Adds to the end of a log, keeping its chain and its state entries true to themselves.
struct Forger<M> {
    partition: Partition,
    last: v1::Entry,
    head: Head,
    charter: Charter,
    machine: M,
}

impl<M: Logged> Forger<M> {
    fn new(casino: &Casino, log: &str) -> Self {
        let partition = Partition::of(casino.folder.path(), log);
        let all = partition.entries.iter().map(|bytes| Stored::decode(bytes.clone()).unwrap());
        let (mut head, mut now, mut last) = (Head::default(), None::<(Charter, M)>, None);
        for stored in all.filter(|stored| stored.entry.log == log) {
            match stored.entry.body.as_ref().unwrap() {
                Body::State(state) => {
                    now = Some((Charter::of(state).unwrap(), M::decode(&state.machine).unwrap()))
                }
                Body::Decision(decision) => {
                    let (command, events) = decode_decision::<M>(decision).unwrap();
                    now.as_mut().unwrap().1.apply(&command, &events, stored.position()).unwrap();
                }
            }
            head.push(stored.hash);
            last = Some(stored.entry);
        }
        let (charter, machine) = now.unwrap();
        Self { partition, last: last.unwrap(), head, charter, machine }
    }

    fn append(&mut self, body: Body) -> Stored {
        let (index, previous) = (self.head.size(), self.head.previous().to_vec().into());
        let bytes =
            v1::Entry { index, previous, body: Some(body), ..self.last.clone() }.encode_to_vec();
        self.head.push(leaf_hash(&bytes));
        self.partition.entries.push(bytes.clone().into());
        Stored::decode(bytes.into()).unwrap()
    }

    fn record(&mut self, command: &M::Command, events: &[M::Event]) {
        let decision = v1::Decision {
            command: command.encode(),
            events: events.iter().map(Record::encode).collect(),
        };
        let at = self.append(Body::Decision(decision)).position();
        self.machine.apply(command, events, at).unwrap();
    }

    fn execute(&mut self, command: &M::Command) {
        self.record(command, &self.machine.decide(command).unwrap());
    }

    fn move_to(&mut self, version: Version, is_live: bool) {
        self.charter.version = version;
        self.machine.adopt(version, is_live);
        self.append(Body::State(self.charter.state(&self.head, &self.machine)));
    }

    async fn findings(self, casino: &Casino) -> Vec<String> {
        self.partition.write().await;
        self.partition.sign::<M>(&self.last.log);
        ledger::audit(casino.folder.path()).findings.into_iter().map(|it| it.message).collect()
    }
}

async fn live(version: Version) -> Casino {
    let mut casino = Casino::new();
    (casino.ledger.version, casino.ledger.mode) = (version, Mode::Live);
    let options = Options { driver: Arc::new(boxman_dice::Software), ..casino.options() };
    casino.close(Standalone::start(options).await.unwrap()).await;
    casino
}

fn buy_in(forger: &mut Forger<Table>) {
    forger.execute(&Command::Sit { seat: Seat::FIRST, occupant: 0 });
    let (session, amount) = (Session(1), Cents::dollars(500));
    let request =
        Request { session, sequence: 1, round: Round(1), action: Action::BuyIn { amount } };
    forger.record(&Command::Play { request }, &[Event::BoughtIn { session, amount }]);
}

#[tokio::test]
async fn credit_from_nowhere_at_a_live_table_is_a_finding_from_version_2_on() {
    let caught = ["event 1 is not what the engine decides"];
    for (version, expected) in [(Version::FIRST, &[][..]), (Version::SECOND, &caught)] {
        let casino = live(version).await;
        let mut forger = Forger::new(&casino, TABLE);
        buy_in(&mut forger);
        assert_eq!(forger.findings(&casino).await, expected);
    }
}

#[tokio::test]
async fn no_table_can_leave_the_floors_version_or_deny_that_it_is_live() {
    let forgeries: [(Version, fn(&mut Forger<Table>), &str); 4] = [
        (Version::SECOND, |it| it.move_to(Version::FIRST, true), "the version has gone back"),
        (
            Version::SECOND,
            |it| it.move_to(Version::SECOND, false),
            "not under its charter's version and mode",
        ),
        (
            Version::FIRST,
            |it| it.move_to(Version::SECOND, true),
            "under a later version than the floor",
        ),
        (
            Version::FIRST,
            |it| {
                buy_in(it);
                let request = Request {
                    session: Session(1),
                    sequence: 2,
                    round: Round(1),
                    action: bet("field", 10),
                };
                it.execute(&Command::Play { request });
                it.execute(&Command::CloseBets { cause: CloseCause::Called });
                it.move_to(Version::SECOND, true);
            },
            "its round was waiting for the dice",
        ),
    ];
    for (version, forge, expected) in forgeries {
        let casino = live(version).await;
        let mut forger = Forger::new(&casino, TABLE);
        forge(&mut forger);
        let findings = forger.findings(&casino).await;
        assert!(findings.iter().any(|it| it.contains(expected)), "{expected}: {findings:?}");
    }
}

#[tokio::test]
async fn a_live_floors_upgrade_that_names_nobody_is_a_finding() {
    let casino = live(Version::FIRST).await;
    let mut forger = Forger::<Floor>::new(&casino, "floor");
    forger.machine.upgrades.push(Upgrade { to: Version::SECOND, at: Moment(0), by: None });
    forger.move_to(Version::SECOND, true);
    assert!(
        forger.findings(&casino).await[0].ends_with("it takes two people to upgrade a live floor")
    );
}
