//! The line below the frame of a plain game.

const SEPARATOR: &str = " | ";

/// The facts, and then the longest wording of the keys that there is room for.
pub fn status_line<'a>(
    facts: impl IntoIterator<Item = &'a str>,
    wordings: &[&'a str],
    columns: usize,
) -> String {
    let facts = facts.into_iter().collect::<Vec<_>>().join(SEPARATOR);
    let room = columns.saturating_sub(facts.len() + SEPARATOR.len());
    match wordings.iter().find(|keys| keys.len() <= room) {
        Some(keys) => facts + SEPARATOR + keys,
        None => facts,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_give_way_to_the_facts() {
        let line = |columns| status_line(["A", "B"], &["long", "s"], columns);
        assert_eq!([line(12), line(11), line(8)], ["A | B | long", "A | B | s", "A | B"]);
    }
}
