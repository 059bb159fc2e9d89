//! The result of a match, and the evening's standings over both games.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{
    name::Name,
    ui::{Contestant, Leaderboard, ordinal},
};

/// How [`MatchResult::points`] are earned. Bots count towards a win, but beating them earns no more.
pub const RULE: &str = "+1 a win, +1 a person beaten";
/// How many of a match's scores the lobby lists.
pub const SCORES_SHOWN: usize = 6;
/// Past this, whoever has the fewest points is forgotten.
const MAX_STANDINGS: usize = 200;

#[derive(Clone, Debug)]
pub struct Score {
    pub name: Name,
    /// False for a bot. Only people earn points.
    pub is_person: bool,
    pub score: i64,
    /// False for one who did nothing that earns a place. They beat nobody.
    pub has_result: bool,
    pub team: Option<Name>,
}

/// The best score is first.
#[derive(Clone, Debug, Default)]
pub struct MatchResult(Vec<Score>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standings(Vec<Standing>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Standing {
    name: Name,
    points: usize,
    wins: usize,
    matches: usize,
}

impl FromIterator<Score> for MatchResult {
    fn from_iter<Scores: IntoIterator<Item = Score>>(scores: Scores) -> Self {
        let mut scores = Vec::from_iter(scores);
        scores.sort_by_key(|it| Reverse((it.has_result, it.score)));
        Self(scores)
    }
}

impl MatchResult {
    /// Adds a player's score, or replaces it.
    pub fn set(&mut self, score: Score) {
        self.0.retain(|it| !it.name.matches(&score.name) || it.is_person != score.is_person);
        *self = self.0.drain(..).chain([score]).collect();
    }

    pub fn includes(&self, name: &Name) -> bool {
        self.0.iter().any(|it| it.is_person && it.name.matches(name))
    }

    /// Whether anybody has scored yet.
    pub fn has_begun(&self) -> bool {
        self.0.iter().any(|it| it.score != 0)
    }

    /// Such as "ann won", "red won 33 to 10" or "nobody won".
    pub fn verdict(&self) -> String {
        match self.0.iter().find(|it| self.has_won(it)) {
            None => "nobody won".into(),
            Some(winner @ Score { team: Some(team), .. }) => {
                let lost = self.rivals(winner).map(|rival| self.total(rival)).max().unwrap_or(0);
                format!("{team} won {} to {lost}", self.total(winner))
            }
            Some(winner) => format!("{} won", winner.name),
        }
    }

    /// The best `count` scores, such as "ann 22 (red, +2), bot1 -3 (blue)".
    pub fn list(&self, count: usize, has_points: bool) -> String {
        let entry = |it: &Score| {
            let points = Some(self.points(it)).filter(|&points| has_points && points > 0);
            let remarks =
                [it.team.as_ref().map(Name::to_string), points.map(|it| format!("+{it}"))];
            match Vec::from_iter(remarks.into_iter().flatten()).join(", ").as_str() {
                "" => format!("{} {}", it.name, it.score),
                remarks => format!("{} {} ({remarks})", it.name, it.score),
            }
        };
        let more = (self.0.len() > count).then(|| format!("and {} more", self.0.len() - count));
        Vec::from_iter(self.0.iter().take(count).map(entry).chain(more)).join(", ")
    }

    fn points(&self, player: &Score) -> usize {
        let beaten = self.rivals(player).filter(|it| it.is_person && self.beats(player, it));
        if player.is_person { usize::from(self.has_won(player)) + beaten.count() } else { 0 }
    }

    /// Nobody wins by playing alone, or by tying for the lead.
    fn has_won(&self, player: &Score) -> bool {
        self.rivals(player).count() > 0 && self.rivals(player).all(|it| self.beats(player, it))
    }

    fn beats(&self, player: &Score, rival: &Score) -> bool {
        player.has_result && (!rival.has_result || self.total(player) > self.total(rival))
    }

    fn rivals<'a>(&'a self, player: &'a Score) -> impl Iterator<Item = &'a Score> {
        self.0.iter().filter(|other| !are_allies(player, other))
    }

    /// The score of the player's team, or else their own.
    fn total(&self, player: &Score) -> i64 {
        self.0.iter().filter(|other| are_allies(player, other)).map(|it| it.score).sum()
    }
}

fn are_allies(one: &Score, other: &Score) -> bool {
    std::ptr::eq(one, other) || one.team.is_some() && one.team == other.team
}

impl Standings {
    pub fn add(&mut self, result: &MatchResult) {
        for score in result.0.iter().filter(|it| it.is_person) {
            let index = self.position(&score.name).unwrap_or_else(|| {
                self.0.push(Standing { name: score.name.clone(), points: 0, wins: 0, matches: 0 });
                self.0.len() - 1
            });
            let standing = &mut self.0[index];
            standing.points += result.points(score);
            standing.wins += usize::from(result.has_won(score));
            standing.matches += 1;
        }
        self.0.sort_by_key(|it| Reverse(it.points));
        self.0.truncate(MAX_STANDINGS);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn leaderboard(&self, me: Option<&Name>) -> Leaderboard {
        let contestant = |it: &Standing| Contestant {
            name: it.name.to_string(),
            score: it.points as i64,
            has_result: it.points > 0,
            is_me: me.is_some_and(|me| me.matches(&it.name)),
            ..Contestant::default()
        };
        Leaderboard::new("points", self.0.iter().map(contestant))
    }

    /// Such as "ann leads the evening with 5 points." `None` until somebody has a point.
    pub fn headline(&self, is_final: bool) -> Option<String> {
        let most = self.0.first().map(|it| it.points).filter(|&points| points > 0)?;
        let leaders = Vec::from_iter(self.0.iter().filter(|it| it.points == most));
        let who = match leaders[..] {
            [only] => only.name.to_string(),
            [one, other] => format!("{} and {}", one.name, other.name),
            _ => format!("{} players", leaders.len()),
        };
        let verb = if is_final { "win" } else { "lead" };
        let ending = if leaders.len() == 1 { "s" } else { "" };
        Some(format!("{who} {verb}{ending} the evening with {}.", count(most, "point", "points")))
    }

    /// The parting words that stay on a guest's terminal.
    pub fn summary(&self, name: &Name, is_final: bool) -> String {
        let own = self.position(name).map(|index| {
            let Standing { points, wins, matches, .. } = self.0[index];
            let place = ordinal(Leaderboard::rank(points, self.0.iter().map(|it| it.points)));
            let record = format!(" You won {wins} of {}", count(matches, "match", "matches"));
            match points {
                0 => format!("{record}."),
                _ => {
                    format!("{record}, and are {place} with {}.", count(points, "point", "points"))
                }
            }
        });
        let headline = self.headline(is_final).map(|line| line + "\n").unwrap_or_default();
        format!("{headline}Thanks for coming, {name}.{}\n", own.unwrap_or_default())
    }

    fn position(&self, name: &Name) -> Option<usize> {
        self.0.iter().position(|it| it.name.matches(name))
    }
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a name, a score or `-` for no result, and perhaps a team.
    fn result(entries: &str) -> MatchResult {
        let score = |entry: &str| {
            let words = Vec::from_iter(entry.split(' '));
            Score {
                name: words[0].parse().unwrap(),
                is_person: !words[0].starts_with("bot"),
                score: words[1].parse().unwrap_or(0),
                has_result: words[1] != "-",
                team: words.get(2).map(|team| team.parse().unwrap()),
            }
        };
        entries.split(", ").map(score).collect()
    }

    #[test]
    fn a_win_and_each_person_beaten_earn_a_point() {
        for (entries, expected) in [
            ("bob 1, ann 3, cy -, bot1 2", "ann won. ann 3 (+3), bot1 2, bob 1 (+1), cy 0"),
            ("ann 1, bot1 -, bot2 -", "ann won. ann 1 (+1), bot1 0, bot2 0"),
            ("bot1 3, ann -, bob -", "bot1 won. bot1 3, ann 0, bob 0"),
            ("ann 3", "nobody won. ann 3"),
            ("ann 9, bob 9, cy 1", "nobody won. ann 9 (+1), bob 9 (+1), cy 1"),
            ("ann -, bob -", "nobody won. ann 0, bob 0"),
            (
                "ann 20 red, bot1 -15 red, bob 4 blue, cy 3 blue",
                "blue won 7 to 5. ann 20 (red), bob 4 (blue, +2), cy 3 (blue, +2), bot1 -15 (red)",
            ),
        ] {
            let result = result(entries);
            assert_eq!(format!("{}. {}", result.verdict(), result.list(9, true)), expected);
        }
    }

    #[test]
    fn the_standings_add_up_a_name_in_any_case_and_say_who_leads() {
        let (mut standings, ann) = (Standings::default(), "ann".parse().unwrap());
        standings.add(&result("bot1 3, ann -"));
        assert_eq!(
            standings.summary(&ann, false),
            "Thanks for coming, ann. You won 0 of 1 match.\n"
        );
        standings.add(&result("bob 3, Ann 1, cy -"));
        assert_eq!(
            standings.summary(&ann, false),
            "bob leads the evening with 3 points.\n\
             Thanks for coming, ann. You won 0 of 2 matches, and are 2nd with 1 point.\n"
        );
        standings.add(&result("ANN 3, cy 1"));
        assert_eq!(standings.headline(true).unwrap(), "bob and ann win the evening with 3 points.");
    }
}
