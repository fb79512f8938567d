//! A live floor plays on under mixed faults. CI gives it seconds, and `tests/soak` half an hour.
//!
//! A kill would hide a leak, so after the first third only the expendable hosts are killed, and the
//! memory of the others is compared between the middle of the run and its end.

use std::{
    collections::{BTreeMap, VecDeque},
    env, fs,
    net::TcpStream,
    time::{Duration, Instant},
};

use boxman::tools::seat::SeatClient;
use boxman_engine::{Cents, Seat, table::Action};
use boxman_proto::{
    is_transient,
    v1::{
        self, redeemed::Result as Redeemed, terminal_client::TerminalClient, watch_request::Watcher,
    },
};
use rustix::process::Signal;
use tokio::time::sleep;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{Response, Status, transport::Channel};

use super::{check_ledger, memory};
use crate::{cluster::rig::*, kill::Bettor};

const EXPENDABLE: [&str; 6] = ["wagering-a", "dice", "office-a", "nats-1", "nats-2", "nats-3"];
const MOST_GROWTH_MIB: f64 = 10.0;
const BAD_CLIENTS_AT_ONCE: usize = 6;
const TOURIST_DOLLARS: u32 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    LostCache,
    StuckClient,
    Freeze,
    SlowClient,
    Kill,
    SilentClient,
}

struct Soak {
    rig: Rig,
    hosts: Vec<&'static str>,
    length: Duration,
    luck: fastrand::Rng,
    bad_clients: VecDeque<AbortOnDropHandle<()>>,
    faults: BTreeMap<Fault, u32>,
    /// For each host that is spared: its MiB, from half way through the run.
    samples: BTreeMap<&'static str, Vec<f64>>,
}

impl Soak {
    fn new(rig: Rig, hosts: Vec<&'static str>) -> Self {
        let minutes = env::var("BOXMAN_SOAK_MINUTES").map(|minutes| minutes.parse().unwrap());
        let luck = fastrand::Rng::new();
        println!("the faults were chosen with seed {}", luck.get_seed());
        Self {
            rig,
            hosts,
            length: minutes.map_or(Duration::from_secs(6), Duration::from_mins),
            luck,
            bad_clients: VecDeque::new(),
            faults: BTreeMap::new(),
            samples: BTreeMap::new(),
        }
    }

    async fn run(&mut self) -> Vec<Bettor> {
        use Fault::*;
        let pause = (self.length / 200).min(Duration::from_millis(200));
        let (play, is_over) = (Play::paced(&self.rig, pause), CancellationToken::new());
        let seats = [TABLES[0], TABLES[1]].map(|table| (table, self.rig.seat(table, 2, true)));
        let tourist = tokio::spawn(tour(seats, is_over.clone()));
        self.rig.seat(TABLES[0], 3, false);
        play.goes_on().await;

        let rest = (self.length / 30).min(Duration::from_secs(5));
        let faults = [Kill, LostCache, StuckClient, Freeze, SlowClient, SilentClient];
        let (started, mut longest_pause) = (Instant::now(), Duration::ZERO);
        for turn in 0.. {
            let progress = started.elapsed().div_duration_f64(self.length);
            let spares_none = progress < 1.0 / 3.0 || turn < 2;
            if progress >= 0.5 && !spares_none {
                self.sample();
            }
            if progress >= 1.0 && turn >= faults.len() {
                break;
            }
            self.inflict(faults[turn % faults.len()], spares_none).await;
            longest_pause = longest_pause.max(play.goes_on().await);
            sleep(rest).await;
        }

        is_over.cancel();
        let (hops, bettors) = (tourist.await.unwrap(), play.stop().await);
        self.bad_clients.clear();
        let sum = |count: fn(&Bettor) -> usize| bettors.iter().map(count).sum::<usize>();
        println!("{:.0?} with {:?}", started.elapsed(), self.faults);
        println!("longest wait for two more rolls at every table: {longest_pause:.1?}");
        println!(
            "{} commands acknowledged, {} sent again, and one voucher moved {hops} times",
            sum(|bettor| bettor.acknowledged.len()),
            sum(|bettor| bettor.resent),
        );
        bettors
    }

