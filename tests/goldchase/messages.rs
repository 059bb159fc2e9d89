//! The `m` and `b` keys.

use crate::{
    game::{ROOM, TestGame, open_map},
    tracer::Tracer,
};

#[test]
fn m_reaches_one_player_and_b_reaches_all() {
    let game = TestGame::new(ROOM);
    let [first, second, third] = [(); 3].map(|()| game.join());
    first.wait_for_players("123");
    first.send("m");
    first.wait_for("Player?");
    first.send("3Quick, hjkl!\r");
    third.dismiss("Player 1 says: Quick, hjkl!");
    first.send("bto all\r");
    second.wait_for("Player 1 says: to all");
    third.wait_for("Player 1 says: to all");
    game.assert_can_move(&first);
}

#[test]
fn a_message_is_not_for_whoever_takes_the_chosen_players_seat() {
    for mode in ["", "--rounds"] {
        let game = TestGame::new(ROOM);
        let (sender, leaver) = (game.join_with(mode), game.join());
        game.skip_countdown();
        sender.wait_for_players("12");
        sender.send("m2secret");
        sender.wait_for("secret");
        leaver.quit();
        let newcomer = game.join();
        sender.send("\r");
        sender.wait_for("Player 2 did not get that");
        assert!(newcomer.digit == '2' && !newcomer.shows("secret"));
    }
}

#[test]
fn bots_are_not_written_to() {
    let game = TestGame::new(ROOM);
    let human = game.join_with("--bots 1 --pace 600000");
    human.wait_for("bot2");
    human.send("m");
    human.wait_for("There is nobody to tell.");
    human.quit();
    game.wait_until_gone();
}

#[test]
fn a_message_stays_text() {
    let game = TestGame::new(ROOM);
    let (sender, reader) = (game.join(), game.join());
    sender.send("b100% %s%n é金 \x07\u{202e}end\r");
    reader.wait_for("Player 1 says: 100% %s%n é金 ?end");
}

#[test]
fn escape_cancels_and_an_empty_line_sends_nothing() {
    let game = TestGame::new(&open_map(9, 5));
    let (sender, reader) = (game.join(), game.join());
    sender.send("bnever mind");
    sender.wait_until("the way out", |it| it.shows("never mind") && it.shows("Esc cancels"));
    sender.send("\x1b");
    sender.wait_for_no("never mind");
    sender.send("b\rm\x7fbreally\r");
    reader.wait_for("Player 1 says: really");
}

#[test]
fn a_notice_waits_for_a_half_typed_message() {
    let game = TestGame::new(&open_map(78, 21));
    let (typist, other) = (game.join(), game.join());
    typist.send("bhalf");
    typist.wait_for("half");
    other.send("binterruption\r");
    game.walk(&other, (1, 2));
    typist.wait_to_see('2', (1, 2));
    typist.send(" and half\r");
    other.wait_for("Player 1 says: half and half");
    typist.wait_for("Player 2 says: interruption");
}

#[test]
fn a_stopped_recipient_blocks_nobody_and_reads_up_later() {
    let game = TestGame::new(ROOM);
    let (sender, sleeper) = (game.join(), game.join());
    let tracer = Tracer::hold_asleep(&sleeper);
    for number in 1..=9 {
        sender.send(format!("bmessage {number}\r"));
    }
    sender.dismiss("Player 2 did not get that");
    game.assert_can_move(&sender);

    drop(tracer);
    for number in 1..=8 {
        sleeper.dismiss(&format!("says: message {number}"));
    }
    game.assert_can_move(&sleeper);
}
