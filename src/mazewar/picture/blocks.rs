//! Turns coloured pixels into block characters that cost the terminal few bytes.
//!
//! A change of ink and paper takes about 21 bytes, and a character at most 3. One ink and one paper
//! can draw any cell made of those two colours, as a space or a lower, upper or full block. So the
//! cells that must be sent are cut into spans of two colours, in the way that costs least. Cells
//! that already look right are left exactly as they are, and so are not sent at all.

use std::ops::Range;

use crate::{
    grid::Pos,
    ui::{
        Colour, Style,
        frame::{Cell, Frame},
    },
};

/// The bytes that set a new ink and paper in 256 colours.
const COLOUR_CHANGE: usize = 21;
/// The bytes of a block in UTF-8.
const BLOCK: usize = 3;
/// The most that a run of spaces takes, since the terminal can be told to repeat one.
const REPEATED_SPACES: usize = 6;
/// ncurses sends up to so many unchanged cells again, since moving past them takes as many bytes.
const LONGEST_RESENT: usize = 5;
/// Many fonts leave a thin line of paper above an upper or a full block. Those two are used only
/// where ink and paper are this close, so that the line is too faint to matter.
const MAX_SEAM_CONTRAST: u8 = 40;

/// The colours of a character cell's two pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halves {
    pub top: Colour,
    pub bottom: Colour,
}

impl Halves {
    /// What a cell looks like, if it is a space or a block.
    pub fn of(Cell { character, style }: Cell) -> Option<Self> {
        let (top, bottom) = match character {
            ' ' => (style.paper, style.paper),
            '▄' => (style.paper, style.ink),
            '▀' => (style.ink, style.paper),
            '█' => (style.ink, style.ink),
            _ => return None,
        };
        Some(Self { top, bottom })
    }

    /// A cell that looks like this, whatever its neighbours are.
    pub fn cell(self) -> Cell {
        self.cell_in(Style::new(self.bottom, self.top))
    }

    /// Each half must be the style's ink or its paper.
    fn cell_in(self, style: Style) -> Cell {
        let character = match (self.top == style.paper, self.bottom == style.paper) {
            (true, true) => ' ',
            (true, false) => '▄',
            (false, true) => '▀',
            (false, false) => '█',
        };
        Cell::new(character, style)
    }
}

/// Changes the frame, which holds what the terminal shows, to look like these rows.
pub fn update(frame: &mut Frame, rows: &[Vec<Halves>]) {
    frame.rows.resize_with(rows.len(), Vec::new);
    let mut runs = Vec::new();
    for (y, (shown, wanted)) in frame.rows.iter_mut().zip(rows).enumerate() {
        for columns in columns_to_send(shown, wanted) {
            let mut x = columns.start;
            for alike in wanted[columns].chunk_by(Halves::eq) {
                runs.push(Run { start: Pos::new(x, y), length: alike.len(), halves: alike[0] });
                x += alike.len();
            }
        }
        shown.resize(wanted.len(), Cell::BLANK);
    }

    let encodings = cheapest_encodings(&runs);
    let mut end = runs.len();
    while end > 0 {
        let Encoding { last_span_start, last_style, .. } = encodings[end];
        for Run { start, length, halves } in &runs[last_span_start..end] {
            frame.rows[start.y][start.x..][..*length].fill(halves.cell_in(last_style));
        }
        end = last_span_start;
    }
}

/// The cells that look wrong, and the short gaps between them.
fn columns_to_send(shown: &[Cell], wanted: &[Halves]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (x, &halves) in wanted.iter().enumerate() {
        if shown.get(x).copied().and_then(Halves::of) != Some(halves) {
            match ranges.last_mut() {
                Some(last) if x - last.end <= LONGEST_RESENT => last.end = x + 1,
                _ => ranges.push(x..x + 1),
            }
        }
    }
    ranges
}

/// Neighbouring cells that look alike.
struct Run {
    start: Pos,
    length: usize,
    halves: Halves,
}

impl Run {
    fn bytes_on(&self, paper: Colour) -> usize {
        let is_blank = self.halves == Halves { top: paper, bottom: paper };
        if is_blank { self.length.min(REPEATED_SPACES) } else { BLOCK * self.length }
    }
}

