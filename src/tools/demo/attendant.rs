//! The simulated attendant, who pays simulated players' handpays. People's wait for the console.

use std::{sync::Arc, time::Duration};

use boxman_proto::{
    Directory, is_transient,
    v1::{self, attend_request::Deed, table_command::PayHandpay},
};
use tonic::{Code, Status};

const LOGIN: &str = "simulated-attendant";
/// Long enough for a waiting handpay to be seen on the console.
const WALK: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub(super) struct Attendant(pub Arc<dyn Directory>);

impl Attendant {
    pub async fn pay(self, table: String, number: u64, is_leisurely: bool) -> Result<(), Status> {
        if is_leisurely {
            tokio::time::sleep(WALK).await;
        }
        let deed = Some(Deed::PayHandpay(PayHandpay { number, to_credit: false }));
        let request = v1::AttendRequest { table: table.clone(), actor: LOGIN.into(), deed };
        match async { self.0.table(&table).await?.attend(request).await }.await {
            // Somebody at the console got there first, or the player will ask again.
            Err(status) if status.code() == Code::FailedPrecondition || is_transient(&status) => {
                Ok(())
            }
            paid => paid.map(drop),
        }
    }
}
