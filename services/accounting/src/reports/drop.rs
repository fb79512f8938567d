//! The drop report: each box's count against its meter.

use std::collections::BTreeMap;

use boxman_proto::{
    cache::row::Kind,
    v1::{self, report::Row},
};
use rust_decimal::Decimal;

use super::{
    scope::Scope,
    sheet::{Filter, Made, by, cells, dollars, percent, plain, totalled},
    summaries::totals_between,
};
use crate::{
    books::{balance, balances, cents},
    projections::List,
};

pub(super) fn drop(scope: &Scope, filter: &Filter) -> Made {
    let (tolerance, points) = (scope.settings.drop_tolerance, scope.settings.drop_points);
    let (mut latest, mut recounts) = (BTreeMap::new(), Vec::new());
    for (kind, row) in scope.rows(List::Recounts) {
        let Kind::Recount(it) = kind else { continue };
        let [was, counted] = [it.was, it.counted].map(cents);
        let time = scope.time(row.time);
        recounts.push(plain(cells![
            time,
            it.table,
            it.number,
            it.seat,
            was,
            counted,
            counted - was,
            it.reason
        ]));
        latest.insert((it.table, it.number, it.seat), counted);
    }
    let counts = scope.rows(List::Counts).flat_map(|(kind, row)| {
        let Kind::Count(count) = kind else { return Vec::new() };
        let boxes = (1..)
            .zip(count.metered.into_iter().map(cents).zip(count.counted.into_iter().map(cents)));
        let boxes = boxes.map(|(seat, (metered, counted))| {
            let counted = *latest.get(&(row.table.clone(), count.number, seat)).unwrap_or(&counted);
            let over = counted - metered;
            Row {
                cells: cells![
                    scope.time(row.time),
                    row.table,
                    count.number,
                    seat,
                    metered,
                    counted,
                    over,
                    percent(dollars(over), metered),
                    by(&row),
                ],
                flagged: scope.settings.flags_count(metered, counted),
            }
        });
        boxes.collect()
    });
    let columns = [
        "Counted",
        "Table",
        "Drop",
        "Seat",
        "$Metered",
        "$Counted cash",
        "$Over or short",
        "%Of meter",
        "By",
    ];
    let boxes = scope.tables().map(|(table, ends)| {
        plain(cells![
            table,
            totals_between(&ends).bills_in,
            balance(&ends.after, v1::Account::Drop)
        ])
    });
    let sections = vec![
        totalled("Counts against meters", &columns, counts, filter),
        totalled(
            "Bills by the meters",
            &["Table", "$In the period", "$Still in the boxes"],
            boxes,
            filter,
        ),
        totalled(
            "Counts put right",
            &["Time", "Table", "Drop", "Seat", "$Was", "$Became", "$Change", "Why"],
            recounts,
            filter,
        ),
        super::boxes::taken_out(scope, filter),
    ];
    let notes = vec![
        format!(
            "A box is flagged if it is off its meter by more than {} and by more than {}%.",
            tolerance.pretty(),
            Decimal::new(points.into(), 2).normalize()
        ),
        "A count that was put right within the period is listed as it then stood.".into(),
        format!(
            "The floor's boxes that were pulled and not yet counted at the end hold {}.",
            balances(&scope.cage().after).uncounted.pretty()
        ),
    ];
    (sections, notes)
}
