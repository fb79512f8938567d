//! A voucher printed again at the cage.

use askama::Template;
use boxman_proto::v1;

use crate::{
    frame::Frame,
    show::{Figure, Words},
};

/// Interleaved 2 of 5: for each digit, the widths of its five bars or its five gaps.
const WIDTHS: [&str; 10] =
    ["11331", "31113", "13113", "33111", "11313", "31311", "13311", "11133", "31131", "13131"];
const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(u64, &str); 5] = [
    (1_000_000_000_000, "trillion"),
    (1_000_000_000, "billion"),
    (1_000_000, "million"),
    (1000, "thousand"),
    (100, "hundred"),
];

#[derive(Template)]
#[template(path = "ticket.html")]
pub(super) struct Ticket {
    pub frame: Frame,
    pub voucher: v1::PrintedVoucher,
}

impl Ticket {
    /// Where each bar starts, and how wide it is.
    fn bars(&self) -> Vec<(u32, u32)> {
        let digits = self.voucher.validation_number.chars().filter_map(|it| it.to_digit(10));
        let digits = Vec::from_iter(digits.map(|digit| WIDTHS[digit as usize]));
        let pairs = digits.chunks_exact(2).flat_map(|pair| pair[0].chars().zip(pair[1].chars()));
        let widths = "1111".chars().chain(pairs.flat_map(<[char; 2]>::from)).chain("311".chars());
        let placed = widths.filter_map(|width| width.to_digit(10)).scan(10, |left, width| {
            *left += width;
            Some((*left - width, width))
        });
        placed.step_by(2).collect()
    }

    fn number(&self) -> String {
        let groups = self.voucher.validation_number.as_bytes().rchunks(4).rev();
        Vec::from_iter(groups.map(String::from_utf8_lossy)).join("-")
    }

    fn words(&self) -> String {
        in_words(self.voucher.amount.unsigned_abs())
    }
}

fn in_words(cents: u64) -> String {
    let part =
        |count, unit| format!("{} {unit}{}", spell(count), if count == 1 { "" } else { "s" });
    format!("{} and {}", part(cents / 100, "dollar"), part(cents % 100, "cent"))
}

fn spell(number: u64) -> String {
    let word = |words: &'static str, place| {
        (0..).zip(words.split(' ')).find(|&(own, _)| own == place).map_or("", |(_, word)| word)
    };
    let (head, joint, rest) = match SCALES.iter().find(|&&(size, _)| number >= size) {
        Some((size, name)) => (format!("{} {name}", spell(number / size)), ' ', number % size),
        None if number >= 20 => (word(TENS, number / 10 - 2).into(), '-', number % 10),
        None => return word(SMALL, number).into(),
    };
    if rest == 0 { head } else { format!("{head}{joint}{}", spell(rest)) }
}

#[test]
fn an_amount_is_spelt_out() {
    assert_eq!(in_words(101), "one dollar and one cent");
    assert_eq!(in_words(41_966), "four hundred nineteen dollars and sixty-six cents");
    assert_eq!(in_words(1_002_004_000), "ten million twenty thousand forty dollars and zero cents");
}
