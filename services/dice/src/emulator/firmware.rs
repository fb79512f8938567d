//! What a dome's firmware must do, with the faults that have been ordered. No I/O happens here.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use boxman_engine::{
    Face,
    dome::{Lie, Progress, Reading, Sensors, Status},
};
use fastrand::Rng;

use super::order::{Flaw, Kind, Mishap};
use crate::protocol::{Frame, Key, Message, VERSION};

pub(super) struct Firmware {
    key: Key,
    /// The session's key, and the last sequence number that was obeyed under it.
    session: Option<(Key, u64)>,
    status: Status,
    throw_time: Duration,
    /// When the dice in the air will have been read, and as what.
    landing: Option<(Instant, [Reading; 2])>,
    faces: [Face; 2],
    flaws: [Option<Flaw>; 2],
    mishaps: VecDeque<Mishap>,
    is_jammed: bool,
    is_silent: bool,
    is_noisy: bool,
    dice: Rng,
    /// For all but the faces, so that a seed gives the same throws whatever the wire does.
    chance: Rng,
    /// The number and true faces of each throw that has not been announced yet.
    pub thrown: Vec<(u64, [Face; 2])>,
}

impl Firmware {
    pub fn new(key: Key, throw_time: Duration, dice: Rng, mut chance: Rng) -> Self {
        let sensors = Sensors {
            boot: chance.u64(..),
            is_open: false,
            openings: 0,
            fault: 0,
            serials: [1, 2],
            is_emulated: true,
        };
        Self {
            key,
            session: None,
            status: Status { sensors, pop: 0, progress: Progress::Idle },
            throw_time,
            landing: None,
            faces: [Face::ALL[0]; 2],
            flaws: [None; 2],
            mishaps: VecDeque::new(),
            is_jammed: false,
            is_silent: false,
            is_noisy: false,
            dice,
            chance,
            thrown: Vec::new(),
        }
    }

    pub fn obey(&mut self, order: Kind, now: Instant) {
        self.read_dice(now);
        let sensors = &mut self.status.sensors;
        match order {
            Kind::Next(mishap) => self.mishaps.push_back(mishap),
            Kind::Door { is_open } => {
                sensors.openings += u64::from(is_open && !sensors.is_open);
                sensors.is_open = is_open;
            }
            Kind::Fault(code) => sensors.fault = code,
            Kind::Flaw { die, flaw } => self.flaws[die] = Some(flaw),
            Kind::ChangeDice => {
                sensors.serials = sensors.serials.map(|serial| serial + 2);
                self.flaws = [None; 2];
            }
            Kind::Silence => self.is_silent = true,
            Kind::Noise => self.is_noisy = true,
            Kind::Reset => self.reset(),
            Kind::HangUp => self.session = None,
            Kind::Resume => (self.is_jammed, self.is_silent, self.is_noisy) = Default::default(),
        }
        if let (false, Some((_, readings))) = (self.is_fit(), &mut self.landing) {
            readings.iter_mut().for_each(|reading| reading.lie = Lie::Disturbed);
        }
    }

    /// The bytes to send back, which may be none.
    pub fn answer(&mut self, frame: &Frame, now: Instant) -> Vec<u8> {
        let answer = if self.is_silent { None } else { self.respond(frame, now) };
        match answer {
            Some(answer) if self.is_noisy => self.garble(answer),
            Some(answer) if !self.is_silent => answer,
            _ => Vec::new(),
        }
    }

    fn respond(&mut self, frame: &Frame, now: Instant) -> Option<Vec<u8>> {
        if let Message::Hello { version: VERSION, nonce: theirs } = frame.message
            && frame.is_from(&self.key)
        {
            let nonce = self.chance.u128(..).to_be_bytes();
            let (key, _) = self.session.insert((self.key.for_session(theirs, nonce), 0));
            return Some(Frame::seal(key, 0, &Message::Welcome { nonce }));
        }
        let (key, last) = self.session.as_mut()?;
        if frame.sequence <= *last || !frame.is_from(key) {
            return None;
        }
        *last = frame.sequence;
        self.read_dice(now);
        match frame.message {
            Message::Poll => {}
            Message::Pop { boot, number } => self.pop(boot, number, now)?,
            _ => return None,
        }
        let (key, _) = self.session.as_ref()?;
        Some(Frame::seal(key, frame.sequence, &Message::Status(self.status)))
    }

    fn is_fit(&self) -> bool {
        !self.status.sensors.is_open && self.status.sensors.fault == 0
    }

