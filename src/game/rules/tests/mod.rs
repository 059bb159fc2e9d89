//! The rules as short stories, and their invariants under any play and any death.

mod deaths;
mod stealing;
mod turns;

use std::time::Duration;

use super::*;
use crate::{
    game::{drivers::simulated::MemoryGame, maps::level::Level},
    grid::Dir,
};

/// Small, so that a random walk finds gold and wins. The last column is a sealed pocket.
const MAP: &str = "3\n** ****\n    * *\n*   * *\n*   * *\n*******";
/// On the left edge, and then the three cells to its right.
const ROW: [Pos; 4] = [Pos::new(0, 1), Pos::new(1, 1), Pos::new(2, 1), Pos::new(3, 1)];
const FOOLS_GOLD: Pos = Pos::new(3, 2);

fn new_game(format: Format, first_to: Option<u32>, seed: u64) -> MemoryGame {
    MemoryGame::new(&Level::parse(MAP).unwrap(), format, first_to, seed)
}

/// After the countdown, with Ann at `ROW[2]`, Bob behind her, and the real gold in front of her.
fn scene(format: Format, first_to: Option<u32>) -> (MemoryGame, PersonId, PersonId) {
    let mut game = new_game(format, first_to, 1);
    let [ann, bob] = sit_ready(&mut game);
    set_up(&mut game, ann, bob);
    (game, ann, bob)
}

fn sit_ready<const COUNT: usize>(game: &mut MemoryGame) -> [PersonId; COUNT] {
    let people = [(); COUNT].map(|()| game.join(Kind::Human, None).unwrap());
    get_ready(game, &people);
    people
}

fn get_ready(game: &mut MemoryGame, people: &[PersonId]) {
    for &id in people {
        game.act(&Action::Play(id, Command::Ready)).unwrap();
    }
}

fn seat(game: &MemoryGame, id: PersonId) -> Seat {
    game.seat_of(id).unwrap()
}

fn set_up(game: &mut MemoryGame, front: PersonId, behind: PersonId) {
    game.apply(Effect::Place(seat(game, front), Some(ROW[2])));
    game.apply(Effect::Place(seat(game, behind), Some(ROW[3])));
    game.apply(Effect::RealGold(RealGold::Lying(ROW[1])));
    game.apply(Effect::HideFoolsGold(vec![FOOLS_GOLD]));
    game.now = game.now.max(game.movable_at(front).unwrap());
    game.events.clear();
}

fn pass(game: &mut MemoryGame, time: Duration) {
    game.now += time;
    game.keep_up();
}

fn try_step(game: &mut MemoryGame, id: PersonId, dir: Dir) -> Result<Reply, Refusal> {
    game.act(&Action::Play(id, Command::Move(dir))).map(Option::unwrap)
}

/// Waits for as long as the rules ask, and then moves.
fn step(game: &mut MemoryGame, id: PersonId, dir: Dir) -> Reply {
    game.now = game.now.max(game.movable_at(id).unwrap());
    try_step(game, id, dir).unwrap()
}

fn win(game: &mut MemoryGame, winner: PersonId, loser: PersonId) {
    set_up(game, winner, loser);
    assert_eq!([(); 3].map(|()| step(game, winner, Dir::Left))[2], Reply::Won);
}

fn say(game: &mut MemoryGame, id: PersonId, to: Option<Recipient>) -> Reply {
    game.act(&Action::Play(id, Command::Say { to, text: "hi".into() })).unwrap().unwrap()
}

#[test]
fn walls_and_the_edge_block_but_players_do_not() {
    let (mut game, ann, bob) = scene(Format::Plain, None);
    assert_eq!(step(&mut game, bob, Dir::Right), Reply::Blocked);
    assert_eq!(step(&mut game, bob, Dir::Left), Reply::Moved(ROW[2]));
    assert_eq!(step(&mut game, ann, Dir::Up), Reply::Moved(Pos::new(2, 0)));
    assert_eq!(step(&mut game, ann, Dir::Up), Reply::Blocked);
    assert_eq!((game.now, &game.events[..]), (Time::ZERO, &[][..]));
}

#[test]
fn in_a_plain_game_only_the_finder_learns_of_the_real_gold_or_the_win() {
    let (mut game, ann, bob) = scene(Format::Plain, None);
    assert_eq!(step(&mut game, bob, Dir::Down), Reply::Found(FOOLS_GOLD, Gold::Fools));
    assert_eq!(step(&mut game, ann, Dir::Left), Reply::Found(ROW[1], Gold::Real));
    let carrier = [Some(ann), Some(bob), None].map(|me| game.snapshot(me).carrier);
    assert_eq!(carrier, [Some(seat(&game, ann)), None, None]);
    assert_eq!(game.snapshot(None).gold.len(), 0);
    step(&mut game, ann, Dir::Left);
    assert_eq!(step(&mut game, ann, Dir::Left), Reply::Won);
    assert!(game.snapshot(None).is_won);
    assert!(matches!(
        game.events[..],
        [Event::Found { gold: None, .. }, Event::Found { gold: None, .. }]
    ));
}

