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

message!(Dice = v1::Throw { first, second });
message!(Close = v1::Close { table, round, entry, previous });
message!(Outcome = v1::Outcome { entry, dice, signature });
message!(Ended = v1::dome_state::Ended { close, entry, dice });
message!(
    Dome = v1::DomeState {
        table,
        pending,
        last,
        tilts,
        monitor,
        sensors,
        is_silent,
        flight,
        no_rolls
    }
);
message!(Flight = v1::Flight { round, number });
enumeration!(Source = v1::DiceSource { Software, Seeded, Scripted });
enumeration!(Wait = v1::DomeWait { Link, Throw });

message!(Status = v1::DomeStatus { sensors, pop, progress });
message!(Sensors = v1::DomeSensors { boot, is_open, openings, fault, serials, is_emulated });
message!(Reading = v1::DieReading { serial, faces, lie });
enumeration!(Lie = v1::DieLie { Flat, Cocked, Stacked, Disturbed });
enumeration!(
    NoRoll = v1::NoRoll { Cocked, Stacked, Disturbed, Unread, ReadersDisagree, Strangers }
);
oneof!(Progress = v1::PopProgress in pop_progress { Idle {}, Throwing {}, Read { readings } });

message!(Monitor = v1::DiceMonitor { gauges, before });
message!(Gauge = v1::dice_monitor::Gauge { subject, trials, hits, sums, has_warned });
enumeration!(Die = v1::Die { First, Second });

oneof!(Subject = v1::DiceSubject in dice_subject {
    Face { die, face },
    Repeats { die },
    Sevens {},
    NoRolls {},
});

oneof!(Tilt = v1::DomeTilt in dome_tilt {
    NoRolls {},
    Lost {},
    Stuck {},
    Silent {},
    Door {},
    Fault { code },
    DiceChanged {},
    Bias { subject },
});

oneof!(Command = v1::DomeCommand in dome_command {
    Request { close },
    Land { round, dice, source },
    Void { close, reason },
    Pop { flight },
    Sense { status },
    TimeOut { wait },
    Clear { reason },
    Detach {},
});

oneof!(Event = v1::DomeEvent in dome_event {
    Requested { close },
    Landed { round, close, dice },
    Voided { round, close },
    Mismatched { reason },
    Popped { flight },
    NoRolled { flight, why },
    Recalled { flight },
    Lost { flight },
    Discarded { flight },
    Sensed { sensors },
    DiceChanged { serials },
    Detached {},
    LinkLost {},
    LinkRestored {},
    Warned { subject },
    Tilted { tilt },
    Cleared {},
});
