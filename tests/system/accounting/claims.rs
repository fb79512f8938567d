//! What a seat and the cage say of a claim ticket.

use boxman_engine::table::Action;
use boxman_proto::v1::{
    claim::State, find_voucher_request::By, redeemed::Result as Redeemed,
    serve_request::CashVoucher,
};

use super::*;

async fn look_up(floor: &Standalone, number: &str) -> String {
    let request = v1::FindVoucherRequest {
        actor: "cass".into(),
        by: Some(By::ValidationNumber(number.into())),
    };
    match cashier(floor).find_voucher(request).await {
        Ok(found) => found.into_inner().claim.unwrap().message,
        Err(status) => status.message().into(),
    }
}

#[tokio::test]
async fn a_claim_ticket_is_riding_won_or_lost_and_never_a_wrong_guess() {
    let (casino, _) = casino();
    let floor = casino.open().await;
    let mut tickets = Vec::new();
    // Two ride on the 4, and one on the 5.
    for (stakes, second) in [(&[10, 1000][..], 2), (&[10], 3)] {
        let mut leavers = Vec::new();
        for (seat, &stake) in (1..).zip(stakes) {
            let mut leaver = sit(&floor, TABLE, seat, stake).await;
            act(&mut leaver, bet(if second == 2 { "pass" } else { "come" }, stake)).await;
            leavers.push(leaver);
        }
        casino.roll(&floor, 2, second).await;
        for mut leaver in leavers {
            act(&mut leaver, Action::CashOut).await;
            tickets.push(leaver.tickets.unwrap().claim_number.unwrap());
        }
    }
    let bearer = sit(&floor, TABLE, 1, 0).await;
    let present = async |number: &String, state, says: &str| {
        // More often than a seat or a cashier may guess.
        for _ in 0..6 {
            let redeemed = bearer.insert_voucher(number).await.unwrap();
            let (result, claim) = (redeemed.result(), redeemed.claim.unwrap());
            assert_eq!((result, claim.state()), (Redeemed::NotFound, state));
            assert!(claim.message.contains(says), "{}", claim.message);
            assert!(look_up(&floor, number).await.starts_with(&claim.message));
            let cash =
                Task::CashVoucher(CashVoucher { validation_number: number.clone(), account: None });
            assert!(serve(&floor, cash).await.unwrap_err().starts_with(&claim.message));
        }
    };
    present(&tickets[0], State::Riding, "are still riding").await;
    casino.roll(&floor, 2, 2).await;
    casino.roll(&floor, 3, 4).await;
    present(&tickets[1], State::Won, "won a handpay of $2,000.00").await;
    present(&tickets[2], State::Lost, "lost, so it pays nothing").await;

    let won = "That claim ticket's bets won, and came to $20.00.";
    assert_eq!(look_up(&floor, &tickets[0]).await, won);
    let redeemed = bearer.insert_voucher(&tickets[0]).await.unwrap();
    assert_eq!((redeemed.amount, redeemed.claim.unwrap().message.as_str()), (2000, won));
    casino.close(floor).await;
}