#[test]
fn the_countdown_and_the_top_speed_delay_a_move() {
    let mut game = new_game(Format::Rounds, None, 1);
    let [ann, bob] = sit_ready(&mut game);
    assert_eq!(game.snapshot(None).starts_in, Some(COUNTDOWN));
    assert_eq!(try_step(&mut game, ann, Dir::Up), Err(Refusal::TooSoon));
    set_up(&mut game, ann, bob);
    assert_eq!(try_step(&mut game, bob, Dir::Up), Ok(Reply::Blocked));
    assert_eq!(try_step(&mut game, bob, Dir::Left), Ok(Reply::Moved(ROW[2])));
    assert_eq!(try_step(&mut game, bob, Dir::Right), Err(Refusal::TooSoon));
    game.apply(Effect::Register(
        Person { has_own_pace: true, ..game.find(ann).unwrap() },
        game.name(0),
    ));
    assert!([Dir::Up, Dir::Down].iter().all(|&dir| try_step(&mut game, ann, dir).is_ok()));
}

#[test]
fn a_corrupt_deadline_freezes_nobody() {
    let (mut game, ann, _) = scene(Format::Rounds, None);
    game.apply(Effect::ReadyAt(seat(&game, ann), Duration::MAX));
    assert!(try_step(&mut game, ann, Dir::Up).is_ok());
}

#[test]
fn a_match_ends_with_a_podium_and_the_next_starts_from_nothing() {
    let (mut game, ann, bob) = scene(Format::Rounds, Some(2));
    let table = |game: &MemoryGame| {
        let Snapshot { players, standings, .. } = game.snapshot(None);
        let both = players.iter().zip(standings);
        Vec::from_iter(both.map(|(it, total)| (it.who.seat.number(), it.wins, total.matches_won)))
    };
    win(&mut game, bob, ann);
    assert_eq!((game.snapshot(None).round, game.snapshot(None).gold.len()), (2, 3));
    win(&mut game, ann, bob);
    assert_eq!(game.snapshot(None).phase, Phase::Countdown);
    win(&mut game, bob, ann);
    assert!(matches!(game.events[1], Event::Won { round: 3, ends_match: true, .. }));
    assert_eq!(game.snapshot(None).phase, Phase::Podium(PODIUM));
    assert_eq!(table(&game), [(1, 1, 0), (2, 2, 1)]);

    get_ready(&mut game, &[ann, bob]);
    game.now += PODIUM;
    assert_eq!((game.snapshot(None).phase, game.snapshot(None).round), (Phase::Countdown, 1));
    assert_eq!(table(&game), [(1, 0, 0), (2, 0, 1)]);
    win(&mut game, ann, bob);
    assert_eq!(table(&game), [(1, 1, 0), (2, 0, 1)]);
}

#[test]
fn a_person_takes_a_bots_seat_only_in_a_game_with_rounds() {
    let kinds = [Kind::Human, Kind::Opponent, Kind::Bot, Kind::Opponent, Kind::Program];
    let full = |format| {
        let mut game = new_game(format, None, 1);
        assert!(kinds.iter().all(|&kind| game.join(kind, None).is_ok()));
        game
    };
    assert_eq!(full(Format::Plain).join(Kind::Human, None), Err(Refusal::Full));
    let mut game = full(Format::Rounds);
    assert_eq!(game.join(Kind::Bot, None), Err(Refusal::Full));
    let seats =
        [(); 3].map(|()| game.join(Kind::Human, None).unwrap()).map(|id| seat(&game, id).number());
    assert_eq!(seats, [4, 2, 3]);
    assert_eq!(game.join(Kind::Program, None), Err(Refusal::Full));
}

#[test]
fn a_quota_turns_surplus_opponents_away() {
    let mut game = new_game(Format::Rounds, None, 1);
    let mut join = || {
        let newcomer = Newcomer { quota: 2, ..game.newcomer(Kind::Opponent) };
        game.act(&Action::Join(newcomer)).is_ok()
    };
    assert_eq!([join(), join(), join()], [true, true, false]);
}

#[test]
fn a_private_message_is_for_a_player_and_not_their_seat() {
    let (mut game, ann, bob) = scene(Format::Plain, None);
    let to = Recipient { seat: seat(&game, bob), id: bob };
    game.act(&Action::Leave(bob)).unwrap();
    let successor = game.join(Kind::Human, None).unwrap();
    assert_eq!(seat(&game, successor), to.seat);
    assert_eq!(say(&mut game, ann, Some(to)), Reply::Sent { missed: vec![to.seat] });
    assert_eq!(game.unread(to.seat), 0);
    assert_eq!(try_step(&mut game, bob, Dir::Up), Err(Refusal::NotSeated));
}

#[test]
fn a_broadcast_fills_inboxes_in_a_plain_game_and_is_an_event_with_rounds() {
    let (mut game, ann, bob) = scene(Format::Plain, None);
    let bot = game.join(Kind::Bot, None).unwrap();
    for _ in 0..INBOX_CAPACITY {
        assert_eq!(say(&mut game, ann, None), Reply::Sent { missed: vec![] });
    }
    assert_eq!(say(&mut game, ann, None), Reply::Sent { missed: vec![seat(&game, bob)] });
    assert_eq!([ann, bob, bot].map(|id| game.unread(seat(&game, id))), [0, INBOX_CAPACITY, 0]);

    let (mut game, ann, bob) = scene(Format::Rounds, None);
    say(&mut game, ann, None);
    assert!(matches!(game.events[..], [Event::Said { .. }]) && game.unread(seat(&game, bob)) == 0);
}
