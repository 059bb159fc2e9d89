//! Breaks text into lines that fit a dialog.

use crate::term::clip;

/// Breaks at newlines, then at spaces, and inside a word only when it is too long for a line.
pub fn wrap(text: &str, columns: usize) -> impl Iterator<Item = &str> {
    text.lines().flat_map(move |line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let (first, remainder) = split(rest?, columns);
            rest = Some(remainder).filter(|it| !it.is_empty());
            Some(first)
        })
    })
}

fn split(line: &str, columns: usize) -> (&str, &str) {
    let fitting = clip(line, columns);
    let rest = &line[fitting.len()..];
    let end = match (rest.chars().next(), fitting.rfind(' ')) {
        (None | Some(' '), _) => fitting.len(),
        (_, Some(space)) if space > 0 => space,
        (Some(too_wide), _) if fitting.is_empty() => too_wide.len_utf8(),
        _ => fitting.len(),
    };
    (&line[..end], line[end..].trim_start_matches(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, columns: usize) -> Vec<&str> {
        wrap(text, columns).collect()
    }

    #[test]
    fn text_that_fits_is_untouched() {
        assert_eq!(wrapped(" two words ", 11), [" two words "]);
    }

    #[test]
    fn lines_break_at_spaces_and_newlines() {
        assert_eq!(wrapped("one two three\n\nfour\n", 7), ["one two", "three", "", "four"]);
    }

    #[test]
    fn a_long_word_is_cut() {
        assert_eq!(wrapped("a bcdefgh", 4), ["a", "bcde", "fgh"]);
        assert_eq!(wrapped("金金", 1), ["金", "金"]);
    }
}
