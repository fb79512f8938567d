//! What holds for any play at all. The seed is fixed; `PROPTEST_RNG_SEED` and `PROPTEST_CASES` change it.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::*;

#[derive(Debug, Clone)]
enum Step {
    Act(u8, Action),
    Voucher(u64, u32),
    Close,
    Roll(Dice),
    Void,
    Reset,
}

/// Every built-in game, and one with each setting that none of them uses.
fn games() -> Vec<Rules> {
    let mut games: Vec<_> = Rules::built_in_names().filter_map(Rules::built_in).collect();
    let unusual = games[1]
        .source()
        .replace("stays-up = false", "stays-up = true")
        .replace("unit = 1", "unit = \"0.25\"")
        .replace("\"5%\"", "\"4.75%\"")
        .replace("follow-switch = false", "follow-switch = true")
        .replacen("rounding = \"down\"", "rounding = \"nearest\"", 1);
    games.push(Rules::parse(&unusual).unwrap());
    games
}

fn step() -> impl Strategy<Value = Step> {
    let popular = [
        "pass",
        "dont-pass",
        "come",
        "dont-come",
        "pass-odds",
        "dont-pass-odds",
        "buy-5",
        "lay-9",
        "small",
    ];
    let any_spot = || prop_oneof![select(Spot::every()), select(popular.map(spot).to_vec())];
    let amount = || {
        prop_oneof![
            8 => (10..=45_u32).prop_map(Cents::dollars),
            1 => (-100..600_000_i64).prop_map(|cents| Cents::new(cents).unwrap()),
        ]
    };
    let switch = select(vec![Switch::Numbers, Switch::ComeOdds]);
    let action = prop_oneof![
        4 => amount().prop_map(|amount| Action::BuyIn { amount: amount.times(20) }),
        24 => (any_spot(), amount()).prop_map(|(spot, amount)| Action::Bet { spot, amount }),
        4 => (any_spot(), prop::option::of(amount())).prop_map(|(spot, amount)| Action::Take { spot, amount }),
        3 => (any_spot(), select(vec![Mode::Auto, Mode::On, Mode::Off])).prop_map(|(spot, mode)| Action::SetMode { spot, mode }),
        1 => (switch, any::<bool>()).prop_map(|(switch, on)| Action::SetSwitch { switch, on }),
        6 => select(vec![Action::Repeat, Action::Double, Action::Undo, Action::Roll]),
        1 => any::<bool>().prop_map(|on| Action::CallAttendant { on }),
        2 => select(vec![Action::Clear, Action::CashOut, Action::Leave]),
    ];
    prop_oneof![
        60 => (1..=3_u8, action).prop_map(|(seat, action)| Step::Act(seat, action)),
        15 => select(Dice::all().collect::<Vec<_>>()).prop_map(Step::Roll),
        2 => (1..6_u64, 1..500_u32).prop_map(|(session, dollars)| Step::Voucher(session, dollars)),
        1 => select(vec![Step::Close, Step::Void, Step::Reset]),
    ]
}

fn plays() -> impl Strategy<Value = (Rules, Vec<Step>)> {
    (select(games()), prop::collection::vec(step(), 1..400))
}

impl Bench {
    /// A rejected command changes nothing, so its result can be dropped.
    fn step(&mut self, step: &Step) {
        let _ = match *step {
            Step::Act(seat, action) => {
                let request = self.request(seat, action);
                self.run(Command::Play { request })
            }
            Step::Voucher(session, dollars) => self.run(Command::TransferIn {
                patron: None,
                number: self.table.transfers_in.next(),
                session: Session(session),
                amount: Cents::dollars(dollars),
            }),
            Step::Close => self.close(),
            Step::Roll(dice) => {
                let _ = self.close();
                self.land(Some(dice))
            }
            Step::Void => self.land(None),
            Step::Reset => self.run(Command::ResetPuck),
        };
    }

    /// What each session should hold, in credit and on the layout, worked out from the events alone.
    fn holdings(&self) -> BTreeMap<Session, Cents> {
        let mut held = BTreeMap::<Session, Cents>::new();
        for event in self.log.iter().flat_map(|(_, events)| events) {
            let (session, gain) = match *event {
                Event::BoughtIn { session, amount }
                | Event::TransferApplied { session, amount, .. } => (session, amount),
                Event::TransferredOut { session, amount, .. } => (session, -amount),
                Event::Won { session, commission, win, .. } => (session, win.winnings - commission),
                Event::Lost { session, stake, commission, .. } => (session, -(stake + commission)),
                _ => continue,
            };
            *held.entry(session).or_default() += gain;
        }
        held
    }
}

