//! The tests themselves. Each gives `None` where its statistic is not defined.

use serde::Serialize;
use statrs::function::{erf::erfc, gamma::checked_gamma_ur};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Measure {
    #[serde(flatten)]
    pub statistic: Statistic,
    /// How often fair dice would do as badly, or worse.
    pub p_value: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Statistic {
    ChiSquare { chi_square: f64, degrees_of_freedom: usize },
    Normal { z: f64 },
}

fn chi_square(cells: impl Iterator<Item = (u64, f64)>, degrees: usize) -> Option<Measure> {
    let sum: f64 = cells.map(|(seen, expected)| (seen as f64 - expected).powi(2) / expected).sum();
    let statistic = Statistic::ChiSquare { chi_square: sum, degrees_of_freedom: degrees };
    let p_value = if sum == 0.0 && degrees > 0 {
        1.0
    } else {
        checked_gamma_ur(degrees as f64 / 2.0, sum / 2.0).ok()?
    };
    sum.is_finite().then_some(Measure { statistic, p_value })
}

/// Two-sided.
fn normal(z: f64) -> Option<Measure> {
    let p_value = || erfc(z.abs() / std::f64::consts::SQRT_2);
    z.is_finite().then(|| Measure { statistic: Statistic::Normal { z }, p_value: p_value() })
}

/// Pearson's test of counts against their chances.
pub(crate) fn fit(counts: &[u64], chances: &[f64]) -> Option<Measure> {
    let total = counts.iter().sum::<u64>() as f64;
    let cells = counts.iter().zip(chances).map(|(&seen, chance)| (seen, chance * total));
    chi_square(cells, counts.len() - 1)
}

/// Pearson's test that one class, from 0 to 5, says nothing of the other. It takes the margins as
/// they are, so a loaded die does not fail it merely for being loaded.
pub(crate) fn independence(pairs: impl Iterator<Item = (usize, usize)>) -> Option<Measure> {
    let (mut table, mut rows, mut columns) = ([[0_u64; 6]; 6], [0.0; 6], [0.0; 6]);
    for (row, column) in pairs {
        table[row][column] += 1;
        rows[row] += 1.0;
        columns[column] += 1.0;
    }
    let total: f64 = rows.iter().sum();
    let free = |margin: [f64; 6]| margin.iter().filter(|&&sum| sum > 0.0).count().checked_sub(1);
    let expected = rows.iter().flat_map(|row| columns.map(|column| row * column / total));
    let cells = table.into_iter().flatten().zip(expected).filter(|&(_, expected)| expected > 0.0);
    chi_square(cells, free(rows)? * free(columns)?)
}

/// Wald and Wolfowitz's count of runs above and below the middle, leaving out values on it.
pub(crate) fn runs(values: &[u8], middle: f64) -> Option<Measure> {
    let sides = values.iter().map(|&value| f64::from(value) - middle).filter(|&side| side != 0.0);
    let sides: Vec<_> = sides.map(|side| side > 0.0).collect();
    let (total, above) = (sides.len() as f64, sides.iter().filter(|&&it| it).count() as f64);
    let mean = 1.0 + 2.0 * above * (total - above) / total;
    let variance = (mean - 1.0) * (mean - 2.0) / (total - 1.0);
    normal((sides.chunk_by(bool::eq).count() as f64 - mean) / variance.sqrt())
}

/// The correlation of each value with the next.
pub(crate) fn serial_correlation(values: &[u8]) -> Option<Measure> {
    let count = values.len() as f64;
    let mean = values.iter().copied().map(f64::from).sum::<f64>() / count;
    let off = |&value: &u8| f64::from(value) - mean;
    let together: f64 = values.array_windows().map(|[one, next]| off(one) * off(next)).sum();
    let apart: f64 = values.iter().map(|value| off(value).powi(2)).sum();
    normal((together / apart + 1.0 / count) * count.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(measure: Option<Measure>, statistic: f64, p_value: f64) {
        let measure = measure.unwrap();
        let (Statistic::ChiSquare { chi_square: found, .. } | Statistic::Normal { z: found }) =
            measure.statistic;
        assert!(
            (found - statistic).abs() + (measure.p_value - p_value).abs() < 2e-4,
            "{measure:?}"
        );
    }

    #[test]
    fn small_cases_come_out_as_on_paper() {
        // With two degrees of freedom the tail is exp(-x / 2).
        check(fit(&[20, 10, 30], &[1.0 / 3.0; 3]), 10.0, (-5.0_f64).exp());
        check(fit(&[5, 5], &[0.5; 2]), 0.0, 1.0);
        let table = [((0, 0), 30), ((0, 3), 20), ((5, 0), 20), ((5, 3), 30)];
        check(independence(table.into_iter().flat_map(|(at, n)| vec![at; n])), 4.0, 0.0455);
        // 2 runs where 5 are expected, with a variance of 12/7.
        check(runs(&[2, 3, 4, 5, 7, 8, 9, 10, 11], 7.0), -2.2913, 0.0219);
        // r = -3/4.
        check(serial_correlation(&[1, 6, 1, 6]), -1.0, 0.3173);
    }

    #[test]
    fn a_die_that_never_moves_has_no_statistic_of_order() {
        assert_eq!(runs(&[6; 99], 3.5), None);
        assert_eq!(serial_correlation(&[6; 99]), None);
        assert_eq!(independence([(5, 5); 99].into_iter()), None);
    }
}
