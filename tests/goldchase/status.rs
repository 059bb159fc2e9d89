//! `--status`.

use serde_json::json;

use crate::{
    game::{ROOM, STILL, TestGame, text},
    program::Program,
};

#[test]
fn status_lists_the_living_and_says_nothing_of_gold() {
    let game = TestGame::new(ROOM);
    assert_eq!(text(&game.output("--status --json").stdout), "{\"games\":[]}\n");

    let program =
        Program::join(&game, &format!("--chase --first-to 3 --bots 1 {STILL} --name ann"));
    game.wait_for_players(2);
    let human = game.launch("--name Zoë");
    game.wait_for_players(3);
    let players = [(1, "ann"), (2, "bot2"), (3, "Zoë")].map(|(n, name)| {
        json!({"number": n, "bot": n == 2, "wins": 0, "name": name, "headless": n == 1})
    });
    let expected = json!({
        "name": game.name, "shared": false, "rounds": true, "chase": true, "first_to": 3,
        "width": 16, "height": 8, "players": players, "waiting": [], "watching": [],
    });
    assert_eq!(game.status(), expected);
    program.take_real_gold(&game);
    assert_eq!(game.status(), expected);
    let lines = [
        &format!("{}: private, 16x8, in rounds, a chase, first to 3", game.name),
        "  Player 1: program, won 0 (ann)",
        "  Player 2: bot, won 0 (bot2)",
        "  Player 3: human, won 0 (Zoë)\n",
    ];
    assert_eq!(text(&game.output("--status").stdout), lines.join("\n"));

    drop((program, human));
    game.wait_until_gone();
    assert_eq!(text(&game.output("--status").stdout), "No games are running.\n");
}

#[test]
fn the_default_name_is_the_login_name() {
    let game = TestGame::new(ROOM);
    let output = game.command("--headless").env("LOGNAME", "ann").output().unwrap();
    assert!(text(&output.stdout).contains(r#""name":"ann""#));
}
