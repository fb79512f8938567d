//! The ways in which a run can fail.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    /// What was acknowledged is durable, and what was refused never happens.
    Acknowledged,
    /// No command, transfer, voucher or order takes effect twice.
    Once,
    /// Every cent is somewhere.
    Money,
    /// A round has one outcome, which follows its close and is what the table settles by.
    OneThrow,
    /// No bet moves between the close and the outcome, or lands in a round that it was not meant for.
    ClosedBets,
    /// What the services show is what the model has.
    Agreement,
    /// No day turns and no voucher expires before its time, unless two people confirm a wrong
    /// date, and going back from that undoes it.
    Calendar,
    /// When the faults stop, play resumes and every transfer and order finishes.
    Resumes,
    /// Without dice, or behind accounting, a table stops just as far as it must, and says so.
    Contained,
    /// No service panics, spins, halts a log or finds its history missing, unless it was made to.
    Alarm,
    Audit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub check: Check,
    pub what: String,
}

pub(crate) type Checked<T = ()> = Result<T, Failure>;

impl Check {
    pub(crate) fn failed(self, what: impl ToString) -> Failure {
        Failure { check: self, what: what.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.check, self.what)
    }
}

macro_rules! require {
    ($holds:expr, $check:ident, $($what:tt)+) => {
        match $holds {
            true => {}
            false => return Err($crate::Check::$check.failed(format_args!($($what)+))),
        }
    };
}
pub(crate) use require;
