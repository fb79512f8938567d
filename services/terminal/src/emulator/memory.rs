//! What an acceptor and printer keep through a power cut.

use std::{fs, io::ErrorKind, path::Path};

use boxman_ledger::{Access, write_file};
use serde::{Deserialize, Serialize};

use super::Stop;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Memory {
    pub table: String,
    pub seat: u32,
    /// The cents in the bill box.
    pub in_box: i64,
    /// The bill that the table may not have heard the last of.
    pub bill: Option<Note>,
    pub fault: Option<Fault>,
    /// Where the next print job is looked for. A new printer learns it from its first poll.
    pub from_index: Option<u64>,
    /// While the job at `from_index` is begun and not finished: the id for printing it again.
    pub reprint: Option<u64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Note {
    pub number: u64,
    pub amount: i64,
    pub at: Whereabouts,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Whereabouts {
    Escrow,
    Jammed,
    Stacked,
    Returned,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fault {
    Jam,
    Full,
    Printer,
}

impl Memory {
    pub fn load(file: &Path, table: &str, seat: u32) -> Result<Self, Stop> {
        let unusable = |why: String| Stop::Memory(format!("{}: {why}", file.display()));
        let memory: Self = match fs::read(file) {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .map_err(|error| unusable(format!("this is not an emulator's state: {error}")))?,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let table = table.to_owned();
                Self {
                    table,
                    seat,
                    in_box: 0,
                    bill: None,
                    fault: None,
                    from_index: None,
                    reprint: None,
                }
            }
            Err(error) => return Err(unusable(error.to_string())),
        };
        if (memory.table.as_str(), memory.seat) != (table, seat) {
            let Self { table, seat, .. } = memory;
            return Err(unusable(format!(
                "this is for seat {seat} of {table}; give each seat its own"
            )));
        }
        Ok(memory)
    }

    pub fn save(&self, file: &Path) -> Result<(), Stop> {
        let bytes = serde_json::to_vec(self).map_err(|error| Stop::Memory(error.to_string()))?;
        Ok(write_file(file, &bytes, Access::OwnerOnly)?)
    }
}
