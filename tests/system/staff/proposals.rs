//! What takes two people, and what each role may ask for.

use boxman_engine::{Cents, orders::CageOrder, rules::Rules, settings::Settings};
use boxman_proto::v1::{
    proposed_change::{self, Kind},
    table_order,
};
use tonic::Code;

use super::*;
use crate::support::{Casino, TABLE};

pub fn new_rules(table: &str, rules: String) -> Kind {
    let kind = table_order::Kind::ChangeRules(table_order::ChangeRules { rules, voids: false });
    Kind::Table(proposed_change::Table {
        table: table.into(),
        order: Some(v1::TableOrder { kind: Some(kind) }),
    })
}

/// The bubble game with a higher maximum on the line.
pub fn raised(most: u32) -> String {
    Rules::built_in("bubble").unwrap().source().replacen("max = 5000", &format!("max = {most}"), 1)
}

fn new_settings(voucher_days: u32) -> Kind {
    let settings = Settings { voucher_days, ..Settings::default() }.to_wire();
    Kind::Settings(proposed_change::Settings { settings })
}

#[tokio::test]
async fn settings_change_only_once_a_second_manager_approves() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [_, first, second] = first_people(&floor).await;
    let days = async || floor.directory().registry.current().await.unwrap().1.settings.voucher_days;
    let proposal = first.propose(new_settings(30)).await.unwrap();
    assert_eq!(
        first.approve(proposal).await.unwrap_err().message(),
        "a second person has to approve this"
    );
    assert_eq!(days().await, 180);
    assert_eq!(second.approve(proposal).await.unwrap().code, None);
    assert_eq!(days().await, 30);

    for (person, standing) in
        [(&first, v1::ProposalStanding::Withdrawn), (&second, v1::ProposalStanding::Rejected)]
    {
        let proposal = first.propose(new_settings(60)).await.unwrap();
        let request = v1::ProposalRequest { session: person.session.clone(), proposal };
        assert_eq!(
            person.staff.clone().reject(request).await.unwrap().into_inner().standing(),
            standing
        );
        assert_eq!(code(second.approve(proposal).await), Code::FailedPrecondition);
    }
    casino.close(floor).await;
    let approval = "manager-2 approved proposal 1 of manager-1: change the settings";
    assert!(lines(casino.folder.path()).iter().any(|line| line == approval));
}

#[tokio::test]
async fn the_table_and_the_cage_get_their_orders_and_the_floor_records_their_answers() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [_, first, second] = first_people(&floor).await;
    let cage = |order: CageOrder| Kind::Cage(proposed_change::Cage { order: order.to_wire() });
    let reason = || "a bill was not credited".to_owned();
    for change in [
        new_rules(TABLE, raised(6000)),
        cage(CageOrder::VoidVoucher { serial: 77, reason: reason() }),
        cage(CageOrder::Correct { account: None, amount: Cents::dollars(20), reason: reason() }),
    ] {
        second.approve(first.propose(change).await.unwrap()).await.unwrap();
    }
    use v1::ProposalStanding::{Declined, Done};
    assert_eq!(first.outcomes().await, [Done, Declined, Done]);
    let asked = v1::GetRulesRequest { table: TABLE.into() };
    let rules = floor.wagering.clone().get_rules(asked).await.unwrap().into_inner();
    assert_eq!(rules.toml, raised(6000));
    casino.close(floor).await;
}

#[tokio::test]
async fn a_proposal_that_could_not_work_is_refused_and_leaves_no_entry() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [admin, manager, _] = first_people(&floor).await;
    let generous = raised(5000).replacen("\"4:1\"", "\"400:1\"", 1);
    let admit = proposed_change::Admit {
        login: "mine".into(),
        role: Role::Manager.to_wire(),
        link: vec![0; 32].into(),
    };
    for (change, message) in [
        (new_rules(TABLE, generous), "returns over 100%"),
        (new_rules(TABLE, "name = ".into()), "rules: line 1"),
        (
            new_rules(TABLE, raised(6000) + &"# padding\n".repeat(4000)),
            "rules: a rule file has at most",
        ),
        (new_rules("dome-1", raised(6000)), "there is no table called dome-1"),
        (new_settings(0), "voucher_days: choose from 1 to 3650"),
        (Kind::Cage(proposed_change::Cage { order: None }), "order: missing"),
        (Kind::Admit(admit), "proposed by Invite"),
    ] {
        let refusal = manager.propose(change).await.unwrap_err();
        assert!(refusal.message().contains(message), "{refusal}");
    }
    for (login, name, field) in [("Ann Lee", "", "login:"), ("ann", "two\nlines", "name:")] {
        assert!(
            admin
                .invite(login, Role::Cashier, name)
                .await
                .unwrap_err()
                .message()
                .starts_with(field)
        );
    }
    assert_eq!(manager.proposals().await.unwrap(), v1::ListProposalsResponse::default());
    casino.close(floor).await;
}

