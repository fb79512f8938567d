//! The floor's state, commands and events.

use boxman_engine::floor::{Command, Event, Floor, GamingDay, Kind, Registration};

use crate::{
    Malformed, Wire, read, v1,
    wire::{enumeration, message, oneof, whole_message},
};

enumeration!(Kind = v1::LogKind { Floor, Dome, Table, Accounting });
message!(GamingDay = v1::GamingDay { time_zone, starting_hour });
message!(Registration = v1::Registration { log, kind, partition, opening });

oneof!(Command = v1::FloorCommand in floor_command { Register { registration } });
oneof!(Event = v1::FloorEvent in floor_event { Registered { registration } });

impl Wire<v1::FloorState> for Floor {
    fn to_wire(&self) -> v1::FloorState {
        let logs = self.logs.values().map(Wire::to_wire).collect();
        v1::FloorState {
            gaming_day: self.gaming_day.to_wire(),
            settings: self.settings.to_wire(),
            logs,
        }
    }

    fn from_wire(wire: v1::FloorState) -> Result<Self, Malformed> {
        let logs: Vec<Registration> = read("logs", wire.logs)?;
        let logs = logs.into_iter().map(|entry| (entry.log.clone(), entry)).collect();
        Ok(Self {
            gaming_day: read("gaming_day", wire.gaming_day)?,
            settings: read("settings", wire.settings)?,
            logs,
        })
    }
}

whole_message!(Floor = v1::FloorState);