fn played((rules, steps): &(Rules, Vec<Step>)) -> Bench {
    let mut bench = Bench::new(rules.clone());
    steps.iter().for_each(|step| bench.step(step));
    bench
}

fn config() -> Config {
    let from_environment = Config::default();
    let rng_seed = match from_environment.rng_seed {
        RngSeed::Random => RngSeed::Fixed(7),
        chosen => chosen,
    };
    Config { rng_seed, failure_persistence: None, ..from_environment }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn money_is_conserved_for_each_player(play in plays()) {
        let bench = played(&play);
        for (session, expected) in bench.holdings() {
            let player = bench.table.players.get(&session);
            let held = player.map_or(Cents::ZERO, |player| player.credit + player.on_layout());
            prop_assert_eq!(held, expected, "session {}", session);
        }
    }

    #[test]
    fn each_win_adds_up_and_rounds_by_less_than_a_cent(play in plays()) {
        for event in played(&play).log.iter().flat_map(|(_, events)| events) {
            let Event::Won { stake, win, .. } = *event else { continue };
            let stake = i128::from(stake.get());
            let odds = num_rational::Ratio::new(i128::from(win.odds.wins()), win.odds.per().into());
            let gross = win.share.wide() * (odds + 1) * stake - stake;
            prop_assert_eq!(gross - win.commission.wide(), win.exact());
            prop_assert!(win.rounding.numerator().abs() < win.rounding.denominator());
        }
    }

    #[test]
    fn a_refusal_changes_nothing_but_the_answers((rules, steps) in plays()) {
        let mut bench = Bench::new(rules);
        for step in &steps {
            let Step::Act(seat, action) = *step else {
                bench.step(step);
                continue;
            };
            let request = bench.request(seat, action);
            let before = bench.table.clone();
            if bench.send(request).unwrap().is_some() {
                prop_assert_eq!(&Table { answers: before.answers.clone(), ..bench.table.clone() }, &before);
            }
        }
    }

    #[test]
    fn replay_equals_live_state(play in plays()) {
        let live = played(&play);
        let mut replayed = Bench::new(play.0).table;
        for (index, (command, events)) in live.log.iter().enumerate() {
            prop_assert_eq!(&replayed.decide(command).unwrap(), events);
            replayed.apply(command, events, position(index)).unwrap();
        }
        prop_assert_eq!(replayed, live.table);
    }

    #[test]
    fn every_stack_stays_legal((rules, steps) in plays()) {
        let mut bench = Bench::new(rules.clone());
        for step in &steps {
            bench.step(step);
            for player in bench.table.players.values() {
                for (&spot, stack) in &player.stacks {
                    let offer = rules.offer(spot).unwrap();
                    prop_assert!((offer.min..=offer.max).contains(&stack.stake), "{spot}");
                    prop_assert_eq!(stack.commission, offer.placing_commission(stack.stake));
                    prop_assert!(spot.flat().is_none_or(|flat| player.stacks.contains_key(&flat)), "{spot}");
                    prop_assert!(player.seated || bench.table.is_locked(spot), "{spot}");
                }
            }
        }
    }

    #[test]
    fn undo_walks_back_to_the_start_of_the_round(play in plays(), more in prop::collection::vec(step(), 1..60)) {
        let mut bench = played(&play);
        bench.step(&Step::Roll(dice(2, 3)));
        bench.act(1, Action::BuyIn { amount: Cents::dollars(500) });
        let start = bench.player(1).clone();
        for step in more {
            use Action::{Bet, Clear, Double, Repeat, Take, Undo};
            if let Step::Act(_, action @ (Bet { .. } | Take { .. } | Repeat | Double | Clear)) = step {
                bench.act(1, action);
            }
            if bench.player(1).undo.len() > start.undo.len() + 5 {
                bench.act(1, Undo);
            }
        }
        while bench.player(1).undo.len() > start.undo.len() {
            prop_assert_eq!(bench.act(1, Action::Undo), None);
        }
        prop_assert_eq!((&bench.player(1).stacks, bench.player(1).credit), (&start.stacks, start.credit));
    }
}