    /// `None` if the pop is to go unheard.
    fn pop(&mut self, boot: u64, number: u64, now: Instant) -> Option<()> {
        let is_next = boot == self.status.sensors.boot && number == self.status.pop + 1;
        if !is_next || !self.is_fit() || self.landing.is_some() {
            return Some(());
        }
        let mishap = self.mishaps.pop_front();
        self.faces = match mishap {
            Some(Mishap::Miss) => return None,
            Some(Mishap::Throw(faces)) => faces,
            _ => [0, 1].map(|die| self.tumble(die)),
        };
        self.thrown.push((number, self.faces));
        let mut readings = [0, 1].map(|die| Reading {
            serial: self.status.sensors.serials[die],
            faces: [self.faces[die].get(); 2],
            lie: Lie::Flat,
        });
        match mishap {
            Some(Mishap::Cocked) => readings[0].lie = Lie::Cocked,
            Some(Mishap::Stacked) => readings[1].lie = Lie::Stacked,
            Some(Mishap::Disagree) => readings[0].faces[1] = readings[0].faces[0] % 6 + 1,
            Some(Mishap::Unread) => readings[1].faces[0] = 0,
            Some(Mishap::Jam) => self.is_jammed = true,
            Some(Mishap::Silence) => self.is_silent = true,
            _ => {}
        }
        // Real dice fall where they will, so a reader may meet either one first.
        self.chance.shuffle(&mut readings);
        self.landing = Some((now + self.throw_time, readings));
        (self.status.pop, self.status.progress) = (number, Progress::Throwing);
        if mishap == Some(Mishap::Reset) {
            self.reset();
        }
        Some(())
    }

    fn tumble(&mut self, die: usize) -> Face {
        let (luck, fair) = (self.dice.u8(..100), Face::ALL[self.dice.usize(..6)]);
        match self.flaws[die] {
            Some(Flaw::Sticks { percent }) if luck < percent => self.faces[die],
            Some(Flaw::Loaded { face, percent }) if luck < percent => face,
            Some(Flaw::Loaded { face, .. }) => {
                Face::ALL[(usize::from(face.get()) + self.dice.usize(..5)) % 6]
            }
            _ => fair,
        }
    }

    fn read_dice(&mut self, now: Instant) {
        if let Some((_, readings)) = self.landing.take_if(|(at, _)| *at <= now && !self.is_jammed) {
            self.status.progress = Progress::Read { readings };
        }
    }

    fn reset(&mut self) {
        self.status.sensors.boot = self.chance.u64(..);
        (self.status.pop, self.status.progress) = (0, Progress::Idle);
        (self.session, self.landing, self.is_jammed) = (None, None, false);
    }

    /// Rubbish, a broken-off frame, and then the frame itself: twice, or now and then damaged.
    fn garble(&mut self, mut frame: Vec<u8>) -> Vec<u8> {
        let mut bytes: Vec<_> = (0..self.chance.usize(..200)).map(|_| self.chance.u8(..)).collect();
        let place = self.chance.usize(1..frame.len() - 1);
        bytes.extend(&frame[..place]);
        if self.chance.u8(..8) == 0 {
            frame[place] ^= 0x10;
        }
        [bytes, frame.clone(), frame].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Deframer;

    const KEY: Key = Key([7; 32]);

    fn send(dome: &mut Firmware, key: &Key, sequence: u64, message: Message) -> Option<Message> {
        let frame = Deframer::default().feed(&Frame::seal(key, sequence, &message)).remove(0);
        let answer = dome.answer(&frame, Instant::now());
        Deframer::default().feed(&answer).pop().map(|frame| frame.message)
    }

    fn greet(dome: &mut Firmware) -> Key {
        match send(dome, &KEY, 0, Message::Hello { version: VERSION, nonce: [1; 16] }) {
            Some(Message::Welcome { nonce }) => KEY.for_session([1; 16], nonce),
            other => panic!("{other:?}"),
        }
    }

    fn firmware() -> Firmware {
        Firmware::new(KEY, Duration::ZERO, Rng::with_seed(1), Rng::with_seed(2))
    }

    #[test]
    fn a_pop_throws_once_however_it_is_repeated() {
        let mut dome = firmware();
        let (first, boot) = (greet(&mut dome), dome.status.sensors.boot);
        let pop = |number| Message::Pop { boot, number };
        assert!(send(&mut dome, &first, 1, pop(1)).is_some());
        assert!(send(&mut dome, &first, 2, pop(1)).is_some());
        assert!(send(&mut dome, &first, 2, pop(2)).is_none(), "an old sequence number");
        let second = greet(&mut dome);
        assert!(send(&mut dome, &first, 3, pop(2)).is_none(), "an old session");
        assert!(send(&mut dome, &second, 1, pop(1)).is_some());
        dome.obey(Kind::Reset, Instant::now());
        let third = greet(&mut dome);
        assert!(send(&mut dome, &third, 1, pop(1)).is_some());
        assert_eq!(dome.thrown.len(), 1);
    }

    #[test]
    fn a_loaded_die_shows_its_face_as_often_as_ordered() {
        let mut dome = firmware();
        dome.obey("load 2 6 25".parse::<super::super::Order>().unwrap().0, Instant::now());
        let faces: Vec<_> = (0..100_000).map(|_| dome.tumble(1).get()).collect();
        for (face, expected) in (1..).zip([15_000, 15_000, 15_000, 15_000, 15_000, 25_000]) {
            assert!(faces.iter().filter(|&&it| it == face).count().abs_diff(expected) < 500);
        }
    }
}
