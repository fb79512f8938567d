//! `boxman demo`

use std::{collections::BTreeSet, path::Path};

use boxman_engine::table::{Event, Table};
use boxman_proto::v1::{self, terminal_client::TerminalClient};
use rustix::process::Signal;
use tempfile::TempDir;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::support::{
    in_repository,
    ledger::{self, Partition},
    process::{Running, boxman},
};

fn demo(folder: &Path, tables: &str, rolls: &str) {
    let ran = boxman(&[
        &"demo",
        &"--data",
        &folder,
        &"--tables",
        &tables,
        &"--rolls",
        &rolls,
        &"--port",
        &"0",
        &"--seed",
        &"1",
    ]);
    assert_eq!((ran.code, ran.errors.as_str()), (0, ""), "{}", ran.out);
    assert!(
        ran.out.contains("PASSED")
            && ran.out.ends_with("The books agree with the audit to the cent.\n")
    );
}

#[test]
fn it_plays_exactly_so_many_more_rolls_with_varied_bets() {
    let folder = TempDir::new().unwrap();
    demo(folder.path(), "2", "150");
    demo(folder.path(), "3", "10");
    assert_eq!(ledger::audit(folder.path()).rolls, 2 * 150 + 3 * 10);

    let logs =
        ["table-1", "table-2"].map(|log| Partition::of(folder.path(), log).decisions::<Table>(log));
    let seen = logs.iter().flatten().flat_map(|(_, _, events)| events).map(|event| match event {
        Event::Won { spot, .. } => {
            spot.to_string().trim_end_matches(|mark: char| !mark.is_alphabetic()).to_owned()
        }
        other => format!("{other:?}").split(' ').next().unwrap().to_owned(),
    });
    let seen = BTreeSet::from_iter(seen);
    for expected in [
        "pass-odds",
        "come-odds",
        "dont-pass",
        "place",
        "buy",
        "lay",
        "field",
        "hard",
        "TransferredOut",
        "TransferApplied",
        "DicePassed",
    ] {
        assert!(seen.contains(expected), "{expected} is not in {seen:?}");
    }
}

#[test]
fn it_carries_on_from_a_recorded_script() {
    let folder = TempDir::new().unwrap();
    assert_eq!(
        boxman(&[
            &"play",
            &in_repository("tests/scenarios/classic-line.craps"),
            &"--record",
            &folder.path()
        ])
        .code,
        0
    );
    demo(folder.path(), "1", "5");
    assert_eq!(ledger::audit(folder.path()).rolls, 9 + 5);
}

#[tokio::test]
async fn it_can_be_audited_while_it_runs_and_stops_cleanly_on_either_signal() {
    let folder = TempDir::new().unwrap();
    let mut rolls = 0;
    for signal in [Signal::INT, Signal::TERM] {
        let mut demo = Running::busy_demo(folder.path());
        let mut terminal = TerminalClient::new(demo.connect("terminal"));
        let goal = rolls + 40;
        while rolls < goal {
            let report = ledger::audit(folder.path());
            assert_eq!(report.findings, []);
            rolls = report.rolls;
        }
        let tables =
            terminal.list_tables(v1::ListTablesRequest {}).await.unwrap().into_inner().tables;
        assert_eq!(
            Vec::from_iter(tables.iter().map(|table| table.game.as_str())),
            ["bubble", "classic"]
        );

        assert_eq!(demo.stop(signal), Some(0));
        let report = ledger::audit(folder.path());
        assert_eq!((report.findings, report.entries_not_checkpointed), (vec![], 0));
        rolls = report.rolls;
    }
}

#[tokio::test]
async fn each_service_has_health_and_describes_itself() {
    let folder = TempDir::new().unwrap();
    let mut demo = Running::start(&[&"demo", &"--data", &folder.path(), &"--port", &"0"]);
    for name in ["Terminal", "Wagering", "Accounting", "Dice"] {
        let (channel, service) = (demo.connect(&name.to_lowercase()), format!("boxman.v1.{name}"));
        let health = HealthClient::new(channel.clone())
            .check(HealthCheckRequest { service: service.clone() })
            .await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);

        let questions = [
            MessageRequest::ListServices(String::new()),
            MessageRequest::FileContainingSymbol(service.clone()),
        ];
        let questions = questions.map(|question| ServerReflectionRequest {
            host: String::new(),
            message_request: Some(question),
        });
        let mut answers = ServerReflectionClient::new(channel)
            .server_reflection_info(futures_util::stream::iter(questions))
            .await
            .unwrap()
            .into_inner();
        let mut answer =
            async || answers.message().await.unwrap().unwrap().message_response.unwrap();
        assert!(
            matches!(answer().await, MessageResponse::ListServicesResponse(list) if list.service[0].name == service)
        );
        assert!(matches!(answer().await, MessageResponse::FileDescriptorResponse(_)));
    }
}