    async fn inflict(&mut self, fault: Fault, spares_none: bool) {
        let is_lethal = matches!(fault, Fault::Kill | Fault::LostCache) && !spares_none;
        let victims = self.hosts.iter().filter(|host| !is_lethal || EXPENDABLE.contains(host));
        let victims = victims.filter(|host| fault != Fault::LostCache || !NATS.contains(host));
        let Some(&host) = self.luck.choice(Vec::from_iter(victims)) else { return };
        *self.faults.entry(fault).or_default() += 1;
        match fault {
            Fault::Kill | Fault::LostCache => {
                self.rig.kill(host);
                if fault == Fault::LostCache {
                    self.remove_caches(host);
                }
                self.stay_down().await;
                self.rig.start(host);
            }
            Fault::Freeze => {
                self.rig.signal(host, Signal::STOP);
                self.stay_down().await;
                self.rig.signal(host, Signal::CONT);
            }
            Fault::StuckClient => self.admit(watch(self.connect(), Duration::MAX)),
            Fault::SlowClient => self.admit(watch(self.connect(), Duration::from_millis(500))),
            Fault::SilentClient => {
                let seat = self.rig.config("table-1-3-false");
                let socket = TcpStream::connect((seat.address, seat.port)).unwrap();
                self.admit(async move {
                    let _open = socket;
                    std::future::pending().await
                });
            }
        }
    }

    /// In a long run, often for longer than a lease lasts.
    async fn stay_down(&mut self) {
        sleep((self.length / 20).min(Duration::from_secs(9)).mul_f64(self.luck.f64())).await;
    }

    fn remove_caches(&self, host: &str) {
        let data = self.rig.path(host).join("data");
        let partitions = fs::read_dir(&data).into_iter().flatten().map(|it| it.unwrap().path());
        let caches = partitions.chain([data]).map(|folder| folder.join("cache"));
        caches.filter(|cache| cache.exists()).for_each(|cache| fs::remove_dir_all(cache).unwrap());
    }

    fn connect(&self) -> TerminalClient<Channel> {
        self.rig.connect("table-1-3-false")
    }

    fn admit(&mut self, client: impl Future<Output = ()> + Send + 'static) {
        self.bad_clients.push_front(AbortOnDropHandle::new(tokio::spawn(client)));
        self.bad_clients.truncate(BAD_CLIENTS_AT_ONCE);
    }

    fn sample(&mut self) {
        for host in self.hosts.iter().filter(|host| !EXPENDABLE.contains(host)) {
            self.samples.entry(host).or_default().push(memory(self.rig.pid(host)));
        }
    }

    fn check_memory(&self) {
        let median = |samples: &[f64]| {
            let mut sizes = samples.to_vec();
            sizes.sort_by(f64::total_cmp);
            sizes[sizes.len() / 2]
        };
        let growths = self.samples.iter().map(|(host, samples)| {
            let medians: Vec<_> = samples.chunks(samples.len().div_ceil(5)).map(median).collect();
            println!("MiB of {host} through the second half: {medians:.1?}");
            medians[medians.len() - 1] - medians[0]
        });
        assert!(growths.fold(0.0, f64::max) < MOST_GROWTH_MIB, "memory has grown");
    }

    async fn finish(mut self, bettors: &[Bettor], ledger: &str) {
        for host in self.hosts.clone().into_iter().filter(|host| !NATS.contains(host)) {
            self.rig.stop(host).await;
        }
        check_ledger(&self.rig.path(ledger), bettors);
        let report = self.rig.audit(ledger);
        println!("the audit passed {} entries and {} rolls", report["entries"], report["rolls"]);
        self.check_memory();
    }
}

/// Sends one request until it is answered, through a takeover that reads all of history too.
async fn answered<Q: Clone, A, Call: Future<Output = Result<Response<A>, Status>>>(
    terminal: &TerminalClient<Channel>,
    request: Q,
    call: impl Fn(TerminalClient<Channel>, Q) -> Call,
) -> A {
    let started = Instant::now();
    loop {
        match call(terminal.clone(), request.clone()).await {
            Ok(answer) => return answer.into_inner(),
            Err(status) => assert!(is_transient(&status) && started.elapsed() < HANG, "{status}"),
        }
        sleep(Duration::from_millis(200)).await;
    }
}

