//! The staff at the cage.

use boxman_proto::v1::{self, cage_task, serve_request, serve_request::Task};

use super::{Answer, Patron, People, ask};
use crate::{Seen, model::Errand};

impl People {
    async fn serve(&self, task: Task) -> Answer<v1::Served> {
        let moves_cash =
            matches!(task, Task::CashVoucher(_) | Task::Deposit(_) | Task::Withdraw(_));
        let number = self.number();
        let request =
            v1::ServeRequest { actor: "second".into(), request: number, task: Some(task) };
        let served = ask!(self, self.counter(), serve, request).await;
        // Cash crosses the counter by this answer alone, so a refusal has to be as final as a yes.
        if served.is_ok() || moves_cash {
            self.check(|model| model.errand_ended(Errand(number), served.is_ok().then_some(0)));
        }
        served
    }

    fn new_pin(&self) -> String {
        format!("{:06}", self.number())
    }

    /// Works for as long as the storm lasts.
    pub async fn work_cage(self) {
        for _ in 0..2 {
            let pin = self.new_pin();
            let open = serve_request::Open {
                name: "A patron".into(),
                pin: pin.clone(),
                ..Default::default()
            };
            if let Ok(v1::Served { account: Some(account), .. }) =
                self.serve(Task::Open(open)).await
            {
                let _ =
                    self.serve(Task::Deposit(cage_task::Deposit { account, amount: 20_000 })).await;
                self.patrons.lock().push(Patron { account, pin });
            }
        }
        while self.is_stormy() {
            match self.below(10) {
                0..2 => self.cash_voucher().await,
                2..4 => self.count_drop().await,
                4 => _ = self.compare_books().await,
                _ => {
                    if let Some(mut patron) = self.take(&self.patrons) {
                        self.serve_patron(&mut patron).await;
                        self.patrons.lock().push(patron);
                    }
                }
            }
            self.pause(20..400).await;
        }
    }

    async fn cash_voucher(&self) {
        if let Some(validation_number) = self.ticket() {
            let task = serve_request::CashVoucher { validation_number, account: None };
            let _ = self.serve(Task::CashVoucher(task)).await;
        }
    }

    async fn count_drop(&self) {
        let drop = self.pick(self.model.lock().drops.clone());
        if let Some(((cabinet, number), mut counted)) = drop {
            counted[0] += 100 * i64::from(self.below(3));
            let count = cage_task::Count { table: self.name(cabinet), number, counted };
            let _ = self.serve(Task::Count(count)).await;
        }
    }

    async fn serve_patron(&self, patron: &mut Patron) {
        let (account, amount) = (patron.account, 1 + i64::from(self.below(25_000)));
        let task = match self.below(12) {
            0..4 => Task::Deposit(cage_task::Deposit { account, amount }),
            4..8 => {
                Task::Withdraw(serve_request::Withdraw { account, amount, pin: patron.pin.clone() })
            }
            8 => Task::LimitLoss(cage_task::LimitLoss { account, limit: Some(amount) }),
            _ => Task::ResetPin(serve_request::ResetPin { account, pin: self.new_pin() }),
        };
        if let (Ok(_), Task::ResetPin(reset)) = (self.serve(task.clone()).await, task) {
            patron.pin = reset.pin;
        }
    }

    /// False if anything was recorded meanwhile.
    pub async fn compare_books(&self) -> bool {
        let before = self.model.lock().entries;
        let books = ask!(self, self.accounting(), get_trial_balance, v1::GetTrialBalanceRequest {});
        let Some(books) = books.await.ok().filter(|_| self.model.lock().entries == before) else {
            return false;
        };
        self.see(Seen::BooksCompared, &"accounting");
        self.check(|model| model.compare_books(&books));
        true
    }

    /// Likewise. A deposed owner would show old balances, so this is for when there is none.
    pub async fn compare_accounts(&self) -> bool {
        let before = self.model.lock().entries;
        let found = ask!(self, self.counter(), find_accounts, v1::FindAccountsRequest::default());
        let Some(found) = found.await.ok().filter(|_| self.model.lock().entries == before) else {
            return false;
        };
        self.check(|model| model.compare_accounts(&found));
        true
    }
}
