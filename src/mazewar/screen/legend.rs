//! Tells players apart: by the colour of their coats, and by a suffix if they share a name.

use std::collections::BTreeMap;

use crate::{
    mazewar::{
        picture::{Graphics, Material},
        rules::player::{Coat, Id, Name},
    },
    term::{Colour, Style},
};

/// The fewest digits of an id that follow a shared name.
const SUFFIX_DIGITS: usize = 2;

/// How a player's name is written. It is the same on every screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// A shared name ends in the start of the id, as in `ann#3f`.
    pub text: String,
    pub style: Style,
}

/// The players that a screen knows of.
#[derive(Debug)]
pub struct Legend {
    graphics: Graphics,
    names: BTreeMap<Id, Name>,
}

impl Legend {
    pub fn new(graphics: Graphics) -> Self {
        Self { graphics, names: BTreeMap::new() }
    }

    /// Lists these players and no others.
    pub fn update<'a>(&mut self, present: impl IntoIterator<Item = (Id, &'a Name)>) {
        self.names = present.into_iter().map(|(id, name)| (id, name.clone())).collect();
    }

    pub fn add(&mut self, id: Id, name: &Name) {
        self.names.insert(id, name.clone());
    }

    pub fn style(&self, coat: Coat) -> Style {
        let style = Style::new(self.graphics.colour(Material::Fur(coat).shaded(0)), Colour::BLACK);
        // Plain blue is hard to read on black.
        if style.ink == Colour::BLUE { style.bold() } else { style }
    }

    /// A player who has left, or has yet to choose, has no coat.
    pub fn label(&self, id: Id, name: &Name, coat: Option<Coat>) -> Label {
        let namesakes = self.names.iter().filter(|&(&other, it)| other != id && it == name);
        let common_digits = namesakes.map(|(other, _)| (other.0 ^ id.0).leading_zeros() / 4).max();
        let suffix = common_digits.map_or_else(String::new, |common| {
            format!("#{}", &id.to_string()[..SUFFIX_DIGITS.max(common as usize + 1)])
        });
        let style = coat.map_or(Style::PLAIN, |coat| self.style(coat));
        Label { text: format!("{name}{suffix}"), style }
    }
}
