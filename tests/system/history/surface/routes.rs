//! The paths and methods of the console, the player's page and the operations port.

use std::fs;

use super::{Lines, assert_kept, assert_noticed};
use crate::{
    history::{
        Corpus, kept,
        site::{Site, http},
    },
    support::process::Running,
};

const PAGE: &str = "/ /page/socket /page/{*name}";
const OPERATIONS: &str = "/metrics /ready /live";

/// No route takes `OPTIONS`, so the answer to it lists the methods that the path does take.
fn ask(address: &str, path: &str) -> String {
    let parts = path.split('/').map(|part| if part.starts_with('{') { "any" } else { part });
    http(address, "OPTIONS", &Vec::from_iter(parts).join("/")).unwrap()
}

fn promises(server: &str, path: &str, answer: &str) -> Lines {
    let allowed = answer.lines().filter_map(|line| line.strip_prefix("allow: "));
    let methods = allowed.flat_map(|all| all.split(',')).filter(|&method| method != "HEAD");
    methods.map(|method| format!("{server} {path} {method}")).collect()
}

pub async fn probe() -> Lines {
    let (site, corpus) = (Site::live(), Corpus::new());
    let mut demo =
        Running::logged(&mut corpus.command("demo --data new --tables 1 --players 0 --port 0"));
    let (page, console) = (demo.announced("terminal"), demo.announced("console"));
    let console = console.trim_start_matches("http://").trim_end_matches('/');
    let (_host, paths) =
        (site.serve().await, fs::read_to_string(kept("console-paths.txt")).unwrap());

    let mut lines = Lines::new();
    for (server, address, paths) in [
        ("console", console, paths.as_str()),
        ("page", &page, PAGE),
        ("operations", &site.operations(), OPERATIONS),
    ] {
        let of = |path| promises(server, path, &ask(address, path));
        assert_eq!(of("/no/such/path"), Lines::new());
        lines.extend(paths.split_whitespace().flat_map(of));
    }
    let edits = [[",POST", "", "it /login POST"], [",POST", ",POST,PUT", ""]];
    assert_noticed(&ask(console, "/login"), |answer| promises("it", "/login", answer), &edits);
    lines
}

#[tokio::test]
async fn every_route_is_kept_and_a_change_is_noticed() {
    assert_kept("routes", &probe().await);
}
