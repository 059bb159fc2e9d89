//! Cleans other people's text, and keeps it from controlling the terminal that shows it.

/// The text with `?` for each control character.
pub fn printable(text: &str) -> String {
    text.chars().map(|it| if is_control(it) { '?' } else { it }).collect()
}

/// The text without the white space around it, or the byte-order mark that some editors add.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}')
}

/// Control codes, line separators, and the marks that reorder the text around them.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_harmless() {
        assert_eq!(printable("a\x1b[2J\0\u{9b}\u{202e}é%s"), "a?[2J???é%s");
    }
}
