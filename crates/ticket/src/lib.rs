//! What every voucher prints, wherever it is printed: its barcode, its number and its amount in words.

use barcoders::sym::tf::TF;

/// The blank that a scanner needs on each side.
const QUIET: usize = 10;
/// A wide bar, a narrow gap and a narrow bar.
const STOP: [u8; 5] = [1, 1, 1, 0, 1];

/// Interleaved 2 of 5, measured in narrow bars. A wide bar is three.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Barcode {
    /// With the blank on both sides.
    pub width: usize,
    /// Where each bar starts, and how wide it is.
    pub bars: Vec<(usize, usize)>,
}

impl Barcode {
    /// Only an even number of digits has one: any other would scan as a different number.
    pub fn of(digits: &str) -> Option<Self> {
        let mut units =
            TF::interleaved(digits).ok().filter(|_| digits.len().is_multiple_of(2))?.encode();
        // The library draws the stop's wide bar at two, and the standard wants all wide bars alike.
        if !units.ends_with(&STOP) {
            units.insert(units.len() - 2, 1);
        }
        let (mut left, mut bars) = (QUIET, Vec::new());
        for run in units.chunk_by(PartialEq::eq) {
            if run[0] == 1 {
                bars.push((left, run.len()));
            }
            left += run.len();
        }
        Some(Self { width: left + QUIET, bars })
    }
}

/// A validation number in groups of four from the right, as `12-3456-7890`.
pub fn grouped(digits: &str) -> String {
    Vec::from_iter(digits.as_bytes().rchunks(4).rev().map(String::from_utf8_lossy)).join("-")
}

/// As `nineteen dollars and one cent`.
pub fn in_words(cents: u64) -> String {
    let counted = |count, unit| {
        format!("{} {unit}{}", num2en::u64_to_words(count), if count == 1 { "" } else { "s" })
    };
    format!("{} and {}", counted(cents / 100, "dollar"), counted(cents % 100, "cent"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the bars by the weights of their places, which is not how they are written.
    fn scan(Barcode { bars, .. }: &Barcode) -> String {
        let edges = Vec::from_iter(bars.iter().flat_map(|&(left, width)| [left, left + width]));
        let widths = Vec::from_iter(edges.windows(2).map(|edge| edge[1] - edge[0]));
        assert!(widths.iter().all(|width| [1, 3].contains(width)), "{widths:?}");
        let pairs = widths.strip_prefix(&[1; 4]).and_then(|rest| rest.strip_suffix(&[3, 1, 1]));
        let digit = |widths: &[usize]| {
            let weighed = widths.iter().step_by(2).zip([1, 2, 4, 7, 0]);
            weighed.map(|(width, weight)| width / 3 * weight).sum::<usize>() % 11
        };
        let pairs = pairs.expect("a start and a stop").chunks(10);
        pairs.map(|pair| format!("{}{}", digit(pair), digit(&pair[1..]))).collect()
    }

    #[test]
    fn a_barcode_scans_as_its_number() {
        for last in 0..100 {
            let number = format!("0123456789876543{last:02}");
            let barcode = Barcode::of(&number).expect("18 digits");
            assert_eq!(scan(&barcode), number);
            assert_eq!((barcode.bars[0], barcode.width), ((10, 1), 191));
        }
    }

    #[test]
    fn only_pairs_of_digits_have_a_barcode() {
        for text in ["", "123", "12a4", "12-3", "١٢"] {
            assert_eq!(Barcode::of(text), None, "{text}");
        }
    }

    #[test]
    fn a_number_is_grouped_from_the_right() {
        assert_eq!(grouped("001234567890123456"), "00-1234-5678-9012-3456");
    }

    #[test]
    fn an_amount_is_spelt_out() {
        for (cents, words) in [
            (101, "one dollar and one cent"),
            (15, "zero dollars and fifteen cents"),
            (41_966, "four hundred nineteen dollars and sixty-six cents"),
            (1_002_004_000, "ten million twenty thousand forty dollars and zero cents"),
        ] {
            assert_eq!(in_words(cents), words);
        }
    }
}
