//! Whether an order could be carried out, asked before anybody proposes or approves it.

use boxman_engine::{
    Cents,
    cage::{Event, Objection},
    orders::CageOrder,
};
use tonic::Status;

use super::words;
use crate::{AccountingService, service::refused};

impl AccountingService {
    pub(super) async fn check(&self, order: &CageOrder) -> Result<(), Status> {
        let foreseen = self.keeper.cage.read(|cage, _| {
            let held = match order {
                CageOrder::Correct { account: Some(account), .. } => cage.accounts.get(account),
                _ => None,
            };
            (cage.outcome(order), held.map(|held| held.balance))
        });
        let (outcome, balance) = foreseen.await?;
        let objection = Event::objection(&[outcome.map_err(refused)?]);
        Err(refused(match (order, objection) {
            (CageOrder::Correct { amount, .. }, _) if *amount == Cents::ZERO => {
                "A correction has to be of at least $0.01.".into()
            }
            (
                &CageOrder::Correct { account: Some(account), amount, .. },
                None | Some(Objection::Erased),
            ) if amount.is_positive() && !self.players.has_name(account).await? => {
                "That account has been erased, so nobody could claim this. Pay it in cash.".into()
            }
            (CageOrder::Correct { .. }, Some(Objection::InsufficientFunds)) => {
                format!("That account holds only {}.", balance.unwrap_or_default().pretty())
            }
            (CageOrder::VoidVoucher { serial, .. }, Some(objection)) => {
                let projections = self.keeper.projections();
                let record = projections.vouch(projections.voucher_numbered(*serial))?;
                words::of_voucher(objection, record.unwrap_or_default().state())
            }
            (CageOrder::Recount { was, counted, .. }, None) if was == counted => {
                format!("That box is counted as {} already.", counted.pretty())
            }
            (CageOrder::CloseWithout { day, tables, .. }, None) => {
                return self.check_close_without(*day, tables);
            }
            (_, Some(objection)) => objection.to_string(),
            (_, None) => return Ok(()),
        }))
    }
}
