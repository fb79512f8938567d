//! The floor's own log: logins, enrolments and proposals.

use boxman_engine::{
    Cents, LogName, Moment,
    floor::{Change, Command, Device, Role, Visit},
    orders::CageOrder,
    settings::Settings,
};

use super::hash;
use crate::{
    cabinet::seat,
    stage::{Stage, name},
};

const ADDRESS: &str = "192.0.2.7";
/// No hash is kept under this number, so nobody can log in as the story's people.
const PASSWORD: u64 = 1;

fn accept(stage: &Stage<'_>, login: &str, code: &str) -> Command {
    Command::Accept { link: hash(login), code: hash(code), password: PASSWORD, now: stage.now() }
}

fn correction(cents: i64) -> Change {
    let (amount, reason) = (Cents::new(cents).unwrap(), "A slip".into());
    Change::Cage { order: CageOrder::Correct { account: None, amount, reason } }
}

pub fn admit(stage: &Stage<'_>) {
    let rejects = |command, expected| stage.rejects(&stage.floor, command, expected);
    for (login, role) in
        [("root", Role::Administrator), ("ada", Role::Manager), ("ben", Role::Manager)]
    {
        let (link, now) = (hash(login), stage.now());
        stage.staff("installer", Command::Install { login: name(login), role, link, now });
        stage.staff("floor", accept(stage, login, ""));
    }
    for role in [Role::Supervisor, Role::Attendant, Role::Cashier, Role::Auditor] {
        let (login, now) = (role.to_string(), stage.now());
        let change = Change::Admit { login: name(&login), role, link: hash(&login) };
        if role.moves_money() {
            let (proposal, code) = (stage.propose("root", change), hash("code"));
            stage.staff("staff:ada", Command::Approve { by: name("ada"), proposal, code, now });
            rejects(accept(stage, &login, "another code"), "WrongCode");
        } else {
            stage.staff("staff:root", Command::Propose { by: name("root"), change, now });
        }
        stage.staff("floor", accept(stage, &login, "code"));
    }
    rejects(accept(stage, "ada", ""), "NoInvitation");
}

pub fn log_in(stage: &Stage<'_>) {
    let rejects = |command, expected| stage.rejects(&stage.floor, command, expected);
    let (root, cashier, token) = (|| name("root"), || name("cashier"), hash("token"));
    let log_in = |password| Command::LogIn {
        login: cashier(),
        password,
        visit: Visit { token, started: stage.now() },
        address: ADDRESS.into(),
    };
    stage.staff("staff:cashier", log_in(PASSWORD));
    stage.staff("staff:cashier", Command::LogOut { token, has_expired: false });
    rejects(Command::LogOut { token, has_expired: true }, "NoSession");
    stage.staff(
        "staff:cashier",
        Command::ChangePassword { login: cashier(), old: PASSWORD, new: 2 },
    );
    rejects(log_in(PASSWORD), "WrongPassword");

    rejects(Command::Unlock { by: root(), login: cashier() }, "NotLocked");
    for _ in 0..Settings::default().login_tries {
        stage.staff("floor", Command::FailLogin { login: cashier(), address: ADDRESS.into() });
    }
    stage.staff("floor", Command::RefuseStrangers { count: 3 });
    rejects(Command::Unlock { by: name("ada"), login: cashier() }, "NotPermitted");
    stage.staff("staff:root", Command::Unlock { by: root(), login: cashier() });
    stage.staff("staff:root", Command::Rename { by: root(), login: cashier() });
    rejects(Command::Rename { by: root(), login: name("nobody") }, "NoSuchLogin");
    rejects(Command::Disable { by: root(), login: root() }, "OwnLogin");

    let now = stage.now();
    let enrol = |cabinet, takes_bills| {
        let device = Device { table: LogName::table(cabinet), seat: seat(6), takes_bills };
        Command::Enrol { by: Some(name("ada")), device, now }
    };
    for takes_bills in [false, false, true] {
        stage.staff("staff:ada", enrol(1, takes_bills));
    }
    rejects(enrol(9, false), "NoSuchTable");
    stage.staff("floor", Command::StepClock { from: Moment(now.0 + 90_000_000), to: now });
}

pub fn propose(stage: &Stage<'_>) {
    let rejects = |command, expected| stage.rejects(&stage.floor, command, expected);
    let now = stage.now();
    let ask = |change| Command::Propose { by: name("ada"), change, now };
    let approve = |by, proposal| Command::Approve { by: name(by), proposal, code: hash(""), now };

    rejects(ask(correction(0)), "Unusable");
    for cents in 1..=100 {
        stage.propose("supervisor", correction(cents));
    }
    rejects(ask(correction(1)), "TooManyProposals");
    stage.staff("staff:root", Command::Disable { by: name("root"), login: name("supervisor") });

    for by in ["ada", "ben"] {
        let proposal = stage.propose("ada", correction(500));
        rejects(approve("ada", proposal), "OwnProposal");
        stage.staff(&format!("staff:{by}"), Command::Reject { by: name(by), proposal });
        rejects(approve("ben", proposal), "NotWaiting");
    }
    let settings = |property: &str| Change::Settings {
        settings: Settings { property: property.into(), voucher_days: 90, ..Settings::default() },
    };
    stage.propose("ben", settings("The Lapsed Casino"));
    stage.agree(settings("The First Casino"));
    // This one stays open.
    stage.propose("ben", correction(250));
}
