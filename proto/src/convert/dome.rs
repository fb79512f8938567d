//! A dome's state, commands and events.

use boxman_engine::{
    Dice,
    dome::{Close, Command, Dome, Ended, Event, Outcome, Source},
};

use crate::{
    Malformed, Wire, v1,
    wire::{enumeration, message, oneof},
};

message!(Dice = v1::Throw { first, second });
message!(Close = v1::Close { table, round, entry, previous });
message!(Outcome = v1::Outcome { entry, dice, signature });
message!(Ended = v1::dome_state::Ended { close, entry, dice });
message!(Dome = v1::DomeState { table, pending, last });
enumeration!(Source = v1::DiceSource { Software, Seeded, Scripted });

oneof!(Command = v1::DomeCommand in dome_command {
    Request { close },
    Land { round, dice, source },
    Void { close, reason },
});

oneof!(Event = v1::DomeEvent in dome_event {
    Requested { close },
    Landed { round, close, dice },
    Voided { round, close },
    Mismatched { reason },
});
