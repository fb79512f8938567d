//! Who a certificate stands for, and the calls that each may make.

use std::fmt;

use boxman_engine::{LogName, floor::Kind};
use boxman_ledger::{SecretName, partitions_of};
use boxman_proto::EnrolledSeat;
use clap::ValueEnum;
use serde::Deserialize;

const DOMAIN: &str = "boxman";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Floor,
    Dice,
    Wagering,
    Accounting,
    Terminal,
    Archive,
    Console,
    /// The person who installs and maintains a floor. None of its calls moves money.
    #[value(hide = true)]
    Admin,
    /// Monitoring and other systems, which only read.
    #[value(hide = true)]
    Observer,
}

impl Role {
    pub const SERVICES: [Self; 7] = [
        Self::Floor,
        Self::Dice,
        Self::Wagering,
        Self::Accounting,
        Self::Terminal,
        Self::Archive,
        Self::Console,
    ];

    /// The kind of log that this role writes.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Floor => Some(Kind::Floor),
            Self::Dice => Some(Kind::Dome),
            Self::Wagering => Some(Kind::Table),
            Self::Accounting => Some(Kind::Accounting),
            _ => None,
        }
    }

    pub fn secret(self) -> Option<SecretName> {
        match self {
            Self::Accounting => Some(SecretName::Vouchers),
            Self::Terminal => Some(SecretName::Sessions),
            _ => None,
        }
    }

    /// What this role serves, each at an address of its own: its partitions, or just itself.
    pub fn posts(self) -> Vec<LogName> {
        self.kind().map_or_else(|| self.to_string().parse().into_iter().collect(), partitions_of)
    }

    pub fn of_post(post: &LogName) -> Option<Self> {
        Self::SERVICES.into_iter().find(|role| role.posts().contains(post))
    }

    /// The only post, or the first.
    pub fn post(self) -> LogName {
        self.posts().swap_remove(0)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    Role(Role),
    Seat(EnrolledSeat),
}

impl Caller {
    /// The first DNS name of its certificate, which is its NATS user too.
    pub fn name(&self) -> String {
        match self {
            Self::Role(role) => format!("{role}.{DOMAIN}"),
            Self::Seat(EnrolledSeat { table, seat, takes_bills }) => {
                format!(
                    "{table}.{seat}.{}.{DOMAIN}",
                    if *takes_bills { "acceptor" } else { "seat" }
                )
            }
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name.split('.').collect::<Vec<_>>()[..] {
            [role, DOMAIN] => Role::from_str(role, false).ok().map(Self::Role),
            [table, seat, kind @ ("seat" | "acceptor"), DOMAIN] => Some(Self::Seat(EnrolledSeat {
                table: table.parse().ok()?,
                seat: seat.parse().ok()?,
                takes_bills: kind == "acceptor",
            })),
            _ => None,
        }
    }

    /// Whatever is not listed here is refused. Which seat a seat may act for is the terminal's check.
    pub fn may_call(&self, path: &str) -> bool {
        use Role::*;
        if path.starts_with("/grpc.health.") || path.starts_with("/grpc.reflection.") {
            return true;
        }
        let call = path.strip_prefix("/boxman.v1.").and_then(|call| call.split_once('/'));
        let Self::Role(role) = self else {
            let is_page = path == "/" || path.starts_with("/page/");
            return is_page || call.is_some_and(|(service, _)| service == "Terminal");
        };
        let roles: &[Role] = match call {
            Some(("Dice", "Pop" | "Void")) => &[Wagering],
            Some(("Dice", "GetDome" | "ListTilted")) => &[Wagering, Console, Admin, Observer],
            Some(("Wagering", "OpenSession" | "Submit" | "Signal" | "GetReceipt"))
            | Some(("Accounting", "PrintTickets" | "Redeem" | "Draw")) => &[Terminal],
            Some(("Wagering", "ListTables" | "GetTable" | "GetRules" | "Follow")) => {
                &[Terminal, Console, Admin, Observer]
            }
            Some(("Wagering", "TransferIn" | "TurnDay")) => &[Accounting],
            Some(("Wagering", "CallRoll" | "VoidRound" | "ClearTilt"))
            | Some(("Dice", "ClearTilt")) => &[Console, Admin],
            Some(("Staff" | "Cashier", _)) | Some(("Wagering", "Attend" | "ReadEntries")) => {
                &[Console]
            }
            Some(("Registry", "AddCabinet"))
            | Some(("Installer", "RecoverAdministrator" | "RecordEnrolment")) => &[Admin],
            Some(("Accounting", "GetTrialBalance"))
            | Some(("Reports", _))
            | Some(("Wagering", "Survey"))
            | Some(("Keeper", "GetCheckpoints")) => &[Console, Admin, Observer],
            Some(("Terminal", "ListTables" | "GetRules")) => &[Admin, Observer],
            Some(("Keeper", "Create"))
            | Some(("Orders", "Obey"))
            | Some(("Installer", "RecoverManager")) => &[Floor],
            Some(("Keeper", "GetKeys")) => &[Floor, Wagering, Console],
            Some(("Archive", "Read")) => {
                &[Floor, Dice, Wagering, Accounting, Terminal, Console, Admin, Observer]
            }
            None if matches!(path, "/metrics" | "/ready" | "/live") => &[Admin, Observer],
            _ => &[],
        };
        roles.contains(role)
    }
}
