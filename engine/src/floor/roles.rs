//! Each role of the staff, and what it may do.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Administrator,
    Manager,
    Supervisor,
    Attendant,
    Cashier,
    Auditor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    ViewFloor,
    ViewReports,
    DisputeDesk,
    PayHandpay,
    ClearTilt,
    /// Open, pause and close a table, call its roll, and void a round that has no result.
    RunTables,
    CashOutSeat,
    PullDrop,
    Count,
    WorkCage,
    ManageAccounts,
    CloseDay,
    Propose,
    Approve,
    AddCabinet,
    EnrolSeat,
    /// Apart from [`EnrolSeat`](Self::EnrolSeat), because whoever holds the result can report cash.
    EnrolAcceptor,
    ManageStaff,
}

const HOLDERS: [(Permission, &str, &[Role]); 18] = {
    use {Permission::*, Role::*};
    [
        (ViewFloor, "view the floor", &Role::ALL),
        (ViewReports, "view reports", &[Manager, Supervisor, Auditor]),
        (DisputeDesk, "use the dispute desk", &[Manager, Supervisor, Auditor]),
        (PayHandpay, "pay a handpay", &[Manager, Supervisor, Attendant]),
        (ClearTilt, "clear a tilt", &[Manager, Supervisor, Attendant]),
        (RunTables, "run tables", &[Manager, Supervisor]),
        (CashOutSeat, "cash out a seat", &[Manager, Supervisor, Attendant]),
        (PullDrop, "pull the drop", &[Manager, Supervisor, Attendant]),
        (Count, "count the drop", &[Manager, Cashier]),
        (WorkCage, "work the cage", &[Manager, Cashier]),
        (ManageAccounts, "manage players' accounts", &[Manager, Cashier]),
        (CloseDay, "close the day", &[Manager]),
        (Propose, "propose a change", &[Manager, Supervisor]),
        (Approve, "approve a change", &[Manager]),
        (AddCabinet, "add a cabinet", &[Administrator, Manager]),
        (EnrolSeat, "enrol a screen", &[Administrator, Manager, Supervisor]),
        (EnrolAcceptor, "enrol a bill acceptor", &[Manager]),
        (ManageStaff, "manage staff", &[Administrator]),
    ]
};

impl Role {
    pub const ALL: [Self; 6] = {
        use Role::*;
        [Administrator, Manager, Supervisor, Attendant, Cashier, Auditor]
    };

    pub fn may(self, permission: Permission) -> bool {
        self.permissions().any(|own| own == permission)
    }

    pub fn permissions(self) -> impl Iterator<Item = Permission> {
        let own = HOLDERS.into_iter().filter(move |(_, _, holders)| holders.contains(&self));
        own.map(|(permission, ..)| permission)
    }

    /// Whether it takes two people to give someone this role.
    pub fn moves_money(self) -> bool {
        use Permission::*;
        let harmless = [ViewFloor, ViewReports, DisputeDesk, AddCabinet, EnrolSeat, ManageStaff];
        self.permissions().any(|permission| !harmless.contains(&permission))
    }
}

impl Permission {
    pub fn all() -> impl Iterator<Item = Self> {
        HOLDERS.into_iter().map(|(permission, ..)| permission)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The words that follow "may".
impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = HOLDERS.iter().find(|(permission, ..)| permission == self);
        f.pad(row.map_or("", |(_, words, _)| words))
    }
}
