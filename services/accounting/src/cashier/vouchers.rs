//! Finding vouchers and claim tickets, and saying why one cannot be paid.

use boxman_engine::{Hash, LogName, cage::Objection};
use boxman_proto::{
    read,
    v1::{self, claim, find_voucher_request::By, voucher_record::State},
};
use tonic::Status;

use super::words;
use crate::{AccountingService, numbers::ValidationNumber, service::refused, tries::Try};

const NO_SUCH_VOUCHER: &str = "There is no such voucher.";
const MOST_ON_A_SIDE: usize = 10;

impl AccountingService {
    pub(super) fn begin_lookup(&self, actor: &str) -> Result<Try<'_>, Status> {
        let most = self.keeper.registry.settings().voucher_tries;
        let this_try = self.tries.begin(actor.to_owned(), most);
        this_try.ok_or_else(|| refused("Too many unknown vouchers. Wait a minute."))
    }

    /// The claim ticket with this tag, as it stood when the caller looked for its voucher.
    pub(crate) fn claim(&self, tag: Hash, was_issued: bool) -> Result<Option<v1::Claim>, Status> {
        let projections = self.keeper.projections();
        Ok(projections.vouch(projections.claim(tag))?.map(|mut claim| {
            if claim.amount > 0 && !was_issued {
                (claim.state, claim.amount, claim.handpay) = (claim::State::Riding.into(), 0, 0);
            }
            v1::Claim { message: words::of_claim(&claim), ..claim }
        }))
    }

    /// The answer to a number that is no voucher's. Only one that is no claim ticket's is a guess.
    fn not_issued(&self, tag: Option<Hash>, this_try: Try<'_>) -> Status {
        match tag.map_or(Ok(None), |tag| self.claim(tag, false)) {
            Ok(Some(v1::Claim { message, table, seat, session, .. })) => {
                let place = format!("{}, seat {seat}, session {session}", table.replace('-', " "));
                Status::not_found(format!("{message} It is from {place}."))
            }
            Ok(None) => {
                this_try.end(true);
                Status::not_found(NO_SUCH_VOUCHER)
            }
            Err(status) => status,
        }
    }

    pub(super) async fn find(
        &self,
        actor: &str,
        by: By,
    ) -> Result<(Hash, v1::VoucherRecord), Status> {
        let (this_try, projections) = (self.begin_lookup(actor)?, self.keeper.projections());
        let (tag, found) = match by {
            By::Serial(serial) => (None, projections.voucher_numbered(serial)),
            By::ValidationNumber(number) => {
                let tag = ValidationNumber::parse(&number)?.tag(&self.keeper.secret);
                (Some(tag), projections.voucher_tagged(tag))
            }
        };
        match projections.vouch(found)? {
            Some(record) => self.as_of_now(record).await,
            None => Err(self.not_issued(tag, this_try)),
        }
    }

    /// Adds what the books do not keep: reprints, and an expiry that has yet to be swept up.
    async fn as_of_now(
        &self,
        mut record: v1::VoucherRecord,
    ) -> Result<(Hash, v1::VoucherRecord), Status> {
        let is_outstanding = record.state() == State::Outstanding;
        let voucher = record.voucher.get_or_insert_default();
        let key = (read("tag", voucher.tag.clone())?, voucher.serial);
        let held = self
            .keeper
            .cage
            .write(|cage| (cage.vouchers.get(&key).map(|it| it.reprints), cage.clock().earliest()));
        let (reprints, now) = held.await?;
        voucher.reprints = reprints.unwrap_or(voucher.reprints);
        if is_outstanding && now.0 >= voucher.expires {
            (record.ended, record.state) = (voucher.expires, State::Expired.into());
        }
        record.claim = self.claim(key.0, true)?;
        Ok((key.0, record))
    }

    pub(super) async fn vouchers_around(
        &self,
        table: &LogName,
        seat: u32,
        time: i64,
    ) -> Result<Vec<v1::VoucherRecord>, Status> {
        let projections = self.keeper.projections();
        let [before, after] = projections
            .vouchers_around(table.as_str(), seat, time)
            .map(|side| Vec::from_iter(side.take(MOST_ON_A_SIDE)));
        let mut all = Vec::new();
        for record in projections.vouch(after)?.into_iter().rev().chain(before) {
            all.push(self.as_of_now(record).await?.1);
        }
        Ok(all)
    }

    /// Why the cage would not pay or print the voucher with this tag.
    pub(super) async fn explain(
        &self,
        objection: Objection,
        tag: Hash,
        this_try: Try<'_>,
    ) -> Status {
        if let Err(error) = self.keeper.money_caught_up().await {
            return error.into();
        }
        let projections = self.keeper.projections();
        match projections.vouch(projections.voucher_tagged(tag)) {
            Ok(Some(record)) if record.state() != State::Outstanding => {
                refused(words::of_voucher(objection, record.state()))
            }
            Ok(_) if objection == Objection::NotOutstanding => self.not_issued(Some(tag), this_try),
            Ok(_) => refused(words::of_voucher(objection, State::Outstanding)),
            Err(status) => status,
        }
    }
}
