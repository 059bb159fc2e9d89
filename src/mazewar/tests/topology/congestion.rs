//! Games on lines that can carry them, but not their repeats.

use std::time::Duration;

use super::Reach::{self, LanOnly, Open, SymmetricNat};
use crate::mazewar::{
    rules::Command,
    tests::{
        Lan, Life, Who,
        bottleneck::{Bottleneck, HEADER_BYTES, Overflow},
        ms,
        network::Conditions,
    },
};

const TURN_EVERY: Duration = Duration::from_millis(300);
const LINES: [Overflow; 3] = [
    Overflow::Police(Duration::from_secs(1)),
    Overflow::Queue(Duration::from_millis(200)),
    Overflow::Queue(Duration::from_secs(1)),
];

/// Players who turn about, and whose traffic may be limited.
#[derive(Clone, Copy, Debug)]
struct Case {
    players: usize,
    /// Behind symmetric NATs the first player's line is limited. Otherwise all share one.
    reach: Reach,
    /// The line's capacity, as a multiple of what the game needs.
    headroom: f64,
    overflow: Overflow,
    /// Whether all turn at one instant, and not each at its own.
    is_bursty: bool,
}

impl Case {
    /// The usual kB/s on the line, and the kB/s of the 3 s that start 5 s after the trouble.
    fn rates(self, trouble: impl FnOnce(Self, &mut Lan)) -> [f64; 2] {
        let mut lan = Lan::new(0);
        lan.net.unicast_delay = ms(25);
        for who in 0..self.players {
            match self.reach {
                LanOnly => lan.join_on(0, LanOnly, &[]),
                _ if who == 0 => lan.join_alone(Open, &[]),
                reach => lan.join_alone(reach, &[0]),
            };
        }
        lan.settle();
        self.play(&mut lan, ms(3000));
        let usual = self.rate(&mut lan);
        let line = Bottleneck::new(&self.senders(), 1000.0 * usual * self.headroom, self.overflow);
        lan.net.bottleneck = Some(line);

        trouble(self, &mut lan);
        self.play(&mut lan, ms(5000));
        let after = self.rate(&mut lan);
        assert!(lan.all_see_each_other(), "{self:?}");
        [usual, after]
    }

    fn senders(self) -> Vec<Who> {
        (0..if self.reach == SymmetricNat { 1 } else { self.players }).collect()
    }

    fn play(self, lan: &mut Lan, time: Duration) {
        let pause = if self.is_bursty { ms(0) } else { TURN_EVERY / self.players as u32 };
        for _ in 0..time.div_duration_f64(TURN_EVERY) as u32 {
            let next = lan.now + TURN_EVERY;
            for who in lan.all(Life::Running) {
                lan.command(who, Command::Left);
                lan.run(pause);
            }
            lan.run(next - lan.now);
        }
    }

    fn rate(self, lan: &mut Lan) -> f64 {
        let total = |lan: &Lan| -> usize {
            let senders = self.senders().into_iter().map(|who| &lan.hosts[who]);
            senders.map(|it| it.bytes_sent + HEADER_BYTES * it.datagrams_sent).sum()
        };
        let before = total(lan);
        self.play(lan, ms(3000));
        (total(lan) - before) as f64 / 3000.0
    }

    fn outage<const MS: u64>(self, lan: &mut Lan) {
        lan.net.cut(&self.senders(), &lan.all(Life::Running));
        self.play(lan, ms(MS));
        lan.net.heal();
    }

    /// With as long again for the last round to end.
    fn spell_of_loss(self, lan: &mut Lan) {
        lan.net.conditions = Conditions::losing(0.3);
        self.play(lan, ms(6000));
        lan.net.conditions = Conditions::default();
        self.play(lan, ms(6000));
    }
}

#[test]
fn a_relay_on_a_limited_line_recovers_from_an_outage() {
    let (reach, overflow) = (SymmetricNat, LINES[0]);
    let case = Case { players: 17, reach, headroom: 4.2, overflow, is_bursty: true };
    // The longer one has everybody dropped.
    for [usual, after] in [case.rates(Case::outage::<1500>), case.rates(Case::outage::<8000>)] {
        println!("a relay on a line of {:.0} kB/s: {usual:.1} kB/s, then {after:.1}", 4.2 * usual);
        assert!(after <= 1.3 * usual);
    }
}

#[test]
fn repeats_do_not_keep_a_shared_line_full() {
    for (overflow, trouble) in
        LINES.into_iter().zip([Case::spell_of_loss, Case::outage::<1500>, Case::outage::<1500>])
    {
        let case = Case { players: 8, reach: LanOnly, headroom: 2.0, overflow, is_bursty: false };
        let [usual, after] = case.rates(trouble);
        assert!(after <= 1.3 * usual, "{case:?}: {usual} kB/s, then {after}");
    }
}

#[test]
#[ignore = "a measurement"]
fn recovery_on_many_lines() {
    let mut ratios = Vec::new();
    for (players, reach) in [(4, Open), (8, SymmetricNat), (17, SymmetricNat), (24, LanOnly)] {
        for (overflow, headroom) in LINES.iter().flat_map(|&it| [(it, 2.0), (it, 4.2)]) {
            for is_bursty in [false, true] {
                let case = Case { players, reach, headroom, overflow, is_bursty };
                let [usual, after] = case.rates(Case::outage::<1500>);
                if after > 1.3 * usual {
                    println!("{case:?}: {:.2} times the usual", after / usual);
                    assert!(headroom < 4.0);
                }
                ratios.push(after / usual);
            }
        }
    }
    let recovered = ratios.iter().filter(|&&ratio| ratio <= 1.3).count();
    println!("5 s after an outage, {recovered} of {} lines are within 1.3 times", ratios.len());
}
