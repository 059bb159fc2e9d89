//! Tells players apart: by the colour of their fur, and by a suffix if they share a name.

use crate::{
    mazewar::{
        picture::{Fur, Graphics, Material},
        rules::{Coat, Id, Name},
        view::{Match, Rat, View},
    },
    ui::{Colour, Style},
};

/// The fewest digits of an id that follow a shared name.
const SUFFIX_DIGITS: usize = 2;

/// The players that a screen shows at one moment.
pub struct Legend<'a> {
    graphics: Graphics,
    names: Vec<(Id, &'a Name)>,
    /// The match whose teams decide everybody's colour.
    team_match: Option<&'a Match>,
}

impl<'a> Legend<'a> {
    pub fn new(
        graphics: Graphics,
        view: &'a View,
        shown: Option<&'a Match>,
        gone: &'a [Rat],
    ) -> Self {
        let in_match = shown.iter().flat_map(|it| &it.standings).map(|it| (it.id, &it.name));
        let names =
            view.rats().chain(gone).map(|rat| (rat.id, &rat.name)).chain(in_match).collect();
        Self { graphics, names, team_match: shown.filter(|it| it.has_teams) }
    }

    /// A player who has left, or has yet to choose, has no coat.
    pub fn fur(&self, id: Id, coat: Option<Coat>) -> Option<Fur> {
        let Some(team_match) = self.team_match else { return coat.map(Fur::Coat) };
        let team = team_match.standings.iter().find(|it| it.id == id).and_then(|it| it.team);
        team.map(Fur::Team).or(coat.map(|_| Fur::NoTeam))
    }

    pub fn style_of_fur(&self, fur: Fur) -> Style {
        let style = Style::new(self.graphics.colour(Material::Fur(fur).shaded(0)), Colour::BLACK);
        // Plain blue is hard to read on black.
        if style.ink == Colour::BLUE { style.bold() } else { style }
    }

    pub fn style(&self, id: Id, coat: Option<Coat>) -> Style {
        self.fur(id, coat).map_or(Style::PLAIN, |fur| self.style_of_fur(fur))
    }

    /// A shared name ends in the start of the id, as in `ann#3f`. It is the same on every screen.
    pub fn name(&self, id: Id, name: &Name) -> String {
        let namesakes = self.names.iter().filter(|&&(other, it)| other != id && it == name);
        match namesakes.map(|(other, _)| (other.0 ^ id.0).leading_zeros() as usize / 4).max() {
            Some(shared) => format!("{name}#{}", &id.to_string()[..SUFFIX_DIGITS.max(shared + 1)]),
            None => name.to_string(),
        }
    }
}
