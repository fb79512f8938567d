//! A rule file as the page draws and explains it: every figure on the felt and in the help.

use boxman_engine::{
    Spot, Total, par,
    rules::{Base, Charged, Offer, Rounding, Rules},
    table::Switch,
};
use serde_json::{Value, json};

use super::rolls::odds;

pub(super) fn describe(rules: &Rules) -> Value {
    let sheet = par::sheet(rules);
    let offers = Spot::every().into_iter().filter_map(|spot| {
        let edge = sheet.iter().find(|row| row.spot == spot).map(|row| row.edge);
        Some((spot.to_string(), offer(spot, rules.offer(spot)?, edge)))
    });
    let points = rules.points().iter().map(|(number, multiple)| {
        json!({ "number": number.get(), "multiple": multiple, "odds": odds(number.true_odds()) })
    });
    let field = rules.field().iter();
    let field = field.map(|(total, &pays)| json!({ "total": total.get(), "pays": odds(pays) }));
    let (pace, switches) = (rules.pace(), rules.switches());
    json!({
        "name": rules.name(),
        "unit": rules.unit().get(),
        "creditLimit": rules.credit_limit().get(),
        "naturals": Value::from_iter(rules.naturals().iter().copied().map(Total::get)),
        "bar": Value::from_iter(rules.bar().iter().copied().map(Total::get)),
        "points": Value::from_iter(points),
        "field": Value::from_iter(field),
        "switches": { "numbers": switches.numbers, "comeOdds": switches.come_odds },
        "timerSeconds": pace.roll_timer.as_secs(),
        "hasShooter": pace.shooter_wait.is_some(),
        "offers": Value::from_iter(offers),
    })
}

fn offer(spot: Spot, offer: &Offer, edge: Option<par::Exact>) -> Value {
    let commission = offer.commission.map(|commission| {
        json!({
            "rate": commission.rate.to_string(),
            "ofWin": commission.base == Base::Win,
            "whenPlaced": commission.charged == Charged::Placed,
        })
    });
    json!({
        "min": offer.min.get(),
        "max": offer.max.get(),
        "pays": offer.pays.map(odds),
        "staysUp": offer.stays_up,
        "commission": commission,
        "roundsDown": offer.rounding == Rounding::Down,
        "switchable": spot.is_switchable(),
        "switch": offer.switch.map(|switch| match switch {
            Switch::Numbers => "numbers",
            Switch::ComeOdds => "comeOdds",
        }),
        "odds": spot.odds().map(|odds| odds.to_string()),
        "flat": spot.flat().map(|flat| flat.to_string()),
        "edge": edge.map(percent),
    })
}

/// To the nearest hundredth. No rule file is accepted with an edge below zero.
fn percent(edge: par::Exact) -> String {
    let hundredths = (edge * 10_000).round().to_integer();
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}
