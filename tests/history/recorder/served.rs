//! The spells in which the real services run, for what needs a password, a PIN or the books.

use std::sync::Arc;

use boxman::{
    floor::{Floor, Options},
    net::Role,
};
use boxman_dice::Software;
use boxman_proto::v1::{
    self, cashier_client::CashierClient, installer_client::InstallerClient, serve_request::Task,
    staff_client::StaffClient,
};
use boxman_wagering::Pace;
use serde_json::json;
use tonic::transport::Channel;

use crate::{stage::Venue, wait};

const PASSWORD: &str = "a throwaway password";
const PIN: &str = "2468";

fn start(venue: &Venue) -> Floor {
    let options = Options {
        ledger: venue.options.clone(),
        cabinets: Vec::new(),
        adds_cabinets: false,
        driver: Arc::new(Software),
        pace: Pace::Driven,
        port: venue.config.as_ref().map_or(0, |config| config.port),
    };
    wait(Floor::start_at(options, venue.config.as_ref())).unwrap()
}

fn dial(venue: &Venue, floor: &Floor, caller: Role, service: Role) -> Channel {
    match &venue.config {
        Some(config) => config.peers_at_address(config.credentials(caller)).role(service),
        None => floor.peers().role(service),
    }
}

/// Gives two managers passwords, opens an account and closes the days so far. The answer has what
/// those people would remember.
pub fn serve(venue: &Venue, voucher: String) -> String {
    venue.next_day();
    let floor = start(venue);
    let mut installer = InstallerClient::new(dial(venue, &floor, Role::Floor, Role::Floor));
    let mut staff = StaffClient::new(dial(venue, &floor, Role::Console, Role::Floor));
    for login in ["manager-1", "manager-2"] {
        let invited = wait(installer.recover_manager(v1::RecoverRequest { login: login.into() }));
        let request = v1::AcceptInvitationRequest {
            link: invited.unwrap().into_inner().link,
            code: String::new(),
            password: PASSWORD.into(),
            address: "192.0.2.7".into(),
        };
        wait(staff.accept_invitation(request)).unwrap();
    }

    let mut cashier = CashierClient::new(dial(venue, &floor, Role::Console, Role::Accounting));
    let actor = || "manager-1".to_owned();
    let mut serve = |task| {
        let request =
            v1::ServeRequest { actor: actor(), request: venue.request(), task: Some(task) };
        wait(cashier.serve(request)).unwrap().into_inner()
    };
    let holder = v1::serve_request::Open { name: "A. Player".into(), pin: PIN.into() };
    let account = serve(Task::Open(holder)).account.unwrap();
    serve(Task::Deposit(v1::cage_task::Deposit { account, amount: 30_000 }));

    let by = Some(v1::find_voucher_request::By::ValidationNumber(voucher.clone()));
    let found = wait(cashier.find_voucher(v1::FindVoucherRequest { actor: actor(), by }));
    assert_eq!(found.unwrap().into_inner().state(), v1::voucher_record::State::Outstanding);
    let close = v1::CloseDayRequest { actor: actor(), day: "2026-01-07".into(), early: false };
    wait(cashier.close_day(close)).unwrap();
    wait(floor.stop()).unwrap();

    let secrets = json!({"password": PASSWORD, "account": account, "pin": PIN, "voucher": voucher});
    format!("{secrets:#}\n")
}

/// After a gap, a start has each table skip the session numbers that may have been lost.
pub fn reopen(venue: &Venue) {
    wait(start(venue).stop()).unwrap();
}
