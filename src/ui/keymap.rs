//! One table of a screen's keys, which gives what they do, the help and the hints.

use super::{Hint, Key};

/// Some keys that belong together, such as the four arrows.
#[derive(Clone, Copy, Debug)]
pub struct Binding<Action: 'static> {
    keys: &'static [(Key, Action)],
    help: Option<(&'static str, &'static str)>,
    hint: Option<Hint>,
}

impl<Action: Copy> Binding<Action> {
    /// With no keys, it only describes others.
    pub const fn new(keys: &'static [(Key, Action)]) -> Self {
        Self { keys, help: None, hint: None }
    }

    /// Gives it a row in the help.
    pub const fn help(self, keys: &'static str, meaning: &'static str) -> Self {
        Self { help: Some((keys, meaning)), ..self }
    }

    /// Gives it a place on the key bar, which the lowest priority is the first to lose.
    pub const fn hint(self, keys: &'static str, action: &'static str, priority: u8) -> Self {
        Self { hint: Some(Hint::new(keys, action, priority)), ..self }
    }
}

pub trait Keymap<Action> {
    /// A capital that has no binding of its own counts as its small letter, for Caps Lock's sake.
    fn action(&self, key: Key) -> Option<Action>;

    fn help(&self) -> Vec<(&'static str, &'static str)>;

    fn hints(&self) -> Vec<Hint>;
}

impl<Action: Copy> Keymap<Action> for [Binding<Action>] {
    fn action(&self, key: Key) -> Option<Action> {
        let bound =
            |key| self.iter().find_map(|binding| binding.keys.iter().find(|it| it.0 == key));
        bound(key).or_else(|| bound(key.lowercase())).map(|&(_, action)| action)
    }

    fn help(&self) -> Vec<(&'static str, &'static str)> {
        self.iter().filter_map(|binding| binding.help).collect()
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = Vec::with_capacity(self.len());
        hints.extend(self.iter().filter_map(|binding| binding.hint));
        hints
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_table_gives_the_actions_the_help_and_the_hints() {
        const KEYS: &[Binding<u8>] = &[
            Binding::new(&[(Key::Char('h'), 1), (Key::Char('t'), 2)]).help("h t", "walk, talk"),
            Binding::new(&[(Key::Char('H'), 3)]).hint("H", "run", 1),
        ];
        let actions = ['h', 'H', 'T', 'x'].map(|letter| KEYS.action(Key::Char(letter)));
        assert_eq!(actions, [Some(1), Some(3), Some(2), None]);
        assert_eq!(KEYS.help(), [("h t", "walk, talk")]);
        assert_eq!(KEYS.hints(), [Hint::new("H", "run", 1)]);
    }
}
