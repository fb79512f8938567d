//! The table of forgeries in docs/audit.md, row by row.
//!
//! Each forged ledger is exported and audited three ways, with more at hand each time. It has to
//! pass until the row's own remedy is used, and fail then.

use boxman_engine::{
    Cents, LogName, Round, TransferNumber,
    cage::{self, Cage},
    floor::Kind,
    orders::{Approval, TableOrder},
    rules::Rules,
    table::{Command, Event, Request},
};
use boxman_ledger::Keys;
use boxman_proto::Logged;

use super::*;
use crate::support::ledger::Partition;

const THROWS: [(u8, u8); 3] = [(6, 6), (3, 4), (2, 2)];

/// An honest floor at three moments, and what outsiders took from it.
struct Scene {
    /// With its id and keys, and no cabinet yet.
    founded: Casino,
    /// After a day's play, with a voucher paid and the day closed.
    yesterday: Casino,
    today: Casino,
    desk: Desk,
    earlier: PathBuf,
    latest: PathBuf,
    receipt: PathBuf,
}

async fn play_on(mut casino: Casino, stake: u32, throws: &[(u8, u8)]) -> Casino {
    // So that today's entries have a state among them.
    casino.ledger.state_interval = 8;
    let floor = casino.open().await;
    visit(&casino, &floor, stake, throws).await;
    casino.close(floor).await;
    casino
}

impl Scene {
    async fn new() -> Self {
        let (mut founded, desk) = (Casino::new(), Desk::new());
        let almanac = Almanac::of(&mut founded);
        Ledger::open(founded.ledger.clone()).await.unwrap().close().await.unwrap();

        let yesterday = fork(&founded);
        let floor = yesterday.open().await;
        let voucher = visit(&yesterday, &floor, 10, &[(1, 2)]).await;
        sit(&floor, "table-2", 1, 0).await.insert_voucher(&voucher).await.unwrap();
        almanac.next_day();
        close_day(&floor, "2030-01-01").await;
        yesterday.close(floor).await;

        let today = play_on(fork(&yesterday), 10, &THROWS).await;
        let receipt = desk.file(receipt(&today, 2, rolls(&today)[3]).await.unwrap().json());
        let [earlier, latest] = [&yesterday, &today].map(|it| desk.checkpoint(it.folder.path()));
        Self { founded, yesterday, today, desk, earlier, latest, receipt }
    }

    /// Changes one log of today's ledger, and rebuilds its chain and checkpoint with its own key.
    async fn rewrite<M: Logged>(
        &self,
        log: &str,
        edit: impl FnOnce(&mut Partition),
        before: impl FnMut(u64, &mut M, &mut M::Command),
        after: impl FnMut(u64, &mut Vec<M::Event>),
    ) -> Casino {
        let casino = fork(&self.today);
        let mut partition = Partition::of(casino.folder.path(), log);
        edit(&mut partition);
        partition.forge(log, before, after);
        partition.write().await;
        partition.sign::<M>(log);
        casino
    }

    async fn insert<M: Logged>(
        &self,
        log: &str,
        at: Option<u64>,
        command: M::Command,
        events: &[M::Event],
    ) -> Casino {
        let insert = |partition: &mut Partition| partition.insert::<M>(log, at, &command, events);
        self.rewrite::<M>(log, insert, |_, _, _| {}, |_, _| {}).await
    }

    async fn change(&self, before: impl FnMut(u64, &mut Table, &mut Command)) -> Casino {
        self.rewrite(TABLE, |_| {}, before, |_, _| {}).await
    }

    /// Plays today again, another way, with every key.
    async fn replay(&self, stake: u32, throws: &[(u8, u8)]) -> Casino {
        play_on(fork(&self.yesterday), stake, throws).await
    }

    /// Makes a whole new history under the same floor id, with a dome key of the forger's own.
    async fn replay_without_the_domes_key(&self, stake: u32, throws: &[(u8, u8)]) -> Casino {
        let casino = fork(&self.founded);
        let keys = Keys(casino.folder.path().join("keys"));
        fs::remove_file(keys.key_file(Kind::Dome)).unwrap();
        keys.create().unwrap();
        play_on(casino, stake, throws).await
    }