/// A way to send the first so many runs. Those before its last span have an encoding of their own.
#[derive(Clone, Copy)]
struct Encoding {
    bytes: usize,
    last_span_start: usize,
    last_style: Style,
}

/// The cheapest encoding for each number of runs from none to all, by dynamic programming.
fn cheapest_encodings(runs: &[Run]) -> Vec<Encoding> {
    let unknown = Encoding { bytes: usize::MAX, last_span_start: 0, last_style: Style::PLAIN };
    let mut encodings = vec![unknown; runs.len() + 1];
    encodings[0].bytes = 0;
    for start in 0..runs.len() {
        // The span's two colours are equal until a second one turns up.
        let first = runs[start].halves.top;
        let (mut second, mut hides_seams) = (first, true);
        let [mut on_first, mut on_second] = [encodings[start].bytes + COLOUR_CHANGE; 2];
        for (end, run) in (start + 1..).zip(&runs[start..]) {
            let Halves { top, bottom } = run.halves;
            if second == first {
                second = if top == first { bottom } else { top };
                hides_seams = first.contrast(second) <= MAX_SEAM_CONTRAST;
            }
            let has_third = [top, bottom].iter().any(|colour| ![first, second].contains(colour));
            if has_third || (top != first && !hides_seams) {
                break;
            }
            on_first += run.bytes_on(first);
            on_second += if second == first { BLOCK * run.length } else { run.bytes_on(second) };
            for (bytes, ink, paper) in [(on_first, second, first), (on_second, first, second)] {
                if bytes < encodings[end].bytes && (hides_seams || paper == first) {
                    let last_style = Style::new(ink, paper);
                    encodings[end] = Encoding { bytes, last_span_start: start, last_style };
                }
            }
        }
    }
    encodings
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    /// A byte is a colour. `a` and `b` are close to each other, and far from `z`.
    fn row(top: &[u8], bottom: &[u8]) -> Vec<Halves> {
        let halves = |(&top, &bottom)| Halves { top: Colour(top), bottom: Colour(bottom) };
        top.iter().zip(bottom).map(halves).collect()
    }

    #[test]
    fn the_frame_looks_like_the_pixels_whatever_it_held_before() {
        let (mut rng, mut frame) = (Xoshiro256PlusPlus::seed_from_u64(1), Frame::default());
        for _ in 0..500 {
            let (width, height) = (rng.random_range(0..40), rng.random_range(0..4));
            let colours = rng.random_range(1..5);
            let mut line =
                || Vec::from_iter((0..width).map(|_| b'a' + rng.random_range(0..colours)));
            let rows: Vec<_> = (0..height).map(|_| row(&line(), &line())).collect();
            update(&mut frame, &rows);
            let looks = |row: &Vec<Cell>| row.iter().map(|&it| Halves::of(it).unwrap()).collect();
            assert_eq!(frame.rows.iter().map(looks).collect::<Vec<Vec<_>>>(), rows);
        }
    }

    #[test]
    fn cells_of_two_colours_share_one_style() {
        let mut frame = Frame::default();
        update(&mut frame, &[row(b"aaabba", b"aababa")]);
        assert_eq!(frame.to_string(), "  ▄▀█\n");
        assert!(frame.rows[0].iter().all(|cell| cell.style == frame.rows[0][0].style));
    }

    #[test]
    fn colours_that_contrast_are_drawn_without_upper_or_full_blocks() {
        let mut frame = Frame::default();
        update(&mut frame, &[row(b"aaazza", b"aazaza")]);
        assert_eq!(frame.to_string(), "  ▄▄\n");
    }

    #[test]
    fn a_long_run_gets_a_paper_of_its_own() {
        let (mut frame, line) = (Frame::default(), [[b'a'; 20], [b'b'; 20]].concat());
        update(&mut frame, &[row(&line, &line)]);
        assert!(frame.rows[0].iter().all(|cell| cell.character == ' '));
    }

    #[test]
    fn cells_that_look_right_are_left_alone() {
        let mut frame = Frame::default();
        update(&mut frame, &[row(b"aaaab", b"aaaaa")]);
        let before = frame.clone();
        update(&mut frame, &[row(b"aaaac", b"aaaaa")]);
        assert_eq!(frame.rows[0][..4], before.rows[0][..4]);
    }
}
