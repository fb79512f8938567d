//! Each limit of docs/limits.md that a client can reach, and that play goes on beside it.

use std::{
    fs::{self, File},
    process::Command,
    time::Duration,
};

use boxman::tools::seat::SeatClient;
use boxman_engine::{
    Cents, Seat,
    table::{Action, Refusal},
};
use boxman_proto::{
    Wire,
    v1::{self, terminal_client::TerminalClient, watch_request::Watcher},
};
use futures_util::future::join_all;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};
use tonic::{Code, Status, transport::Channel};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::{five_dollars, sit_down};
use crate::{
    cluster::rig::{Rig, until},
    containment::manual::fire,
    support::{
        process::{Running, boxman, program},
        *,
    },
};

const GET: &[u8] = b"GET /page/icon.svg HTTP/1.1\r\nHost: localhost\r\n\r\n";

/// The first bytes of the answer, which are none if the connection is closed instead.
async fn ask(address: &str, request: &[u8]) -> (TcpStream, String) {
    let (mut socket, mut answer) = (TcpStream::connect(address).await.unwrap(), [0; 400]);
    let _ = socket.write_all(request).await;
    let length = socket.read(&mut answer).await.unwrap_or(0);
    (socket, String::from_utf8_lossy(&answer[..length]).into_owned())
}

/// Keeps opening connections, and gives those that were served with the first answer that was not.
async fn connect_until_refused(address: &str) -> (Vec<TcpStream>, String) {
    let mut served = Vec::new();
    loop {
        match ask(address, GET).await {
            (_, answer) if answer.contains(" 503 ") || answer.is_empty() => {
                return (served, answer);
            }
            (socket, _) => served.push(socket),
        }
    }
}

fn assert_shed(status: &Status, words: &str) {
    assert!(
        status.code() == Code::ResourceExhausted && status.message().contains(words),
        "{status}"
    );
}

fn watch() -> v1::WatchRequest {
    v1::WatchRequest { watcher: Some(Watcher::Table(TABLE.into())), from_index: 0 }
}

#[tokio::test]
async fn an_oversized_message_head_or_amount_is_refused() {
    let casino = Casino::new();
    let mut floor = casino.open().await;
    let long_key = v1::SitRequest { table: TABLE.into(), seat: 2, key: "k".repeat(16 << 10) };
    let status = floor.terminal.sit(long_key).await.unwrap_err();
    assert!(status.code() == Code::OutOfRange && status.message().contains("16384"), "{status}");
    let rules = v1::GetRulesRequest { table: "t".repeat(4 << 20) };
    assert_eq!(floor.wagering.get_rules(rules).await.unwrap_err().code(), Code::OutOfRange);

    let head = format!("GET / HTTP/1.1\r\nHost: localhost\r\nCookie: {}", "c".repeat(64 << 10));
    for address in [floor.addresses.terminal, floor.addresses.console] {
        let (_, answer) = ask(&address.to_string(), &head.as_bytes()[..64 << 10]).await;
        assert!(answer.contains(" 431 "), "{answer}");
    }

    let mut player = sit(&floor, TABLE, 1, 100).await;
    let buy_in = v1::BuyInRequest { token: player.token.clone(), sequence: 9, amount: i64::MAX };
    assert_eq!(floor.terminal.buy_in(buy_in).await.unwrap_err().code(), Code::InvalidArgument);
    let amount = Cents::dollars(u32::MAX);
    assert_eq!(act(&mut player, Action::BuyIn { amount }).await, Some(Refusal::BadAmount));
    assert_eq!(act(&mut player, bet("pass", u32::MAX)).await, Some(Refusal::AboveMaximum));
    assert_eq!(player.player.credit, 10_000);
    casino.close(floor).await;
}