    async fn forge(&self, forgery: &str) -> Casino {
        let [_, first, second, last] = rolls(&self.today)[..] else { panic!() };
        let (session, spot, amount) = (Session(2), "field".parse().unwrap(), Cents::dollars(90));
        let generous = self.today.rules.source().replace("12 = \"3:1\"", "12 = \"2:1\"");
        let other_rules = Rules::parse(&generous).unwrap();
        match forgery {
            "Late bet, written after the close" => {
                let request =
                    Request { session, sequence: 4, round: Round(2), action: bet("field", 90) };
                let insert = |it: &mut Partition| {
                    it.insert::<Table>(TABLE, Some(first), &Command::Play { request }, &[])
                };
                let accept = |index, events: &mut Vec<Event>| {
                    if index == first {
                        *events =
                            vec![Event::Placed { session, spot, amount, commission: Cents::ZERO }];
                    }
                };
                self.rewrite::<Table>(TABLE, insert, |_, _, _| {}, accept).await
            }
            "Late bet, moved before the close in the table's log" => {
                self.change(|index, _, command| {
                    if let (true, Command::Play { request }) =
                        ((first - 3..first).contains(&index), command)
                        && matches!(request.action, Action::Bet { .. })
                    {
                        request.action = bet("field", 100);
                    }
                })
                .await
            }
            "Late bet, with the dome's log rewritten under another key" => {
                self.replay_without_the_domes_key(100, &THROWS).await
            }
            "Late bet, with the dome's key too" => self.replay(100, &THROWS).await,
            "Changed die, in the table's log" => {
                self.change(|index, _, command| {
                    if let (true, Command::Settle { outcome, .. }) = (index == first, command) {
                        outcome.dice = Some(dice(6, 1));
                    }
                })
                .await
            }
            "Changed die, with the dome's log rewritten under another key" => {
                self.replay_without_the_domes_key(10, &[(6, 1), (3, 4), (2, 2)]).await
            }
            "Changed die, with the dome's key too" => {
                self.replay(10, &[(6, 1), (3, 4), (2, 2)]).await
            }
            "Dropped throw, in the table's log" => {
                let drop =
                    |it: &mut Partition| _ = it.entries.drain(second as usize + 1..=last as usize);
                self.rewrite::<Table>(TABLE, drop, |_, _, _| {}, |_, _| {}).await
            }
            "Dropped throw, with the dome's log rewritten under another key" => {
                self.replay_without_the_domes_key(10, &THROWS[1..]).await
            }
            "Dropped throw, with the dome's key too"
            | "Any rewrite with every key, of what no outsider has seen yet" => {
                self.replay(10, &THROWS[1..]).await
            }
            "Wrong payout" => {
                let short = |index, events: &mut Vec<Event>| {
                    if let (true, Some(Event::Won { win, .. })) =
                        (index == first, events.get_mut(1))
                    {
                        win.winnings -= Cents::dollars(1);
                    }
                };
                self.rewrite::<Table>(TABLE, |_| {}, |_, _, _| {}, short).await
            }
            "Minted credit, in a state entry" => {
                self.change(|index, table, _| {
                    if index == first {
                        table.players.iter_mut().for_each(|(_, player)| player.credit += amount);
                        table.bank.money_in += amount;
                    }
                })
                .await
            }
            "Minted credit, as a transfer that accounting never sent" => {
                let transfer = Command::TransferIn {
                    number: TransferNumber(1),
                    session,
                    amount,
                    patron: None,
                };
                self.insert::<Table>(TABLE, Some(last + 1), transfer, &[]).await
            }
            "Minted credit, as a bill that was never put in" => {
                let casino = fork(&self.today);
                let floor = casino.open().await;
                sit(&floor, TABLE, 2, 100).await;
                casino.close(floor).await;
                casino
            }
            "Voucher paid twice" => {
                let decisions = Partition::of(self.today.folder.path(), "accounting")
                    .decisions::<Cage>("accounting");
                let is_redeem =
                    |it: &(_, cage::Command, _)| matches!(it.1, cage::Command::Redeem { .. });
                let (_, command, events) = decisions.into_iter().find(is_redeem).unwrap();
                let insert =
                    |it: &mut Partition| it.insert::<Cage>("accounting", None, &command, &[]);
                let again = |_, decided: &mut Vec<cage::Event>| {
                    if matches!(decided[..], [] | [cage::Event::Objected { .. }]) {
                        decided.clone_from(&events);
                    }
                };
                self.rewrite::<Cage>("accounting", insert, |_, _, _| {}, again).await
            }
            "Rules swapped, with no record" => {
                self.change(|index, table, _| {
                    if index == second {
                        table.rules = other_rules.clone().into();
                    }
                })
                .await
            }
            "Rules swapped, by an order that nobody approved" => {
                let [asked_by, approved_by] =
                    ["ann", "bob"].map(|login| login.parse::<LogName>().unwrap());
                let order = TableOrder::ChangeRules { rules: other_rules.into(), voids: false };
                let approval = Approval { number: 1, asked_by, approved_by };
                self.insert::<Table>(TABLE, None, Command::Obey { approval, order }, &[]).await
            }
            "Rules swapped, from the first entry, with every key" => {
                play_on(Casino { rules: other_rules, ..fork(&self.founded) }, 10, &THROWS).await
            }
            "A day close that misstates a table" => {
                let shave = |_, _: &mut Cage, command: &mut cage::Command| {
                    if let cage::Command::CloseDay { close } = command {
                        close.tables[0].standing.totals.coin_in -= Cents::dollars(1);
                    }
                };
                self.rewrite("accounting", |_| {}, shave, |_, _| {}).await
            }
            "Tail cut from a table's log" => {
                let cut = |it: &mut Partition| it.entries.truncate(second as usize + 1);
                self.rewrite::<Table>(TABLE, cut, |_, _, _| {}, |_, _| {}).await
            }
            "Tail cut from every log at one moment" => fork(&self.yesterday),
            "Table removed" => {
                let casino = fork(&self.today);
                fs::remove_dir_all(casino.folder.path().join("journal/wagering-2")).unwrap();
                fs::remove_file(casino.folder.path().join("checkpoints/wagering-2")).unwrap();
                casino
            }
            "Table removed, and the floor's list rewritten, with every key" => {
                let casino = fork(&self.founded);
                let mut options = casino.options();
                options.cabinets.truncate(1);
                let floor = Standalone::start(options).await.unwrap();
                visit(&casino, &floor, 10, &THROWS).await;
                casino.close(floor).await;
                casino
            }
            _ => panic!("docs/audit.md has a forgery that is not tested: {forgery}"),
        }
    }

