//! Writes release 1's corpus. `tests/history/record` compiles this against that release alone.

mod cabinet;
mod files;
mod rejections;
mod served;
mod stage;
mod story;

use std::{env, fs, path::Path, sync::LazyLock};

use boxman::install::Config;
use boxman_audit::{Audit, Signatures};
use boxman_engine::floor::Gap;
use boxman_ledger::{Attestation, Ledger, Mode, Options};
use files::{Files, GAMES};
use stage::{Stage, Venue, name};
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// The story is one step after another, so it is written without `async`.
fn wait<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(work)
}

fn main() {
    let [_, program, out] = Vec::from_iter(env::args()).try_into().expect("give BOXMAN and OUT");
    let (_runtime, files) = (RUNTIME.enter(), Files { program: program.into() });
    env::set_current_dir(out).unwrap();

    files.rules();
    files.schema();
    files.routes();
    files.cluster();
    demo(&files);
    live(&files);
    files::tidy(Path::new("."));
}

fn demo(files: &Files) {
    let venue = Venue::new(Options::new("demo/data", Mode::Demo), None);
    let rejections = tell(files, &venue, "demo");
    fs::write("demo/rejections.json", rejections.complete()).unwrap();
    finish(files, &venue, "demo", &[]);
}

/// It also loses its latest history, and goes on from a backup.
fn live(files: &Files) {
    let games = GAMES.join(",");
    files.boxman(&format!("init live --cabinets 4 --rules {games} --starting-hour 4 --port 27711"));
    let config = Config::load(Path::new("live/boxman.toml")).unwrap();
    let venue = Venue::new(config.ledger_options(config.data()), Some(config));
    tell(files, &venue, "live");
    files.boxman("backup live/boxman.toml backup");
    files.save("backup.json", "audit backup --json");

    Stage::open(&venue).perform(story::ends::short_visit);
    let mut lost = Attestation::default();
    lost.read(&files.boxman("checkpoint live/data")).unwrap();
    fs::remove_dir_all("live/data").unwrap();
    files.boxman("restore backup live/boxman.toml");
    record_gap(&venue, lost);
    served::reopen(&venue);
    finish(files, &venue, "live", &["--day 2026-01-06"]);
}

fn tell(files: &Files, venue: &Venue, floor: &str) -> rejections::Rejections {
    let (rejections, voucher) = story::tell(venue, floor);
    files.save(&format!("{floor}/earlier.txt"), &format!("checkpoint {floor}/data"));
    fs::write(format!("{floor}/secrets.json"), served::serve(venue, voucher)).unwrap();
    rejections
}

/// As `boxman record-gap` does, but by the story's clock.
fn record_gap(venue: &Venue, lost: Attestation) {
    let audit = Audit::of(&venue.options.folder).unwrap().since(lost);
    let gap = Gap {
        asked_by: name("manager-1"),
        approved_by: name("manager-2"),
        at: venue.options.clock.now(),
        reason: "The disk failed".into(),
        logs: audit.run(Signatures::Enough, &|| {}).unwrap().stumps.unwrap(),
    };
    let ledger = wait(Ledger::open(Options { gap: Some(gap), ..venue.options.clone() })).unwrap();
    wait(ledger.record_gap()).unwrap().unwrap();
    wait(ledger.close()).unwrap();
}

/// Stops the floor in the middle of things, and keeps what release 1 then says of it.
fn finish(files: &Files, venue: &Venue, floor: &str, export_options: &[&str]) {
    Stage::open(venue).perform(story::ends::leave_loose);
    let (data, since) = (format!("{floor}/data"), format!("--since {floor}/earlier.txt"));
    files.boxman(&format!("export {data} {floor}/export {}", export_options.join(" ")));
    files.save(&format!("{floor}/checkpoints.txt"), &format!("checkpoint {data} {since}"));
    files.save(&format!("{floor}/audit.json"), &format!("audit {data} --json"));
    files.save(&format!("{floor}/export.json"), &format!("audit {floor}/export --json"));
    let receipt = format!("verify-receipt {floor}/receipt.json --json");
    files.save(&format!("{floor}/verified.json"), &receipt);
}
