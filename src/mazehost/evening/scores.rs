//! Reads a match's scores from the lines of `--watch --headless`, as the manual describes them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{MatchResult, Score};
use crate::{
    game::{
        lines::{Board, Line, PlayerEntry},
        rules::Event,
    },
    mazewar::earns_place,
    name::Name,
};

/// A Gold Chase round that starts within this time is counting down.
const COUNTDOWN_MS: u32 = 3000;

#[derive(Default)]
pub struct ScoreReader {
    /// The scores so far, while a match is on.
    pub current: Option<MatchResult>,
    /// The match that has just ended, until the caller takes it.
    pub finished: Option<MatchResult>,
    /// Whether this Gold Chase is played in matches.
    has_matches: bool,
    /// Gold Chase's players, by their numbers.
    seats: BTreeMap<u8, PlayerEntry>,
}

#[derive(Deserialize)]
struct MazewarLine {
    r#match: Option<MazewarMatch>,
}

#[derive(Deserialize)]
struct MazewarMatch {
    phase: String,
    standings: Vec<MazewarStanding>,
}

#[derive(Deserialize)]
struct MazewarStanding {
    name: Name,
    id: String,
    score: i64,
    tags: u32,
    team: Option<Name>,
}

impl ScoreReader {
    /// Whoever has a seat when a round is won has played in the match, even if they then leave.
    pub fn read_gold_chase(&mut self, line: &str) {
        let Ok(line) = Line::parse(line) else { return };
        if let Line::Start { first_to, .. } = line {
            self.has_matches = first_to.is_some();
        }
        match line {
            _ if !self.has_matches => {}
            Line::Start { board, .. } | Line::Board(board) => {
                let Board { players, starts_in_ms, .. } = board;
                self.seats = players.into_iter().map(|player| (player.number, player)).collect();
                if starts_in_ms.is_some_and(|ms| ms <= COUNTDOWN_MS) {
                    self.current.get_or_insert_default();
                }
            }
            Line::Joined(player) => _ = self.seats.insert(player.number, player),
            Line::Moved { .. } => _ = self.current.get_or_insert_default(),
            Line::Event(Event::Left { who, .. }) => _ = self.seats.remove(&who.seat.number()),
            Line::Event(Event::Won { number, ends_match, .. }) => {
                self.seats.entry(number.number()).and_modify(|winner| winner.wins += 1);
                let current = self.current.get_or_insert_default();
                self.seats.values().filter_map(wins).for_each(|score| current.set(score));
                if ends_match {
                    self.finished = self.current.take();
                }
            }
            _ => {}
        }
    }

    /// A rat is a guest's if it has the id that the server gives to that name.
    pub fn read_mazewar(&mut self, line: &str, guest_id: impl Fn(&Name) -> u32) {
        let Ok(MazewarLine { r#match }) = serde_json::from_str(line) else { return };
        let before = self.current.take();
        let Some(MazewarMatch { phase, standings }) = r#match else { return };
        let results: Vec<_> = standings.iter().map(|it| (it.score, it.tags > 0)).collect();
        let score = |MazewarStanding { name, id, score, tags, team }| {
            let has_result =
                team.is_some() || earns_place((score, tags > 0), results.iter().copied());
            let is_person = u32::from_str_radix(&id, 16) == Ok(guest_id(&name));
            Score { name, is_person, score, has_result, team }
        };
        let result = MatchResult::from_iter(standings.into_iter().map(score));
        if phase != "over" {
            self.current = Some(result);
        } else if before.is_some() || self.finished.is_some() {
            self.finished = Some(result);
        }
    }
}

fn wins(player: &PlayerEntry) -> Option<Score> {
    let (name, score) = (player.who()?.name, player.wins.into());
    Some(Score { name, is_person: !player.bot, score, has_result: score > 0, team: None })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn seated(number: u8, name: &str, wins: u8) -> Value {
        json!({"event": "joined", "number": number, "x": 1, "y": 1, "name": name, "bot": name == "bot", "wins": wins})
    }

    #[test]
    fn a_gold_chase_result_has_those_who_played_a_round_and_no_others() {
        let players = [seated(1, "ann", 0), seated(2, "bob", 0), seated(3, "early", 0)];
        let won = |number, ends_match| json!({"event": "won", "number": number, "round": 1, "ends_match": ends_match});
        let mut reader = ScoreReader::default();
        let left =
            |number| json!({"event": "left", "number": number, "name": "x", "dropped": null});
        let start = json!({
            "event": "start", "players": players, "first_to": 2,
            "walls": [], "gold": [], "round": 1, "rounds": true, "chase": true,
        });
        reader.read_gold_chase(&start.to_string());
        assert!(reader.current.is_none());
        reader.read_gold_chase(r#"{"event":"moved","number":1,"x":1,"y":1}"#);
        assert!(reader.current.is_some());
        for line in [
            left(3),
            won(2, false),
            left(2),
            seated(2, "bot", 0),
            won(1, false),
            json!({"event": "said", "number": 1}),
            won(1, true),
        ] {
            reader.read_gold_chase(&line.to_string());
        }
        assert!(reader.current.is_none());
        assert_eq!(reader.finished.unwrap().list(9, true), "ann 2 (+2), bob 1, bot 0");
    }

    #[test]
    fn a_mazewar_result_is_given_once_with_its_last_tag_and_only_guests_are_people() {
        let mut reader = ScoreReader::default();
        let mut read = |phase: &str, score: i32, is_taken: bool| {
            let row = |id, score| json!({"name": "ann", "id": id, "score": score, "tags": 1});
            let standings = [row("0000002a", score), row("00000007", 5)];
            let line = json!({"match": {"phase": phase, "standings": standings}});
            reader.read_mazewar(&line.to_string(), |_| 42);
            reader.finished.take_if(|_| is_taken).map(|result| result.list(9, true))
        };
        assert_eq!(read("over", 0, true), None, "a match that was over before we came");
        assert_eq!(read("playing", 0, true), None);
        read("over", -1, false);
        assert_eq!(read("over", 10, true).unwrap(), "ann 10 (+1), ann 5");
        assert_eq!(read("over", 10, true), None);
    }
}
