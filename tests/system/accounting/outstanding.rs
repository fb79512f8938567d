//! Closing a day without a table that cannot end it.

use boxman_engine::{LogName, table::Action};
use boxman_ledger::{
    Backend, Folder, LedgerError,
    journal::{FileJournal, Journal},
};
use futures_util::stream::BoxStream;
use metrics_exporter_prometheus::PrometheusBuilder;
use prost::bytes::Bytes;

use super::*;
use crate::{cluster::rig::until, console::managers, containment::manual::await_alerts};

/// A journal on a disk that can be made to take no more.
struct Failing(FileJournal, Arc<AtomicBool>);

#[tonic::async_trait]
impl Journal for Failing {
    async fn end(&self) -> Result<u64, LedgerError> {
        self.0.end().await
    }

    async fn append(&self, sequence: u64, commit: Bytes) -> Result<(), LedgerError> {
        match self.1.load(Ordering::Relaxed) {
            true => Err(LedgerError::Io { path: "journal".into(), cause: "a bad disk".into() }),
            false => self.0.append(sequence, commit).await,
        }
    }

    fn follow(&self, from: u64) -> BoxStream<'static, Result<Bytes, LedgerError>> {
        self.0.follow(from)
    }
}

/// Gives the switch that stops the first table's partition.
fn fit_failing_disk(casino: &mut Casino) -> Arc<AtomicBool> {
    let (data, has_failed) = (casino.folder.path().to_owned(), Arc::<AtomicBool>::default());
    let switch = has_failed.clone();
    casino.ledger.backend = Backend::Other(Arc::new(move |name: &LogName| {
        let journal = FileJournal::open(&Folder::existing(&data).unwrap().journal(name)).unwrap();
        let is_its = name.as_str() == "wagering-1";
        Arc::new(Failing(journal, if is_its { has_failed.clone() } else { Arc::default() }))
    }));
    switch
}

async fn drops(floor: &Standalone, day: &str, span: Span) -> Vec<String> {
    rows(&report(floor, Kind::Performance, day, span).await, 0, "Table|Drop")
}

#[tokio::test]
async fn two_people_close_days_without_a_stopped_table_whose_figures_count_once_it_is_back() {
    let ((mut casino, clock), recorder) = (casino(), PrometheusBuilder::new().build_recorder());
    let _metrics = metrics::set_default_local_recorder(&recorder);
    casino.open().await.stop().await.unwrap();
    let switch = fit_failing_disk(&mut casino);
    let floor = casino.open().await;
    let mut player = sit(&floor, TABLE, 1, 10).await;
    close_day(&floor, "2026-03-07", true).await.unwrap();
    act(&mut player, Action::BuyIn { amount: "20".parse().unwrap() }).await;
    sit(&floor, "table-2", 1, 5).await;
    switch.store(true, Ordering::Relaxed);
    clock.set("2026-03-10T12:00:00-04:00");

    let both @ [one, _] = &managers(&floor).await;
    let refusal = one.does("/day", &[("day", "2026-03-08")]).await;
    assert!(
        refusal.contains("table-1 cannot end its day") && refusal.contains("outstanding"),
        "{refusal}"
    );
    let page = one.get("/day").await.text();
    assert!(page.contains("Table 1 will hold up the close."), "{page}");
    assert!(page.contains("close the day without it. Table 1 Why"), "{page}");
    let form = |day, table| [("day", day), ("tables", table), ("reason", "its disk has failed")];
    for (form, why) in [
        (&form("2026-03-08", "table-2")[..], "Table-2 has ended 2026-03-08"),
        (&form("2026-03-10", TABLE)[..], "That day has not ended, or is closed already."),
        (&form("2026-03-08", "table-9")[..], "There is no table called table-9."),
        (&form("2026-03-08", TABLE)[..1], "Tick each table"),
    ] {
        let answer = one.does("/day/outstanding", form).await;
        assert!(answer.starts_with(why), "{answer}");
    }
    for (day, next) in [("2026-03-08", "2026-03-09"), ("2026-03-09", "2026-03-10")] {
        // Leave for one day is none for the next.
        assert!(close_day(&floor, day, false).await.is_err());
        agree(both, "/day/outstanding", &form(day, TABLE)).await;
        until("the close", async || (activity(&floor).await.open_from == next).then_some(())).await;
    }
    assert!(
        one.get("/day")
            .await
            .text()
            .contains("Table 1 has been outstanding since the close of 2026-03-08")
    );
    await_alerts("A table that a day was closed without", &recorder).await;
    let closes = report(&floor, Kind::Close, "2026-03-09", Span::MonthToDate).await;
    assert_eq!(
        rows(&closes, 2, "Gaming day|Table|Outstanding since"),
        ["!2026-03-08|table-1|2026-03-08", "!2026-03-09|table-1|2026-03-08"]
    );
    assert_eq!(drops(&floor, "2026-03-08", Span::Day).await, ["table-1|0.00", "table-2|5.00"]);
    let closed = every_report(&floor, "2026-03-08").await;
    assert!(closed.iter().all(|report| report.notes[0].contains("with table-1 outstanding")));
    floor.stop().await.unwrap_err();

    switch.store(false, Ordering::Relaxed);
    let floor = casino.open().await;
    close_day(&floor, "2026-03-10", true).await.unwrap();
    assert_eq!(every_report(&floor, "2026-03-08").await, closed);
    assert_eq!(drops(&floor, "2026-03-10", Span::Day).await, ["table-1|20.00", "table-2|0.00"]);
    assert_eq!(
        drops(&floor, "2026-03-10", Span::MonthToDate).await,
        ["table-1|30.00", "table-2|5.00"]
    );
    let close = report(&floor, Kind::Close, "2026-03-10", Span::Day).await;
    assert_eq!(
        rows(&close, 1, "Gaming day|Table"),
        ["2026-03-08|table-1", "2026-03-09|table-1", "2026-03-10|table-1", "2026-03-10|table-2"]
    );
    assert!(close.notes[0].contains("take in the days from 2026-03-08 on"), "{:?}", close.notes);
    assert!(activity(&floor).await.outstanding.is_empty());
    casino.close(floor).await;
}
