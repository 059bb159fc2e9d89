//! Several seats in one process, on real shared memory: each opens the segment for itself.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::{
    layout::{INBOX_LETTERS, RealGold},
    *,
};
use crate::{
    cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL},
    game::{level::Level, player::Player},
    grid::{Dir, Pos},
};

/// Small, so that a random walk finds gold and wins. The last column is a sealed pocket.
const MAP: &str = "3\n** ****\n    * *\n*   * *\n*   * *\n*******";

struct Table {
    name: GameName,
    level: Level,
    seed: u64,
    has_rounds: bool,
}

impl Table {
    fn new(seed: u64, has_rounds: bool) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("unit-{}-{}", process::id(), COUNT.fetch_add(1, Relaxed));
        let level = Level::parse(MAP).unwrap();
        Self { name: GameName { name, is_shared: false }, level, seed, has_rounds }
    }

    fn join(&self) -> Result<Seat, JoinError> {
        let Self { name, level, seed, has_rounds } = self;
        let founding = Founding { level, seed: *seed, has_rounds: *has_rounds };
        Ok(join(name, Kind::Human, Some(founding))?.0)
    }
}

fn having(board: Board, bits: u8) -> Vec<Pos> {
    board.size().positions().filter(|&pos| board.cell(pos) & bits != 0).collect()
}

/// The cells are a true picture of the seats and of the gold word, and all is within the field.
fn assert_sound(seat: &Seat) {
    let board = seat.game().board();
    for player in Player::all() {
        assert_eq!(having(board, player.bit()), Vec::from_iter(board.position(player)));
    }
    let lying = match board.real_gold() {
        RealGold::Lying(index) => board.size().pos(index),
        RealGold::Carried(player) => return assert!(board.position(player).is_some()),
        RealGold::Gone => return assert!(!board.has_rounds()),
    };
    assert_eq!(having(board, G_GOLD), Vec::from_iter(lying));
    assert!(having(board, !G_WALL).into_iter().all(|pos| seat.field().grid.is_floor(pos)));
}

#[test]
fn a_seed_always_gives_the_same_placement() {
    let seat = Table::new(1, false).join().unwrap();
    let placed = [G_ANYP, G_GOLD, G_FOOL].map(|bits| having(seat.game().board(), bits));
    assert_eq!(placed.concat(), [(2, 1), (1, 2), (1, 1), (3, 2)].map(|(x, y)| Pos::new(x, y)));
}

#[test]
fn a_panic_halfway_through_a_change_is_repaired_by_the_next_writer() {
    let table = Table::new(1, false);
    let (mut clumsy, mut survivor) = (table.join().unwrap(), table.join().unwrap());
    let tear = |writer: &Writer| {
        writer.board.cells().iter().for_each(|cell| _ = cell.fetch_xor(G_ANYP | G_GOLD, Relaxed));
        panic!("on purpose");
    };
    assert!(catch_unwind(AssertUnwindSafe(move || clumsy.write(tear))).is_err());
    survivor.heed(Heard::Death).unwrap();
    assert_sound(&survivor);
    assert_eq!(Vec::from_iter(survivor.game().board().players()), [survivor.player()]);
}

#[test]
fn a_full_inbox_refuses_letters_and_keeps_their_order() {
    let mut seat = Table::new(1, false).join().unwrap();
    let me = seat.player();
    let letter = |number: usize| Letter { sender: me, text: format!("é{number}") };
    seat.write(|writer| {
        assert!((0..INBOX_LETTERS).all(|number| writer.post(me, &letter(number))));
        assert!(!writer.post(me, &letter(99)));
        assert!((0..INBOX_LETTERS).all(|number| writer.collect_letter(me) == Some(letter(number))));
        assert_eq!(writer.collect_letter(me), None);
    })
    .unwrap();
}

#[derive(Clone, Debug)]
enum Action {
    Join,
    Leave(usize),
    Walk(usize, Dir),
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        1 => Just(Action::Join),
        1 => (1..5usize).prop_map(Action::Leave),
        30 => (0..5usize, select(&Dir::ALL[..])).prop_map(|(who, dir)| Action::Walk(who, dir)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn any_game_stays_sound_and_cleans_up(seed: u64, rounds: bool, actions in vec(action(), 400)) {
        let table = Table::new(seed, rounds);
        let mut seats = vec![table.join().unwrap()];
        for action in actions {
            match action {
                Action::Join => seats.extend(table.join().ok()),
                Action::Leave(who) => drop((who < seats.len()).then(|| seats.remove(who))),
                Action::Walk(who, dir) => {
                    let count = seats.len();
                    let seat = &mut seats[who % count];
                    let player = seat.player();
                    seat.write(|writer| writer.walk(player, dir)).unwrap();
                }
            }
            assert_sound(&seats[0]);
        }
        prop_assert_eq!(&seats[0].game().board().walls(), &table.level.grid);
        drop(seats);
        prop_assert!(!table.name.path().exists());
    }

    #[test]
    fn no_scribbling_on_the_segment_causes_a_panic(
        rounds: bool,
        words in vec(prop_oneof![0..48u32, any::<u32>(), Just(u32::MAX)], 64),
        cells in vec(any::<u8>(), 35),
    ) {
        let mut seat = Table::new(1, rounds).join().unwrap();
        let (me, game) = (seat.player(), seat.game().clone());
        let Board { header, .. } = game.board();
        let seats = header.seats.iter().flat_map(|it| {
            let letter = &it.inbox[0];
            [&it.place, &it.kind, &it.wins, &it.posted, &it.taken, &letter.sender, &letter.length]
        });
        let slots = [&header.draws, &header.real_gold, &header.revision, &header.last_round];
        slots.into_iter().chain(seats).zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
        game.board().cells().iter().zip(cells).for_each(|(cell, bits)| cell.store(bits, Relaxed));

        let outcome = seat.write(|writer| {
            writer.repair();
            writer.collect_letter(me);
            writer.post(me, &Letter { sender: me, text: "hello".into() });
            Dir::ALL.map(|dir| writer.walk(me, dir))
        });
        prop_assert!(outcome.is_some());
    }
}