/// Asks for a table's whole history, and rests after each update.
async fn watch(terminal: TerminalClient<Channel>, rest: Duration) {
    let all = v1::WatchRequest { watcher: Some(Watcher::Table(TABLES[0].into())), from_index: 0 };
    let mut updates =
        answered(&terminal, all, |mut it, all| async move { it.watch(all).await }).await;
    while let Ok(Some(_)) = updates.message().await {
        sleep(rest).await;
    }
}

/// Carries one sum from table to table as a voucher, and says how often. It must never change.
async fn tour(seats: [(&str, TerminalClient<Channel>); 2], is_over: CancellationToken) -> usize {
    let (table, terminal) = &seats[0];
    let mut first = SeatClient::sit(terminal, table, Seat::new(2).unwrap()).await.unwrap().unwrap();
    let amount = Cents::dollars(TOURIST_DOLLARS);
    assert_eq!(first.act(Action::BuyIn { amount }).await.unwrap().refusal, None);
    let (mut token, mut hops) = (first.token, 0);
    loop {
        let voucher = cash_out(&seats[hops % 2].1, token).await;
        assert_eq!(voucher.amount, amount.get());
        if hops >= 2 && is_over.is_cancelled() {
            return hops;
        }
        is_over.run_until_cancelled(sleep(Duration::from_secs(2))).await;

        hops += 1;
        let (table, terminal) = &seats[hops % 2];
        token = bring(terminal, table, &voucher.validation_number).await;
    }
}

/// Sits down, and puts the voucher in. A table that is paused for want of dice refuses both for a while.
async fn bring(terminal: &TerminalClient<Channel>, table: &str, voucher: &str) -> String {
    loop {
        let sit = v1::SitRequest { table: table.into(), seat: 2, key: "a passing tourist".into() };
        let mut sat = answered(terminal, sit, |mut it, sit| async move { it.sit(sit).await }).await;
        if sat.refusal.is_none() {
            let (token, validation_number) = (sat.token.clone(), voucher.to_owned());
            let insert =
                v1::InsertVoucherRequest { token, validation_number, attempt: fastrand::u64(..) };
            let redeemed = answered(terminal, insert, |mut it, insert| async move {
                it.insert_voucher(insert).await
            });
            let redeemed = redeemed.await;
            if redeemed.result() == Redeemed::Credited {
                return sat.token;
            }
            sat.refusal = redeemed.refusal;
        }
        assert_eq!(sat.refusal(), v1::Refusal::Paused);
        sleep(Duration::from_millis(200)).await;
    }
}

async fn cash_out(terminal: &TerminalClient<Channel>, token: String) -> v1::PrintedVoucher {
    loop {
        let look = v1::LookRequest { token: token.clone() };
        let view =
            answered(terminal, look, |mut it, look| async move { it.look(look).await }).await;
        let (sequence, round) = (view.player.unwrap().next_sequence, view.table.unwrap().round);
        let press = v1::CashOutRequest { token: token.clone(), sequence, round };
        let left =
            answered(terminal, press, |mut it, press| async move { it.cash_out(press).await });
        if left.await.reply.unwrap().refusal.is_none() {
            break;
        }
        sleep(Duration::from_millis(50)).await;
    }
    let reprint = v1::ReprintRequest { token };
    let tickets =
        answered(terminal, reprint, |mut it, again| async move { it.reprint(again).await });
    tickets.await.voucher.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn one_process_loses_nothing_and_does_not_grow() {
    let mut rig = Rig::new(&[]).await;
    rig.start(".");
    rig.ready(".").await;
    let mut soak = Soak::new(rig, vec!["."]);
    let bettors = soak.run().await;
    soak.finish(&bettors, "data").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes; tests/faults runs it"]
async fn a_cluster_loses_nothing_and_does_not_grow() {
    let mut soak = Soak::new(Rig::running().await, [&SERVICES[..], &NATS].concat());
    let bettors = soak.run().await;
    for host in SERVICES {
        soak.rig.ready(host).await;
    }
    soak.finish(&bettors, "archive/data/archive").await;
}
