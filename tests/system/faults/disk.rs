//! One process under play, when its power, its disk or its cache fails.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use boxman_proto::v1::{self, terminal_client::TerminalClient};
use futures_util::future::join_all;
use rustix::process::Signal;
use tempfile::{NamedTempFile, TempDir};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::transport::Channel;

use super::{
    check_ledger, five_dollars,
    host::{Disk, needing, try_run},
    sit_down,
};
use crate::{
    cluster::rig::{succeeds, until},
    kill::Bettor,
    support::{
        copy,
        process::{Ran, Running, boxman, command},
    },
};

const POWER_CUTS: usize = 6;
const FLAT_OUT: [&str; 2] = ["--rolls", "1000000"];

/// A demo of two tables, and what it says on standard error.
struct Demo {
    process: Running,
    terminal: TerminalClient<Channel>,
    errors: NamedTempFile,
}

impl Demo {
    fn start(folder: &Path, options: [&str; 2]) -> Self {
        let errors = NamedTempFile::new().unwrap();
        let mut demo = command(&[&"demo", &"--data", &folder, &"--tables", &"2", &"--port", &"0"]);
        let mut process = Running::logged_to(demo.args(options), errors.path());
        Self { terminal: TerminalClient::new(process.connect("terminal")), process, errors }
    }

    async fn two_rolls(&self) {
        let round = async || {
            let tables = self.terminal.clone().list_tables(v1::ListTablesRequest {}).await;
            tables.unwrap().into_inner().tables.iter().map(|table| table.round).min().unwrap()
        };
        let goal = round().await + 2;
        until("two rolls", async || (round().await >= goal).then_some(())).await;
    }

    /// Plays until the process has gone, which `fault` must see to.
    async fn play_into<T>(&self, bettors: &mut [Bettor], fault: impl AsyncFnOnce() -> T) -> T {
        let never = CancellationToken::new();
        let play = bettors
            .iter_mut()
            .map(|bettor| bettor.play(self.terminal.clone(), Duration::ZERO, &never));
        let fault = async {
            self.two_rolls().await;
            fault().await
        };
        tokio::join!(join_all(play), fault).1
    }

    /// Waits for it to stop by itself, which must be with an error, and gives its words.
    fn failure(self) -> String {
        assert_eq!(self.process.wait(), Some(1));
        fs::read_to_string(self.errors.path()).unwrap()
    }
}

fn bettors() -> [Bettor; 2] {
    ["table-1", "table-2"].map(|table| Bettor::new(table, 8))
}

/// It ends by auditing itself, and by holding the books against the audit.
fn short_run(folder: &Path) -> Ran {
    boxman(&[&"demo", &"--data", &folder, &"--tables", &"2", &"--rolls", &"3", &"--port", &"0"])
}

async fn play_into_a_power_cut(disk: &Disk, bettors: &mut [Bettor]) {
    let demo = Demo::start(&disk.data(), FLAT_OUT);
    let kill = async || {
        sleep(Duration::from_micros(fastrand::u64(..300_000))).await;
        demo.process.signal(Signal::KILL);
    };
    demo.play_into(bettors, kill).await;
    drop(demo);
    disk.cut_power();
}

#[tokio::test]
async fn power_cuts_take_nothing_that_was_acknowledged() {
    let (Some(disk), mut bettors) = (Disk::new().await, bettors()) else { return };
    for cut in 0..POWER_CUTS {
        if cut % 2 == 0 {
            // One that may come while the floor is being founded or recovered.
            let starting = Running::busy_demo(&disk.data());
            sleep(Duration::from_millis(fastrand::u64(20..200))).await;
            drop(starting);
            disk.cut_power();
        }
        play_into_a_power_cut(&disk, &mut bettors).await;
    }
    succeeds(short_run(&disk.data()));
    check_ledger(&disk.data(), &bettors);
}

#[tokio::test]
async fn a_full_disk_stops_the_floor_and_making_room_is_enough() {
    let (Some(disk), mut bettors) = (Disk::new().await, bettors()) else { return };
    let demo = Demo::start(&disk.data(), FLAT_OUT);
    let ballast = demo.play_into(&mut bettors, async || disk.fill()).await;
    let words = demo.failure();
    assert!(words.contains("No space left on device"), "{words}");

    disk.fill();
    let again = boxman(&[&"demo", &"--data", &disk.data(), &"--rolls", &"1000", &"--port", &"0"]);
    assert!(again.code != 0 && again.errors.contains("No space left"), "{}", again.errors);

    fs::remove_file(ballast).unwrap();
    succeeds(short_run(&disk.data()));
    check_ledger(&disk.data(), &bettors);
}

