//! The floor's state, commands and events.

use std::{collections::BTreeMap, sync::Arc};

use boxman_engine::floor::{
    Abandoned, Change, Command, Device, Enrolment, Event, Floor, GamingDay, Gap, Invitation,
    KeptLog, Kind, Login, Proposal, Registration, Role, Standing, Visit,
};

use crate::{
    Malformed, Wire, read, v1,
    wire::{enumeration, message, oneof, whole_message},
};

enumeration!(Kind = v1::LogKind { Floor, Dome, Table, Accounting });
message!(GamingDay = v1::GamingDay { time_zone, starting_hour });
message!(Registration = v1::Registration { log, kind, partition, opening });
message!(Device = v1::SeatDevice { table, seat, takes_bills });
message!(Enrolment = v1::Enrolment { device, number, by, at });
message!(Gap = v1::Gap { asked_by, approved_by, at, reason, logs });
message!(KeptLog = v1::Stump { log, kept, abandoned });
message!(Abandoned = v1::Abandoned { size, root });

enumeration!(
    Role = v1::StaffRole { Administrator, Manager, Supervisor, Attendant, Cashier, Auditor }
);
message!(Login = v1::StaffLogin { name, role, password, invitation, failures, is_locked, visits });
message!(Invitation = v1::Invitation { link, code, issued });
message!(Visit = v1::StaffVisit { token, started });

enumeration!(
    Standing = v1::ProposalStanding { Open, Approved, Done, Declined, Rejected, Withdrawn, Lapsed }
);
message!(
    Proposal = v1::Proposal {
        number,
        change,
        asked_by,
        asked_at,
        standing,
        decided_by,
        approval,
        declined
    }
);
oneof!(Change = v1::ProposedChange in proposed_change {
    Settings { settings },
    Table { table, order },
    Cage { order },
    Admit { login, role, link },
});

oneof!(Command = v1::FloorCommand in floor_command {
    Register { registration },
    Start {},
    Stop {},
    StepClock { from, to },
    OrderCabinet { by, table },
    Enrol { by, device, now },
    Install { login, role, link, now },
    Disable { by, login },
    Unlock { by, login },
    Rename { by, login },
    Accept { link, code, password, now },
    ChangePassword { login, old, new },
    LogIn { login, password, visit, address },
    FailLogin { login, address },
    RefuseStrangers { count },
    LogOut { token, has_expired },
    Propose { by, change, now },
    Approve { by, proposal, code, now },
    Reject { by, proposal },
    Deliver { proposal, declined },
    RecordGap { gap },
});

oneof!(Event = v1::FloorEvent in floor_event {
    Registered { registration },
    Started { after_failure },
    Stopped {},
    ClockStepped { from, to },
    CabinetOrdered { by, table },
    Enrolled { enrolment },
    Admitted { by, login, role, invitation },
    Disabled { by, login },
    PasswordSet { login, password },
    Unlocked { by, login },
    Renamed { by, login },
    LoggedIn { login, visit, address },
    LoginFailed { login, address },
    LockedOut { login },
    StrangersRefused { count },
    LoggedOut { login, token, has_expired },
    Proposed { proposal, by, change, at },
    Approved { proposal, approval, change },
    Dropped { proposal, by, standing },
    Delivered { proposal, declined },
    GapRecorded { gap },
});

impl Wire<v1::FloorState> for Floor {
    fn to_wire(&self) -> v1::FloorState {
        v1::FloorState {
            gaming_day: self.gaming_day.to_wire(),
            settings: self.settings.to_wire(),
            logs: self.logs.values().map(Wire::to_wire).collect(),
            is_running: self.is_running,
            logins: self.logins.values().map(Wire::to_wire).collect(),
            proposals: self.proposals.values().map(Wire::to_wire).collect(),
            approvals: self.approvals,
            enrolments: self.enrolments.values().map(Wire::to_wire).collect(),
            gaps: self.gaps.iter().map(Wire::to_wire).collect(),
        }
    }

    fn from_wire(wire: v1::FloorState) -> Result<Self, Malformed> {
        let enrolments = read("enrolments", wire.enrolments)?;
        Ok(Self {
            gaming_day: read("gaming_day", wire.gaming_day)?,
            settings: read("settings", wire.settings)?,
            logs: by(read("logs", wire.logs)?, |listed: &Registration| listed.log.clone()),
            is_running: wire.is_running,
            logins: by(read("logins", wire.logins)?, |login: &Login| login.name.clone()),
            proposals: by(read("proposals", wire.proposals)?, |made: &Proposal| made.number),
            approvals: wire.approvals,
            enrolments: Arc::new(by(enrolments, |made: &Enrolment| made.device.clone())),
            gaps: Arc::new(read("gaps", wire.gaps)?),
        })
    }
}

whole_message!(Floor = v1::FloorState);

fn by<K: Ord, V>(values: Vec<V>, key: impl Fn(&V) -> K) -> BTreeMap<K, V> {
    values.into_iter().map(|value| (key(&value), value)).collect()
}
