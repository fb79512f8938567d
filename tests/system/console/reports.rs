//! Reports as files, from the console and from `boxman report`.

use boxman_console::report::REPORTS;
use boxman_engine::floor::Role;
use boxman_proto::v1::{self, attend_request::Deed, table_command::TiltSeat};
use futures_util::{StreamExt, stream};

use super::first;
use crate::support::{
    Casino, TABLE, act, bet,
    process::{Ran, boxman},
    sit,
};

async fn report(line: String) -> Ran {
    let run = move || {
        let words = Vec::from_iter(["report"].into_iter().chain(line.split(' ')));
        boxman(&Vec::from_iter(words.iter().map(|word| word as _)))
    };
    tokio::task::spawn_blocking(run).await.unwrap()
}

#[tokio::test]
async fn the_command_and_the_console_give_the_same_files() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let manager = first(&floor, "manager-1", Role::Manager).await;
    act(&mut sit(&floor, TABLE, 1, 500).await, bet("twelve", 50)).await;
    casino.roll(&floor, 6, 6).await;
    let demo = format!("--demo {}", floor.addresses.accounting);

    let timeless =
        |file: &str| Vec::from_iter(file.lines().filter(|it| !it.starts_with("Made,"))).join("\n");
    for name in REPORTS.map(|listing| listing.name) {
        let printed = report(format!("{name} {demo} --format csv --span month")).await.out;
        let saved = manager.get(&format!("/reports/{name}/csv?span=month")).await;
        assert_eq!(timeless(&printed), timeless(&saved.body));
        assert!(printed.contains("Mode,Demo: play money"), "{name}");
        assert!(saved.header("content-disposition").unwrap().contains(&format!("demo-{name}-")));
        assert_eq!(manager.get(&format!("/reports/{name}?span=year&table=1")).await.status, 200);
    }
    let performance = async |format| report(format!("performance {demo} --format {format}")).await;
    let total = performance("json").await.json()["sections"][0]["total"].clone();
    assert_eq!((&total["Win"], &total["Wagers"]), (&"-1500.00".into(), &1.into()));
    assert!(performance("csv").await.out.contains("Total,1,1,50.00,500.00,-1500.00,"));
    for format in ["text", "html"] {
        assert!(performance(format).await.out.contains("-$1,500.00"), "{format}");
    }

    let elsewhere = format!("bets --demo {}", floor.addresses.dice);
    for (line, says) in [
        (format!("profit {demo}"), "possible values: performance"),
        (format!("bets {demo} --day 2999-01-01"), "has not begun"),
        (format!("bets {demo} --table table-9"), "there is no table called table-9"),
        (elsewhere, "its accounting address"),
        ("bets".into(), "--config"),
    ] {
        let Ran { code, out, errors } = report(line).await;
        assert!(code == 2 && out.is_empty() && errors.contains(says), "{errors}");
    }
    casino.close(floor).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_download_has_every_row_of_a_list_that_is_longer_than_a_page() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let manager = first(&floor, "manager-1", Role::Manager).await;
    let tilts = (0..5010).map(|number| {
        let deed = Some(Deed::TiltSeat(TiltSeat { seat: 1, reason: format!("jam;=A{number}") }));
        let request = v1::AttendRequest { table: TABLE.into(), actor: "pit".into(), deed };
        let mut wagering = floor.wagering.clone();
        async move { wagering.attend(request).await.unwrap() }
    });
    stream::iter(tilts).buffer_unordered(100).count().await;

    let file = manager.get("/reports/events/csv?search=jam").await.body;
    assert_eq!((file.matches("jam;'=A").count(), file.matches(";=").count()), (5010, 0));
    let page = manager.get("/reports/events?search=jam").await;
    assert!(page.body.contains("This list goes on") && page.body.contains("skip=500\""));
    let rest = manager.get("/reports/events?search=jam&skip=5000").await;
    assert_eq!(rest.body.matches("jam;=A").count(), 10);
    casino.close(floor).await;
}
