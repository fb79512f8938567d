//! The installation guide, and what `init`, `serve` and `check` say to a wrong set-up.

use std::{env, fs, path::Path, process::Command};

use tempfile::TempDir;

use super::rig::*;
use crate::support::{in_repository, process::boxman};

#[tokio::test]
async fn the_commands_of_the_installation_guide_work_as_written() {
    let (_turn, folder) = (turn().await, TempDir::new().unwrap());
    let guide = fs::read_to_string(in_repository("docs/install.md")).unwrap();
    let commands: String =
        guide.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let tidy = "trap 'kill $(jobs -p) 2>/dev/null || true; local-cluster down cluster' EXIT";
    let programs = [
        Path::new(env!("CARGO_BIN_EXE_boxman")),
        &NATS_SERVER,
        &in_repository("deploy/local-cluster"),
    ]
    .map(|program| program.parent().unwrap().to_owned());
    let path = env::join_paths(
        programs.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();

    let mut bash = Command::new("bash");
    bash.args(["-eu", "-o", "pipefail", "-c", &format!("{tidy}\n{commands}")])
        .current_dir(folder.path());
    let output = bash.env("PATH", path).env("ADDRESS", own_address()).output().unwrap();
    let out = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{out}{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!((out.matches("PASSED").count(), out.matches("\nrolled ").count()), (3, 2), "{out}");
    assert!(out.contains("in 26 logs") && out.contains("in 28 logs"), "{out}");
}

#[tokio::test]
async fn the_demo_runs_on_nats_and_carries_on() {
    let (_turn, folder) = (turn().await, TempDir::new().unwrap());
    let path = env::join_paths([NATS_SERVER.parent().unwrap().to_owned(), "/bin".into()]).unwrap();
    for rolls in [20, 40] {
        let mut demo = crate::support::process::command(&[
            &"demo",
            &"--nats",
            &"--data",
            &folder.path(),
            &"--rolls",
            &"20",
            &"--port",
            &"0",
        ]);
        // The second run has no line, and so takes the seats off the host again.
        let output = demo
            .args(["--tables", "2", "--sas", "0"].iter().filter(|_| rolls == 20))
            .env("PATH", &path)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
        assert_eq!(boxman(&[&"audit", &folder.path(), &"--json"]).json()["rolls"], 2 * rolls);
    }
    assert!(
        boxman(&[&"demo", &"--data", &folder.path(), &"--rolls", &"1"])
            .errors
            .contains("would fork")
    );
}

#[test]
fn the_nats_configuration_in_deploy_is_what_init_writes() {
    let folder = TempDir::new().unwrap();
    let mut init = crate::support::process::command(&[&"init", &folder.path()]);
    init.args((1..=3).map(|node| format!("--host=nats-{node}=nats-{node}:nats")));
    assert!(
        init.arg("--host=all=all:floor,dice,wagering,accounting,terminal,archive,console")
            .output()
            .unwrap()
            .status
            .success()
    );
    let written = fs::read_to_string(folder.path().join("nats-1/nats.conf")).unwrap();
    let password = &written.split("password: \"").nth(1).unwrap()[..48];
    let shipped = fs::read_to_string(in_repository("deploy/nats.conf")).unwrap();
    assert!(shipped.ends_with(&written.replace(password, "ROUTE-PASSWORD")), "{written}");
}

#[test]
fn init_refuses_a_floor_that_could_not_work_and_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let all = "floor,dice,wagering,accounting,terminal,console";
    for (options, message) in [
        ("--time-zone Mars/Olympus".to_owned(), "the gaming day cannot be used"),
        ("--rules poker".to_owned(), "neither a rule file nor"),
        ("--address 0.0.0.0".to_owned(), "not an address that other hosts can dial"),
        ("--host a=127.0.0.1:croupier".to_owned(), "is not one of"),
        ("--host a=127.0.0.1:dice,nats".to_owned(), "no host has the floor role"),
        (format!("--host a=127.0.0.1:{all} --host b=127.0.0.2:dice"), "several hosts need NATS"),
        (
            format!("--host a=127.0.0.1:{all},archive,nats --host b=127.0.0.2:nats"),
            "sound majority",
        ),
        (format!("--host admin=127.0.0.1:{all}"), "two bundles would be called admin"),
    ] {
        let mut command = crate::support::process::command(&[&"init", &folder.path()]);
        let output = command.args(options.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{options}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{options}: {output:?}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn check_and_serve_name_what_is_wrong_with_a_bundle() {
    let (folder, address) = (TempDir::new().unwrap(), own_address());
    let (config, init) = (folder.path().join("boxman.toml"), || {
        boxman(&[&"init", &folder.path(), &"--address", &address])
    });
    succeeds(init());
    assert_eq!(init().code, 2, "keys were overwritten");
    succeeds(boxman(&[&"check", &"--config", &config]));
    assert!(
        boxman(&[&"serve", &"--config", &config, &"--role", &"dice"])
            .errors
            .contains("one process has to run every role")
    );

    fs::copy(folder.path().join("tls/terminal.pem"), folder.path().join("tls/dice.pem")).unwrap();
    fs::remove_file(folder.path().join("data/keys/vouchers.secret")).unwrap();
    let checked = boxman(&[&"check", &"--config", &config]);
    assert_eq!((checked.code, checked.out.matches("FAILED").count()), (1, 2), "{}", checked.out);
    assert!(
        checked.out.contains("not a certificate for dice.boxman")
            && checked.out.contains("vouchers.secret")
    );
    assert_eq!(boxman(&[&"serve", &"--config", &config]).code, 2);

    fs::write(&config, fs::read_to_string(&config).unwrap().replace("port =", "prot =")).unwrap();
    assert!(
        boxman(&[&"check", &"--config", &config])
            .errors
            .contains("boxman.toml:5: unknown field `prot`")
    );
}
