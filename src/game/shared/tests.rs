//! Several members in one process, on real shared memory: each opens the segment for itself.

use std::{
    fs, iter,
    os::unix::fs::FileExt,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::{
    cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL},
    game::{
        maps::level::Level,
        rules::{state::Header, *},
    },
    grid::{Dir, Pos},
};

/// Small, so that a random walk finds gold and wins. The last column is a sealed pocket.
const MAP: &str = "3\n** ****\n    * *\n*   * *\n*   * *\n*******";

const EVENT_CAPACITY: usize = 64;

struct TestGame {
    name: GameName,
    level: Level,
    seed: u64,
    format: Format,
}

impl TestGame {
    fn new(seed: u64, format: Format) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("unit-{}-{}", process::id(), COUNT.fetch_add(1, Relaxed));
        let level = Level::parse(MAP).unwrap();
        Self { name: GameName { name, is_shared: false }, level, seed, format }
    }

    fn join(&self) -> Result<Member, JoinError> {
        let Self { ref name, ref level, seed, format } = *self;
        let newcomer = Newcomer {
            id: PersonId(rand::random_range(1..ID_LIMIT)),
            wish: Wish::Play,
            kind: Kind::Human,
            name: None,
            has_own_pace: true,
            quota: Seat::COUNT,
        };
        Ok(join(name, &newcomer, Some(NewGame { level, seed, format, first_to: None }))?.0)
    }
}

/// Carries out a command, without waiting for a countdown or for protection to end.
fn play(member: &mut Member, command: Command) -> Result<Option<Reply>, Refusal> {
    let action = Action::Play(member.id(), command);
    let round = Round { starts_at: Some(Time::ZERO), ..member.game().round() };
    member
        .write(|writer| {
            writer.apply(&Effect::Round(round));
            writer.apply(&Effect::Protection(Protection::default()));
            writer.perform(&action)
        })
        .unwrap()
        .unwrap()
}

fn having(game: &SharedGame, bits: u8) -> Vec<Pos> {
    game.settings().size.positions().filter(|&pos| game.cell(pos) & bits != 0).collect()
}

/// The cells' bits agree with the seats and with the gold word, and all is within the field.
fn assert_sound(member: &Member) {
    let game = member.game();
    for seat in Seat::all() {
        assert_eq!(having(game, seat.bit()), Vec::from_iter(game.occupant(seat).map(|it| it.pos)));
    }
    let mut lying = Vec::new();
    match game.real_gold() {
        RealGold::Lying(pos) => lying.push(pos),
        RealGold::Carried(seat) => assert!(game.player(seat).is_some()),
        RealGold::Gone => assert!(!game.settings().format.has_rounds()),
    }
    assert_eq!(having(game, G_GOLD), lying);
    assert!(having(game, !G_WALL).into_iter().all(|pos| game.field().grid.is_floor(pos)));
}

#[test]
fn a_seed_always_gives_the_same_placement() {
    let member = TestGame::new(1, Format::Plain).join().unwrap();
    let placed = [G_ANYP, G_GOLD, G_FOOL].map(|bits| having(member.game(), bits));
    assert_eq!(placed.concat(), [(2, 1), (1, 2), (1, 1), (3, 2)].map(|(x, y)| Pos::new(x, y)));
}

#[test]
fn a_panic_halfway_through_a_change_is_repaired_by_the_next_writer() {
    let game = TestGame::new(1, Format::Plain);
    let (mut clumsy, mut survivor) = (game.join().unwrap(), game.join().unwrap());
    let shared = clumsy.game().clone();
    let tear = move |_: &Writer| {
        for cell in shared.cells() {
            cell.fetch_xor(G_ANYP | G_GOLD, Relaxed);
        }
        panic!("on purpose");
    };
    assert!(catch_unwind(AssertUnwindSafe(move || clumsy.write(tear))).is_err());
    survivor.check_health(Wake::Death).unwrap();
    assert_sound(&survivor);
    let players = survivor.game().players().map(|it| it.person.id);
    assert!(players.eq([survivor.id()]));
}

#[test]
fn an_inbox_keeps_the_longest_messages_in_order() {
    let mut member = TestGame::new(1, Format::Plain).join().unwrap();
    let me = Recipient { seat: Seat::from_number(1).unwrap(), id: member.id() };
    let text = |number: usize| format!("{number}{}", "🪙".repeat(109));
    for number in 0..=INBOX_CAPACITY {
        play(&mut member, Command::Say { to: Some(me), text: text(number) }).unwrap();
    }
    let taken =
        member.write(|writer| Vec::from_iter(iter::from_fn(|| writer.take_message(me.seat))));
    let texts = taken.unwrap().unwrap().into_iter().map(|message| message.text);
    assert!(texts.eq((0..INBOX_CAPACITY).map(text)));
}

