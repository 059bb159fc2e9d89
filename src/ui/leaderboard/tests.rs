use super::*;
use crate::ui::Charset;

fn standings(players: impl IntoIterator<Item = (String, i64)>) -> Leaderboard {
    let standing = |(name, score): (String, i64)| {
        let is_me = name == "me";
        Contestant { name, score, has_result: score != 0, is_me, ..Contestant::default() }
    };
    Leaderboard::new("wins", players.into_iter().map(standing))
}

fn four() -> Leaderboard {
    standings([("cy", 2), ("me", -1), ("ann", 5), ("金", 2)].map(|(a, b)| (a.into(), b)))
}

#[test]
fn ties_share_a_rank() {
    let table = ["           wins", " 1st  ann     5", " 2nd  cy      2", " 2nd  金      2"];
    assert_eq!(four().to_string(), table.join("\n") + "\n 4th  me     -1  (you)\n");
}

#[test]
fn tied_players_stand_equally_high() {
    let podium = four().podium("Over", "Again soon", Size::new(80, 24), Charset::Ascii);
    let expected = "\
+----------------- Over -----------------+
|                                        |
|                  ann                   |
|      cy          1st           金      |
|     2nd                       2nd      |
|                                        |
|                                        |
|                    wins                |
|          1st  ann     5                |
|          2nd  cy      2                |
|          2nd  金      2                |
|          4th  me     -1  (you)         |
|                                        |
|               Again soon               |
+----------------------------------------+
";
    assert_eq!(podium.to_string(), expected);
}

#[test]
fn a_crowded_podium_fits_and_keeps_our_row() {
    let others = (1..64).map(|score| (format!("rat{score}"), score));
    let crowd = standings(others.chain([("me".into(), -1)]));
    for height in 5..30 {
        let podium = crowd.podium("Over", "Again soon", Size::new(60, height), Charset::Ascii);
        assert!(podium.size().height <= height && podium.size().width <= 60);
        assert!(podium.to_string().contains("64th  me"), "{podium}");
    }
    for room in Size::new(50, 16).positions().map(|it| Size::new(it.x + 4, it.y + 2)) {
        let size = crowd.podium("Over", "Again soon", room, Charset::Ascii).size();
        assert!(size.width <= room.width && size.height <= room.height, "{room:?}");
    }
}

#[test]
fn nothing_earns_no_place_and_no_step() {
    let players = standings([("cy", 0), ("ann", 1), ("me", 0)].map(|(a, b)| (a.into(), b)));
    let table = ["           wins", " 1st  ann     1", "   -  cy      0", "   -  me      0  (you)"];
    assert_eq!(players.to_string(), table.join("\n") + "\n");
    let podium = players.podium("Over", "", Size::new(80, 24), Charset::Ascii).to_string();
    let counts = ["ann", "cy", "1st", "2nd"].map(|word| podium.matches(word).count());
    assert_eq!(counts, [2, 1, 2, 0], "{podium}");
}

#[test]
fn a_scoreboard_of_64_fits_in_80x23_with_its_details() {
    let rat = |score| Contestant {
        name: format!("rat{score}"),
        score,
        has_result: true,
        details: vec![Some(score), None, Some(0)],
        ..Contestant::default()
    };
    let crowd = Leaderboard::new("score", (1..=64).map(rat));
    let crowd = crowd.with_details(&["tags", "shots", "tagged"]);
    let shown = crowd.scoreboard("All", Size::new(80, 23), Charset::Ascii);
    assert!(shown.size().width <= 80 && shown.size().height == 23);
    assert_eq!(shown.to_string().matches(" rat").count(), 64, "{shown}");
    assert!(shown.to_string().contains(" 1 rat64     64   64     -"), "{shown}");
}

#[test]
fn ordinals() {
    let ranks = [1, 2, 3, 4, 11, 12, 13, 21, 62].map(ordinal).join(" ");
    assert_eq!(ranks, "1st 2nd 3rd 4th 11th 12th 13th 21st 62nd");
}