    /// Names the least that catches it, in the words of the table, with every check that then fails.
    fn remedy(&self, forged: &Casino, is_unseen: bool) -> (&'static str, Vec<String>) {
        let export = self.desk.export(forged.folder.path(), &[]);
        let checks = |options: &[&dyn AsRef<OsStr>]| findings(&audit(&export, options));
        let keys = fs::read_to_string(&self.latest).unwrap();
        let is_kept = |line: &&str| {
            !line.contains(' ')
                && line.contains('+')
                && line.starts_with("boxman/")
                && !line.contains("-2+")
        };
        let keys = self.desk.file(keys.lines().filter(is_kept).collect::<Vec<_>>().join("\n"));
        let (alone, pinned) = (checks(&[]), checks(&[&"--trust", &keys]));
        let held = checks(&[&"--since", if is_unseen { &self.earlier } else { &self.latest }]);
        match (alone.is_empty(), pinned.is_empty(), held.is_empty()) {
            (false, ..) => ("Replay alone", alone),
            (_, false, _) => ("The dome's key", pinned),
            (.., false) => {
                let by_receipt = checks(&[&"--since", &self.receipt]);
                assert_eq!(by_receipt, [format!("history {TABLE}")]);
                ("A checkpoint or receipt held outside", held)
            }
            _ => ("Nothing", held),
        }
    }
}

#[tokio::test]
async fn each_forgery_in_the_manual_is_caught_by_just_what_it_says() {
    let manual = fs::read_to_string(in_repository("docs/audit.md")).unwrap();
    let table = manual.lines().skip_while(|line| !line.starts_with("| Forgery")).skip(2);
    let rows: Vec<Vec<_>> = table
        .map_while(|line| Some(line.strip_prefix('|')?.split('|').map(str::trim).collect()))
        .collect();
    assert_eq!(rows.len(), 24);

    let scene = Scene::new().await;
    let faithful = scene.change(|_, _, _| {}).await;
    assert_eq!(scene.remedy(&faithful, false).0, "Nothing", "an honest ledger has to pass");
    for row in rows {
        let (remedy, found) =
            scene.remedy(&scene.forge(row[0]).await, row[0].contains("no outsider"));
        assert!(row[1].starts_with(remedy), "{}: {remedy} {found:?}", row[0]);
        let check = row[2].trim_matches('`');
        let is_named = found.iter().any(|finding| finding.starts_with(&format!("{check} ")));
        assert!(is_named || remedy == "Nothing", "{}: {found:?}", row[0]);
    }
}
