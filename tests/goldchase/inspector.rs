//! `--inspect`.

use goldchase::cell::{G_GOLD, G_PLR1};

use crate::{
    game::{ROOM, TestGame},
    tracer::Tracer,
};

#[test]
fn it_shows_the_bits_and_writes_nothing() {
    let game = TestGame::new(ROOM);
    let _players = [game.join_with("--name ann"), game.join_with("--name bob")];
    let before = std::fs::read(game.segment()).unwrap();
    let mut inspector = game.launch("--inspect");
    let ((y, x), (gold_y, gold_x)) = (game.only(G_PLR1), game.only(G_GOLD));
    inspector.wait_for(&format!("lies at x {gold_x} y {gold_y}"));
    inspector.send("2");
    inspector.wait_for(&format!("x {x} y {y} = 0x02 = 00000010  G_PLR1"));
    inspector.send("k".repeat(8));
    inspector.wait_until("a wall", |it| it.shows("G_WALL") && it.shows("joined number:2 name:bob"));
    inspector.send("q");
    assert!(inspector.wait_for_exit().success());
    assert!(std::fs::read(game.segment()).unwrap() == before);
}

#[test]
fn it_shows_a_stall_and_then_the_repair() {
    let game = TestGame::new(ROOM);
    let (_survivor, holder) = (game.join(), game.join());
    let inspector = game.launch("--inspect");
    inspector.wait_for("1, free");
    let tracer = Tracer::hold_with_semaphore(&game, &holder, 'h');
    inspector.wait_for("0, held by player 2");
    tracer.kill();
    inspector.wait_until("the repair", |it| it.shows("a repair") && it.shows("1, free"));
}
