//! Sessions played on the real engine, and recalled.

use std::sync::Arc;

use boxman_engine::{
    Cents, Dice, Face, LogName, Machine, Moment, Position, PublicKey, Seat, Session, Signature,
    dome,
    rules::Rules,
    table::{Action, CloseCause, Command, Refusal, Request, Table},
};

use crate::{Entry, History, Recall};

const PLAYER: Session = Session(1);

struct Game {
    table: Table,
    recall: Recall,
    index: u64,
}

impl Game {
    fn new(rules: &str) -> Self {
        let rules = Arc::new(Rules::built_in(rules).unwrap());
        let table = Table::new(rules, Seat::LAST, LogName::dome(1), PublicKey::default());
        let mut game = Self { table, recall: Recall::new(PLAYER), index: 0 };
        for seat in [Seat::FIRST, Seat::LAST] {
            game.run(Command::Sit { seat, occupant: seat.get().into() });
            game.act(game.table.last_session, Action::BuyIn { amount: Cents::dollars(100) });
        }
        game
    }

    /// After every entry, recall must agree with the table on the player's money.
    fn run(&mut self, command: Command) {
        self.index += 1;
        let (index, events) = (self.index, self.table.decide(&command).unwrap());
        self.table.apply(&command, &events, Position { index, ..Position::default() }).unwrap();
        let (time, actor) = (Moment::default(), "test");
        self.recall.take(Entry { index, time, actor, command: &command, events: &events });
        let (recalled, real) = (self.history(), Recall::within(&self.table, PLAYER).history());
        assert_eq!((recalled.credit, recalled.layout), (real.credit, real.layout), "{command:?}");
    }

    fn act(&mut self, session: Session, action: Action) {
        let (sequence, round) = (self.index, self.table.round);
        self.run(Command::Play { request: Request { session, sequence, round, action } });
    }

    fn bet(&mut self, session: Session, spot: &str, dollars: u32) {
        let (spot, amount) = (spot.parse().unwrap(), Cents::dollars(dollars));
        self.act(session, Action::Bet { spot, amount });
    }

    fn roll(&mut self, first: u8, second: u8) {
        if self.table.close.is_none() {
            self.run(Command::CloseBets { cause: CloseCause::Called });
        }
        let dice = Face::new(first).zip(Face::new(second));
        let outcome = dome::Outcome {
            entry: Position::default(),
            dice: dice.map(|(first, second)| Dice { first, second }),
            signature: Signature([0; 64]),
        };
        self.run(Command::Settle { round: self.table.round, outcome });
    }

    fn history(&self) -> History {
        self.recall.clone().history()
    }
}

#[test]
fn a_hand_shows_each_choice_the_late_bet_the_layout_and_the_arithmetic() {
    let mut game = Game::new("bubble");
    game.bet(PLAYER, "pass", 10);
    game.bet(Session(2), "field", 10);
    game.roll(3, 3);
    game.bet(PLAYER, "buy-4", 20);
    game.bet(PLAYER, "come", 10);
    game.run(Command::CloseBets { cause: CloseCause::Called });
    game.bet(PLAYER, "field", 10);
    game.roll(1, 3);
    game.roll(3, 4);
    game.act(PLAYER, Action::CashOut);

    let History { hands, movements, has_ended, .. } = game.history();
    let shape = hands.iter().map(|hand| (hand.rolls.len(), hand.sevened_out, hand.net.get()));
    assert_eq!(shape.collect::<Vec<_>>(), [(3, true, -100), (1, false, 0)]);
    let roll = &hands[0].rolls[1];
    assert_eq!((roll.opening_credit.get(), roll.closing_credit.get()), (9_000, 9_900));
    let asked: Vec<_> = roll.choices.iter().map(|choice| choice.asked.as_str()).collect();
    assert_eq!(asked, ["Bet $20.00 on buy-4", "Bet $10.00 on come"]);
    assert_eq!(roll.late[0].refusal, Some(Refusal::BetsClosed));
    assert_eq!(roll.close.as_ref().unwrap().layout.len(), 3);
    let payouts = &roll.outcome.as_ref().unwrap().payouts;
    assert_eq!(payouts[0].story, "wins $39.00: $20.00 at 2:1, less $1.00 commission, stays up");
    assert_eq!((payouts[1].story.as_str(), payouts[1].stake.get()), ("travels to come-4", 1000));
    let amounts: Vec<_> = movements.iter().map(|movement| movement.amount.get()).collect();
    assert_eq!((amounts, has_ended), (vec![10_000, 9_900], true));
}

#[test]
fn rolls_sat_out_are_left_out_and_only_the_latest_hands_are_kept() {
    let mut game = Game::new("classic");
    game.recall = game.recall.keeping(2, 1);
    for _ in 0..3 {
        game.bet(Session(2), "pass", 10);
        game.roll(2, 2);
        game.roll(5, 6);
        game.bet(PLAYER, "lay-10", 40);
        game.roll(0, 0);
        game.roll(1, 6);
        game.act(PLAYER, Action::Clear);
    }
    let hands = game.history().hands;
    assert_eq!(hands.iter().map(|hand| hand.number).collect::<Vec<_>>(), [3, 4]);
    let dice = hands[0].rolls.iter().map(|roll| roll.outcome.as_ref().unwrap().dice);
    assert_eq!(format!("{:?}", dice.collect::<Vec<_>>()), "[Some(2-2), None, Some(1-6)]");
}

#[test]
fn a_handpay_and_what_staff_do_are_in_the_history() {
    let mut game = Game::new("bubble");
    game.run(Command::SetLockup { lockup: boxman_engine::settings::Settings::default().lockup });
    game.bet(PLAYER, "two", 100);
    game.roll(1, 1);
    assert_eq!(game.history().unpaid_handpays, Cents::dollars(3100));
    game.run(Command::PayHandpay { number: 1, to_credit: true });
    game.run(Command::CashOutFor { session: PLAYER, by_hand: true });

    let History { hands, movements, .. } = game.history();
    assert_eq!(hands[0].rolls[0].outcome.as_ref().unwrap().handpay, Some(Cents::dollars(3100)));
    let moved: Vec<_> = movements.iter().map(|moved| moved.what.as_str()).collect();
    assert_eq!(
        moved[1..],
        ["Handpay 1 locked up", "Handpay 1 keyed to credit", "Credit paid by hand"]
    );
    assert!(game.recall.has_ended());
}