#[test]
fn chatter_overwrites_only_itself() {
    let test_game = TestGame::new(1, Format::Rounds);
    let mut ann = test_game.join().unwrap();
    let mut reader = ann.game().event_reader();
    let mut bob = test_game.join().unwrap();
    play(&mut bob, Command::Say { to: None, text: "hello".into() }).unwrap();
    for number in 1..=200 {
        play(&mut ann, Command::Say { to: None, text: number.to_string() }).unwrap();
    }
    drop(bob);
    let heard = iter::from_fn(|| ann.game().read_event(&mut reader)).map(|event| match event {
        Event::Said { text, .. } => text,
        other => format!("{other:?}").chars().take(4).collect(),
    });
    let latest = (202 - EVENT_CAPACITY..=200).map(|number| number.to_string());
    let expected = ["Join".into(), "hello".into()].into_iter().chain(latest).chain(["Left".into()]);
    assert_eq!(Vec::from_iter(heard), Vec::from_iter(expected));
}

#[derive(Clone, Debug)]
enum Input {
    Join,
    Leave(usize),
    Move(usize, Dir),
}

fn input() -> impl Strategy<Value = Input> {
    prop_oneof![
        1 => Just(Input::Join),
        1 => (1..5usize).prop_map(Input::Leave),
        30 => (0..5usize, select(&Dir::ALL[..])).prop_map(|(who, dir)| Input::Move(who, dir)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn any_game_stays_sound_and_cleans_up(
        seed: u64,
        format in select(&Format::ALL[..]),
        inputs in vec(input(), 400),
    ) {
        let game = TestGame::new(seed, format);
        let mut members = vec![game.join().unwrap()];
        for input in inputs {
            let count = members.len();
            match input {
                Input::Join => members.extend((count < Seat::COUNT).then(|| game.join().ok()).flatten()),
                Input::Leave(who) => drop((who < count).then(|| members.remove(who))),
                Input::Move(who, dir) => {
                    play(&mut members[who % count], Command::Move(dir)).unwrap();
                }
            }
            assert_sound(&members[0]);
        }
        prop_assert_eq!(&SharedGame::open(&game.name).unwrap().unwrap().field().map.clone(), &game.level.field.map);
        drop(members);
        prop_assert!(!game.name.path().exists() && !game.name.has_semaphore());
    }

    #[test]
    fn no_scribbling_on_the_segment_causes_a_panic(
        format in select(&Format::ALL[..]),
        words in vec(prop_oneof![0..8u32, 0..48u32, any::<u32>(), Just(u32::MAX)], 509),
    ) {
        let test_game = TestGame::new(1, format);
        let mut member = test_game.join().unwrap();
        let (me, game) = (member.id(), member.game().clone());
        let start = std::mem::offset_of!(Header, round_starts_at);
        let length = size_of::<Header>() + game.cells().len() - start;
        let bytes = words.iter().flat_map(|word| word.to_ne_bytes()).cycle().take(length);
        let file = fs::File::options().write(true).open(test_game.name.path()).unwrap();
        file.write_all_at(&Vec::from_iter(bytes), start as u64).unwrap();

        // A reader that starts a little way back reads the scribbled records.
        let count = game.revision();
        let set_count = |count: u32| {
            let offset = std::mem::offset_of!(Header, events) as u64;
            file.write_all_at(&count.to_ne_bytes(), offset).unwrap();
        };
        set_count(count.wrapping_sub(60));
        let mut reader = game.event_reader();
        set_count(count);
        prop_assert_eq!(iter::from_fn(|| game.read_event(&mut reader)).count(), 60);

        let snapshot = game.snapshot(Some(me));
        prop_assert_eq!(snapshot.players.len(), game.players().count());
        let written = member.write(|writer| {
            writer.repair();
            for Player { seat, person: Person { id, .. }, .. } in game.players() {
                writer.take_message(seat);
                let say = Command::Say { to: None, text: "hello".into() };
                for command in Dir::ALL.map(Command::Move).into_iter().chain([say]) {
                    let _ = writer.perform(&Action::Play(id, command));
                }
            }
        });
        prop_assert!(written.unwrap().is_some());
    }
}
