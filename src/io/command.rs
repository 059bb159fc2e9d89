//! How both `--headless` modes read a command.

use crate::plain_text::trim;

/// The first word of a line in lower case, and the rest as it was typed. Any white space may stand
/// around and between them. The word is empty only for a blank line.
pub fn split_command(line: &str) -> (String, &str) {
    let line = trim(line);
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_lowercase(), rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_and_a_byte_order_mark_make_no_difference() {
        for line in ["up", "UP", " Up\t\r", "\u{feff}up", "\u{feff} up\u{a0}"] {
            assert_eq!(split_command(line), ("up".into(), ""), "{line:?}");
        }
        assert_eq!(split_command("\u{feff} \t"), (String::new(), ""));
    }

    #[test]
    fn the_rest_keeps_its_case_and_its_inner_spaces() {
        for line in ["say Good  luck", "SAY\tGood  luck ", "Say \u{3000}Good  luck"] {
            assert_eq!(split_command(line), ("say".into(), "Good  luck"), "{line:?}");
        }
    }
}