#[tokio::test]
async fn a_device_that_fails_writes_stops_the_floor_and_no_later_power_cut_finds_a_hole() {
    let (Some(disk), mut bettors) = (Disk::new().await, bettors()) else { return };
    let demo = Demo::start(&disk.data(), FLAT_OUT);
    demo.play_into(&mut bettors, async || disk.fail_writes()).await;
    let words = demo.failure();
    assert!(words.contains(disk.data().to_str().unwrap()) && words.contains("os error"), "{words}");

    disk.mend();
    play_into_a_power_cut(&disk, &mut bettors).await;
    succeeds(short_run(&disk.data()));
    check_ledger(&disk.data(), &bettors);
}

#[tokio::test]
async fn a_sync_that_fails_once_is_neither_tried_again_nor_acknowledged() {
    let Some(()) = needing("strace", || try_run("strace", &[&"-e", &"trace=none", &"true"])) else {
        return;
    };
    let (folder, trace) = (TempDir::new().unwrap(), NamedTempFile::new().unwrap());
    let mut demo = Demo::start(folder.path(), ["--players", "0"]);
    let token = sit_down(&mut demo.terminal).await.token;
    demo.terminal.buy_in(five_dollars(&token, 1)).await.unwrap();

    let segment = folder.path().join("journal/wagering-1/00000000000000000000.seg");
    let mut strace = Command::new("strace");
    strace.args(["-f", "-e", "trace=fdatasync,fsync", "-e", "signal=none"]);
    strace.args(["-e", "inject=fdatasync:error=EIO:when=1", "-p", &demo.process.pid().to_string()]);
    strace.arg("-P").arg(&segment).arg("-o").arg(trace.path());
    let mut strace = strace.stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(strace.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("attached")));

    let request = five_dollars(&token, 2);
    assert!(demo.terminal.buy_in(request.clone()).await.is_err());
    let words = demo.failure();
    assert!(words.contains(&format!("{}: Input/output error", segment.display())), "{words}");
    strace.wait().unwrap();
    assert_eq!(fs::read_to_string(trace.path()).unwrap().matches("sync(").count(), 1);

    let mut demo = Demo::start(folder.path(), ["--players", "0"]);
    demo.terminal.buy_in(request).await.unwrap();
    assert_eq!(sit_down(&mut demo.terminal).await.view.unwrap().player.unwrap().credit, 1000);
}

fn each_file(folder: &Path, harm: &dyn Fn(&Path)) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { each_file(&path, harm) } else { harm(&path) }
    }
}

fn rewrite(cache: &Path, change: impl Fn(&mut Vec<u8>)) {
    each_file(cache, &|path| {
        let mut bytes = fs::read(path).unwrap();
        change(&mut bytes);
        fs::write(path, bytes).unwrap();
    });
}

#[test]
fn whatever_becomes_of_the_cache_the_books_still_agree_with_the_audit() {
    let [folder, other, older] = [(); 3].map(|()| TempDir::new().unwrap());
    let cache: PathBuf = folder.path().join("cache");
    succeeds(short_run(other.path()));
    succeeds(short_run(folder.path()));
    copy(&cache, older.path());
    let flip_some = |bytes: &mut Vec<u8>| bytes.iter_mut().step_by(997).for_each(|byte| *byte ^= 4);
    let harms: [(&str, &dyn Fn()); 8] = [
        ("deleted", &|| fs::remove_dir_all(&cache).unwrap()),
        ("a file", &|| fs::remove_dir_all(&cache).and_then(|()| fs::write(&cache, "")).unwrap()),
        ("emptied", &|| rewrite(&cache, Vec::clear)),
        ("cut short", &|| rewrite(&cache, |bytes| bytes.truncate(bytes.len() / 100))),
        ("flipped", &|| rewrite(&cache, flip_some)),
        ("noise", &|| rewrite(&cache, |bytes| fastrand::Rng::with_seed(1).fill(bytes))),
        ("older", &|| copy(older.path(), &cache)),
        ("another floor's", &|| copy(&other.path().join("cache"), &cache)),
    ];
    for (name, harm) in harms {
        harm();
        let ran = short_run(folder.path());
        assert!(ran.out.contains("books agree") && ran.code == 0, "{name}: {}", ran.errors);
        assert!(cache.is_dir(), "{name}: it was not rebuilt");
    }
}

#[tokio::test]
async fn play_goes_on_past_a_second_process_and_a_cache_that_is_deleted_under_it() {
    let (folder, mut bettors) = (TempDir::new().unwrap(), bettors());
    let demo = Demo::start(folder.path(), FLAT_OUT);
    let meddle = async || {
        let second = short_run(folder.path());
        assert_eq!(second.code, 2);
        assert!(second.errors.contains("is in use by another Boxman"), "{}", second.errors);
        fs::remove_dir_all(folder.path().join("cache")).unwrap();
        demo.two_rolls().await;
        demo.process.signal(Signal::TERM);
    };
    demo.play_into(&mut bettors, meddle).await;
    assert_eq!(demo.process.wait(), Some(0));
    succeeds(short_run(folder.path()));
    check_ledger(folder.path(), &bettors);
}
