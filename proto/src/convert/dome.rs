//! A dome's state, commands and events.

use boxman_engine::{
    Dice,
    dome::{
        Close, Command, Die, Dome, Ended, Event, Flight, Gauge, Lie, Monitor, NoRoll, Outcome,
        Progress, Reading, Sensors, Source, Status, Subject, Tilt, Wait,
    },
};

use crate::{
    Malformed, Wire, v1,
    wire::{enumeration, message, oneof},
};

impl<T: Wire<W>, W, const N: usize> Wire<Vec<W>> for [T; N] {
    fn to_wire(&self) -> Vec<W> {
        self.iter().map(T::to_wire).collect()
    }

    fn from_wire(wire: Vec<W>) -> Result<Self, Malformed> {
        let list: Vec<T> = Wire::from_wire(wire)?;
        Self::try_from(list).map_err(|list| Malformed(format!("{} values, not {N}", list.len())))
    }
}

message!(Dice = v1::Throw);
message!(Close = v1::Close);
message!(Outcome = v1::Outcome);
message!(Ended = v1::dome_state::Ended);
message!(Dome = v1::DomeState);
message!(Flight = v1::Flight);
enumeration!(Source = v1::DiceSource);
enumeration!(Wait = v1::DomeWait);

message!(Status = v1::DomeStatus);
message!(Sensors = v1::DomeSensors);
message!(Reading = v1::DieReading);
enumeration!(Lie = v1::DieLie);
enumeration!(NoRoll = v1::NoRoll);
oneof!(Progress = v1::PopProgress);

message!(Monitor = v1::DiceMonitor);
message!(Gauge = v1::dice_monitor::Gauge);
enumeration!(Die = v1::Die);
oneof!(Subject = v1::DiceSubject);
oneof!(Tilt = v1::DomeTilt);
oneof!(Command = v1::DomeCommand);
oneof!(Event = v1::DomeEvent);
