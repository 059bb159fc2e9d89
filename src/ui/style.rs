//! Colours and emphasis.

/// An entry in the terminal's palette. Those above 7 need a 256-colour terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Colour(pub u8);

impl Colour {
    pub const BLACK: Self = Self(0);
    pub const RED: Self = Self(1);
    pub const GREEN: Self = Self(2);
    pub const YELLOW: Self = Self(3);
    pub const BLUE: Self = Self(4);
    pub const MAGENTA: Self = Self(5);
    pub const CYAN: Self = Self(6);
    pub const WHITE: Self = Self(7);

    /// The largest difference between the two in red, green or blue, from 0 to 255.
    pub fn contrast(self, other: Self) -> u8 {
        let channels = self.rgb().to_be_bytes().into_iter().zip(other.rgb().to_be_bytes());
        channels.map(|(ours, theirs)| ours.abs_diff(theirs)).max().unwrap_or(0)
    }

    /// As xterm shows it, in the form 0xRRGGBB.
    pub fn rgb(self) -> u32 {
        let [red, green, blue] = match self.0 {
            8 => [0x7f; 3],
            basic @ 0..16 => [1, 2, 4].map(|bit| match (basic & bit, basic) {
                (0, _) => 0,
                (_, 0..8) => 0xcd,
                _ => 0xff,
            }),
            cube @ 16..232 => [36, 6, 1].map(|step| match (cube - 16) / step % 6 {
                0 => 0,
                level => 55 + 40 * level,
            }),
            grey => [8 + 10 * (grey - 232); 3],
        };
        u32::from_be_bytes([0, red, green, blue])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Style {
    pub ink: Colour,
    pub paper: Colour,
    /// One bit for each kind of [`Emphasis`].
    emphasis: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emphasis {
    /// Ink and paper change places. It shows even on a terminal that has no colours.
    Standout,
    Bold,
    Underline,
    Blink,
}

impl Style {
    pub const PLAIN: Self = Self::new(Colour::WHITE, Colour::BLACK);

    pub const fn new(ink: Colour, paper: Colour) -> Self {
        Self { ink, paper, emphasis: 0 }
    }

    pub const fn standout(self) -> Self {
        self.with(Emphasis::Standout)
    }

    pub const fn bold(self) -> Self {
        self.with(Emphasis::Bold)
    }

    pub const fn underlined(self) -> Self {
        self.with(Emphasis::Underline)
    }

    pub const fn blinking(self) -> Self {
        self.with(Emphasis::Blink)
    }

    pub fn has(self, emphasis: Emphasis) -> bool {
        self.with(emphasis).emphasis == self.emphasis
    }

    /// All of it as one number.
    #[inline]
    pub(super) fn bits(self) -> u32 {
        u32::from(self.ink.0) | u32::from(self.paper.0) << 8 | u32::from(self.emphasis) << 16
    }

    const fn with(self, emphasis: Emphasis) -> Self {
        Self { emphasis: self.emphasis | 1 << emphasis as u16, ..self }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self::PLAIN
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn palette_entries_have_xterms_values() {
        let values = [9, 16, 67, 208, 231, 232, 255].map(|index| Colour(index).rgb());
        assert_eq!(values, [0xff0000, 0, 0x5f87af, 0xff8700, 0xffffff, 0x080808, 0xeeeeee]);
    }
}
