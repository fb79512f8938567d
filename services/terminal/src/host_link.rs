//! A seat's link to the casino's host. The terminal passes its calls on, and keeps tickets' numbers back.

use std::{collections::BTreeMap, sync::Arc};

use boxman_engine::table::{HostOrder, Refusal};
use boxman_ledger::Mode;
use boxman_proto::{Wire, read, v1, v1::redeemed};
use tokio::sync::watch;
use tonic::Status;

use crate::{TerminalService, links::Place, tokens::Holder};

/// A demo's seats have no validator, so a ticket that a player types waits here for the link's poll.
#[derive(Clone, Default)]
pub(crate) struct TypedTickets(Arc<watch::Sender<BTreeMap<Place, String>>>);

impl TypedTickets {
    /// Ends once there is one, and leaves it there.
    async fn await_one(&self, place: &Place) {
        let _ = self.0.subscribe().wait_for(|typed| typed.contains_key(place)).await;
    }

    fn take(&self, place: &Place) -> Option<String> {
        let mut taken = None;
        self.0.send_if_modified(|typed| {
            taken = typed.remove(place);
            false
        });
        taken
    }
}

fn is_ticket_number(digits: &str) -> bool {
    digits.len() == 18 && digits.bytes().all(|digit| digit.is_ascii_digit())
}

impl TerminalService {
    pub(crate) async fn pass_poll(
        &self,
        place: &Place,
        request: v1::PollLinkRequest,
    ) -> Result<v1::LinkView, Status> {
        let poll = |digest| {
            let request = v1::PollLinkRequest { digest, ..request.clone() };
            self.tables.call(place.table.as_str(), request, async |mut it, request| {
                it.poll_link(request).await
            })
        };
        let view = tokio::select! {
            biased;
            view = poll(request.digest) => view?,
            () = self.typed.await_one(place) => poll(0).await?,
        };
        Ok(v1::LinkView { typed_ticket: self.typed.take(place), ..view })
    }

    pub(crate) async fn pass_order(
        &self,
        mut request: v1::OrderLinkRequest,
    ) -> Result<v1::OrderLinkResponse, Status> {
        let (mut order, digits) =
            (read("order", request.order)?, std::mem::take(&mut request.ticket_number));
        if let HostOrder::IssueTicket { tag, .. } | HostOrder::ReserveTicket { tag, .. } =
            &mut order
        {
            if !is_ticket_number(&digits) {
                return Err(Status::invalid_argument(
                    "ticket_number: give the barcode's 18 digits",
                ));
            }
            *tag = self.tokens.0.tag(&format!("host-ticket/{digits}"));
        }
        request.order = order.to_wire();
        let table = request.table.clone();
        self.tables
            .call(&table, request, async |mut it, request| it.order_link(request).await)
            .await
    }

    /// `None` unless this is a demo's seat that takes the host's tickets.
    pub(crate) async fn type_ticket(
        &self,
        holder: &Holder,
        typed: &str,
    ) -> Result<Option<v1::Redeemed>, Status> {
        if self.mode != Mode::Demo {
            return Ok(None);
        }
        let detail = self.tables.detail(holder.table.as_str(), Some(holder.session)).await?;
        let chair = detail
            .table
            .unwrap_or_default()
            .seats
            .into_iter()
            .nth(usize::from(holder.seat.get()) - 1);
        let Some(host) =
            chair.and_then(|it| it.host).filter(|it| it.terms.is_some_and(|it| it.tickets))
        else {
            return Ok(None);
        };
        let (digits, barred) = (typed.replace([' ', '-'], ""), host.barred.unwrap_or_default());
        let refusals = [
            (!detail.players.first().is_some_and(|player| player.seated), Refusal::NotSeated),
            (barred.play, Refusal::HostLocked),
            (barred.paper || !host.is_up, Refusal::BillsOff),
            (host.has_ticket_in_escrow, Refusal::BillInEscrow),
        ];
        let refusal =
            refusals.into_iter().find_map(|(applies, refusal)| applies.then_some(refusal));
        let result = match refusal {
            Some(_) => redeemed::Result::Rejected,
            None if !is_ticket_number(&digits) => redeemed::Result::NotFound,
            None => {
                self.typed.0.send_modify(|typed| _ = typed.insert(holder.place(), digits));
                redeemed::Result::OfferedToHost
            }
        };
        Ok(Some(v1::Redeemed {
            result: result.into(),
            refusal: refusal.to_wire(),
            ..Default::default()
        }))
    }
}
