//! Tells players apart: a colour for each, and a suffix for those who share a name.

use std::collections::BTreeMap;

use super::picture::{Coat, Material, Palette};
use crate::{
    mazewar::player::Id,
    name::Name,
    term::{Colour, Style},
};

/// The player's own rat is never in view, and so needs no coat.
const MINE: Style = Style::PLAIN.bold();
/// The fewest digits of an id that follow a shared name.
const SUFFIX_DIGITS: usize = 2;

/// How a player's name is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// A shared name ends in the start of the id, as in `ann#3f`, which is the same on every screen.
    pub text: String,
    pub style: Style,
}

/// The players that a screen knows of. Each keeps its coat for as long as it is listed.
#[derive(Debug)]
pub struct Roster {
    palette: Palette,
    players: BTreeMap<Id, Listing>,
}

#[derive(Debug)]
struct Listing {
    name: Name,
    /// `None` for our own rat.
    coat: Option<Coat>,
}

impl Roster {
    pub fn new(palette: Palette, me: Option<(Id, &Name)>) -> Self {
        let me = me.map(|(id, name)| (id, Listing { name: name.clone(), coat: None }));
        Self { palette, players: me.into_iter().collect() }
    }

    /// Lists these players and no others.
    pub fn update<'a>(&mut self, present: impl IntoIterator<Item = (Id, &'a Name)>) {
        let present: BTreeMap<_, _> = present.into_iter().collect();
        self.players.retain(|id, _| present.contains_key(id));
        for (id, name) in present {
            self.add(id, name);
        }
    }

    /// Does nothing if the player is listed.
    pub fn add(&mut self, id: Id, name: &Name) {
        if !self.players.contains_key(&id) {
            let coat = Some(self.least_worn_coat(name));
            self.players.insert(id, Listing { name: name.clone(), coat });
        }
    }

    pub fn coat(&self, id: Id) -> Option<Coat> {
        self.players.get(&id)?.coat
    }

    pub fn style(&self, id: Id) -> Style {
        let Some(coat) = self.coat(id) else { return MINE };
        let style = Style::new(self.palette.colour(Material::Fur(coat).shaded(0)), Colour::BLACK);
        // Plain blue is hard to read on black.
        if style.ink == Colour::BLUE { style.bold() } else { style }
    }

    pub fn label(&self, id: Id, name: &Name) -> Label {
        let namesakes = self.players.iter().filter(|&(&other, it)| other != id && it.name == *name);
        let common_digits = namesakes.map(|(other, _)| (other.0 ^ id.0).leading_zeros() / 4).max();
        let suffix = common_digits.map_or_else(String::new, |common| {
            format!("#{}", &id.to_string()[..SUFFIX_DIGITS.max(common as usize + 1)])
        });
        Label { text: format!("{name}{suffix}"), style: self.style(id) }
    }

    /// The search starts from a coat that follows from the name. So a rat keeps its look from game
    /// to game, unless that coat is already worn on this screen.
    fn least_worn_coat(&self, name: &Name) -> Coat {
        let count = usize::from(self.palette.coats());
        let first = name.as_str().bytes().map(usize::from).sum::<usize>() % (count / 2);
        // The more distinct half of the coats is used up before the other.
        let order = (first..count / 2).chain(0..first).chain(count / 2..count);
        let wearers =
            |coat: &Coat| self.players.values().filter(|it| it.coat == Some(*coat)).count();
        order.map(|index| Coat(index as u8)).min_by_key(wearers).unwrap_or(Coat(0))
    }
}
