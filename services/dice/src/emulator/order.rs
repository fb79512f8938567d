//! What the emulator can be told to do wrong.

use std::str::FromStr;

use boxman_engine::{Face, Unreadable};

/// For `--help`.
pub const ORDERS: &str = "\
Orders for the next pops, one each, in turn:
  throw A B                  these faces
  cocked, stacked            dice that do not lie flat
  disagree, unread           readers that differ, or one that sees nothing
  jam                        a throw that does not end until `resume`
  silence-mid-pop            a throw, and no word until `resume`
  reset-mid-pop              a throw, and a restart that forgets it
  miss-pop                   a pop that is lost on the wire
Orders that act at once:
  open, close                the door
  fault CODE                 a fault signal, 1 to 255; 0 ends it
  load DIE FACE PERCENT      die 1 or 2 shows FACE this often
  stick DIE PERCENT          die 1 or 2 fails to tumble this often
  change-dice                two fair dice with new serials
  silence, noise             no answers, or damaged ones, until `resume`
  reset, hang-up, resume";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order(pub(super) Kind);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Next(Mishap),
    Door { is_open: bool },
    Fault(u8),
    Flaw { die: usize, flaw: Flaw },
    ChangeDice,
    Silence,
    Noise,
    Reset,
    HangUp,
    Resume,
}

/// What befalls one pop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mishap {
    Throw([Face; 2]),
    Cocked,
    Stacked,
    Disagree,
    Unread,
    Jam,
    Silence,
    Reset,
    Miss,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Loaded { face: Face, percent: u8 },
    Sticks { percent: u8 },
}

impl FromStr for Order {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        let number = |word: &str, least: u8, most: u8| {
            let number = word.trim_end_matches('%').parse().ok();
            number.filter(|number| (least..=most).contains(number)).ok_or_else(|| {
                Unreadable(format!("{word:?} is not a number from {least} to {most}"))
            })
        };
        let flaw = |die, flaw| Ok(Kind::Flaw { die: usize::from(number(die, 1, 2)? - 1), flaw });
        Ok(Self(match *text.split_whitespace().collect::<Vec<_>>() {
            ["throw", first, second] => {
                Kind::Next(Mishap::Throw([first.parse()?, second.parse()?]))
            }
            ["cocked"] => Kind::Next(Mishap::Cocked),
            ["stacked"] => Kind::Next(Mishap::Stacked),
            ["disagree"] => Kind::Next(Mishap::Disagree),
            ["unread"] => Kind::Next(Mishap::Unread),
            ["jam"] => Kind::Next(Mishap::Jam),
            ["silence-mid-pop"] => Kind::Next(Mishap::Silence),
            ["reset-mid-pop"] => Kind::Next(Mishap::Reset),
            ["miss-pop"] => Kind::Next(Mishap::Miss),
            ["open"] => Kind::Door { is_open: true },
            ["close"] => Kind::Door { is_open: false },
            ["fault", code] => Kind::Fault(number(code, 0, 255)?),
            ["load", die, face, percent] => {
                flaw(die, Flaw::Loaded { face: face.parse()?, percent: number(percent, 0, 100)? })?
            }
            ["stick", die, percent] => {
                flaw(die, Flaw::Sticks { percent: number(percent, 0, 100)? })?
            }
            ["change-dice"] => Kind::ChangeDice,
            ["silence"] => Kind::Silence,
            ["noise"] => Kind::Noise,
            ["reset"] => Kind::Reset,
            ["hang-up"] => Kind::HangUp,
            ["resume"] => Kind::Resume,
            _ => return Err(Unreadable(format!("{text:?} is not an order; --help lists them"))),
        }))
    }
}
