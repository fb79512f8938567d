//! Account statements and cashiers' drawers.

use boxman_engine::table::Action;
use boxman_proto::v1::{
    cage_task::Deposit,
    serve_request::{BalanceDrawer, CashVoucher, Withdraw},
};

use super::*;

const SHIFT: &str =
    "Cashier|Deposits|Withdrawals|Vouchers cashed|Taken less paid|Expected|Over or short";

async fn withdraw(floor: &Standalone, account: u64, dollars: i64) {
    let task = Withdraw { account, amount: dollars * 100, pin: "4711".into() };
    serve(floor, Task::Withdraw(task)).await.unwrap();
}

#[tokio::test]
async fn a_statement_runs_from_the_opening_balance_to_what_the_account_holds() {
    let (casino, _) = casino();
    let floor = casino.open().await;
    let account = open_account(&floor, "A player", 500).await;
    open_account(&floor, "Another", 7).await;
    close_day(&floor, "2026-03-07", true).await.unwrap();
    let mut player = sit(&floor, TABLE, 2, 0).await;
    draw(&floor, &player, account, "4711", 100).await;
    act(&mut player, bet("pass", 40)).await;
    casino.roll(&floor, 2, 2).await;
    act(&mut player, Action::CashOut).await;
    casino.roll(&floor, 2, 2).await;
    withdraw(&floor, account, 30).await;

    let request = v1::GetReportRequest {
        kind: Kind::Statement.into(),
        account: Some(account),
        ..Default::default()
    };
    let own = reports(&floor).get_report(request.clone()).await.unwrap().into_inner();
    assert_eq!(
        rows(&own, 1, "What|In|Out|Balance"),
        [
            "To a seat||100.00|400.00",
            "Cash-out from seat 2|60.00||460.00",
            "Bets left behind at seat 2|80.00||540.00",
            "Withdrawal||30.00|510.00",
        ]
    );
    let sums = "At the start|Deposits|Withdrawals|To seats|From seats|At the end";
    assert_eq!(rows(&own, 0, sums), ["500.00|0.00|30.00|100.00|140.00|510.00"]);
    assert_eq!(balance(&floor, account).await, 51_000);
    let all = async |span| rows(&report(&floor, Kind::Statement, "", span).await, 0, sums);
    assert_eq!(all(Span::Day).await, ["507.00|0.00|30.00|100.00|140.00|517.00"]);
    assert_eq!(all(Span::MonthToDate).await, ["0.00|507.00|30.00|100.00|140.00|517.00"]);
    let nobodys =
        reports(&floor).get_report(v1::GetReportRequest { account: Some(1), ..request }).await;
    assert_eq!(nobodys.unwrap_err().message(), "there is no account 1");
    casino.close(floor).await;
}

#[tokio::test]
async fn a_shift_runs_until_its_drawer_is_balanced_or_under_version_1_until_the_day_ends() {
    for (casino, _) in casinos() {
        let floor = casino.open().await;
        let account = open_account(&floor, "A player", 500).await;
        let task = Some(Task::Deposit(Deposit { account, amount: 900 }));
        cashier(&floor)
            .serve(v1::ServeRequest { actor: "dee".into(), request: 1, task })
            .await
            .unwrap();
        close_day(&floor, "2026-03-07", true).await.unwrap();
        withdraw(&floor, account, 120).await;
        let mut player = sit(&floor, TABLE, 1, 70).await;
        act(&mut player, Action::CashOut).await;
        let validation_number = player.tickets.unwrap().voucher.unwrap().validation_number;
        serve(&floor, Task::CashVoucher(CashVoucher { validation_number, account: None }))
            .await
            .unwrap();

        let shift = cashier(&floor).get_shift(v1::GetShiftRequest { actor: "cass".into() }).await;
        let last_index = shift.unwrap().into_inner().last_index;
        let balance = || {
            serve(
                &floor,
                Task::BalanceDrawer(BalanceDrawer {
                    opening: 100_000,
                    counted: 130_500,
                    last_index,
                }),
            )
        };
        let drawers = async |day| report(&floor, Kind::Drawers, day, Span::Day).await;
        if casino.ledger.version == Version::FIRST {
            assert!(balance().await.unwrap_err().contains("`boxman upgrade`"));
            assert_eq!(
                rows(&drawers("2026-03-07").await, 0, SHIFT),
                ["cass|500.00|0.00|0.00|500.00||", "dee|9.00|0.00|0.00|9.00||"]
            );
            assert_eq!(rows(&drawers("").await, 0, SHIFT), ["cass|0.00|120.00|70.00|-190.00||"]);
        } else {
            let said = "The shift has ended, with $1,305.00 counted. The drawer is $5.00 short.";
            assert_eq!(balance().await.unwrap().message, said);
            assert!(balance().await.unwrap_err().contains("used or balanced since"));
            assert_eq!(
                rows(&drawers("").await, 0, SHIFT),
                ["!cass|500.00|120.00|70.00|310.00|1310.00|-5.00", "dee|9.00|0.00|0.00|9.00||"]
            );
            let exceptions = report(&floor, Kind::Exceptions, "", Span::Day).await;
            assert_eq!(rows(&exceptions, 0, "What"), ["The drawer of cass was $5.00 short"]);
        }
        let today = drawers("").await;
        assert_eq!(rows(&today, 1, "What|Paid"), ["Withdrawal|120.00", "Voucher 1|70.00"]);
        assert_eq!(
            rows(&today, 2, "At the start|Withdrawals|Vouchers cashed|At the end"),
            ["509.00|120.00|70.00|319.00"]
        );
        casino.close(floor).await;
    }
}