#[test]
fn an_oversized_or_endless_file_is_refused() {
    let folder = TempDir::new().unwrap();
    let (huge, rules) = (folder.path().join("huge"), folder.path().join("rules.toml"));
    File::create(&huge).unwrap().set_len(1 << 40).unwrap();
    let bubble = fs::read_to_string(in_repository("rules/bubble.toml")).unwrap();
    fs::write(&rules, bubble + &"# padding\n".repeat(7000)).unwrap();
    for (ran, words) in [
        (boxman(&[&"play", &huge]), "over 64 MiB"),
        (boxman(&[&"play", &"/dev/zero"]), "over 64 MiB"),
        (boxman(&[&"check", &"--config", &huge]), "over 64 MiB"),
        (boxman(&[&"verify-receipt", &huge]), "over 64 MiB"),
        (boxman(&[&"init", &folder.path().join("floor"), &"--rules", &rules]), "64 KiB"),
    ] {
        assert!(ran.code == 2 && ran.errors.contains(words), "{}", ran.errors);
    }
}

#[tokio::test]
async fn a_flood_of_connections_or_calls_is_shed_and_leaves_the_ledger_its_files() {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let (folder, mut demo) = (TempDir::new().unwrap(), Command::new("sh"));
    demo.args(["-c", "ulimit -n 1024; exec \"$0\" demo --players 0 --port 0 --data \"$1\""]);
    let mut demo = Running::logged(demo.arg(program()).arg(folder.path()));
    let (address, console) = (demo.announced("terminal"), demo.announced("console"));
    let console = console.trim_start_matches("http://").trim_end_matches('/');
    let connect = || Channel::from_shared(format!("http://{address}")).unwrap().connect_lazy();
    let mut terminal = TerminalClient::new(connect());
    let token = sit_down(&mut terminal).await.token;

    let (visitors, refusal) = connect_until_refused(console).await;
    assert!(visitors.len() >= 64 && refusal.contains("You have too many connections"), "{refusal}");
    let (seats, refusal) = connect_until_refused(&address).await;
    assert!(seats.len() > 500 && refusal.contains("This server has too many"), "{refusal}");
    let late = TerminalClient::new(connect()).list_tables(v1::ListTablesRequest {}).await;
    assert_shed(&late.unwrap_err(), "too many connections");
    let more = join_all((0..600).map(|_| TcpStream::connect(&address))).await;

    // Signing a checkpoint opens a file.
    let checkpoints = || fs::read(folder.path().join("checkpoints/wagering-1")).unwrap();
    let before = checkpoints();
    terminal.buy_in(five_dollars(&token, 1)).await.unwrap();
    until("a checkpoint", async || (checkpoints() != before).then_some(())).await;
    drop((visitors, seats, more));

    let check = HealthCheckRequest::default;
    let mut health = until("room for a connection", async || {
        let mut health = HealthClient::new(connect());
        health.check(check()).await.ok().map(|_| health)
    })
    .await;
    let mut streams = Vec::new();
    let refusal = loop {
        match health.watch(check()).await {
            Ok(stream) => streams.push(stream),
            Err(status) => break status,
        }
    };
    assert_shed(&refusal, "too many calls");
    assert_eq!(streams.len(), 2048);
    drop(streams);
    until("room for a call", async || terminal.buy_in(five_dollars(&token, 2)).await.ok()).await;
    assert_eq!(sit_down(&mut terminal).await.view.unwrap().player.unwrap().credit, 1000);
    assert_eq!(demo.stop(Signal::TERM), Some(0));
}

#[tokio::test]
async fn a_client_that_says_nothing_or_reads_nothing_is_cut_off() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let silent = async |address, opening: &[u8]| {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(opening).await.unwrap();
        let _ = socket.read_to_end(&mut Vec::new()).await;
    };
    let deaf = async {
        let mut socket = TcpStream::connect(floor.addresses.terminal).await.unwrap();
        let get = b"GET /page/scripts/help.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(100);
        while socket.write_all(&get).await.is_ok() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    let (terminal, console) = (floor.addresses.terminal, floor.addresses.console);
    let all = async {
        tokio::join!(
            silent(terminal, b""),
            silent(terminal, b"PRI * HTTP/2"),
            silent(terminal, b"GET / HT"),
            silent(console, b""),
            deaf
        )
    };
    timeout(Duration::from_secs(150), all).await.expect("one of them was kept");
    casino.close(floor).await;
}

