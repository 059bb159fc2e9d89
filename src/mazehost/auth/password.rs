//! The password that all guests use, those that it has replaced, and the ticket that saves the
//! host from typing it.

use std::{
    env::{self, VarError},
    net::IpAddr,
    ops::RangeInclusive,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use rand::{RngExt, seq::IndexedRandom};
use subtle::ConstantTimeEq;

use crate::name::{BadName, Name};

pub const PASSWORD_VARIABLE: &str = "MAZEHOST_PASSWORD";
const MAX_BYTES: usize = 256;

/// Everyday nouns, chosen to be easy to spell from hearing them.
const WORDS: &str = include_str!("words.txt");
const WORD_COUNT: usize = 4;
const NUMBERS: RangeInclusive<u8> = 10..=99;

pub struct Passwords {
    /// Each that there has been, with the current one last. `None` means that none is asked for.
    generations: Mutex<Vec<Option<Password>>>,
    /// It follows a `+` in a login name. Other users can read a command line, so it works only once.
    pub ticket: String,
    is_ticket_spent: AtomicBool,
}

/// Which password a connection logged in with, and from where.
#[derive(Clone, Copy)]
pub struct Credential {
    generation: usize,
    address: IpAddr,
    /// Whether that was the current password at the time.
    was_current: bool,
}

impl Credential {
    pub fn matches(self, other: Self) -> bool {
        (self.generation, self.address) == (other.generation, other.address)
    }
}

struct Password {
    text: String,
    is_random: bool,
}

impl Passwords {
    pub fn new(is_open: bool) -> Result<Self, String> {
        let first = if is_open { None } else { Some(Password::from_env_or_random()?) };
        let ticket = format!("{:016x}", rand::random::<u64>());
        Ok(Self { generations: vec![first].into(), ticket, is_ticket_spent: false.into() })
    }

    /// As it may be shown. One that the host chose is only named, so that it stays out of logs.
    pub fn current(&self) -> Option<String> {
        let generations = self.generations();
        let Password { text, is_random } = generations.last()?.as_ref()?;
        Some(if *is_random { text.clone() } else { format!("as in {PASSWORD_VARIABLE}") })
    }

    /// Gives the new one.
    pub fn change(&self) -> String {
        let new = Password::random();
        let text = new.text.clone();
        self.generations().push(Some(new));
        text
    }

    /// The newest password that the guess matches. `guess` is `None` for a client that asks whether
    /// it needs a password at all.
    pub fn check(&self, user: &str, guess: Option<&str>, address: IpAddr) -> Option<Credential> {
        let has_ticket = guess.is_none() && self.spend_ticket(user);
        let generations = self.generations();
        let generation = generations.iter().rposition(|password| {
            has_ticket
                || password.as_ref().is_none_or(|it| guess.is_some_and(|guess| it.matches(guess)))
        })?;
        Some(Credential { generation, address, was_current: generation + 1 == generations.len() })
    }

    pub fn is_current(&self, credential: Credential) -> bool {
        credential.generation + 1 == self.generations().len()
    }

    /// The password that has replaced a guest's own since they logged in. Whoever logged in with a
    /// replaced one is not told it: they may be a removed guest, at the address of one who was away.
    pub fn successor(&self, credential: Credential) -> Option<String> {
        self.current().filter(|_| credential.was_current && !self.is_current(credential))
    }

    /// It leaves out the ticket, spent or not.
    pub fn login_name(&self, user: &str) -> Result<Name, BadName> {
        self.ticket_holder(user).unwrap_or(user).parse()
    }

    fn ticket_holder<'user>(&self, user: &'user str) -> Option<&'user str> {
        let (name, ticket) = user.rsplit_once('+')?;
        bool::from(ticket.as_bytes().ct_eq(self.ticket.as_bytes())).then_some(name)
    }

    fn spend_ticket(&self, user: &str) -> bool {
        self.ticket_holder(user).is_some() && !self.is_ticket_spent.swap(true, Relaxed)
    }

    fn generations(&self) -> MutexGuard<'_, Vec<Option<Password>>> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Password {
    fn from_env_or_random() -> Result<Self, String> {
        match env::var(PASSWORD_VARIABLE) {
            Err(VarError::NotPresent) => Ok(Self::random()),
            Ok(text) if (1..=MAX_BYTES).contains(&text.len()) => {
                Ok(Self { text, is_random: false })
            }
            _ => Err(format!(
                "{PASSWORD_VARIABLE} must be 1 to {MAX_BYTES} bytes of UTF-8, or unset"
            )),
        }
    }

    /// Such as `maple-otter-violin-tulip-42`. `rand::rng` is fit for secrets.
    fn random() -> Self {
        let mut rng = rand::rng();
        let words: Vec<_> = WORDS.split_whitespace().collect();
        let chosen = (0..WORD_COUNT).filter_map(|_| words.choose(&mut rng).copied());
        let text = chosen.collect::<Vec<_>>().join("-");
        Self { text: format!("{text}-{}", rng.random_range(NUMBERS)), is_random: true }
    }

    /// A random password is heard or pasted, so only its words count, in any case.
    ///
    /// Takes the same time however much of the guess is right, its length included.
    fn matches(&self, guess: &str) -> bool {
        let guess = &if self.is_random { hyphenated(guess) } else { guess.into() };
        let is_same_length = self.text.len().ct_eq(&guess.len());
        (is_same_length & padded(&self.text).ct_eq(&padded(guess))).into()
    }
}

fn hyphenated(guess: &str) -> String {
    let words = guess.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_lowercase()
}

fn padded(text: &str) -> [u8; MAX_BYTES] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_random_password_has_at_least_40_bits() {
        let words: HashSet<_> = WORDS.split_whitespace().collect();
        assert_eq!(words.len(), WORDS.split_whitespace().count(), "a word is there twice");
        assert!(words.iter().all(|word| word.bytes().all(|it| it.is_ascii_lowercase())));
        let choices = (words.len() as u64).pow(WORD_COUNT as u32) * NUMBERS.len() as u64;
        assert!(choices >= 1 << 40, "{} words give {choices} passwords", words.len());
        assert_eq!(Password::random().text.split('-').count(), WORD_COUNT + 1);
    }

    #[test]
    fn a_random_password_matches_in_any_case_and_however_its_words_are_set_apart() {
        let password = Password { text: "maple-otter-42".into(), is_random: true };
        let spoken = ["Maple-otter-42", "MAPLE-OTTER-42", "maple otter 42"];
        let pasted = [" maple-otter-42\t\u{a0}", "\u{feff}maple\u{2011}otter\u{2011}42."];
        for guess in spoken.into_iter().chain(pasted) {
            assert!(password.matches(guess), "{guess:?}");
        }
        assert!(!password.matches("maple-otter-4"));
    }

    #[test]
    fn only_the_whole_password_matches() {
        let password = Password { text: "otter".into(), is_random: false };
        assert!(password.matches("otter"));
        for guess in ["", "otte", "otters", "otter\0", "Otter", &"otter".repeat(100)] {
            assert!(!password.matches(guess), "{guess:?}");
        }
    }
}
