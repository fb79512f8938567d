//! The commands that a machine turned away with no entry, which no ledger can show.

use std::collections::BTreeSet;

use boxman_engine::{LogName, cage, dome, floor, table};
use serde_json::{Value, json};

/// A machine's reasons for leaving no entry.
pub trait Named {
    const MACHINE: &str;
    const NAMES: &[&str];

    fn name(&self) -> &'static str;
}

/// The match has no other arm, so this compiles only if the list is whole.
macro_rules! named {
    ($($machine:ident: $($name:ident)+;)+) => {$(
        impl Named for $machine::Rejection {
            const MACHINE: &str = stringify!($machine);
            const NAMES: &[&str] = &[$(stringify!($name)),+];

            fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)+
                }
            }
        }
    )+};
}

named! {
    table: Refused AlreadyDone SequenceReused SequencePassed NotSeated TransferOutOfOrder NotClosed
        NoSuchHandpay WrongBill BillEnded OnePerson;
    dome: AlreadyRequested AlreadyEnded NotPending InFlight Tilted Lasting NothingNew;
    cage: AlreadyDone Gap NeverReserved RequestReused OnePerson Objected Unusable;
    floor: NameTaken NoSuchTable NoSuchLogin NotPermitted OwnLogin NotLocked WrongPassword NoSession
        NoInvitation WrongCode NotWaiting OwnProposal TooManyProposals Unusable;
}

#[derive(Default)]
pub struct Rejections {
    cases: Vec<Value>,
    seen: BTreeSet<(&'static str, &'static str)>,
}

impl Rejections {
    pub fn add<R: Named + std::fmt::Debug>(
        &mut self,
        (log, entries): (&LogName, u64),
        command: &[u8],
        rejection: &R,
    ) {
        self.seen.insert((R::MACHINE, rejection.name()));
        // These two only carry a code, which is the part that matters.
        let name = match rejection.name() {
            "Refused" | "Objected" => format!("{rejection:?}"),
            name => name.to_owned(),
        };
        let (log, command) = (log.as_str(), hex::encode(command));
        self.cases
            .push(json!({"log": log, "after": entries, "rejection": name, "command": command}));
    }

    /// The file, once every reason of every machine has a case.
    pub fn complete(&self) -> String {
        self.check::<table::Rejection>();
        self.check::<dome::Rejection>();
        self.check::<cage::Rejection>();
        self.check::<floor::Rejection>();
        format!("{:#}\n", Value::from(self.cases.clone()))
    }

    fn check<R: Named>(&self) {
        for &name in R::NAMES {
            assert!(self.seen.contains(&(R::MACHINE, name)), "no {} gave {name}", R::MACHINE);
        }
    }
}