/// The streams and the commands share one connection, as they do between a terminal and wagering.
#[tokio::test]
async fn unread_streams_hold_up_no_table_and_keep_no_files_open() {
    let mut casino = Casino::new();
    casino.ledger.state_interval = 2;
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 0).await;
    for _ in 0..100 {
        player.act(Action::BuyIn { amount: Cents::dollars(1) }).await.unwrap();
    }
    let files = || {
        let open = fs::read_dir("/proc/self/fd").unwrap().flatten();
        let open = open.filter_map(|file| file.path().read_link().ok());
        open.filter(|path| path.starts_with(casino.folder.path().join("journal"))).count()
    };
    let (before, mut streams) = (files(), Vec::new());
    let mut wagering = boxman_proto::Directory::table(&floor.directory(), TABLE).await.unwrap();
    for _ in 0..60 {
        let all = v1::ReadEntriesRequest { table: TABLE.into(), from_index: 0, until_index: None };
        let mut stream = wagering.read_entries(all).await.unwrap().into_inner();
        let first = timeout(Duration::from_secs(60), stream.message()).await;
        assert_eq!(first.expect("the connection is blocked").unwrap().unwrap().index, 0);
        streams.push(stream);
    }
    assert_eq!(act(&mut player, bet("field", 10)).await, None);
    casino.roll(&floor, 1, 1).await;
    until("the files to be closed", async || (files() <= before).then_some(())).await;

    let mut last = 0;
    while let Some(entry) = streams[0].message().await.unwrap() {
        last += 1;
        assert_eq!(entry.index, last);
    }
    assert!(last > 200);
    casino.close(floor).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_seat_that_takes_too_much_is_refused_and_its_neighbour_is_not() {
    let mut rig = Rig::new(&[]).await;
    rig.start(".");
    rig.ready(".").await;
    let [mut greedy, neighbour] = [1, 2].map(|seat| rig.seat(TABLE, seat, true));
    let mut neighbour =
        SeatClient::sit(&neighbour, TABLE, Seat::new(2).unwrap()).await.unwrap().unwrap();
    let mut neighbour_plays = async || {
        assert_eq!(act(&mut neighbour, Action::BuyIn { amount: Cents::dollars(5) }).await, None);
    };
    let token = SeatClient::sit(&greedy, TABLE, Seat::FIRST).await.unwrap().unwrap().token;

    let mut streams = Vec::new();
    for _ in 0..128 {
        streams.push(greedy.watch(watch()).await.unwrap());
    }
    assert_shed(&greedy.watch(watch()).await.unwrap_err(), "too many calls open");
    neighbour_plays().await;
    drop(streams);

    let mut connections = Vec::new();
    let refusal = loop {
        let mut another = rig.connect("table-1-1-true");
        match another.list_tables(v1::ListTablesRequest {}).await {
            Ok(_) => connections.push(another),
            Err(status) => break status,
        }
    };
    assert_shed(&refusal, "too many connections");
    assert_eq!(connections.len(), 31);
    neighbour_plays().await;

    let clear = v1::PlayRequest { token, sequence: 1, round: 1, action: Action::Clear.to_wire() };
    for words in ["pressing too fast", "calling too fast"] {
        let refusal = until(words, async || {
            let flood = (0..600).map(|_| async { greedy.clone().play(clear.clone()).await });
            join_all(flood)
                .await
                .into_iter()
                .flat_map(Result::err)
                .find(|it| it.message().contains(words))
        });
        assert_shed(&refusal.await, words);
    }
    neighbour_plays().await;
    until("the seat to be served again", async || greedy.play(clear.clone()).await.ok()).await;
    assert!(rig.get(".", "/metrics").unwrap().contains("boxman_shed_total{limit=\"own_rate\"}"));
    assert!(fire("A port at one of its [limits](limits.md)", &[rig.get(".", "/metrics")]));
}
