//! A dome's log: every way in which real dice can fail, and then software dice that look loaded.

use boxman_engine::{
    Round, Session,
    dome::{Close, Command, Flight, Lie, Progress, Reading, Sensors, Source, Status, Wait},
    table::{Action, CloseCause},
};
use boxman_ledger::Mode;

use crate::cabinet::{Cabinet, bet, dice};

const SENSORS: Sensors =
    Sensors { boot: 1, is_open: false, openings: 0, fault: 0, serials: [1, 2], is_emulated: true };

struct Hardware<'a> {
    cabinet: &'a Cabinet<'a>,
    player: Session,
    sensors: Sensors,
    pops: u64,
}

pub fn throw(cabinet: &Cabinet<'_>) {
    let player = cabinet.sit(1, 1000);
    let mut hardware = Hardware { cabinet, player, sensors: SENSORS, pops: 0 };
    hardware.sense(0, Progress::Idle);
    hardware.lose_the_link();
    hardware.fail_to_read();
    hardware.lose_throws();
    hardware.be_serviced();

    for _ in 0..19 {
        hardware.close();
        cabinet.land_from(Source::Software, dice(3, 4));
    }
    if cabinet.stage.ledger.mode() == Mode::Demo {
        hardware.close();
        cabinet.land_from(Source::Seeded, dice(1, 6));
    }
    cabinet.act(player, Action::CashOut);
}

fn flat(serial: u64, face: u8) -> Reading {
    Reading { serial, faces: [face; 2], lie: Lie::Flat }
}

impl Hardware<'_> {
    fn rejects(&self, command: Command, expected: &str) {
        self.cabinet.stage.rejects(&self.cabinet.dome, command, expected);
    }

    fn close(&self) -> Close {
        self.cabinet.act(self.player, bet("any-7", 1));
        self.cabinet.close(CloseCause::Called)
    }

    fn next_pop(&self) -> Command {
        Command::Pop { flight: Flight { round: self.cabinet.state().round, number: self.pops + 1 } }
    }

    fn pop(&mut self) {
        self.cabinet.tell_dome(self.next_pop());
        self.pops += 1;
    }

    fn sense(&self, pop: u64, progress: Progress) {
        let status = Status { sensors: self.sensors, pop, progress };
        self.cabinet.tell_dome(Command::Sense { status });
    }

    fn read(&self, first: Reading) {
        self.sense(self.pops, Progress::Read { readings: [flat(2, 6), first] });
    }

    fn void(&self, close: Close) {
        self.cabinet.tell_dome(Command::Void { close, reason: "The dice cannot be read".into() });
        self.cabinet.settle();
    }

    fn lose_the_link(&mut self) {
        let (cabinet, clear) = (self.cabinet, || Command::Clear { reason: "Too soon".into() });
        self.rejects(self.next_pop(), "NotPending");
        self.rejects(clear(), "NothingNew");
        let close = self.close();
        self.rejects(Command::Request { close: close.clone() }, "AlreadyRequested");
        cabinet.tell_dome(Command::Request { close: Close { round: Round(99), ..close.clone() } });
        self.pop();
        self.rejects(self.next_pop(), "InFlight");
        cabinet.tell_dome(Command::TimeOut { wait: Wait::Link });
        self.rejects(clear(), "Lasting");
        self.sense(self.pops, Progress::Throwing);
        cabinet.clear_dome();
        self.read(flat(1, 1));
        self.rejects(Command::Request { close }, "AlreadyEnded");
        cabinet.settle();
    }

    /// Often enough to set off the alarm on no-rolls too.
    fn fail_to_read(&mut self) {
        let lying = |lie| Reading { lie, ..flat(1, 1) };
        let seen_as = |faces| Reading { faces, ..flat(1, 1) };
        let failures = [
            lying(Lie::Cocked),
            lying(Lie::Stacked),
            lying(Lie::Disturbed),
            seen_as([0, 1]),
            seen_as([1, 2]),
            flat(7, 1),
        ];
        let close = self.close();
        for reading in failures.into_iter().cycle().take(20) {
            self.cabinet.clear_dome();
            self.pop();
            self.read(reading);
        }
        self.rejects(self.next_pop(), "Tilted");
        self.void(close);
        self.cabinet.clear_dome();
    }

    fn lose_throws(&mut self) {
        let close = self.close();
        self.pop();
        self.sense(self.pops, Progress::Idle);
        self.cabinet.clear_dome();
        self.pop();
        self.cabinet.tell_dome(Command::TimeOut { wait: Wait::Throw });
        self.void(close);
        self.read(flat(1, 2));
        self.cabinet.clear_dome();
    }

    fn be_serviced(&mut self) {
        let close = self.close();
        self.pop();
        let opened = Sensors { openings: 1, ..SENSORS };
        for sensors in [
            Sensors { is_open: true, ..opened },
            Sensors { fault: 9, ..opened },
            Sensors { serials: [3, 4], ..opened },
        ] {
            self.sensors = sensors;
            self.sense(self.pops - 1, Progress::Idle);
        }
        self.void(close);
        self.cabinet.tell_dome(Command::Detach);
        self.cabinet.clear_dome();
    }
}
