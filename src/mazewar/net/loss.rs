//! `--loss`: a bad network on demand, for showing what the protocol does about one.

use std::{fmt, str::FromStr};

use rand::{Rng, RngExt};

/// The percentage of arriving datagrams to drop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss(f64);

impl Loss {
    /// Draws the fate of one datagram.
    pub fn drops(self, rng: &mut impl Rng) -> bool {
        rng.random_bool(self.0 / 100.0)
    }
}

impl FromStr for Loss {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let number = text.strip_suffix('%').unwrap_or(text).trim_end().parse().ok();
        let percent = number.filter(|percent| (0.0..=100.0).contains(percent));
        percent.map(Self).ok_or("it must be a percentage from 0 to 100")
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}%", self.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn it_drops_the_share_that_was_typed() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let cases =
            [("0", 0..=0), ("0.5", 30..=70), (" 30 % ", 2850..=3150), ("100%", 10_000..=10_000)];
        for (text, expected) in cases {
            let loss: Loss = text.parse().unwrap();
            let dropped = (0..10_000).filter(|_| loss.drops(&mut rng)).count();
            assert!(expected.contains(&dropped), "{text}: {dropped}");
        }
    }

    #[test]
    fn anything_but_a_percentage_is_refused() {
        for text in ["", "%", "-1", "100.1", "nan", "inf", "half"] {
            assert!(text.parse::<Loss>().is_err(), "{text}");
        }
    }
}