/// The calls that get past the check of permission. Each then fails harmlessly, or only reads.
async fn permitted(person: &Person, proposal: u64) -> String {
    let (mut staff, session) = (person.staff.clone(), || person.session.clone());
    let enrol = |takes_bills| v1::EnrolSeatRequest {
        session: session(),
        device: Some(v1::SeatDevice { table: TABLE.into(), seat: 1, takes_bills }),
    };
    let cabinet =
        v1::OrderCabinetRequest { session: session(), number: 1, seats: 8, game: "bubble".into() };
    let rename =
        v1::RenameRequest { session: session(), login: "nobody".into(), name: String::new() };
    let calls = [
        ("list-staff", code(staff.list_staff(person.request()).await)),
        ("invite", code(person.invite("administrator", Role::Manager, "").await)),
        ("disable", code(staff.disable(person.about("nobody")).await)),
        ("unlock", code(staff.unlock(person.about("nobody")).await)),
        ("rename", code(staff.rename(rename).await)),
        ("list-proposals", code(person.proposals().await)),
        ("propose", code(person.propose(new_settings(0)).await)),
        ("approve", code(person.approve(999).await)),
        ("reject", code(staff.reject(v1::ProposalRequest { session: session(), proposal }).await)),
        ("cabinet", code(staff.add_cabinet(cabinet).await)),
        ("screen", code(staff.enrol_seat(enrol(false)).await)),
        ("acceptor", code(staff.enrol_seat(enrol(true)).await)),
    ];
    let let_in = calls
        .into_iter()
        .filter(|(_, code)| !matches!(code, Code::PermissionDenied | Code::Unauthenticated));
    Vec::from_iter(let_in.map(|(call, _)| call)).join(" ")
}

#[tokio::test]
async fn each_role_makes_its_own_calls_and_no_others() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [admin, manager, other] = first_people(&floor).await;
    let proposal = other.propose(new_settings(30)).await.unwrap();
    assert_eq!(permitted(&Person { session: "0".repeat(64), ..admin.clone() }, proposal).await, "");
    for (role, calls) in [
        (Role::Attendant, ""),
        (Role::Cashier, ""),
        (Role::Auditor, "list-staff list-proposals"),
        (Role::Supervisor, "list-staff list-proposals propose screen"),
    ] {
        let invited = admin.invite(&role.to_string(), role, "").await.unwrap();
        let told = match invited.proposal {
            Some(proposal) => manager.approve(proposal).await.unwrap().code.unwrap(),
            None => String::new(),
        };
        let person = Person::accept(channel(&floor), &invited.link, &told).await.unwrap();
        assert_eq!(permitted(&person, proposal).await, calls, "{role}");
    }
    assert_eq!(
        permitted(&admin, proposal).await,
        "list-staff invite disable unlock rename list-proposals cabinet screen"
    );
    assert_eq!(
        permitted(&manager, proposal).await,
        "list-staff list-proposals propose approve reject cabinet screen acceptor"
    );
    casino.close(floor).await;
}

#[tokio::test]
async fn a_cabinet_is_added_with_a_built_in_game_and_with_who_asked() {
    let casino = Casino::new();
    let floor = casino.open().await;
    let [admin, ..] = first_people(&floor).await;
    let add = async |game: String| {
        let request =
            v1::OrderCabinetRequest { session: admin.session.clone(), number: 9, seats: 4, game };
        code(admin.staff.clone().add_cabinet(request).await)
    };
    assert_eq!(add(raised(6000)).await, Code::InvalidArgument);
    assert_eq!(
        [add("classic".into()).await, add("bubble".into()).await],
        [Code::Ok, Code::FailedPrecondition]
    );
    crate::support::sit(&floor, "table-9", 4, 10).await;
    casino.close(floor).await;
    let asked = lines(casino.folder.path()).into_iter().filter(|line| line.contains("table-9"));
    assert_eq!(Vec::from_iter(asked), ["administrator asked for table-9 to be added"]);
}
