//! Gold Chase in the arena: a game is one round.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use clap::{Args, ValueEnum};

use super::{
    PROGRAM,
    game::{Game, Mover, Played, Player, Terms},
    program::Program,
};
use crate::{
    game::{
        bot::{Bot, Strength},
        drivers::{
            agent::{Agent, Choice},
            simulated::Simulation,
        },
        lines::{Protocol, transcript::Transcript},
        maps::level::{Level, LevelError},
        rules::{Event, Format, Kind, STEP, Seat, Snapshot, Time},
    },
    io::warn,
    recording::{self, Recorder},
};

#[derive(Debug, Args)]
pub struct GoldChaseArgs {
    /// A map file, or mine, castle or caverns [default: mymap.txt, else mine]
    map: Option<PathBuf>,
    /// The real gold can be stolen
    #[arg(long)]
    chase: bool,
}

pub struct GoldChase {
    level: Level,
    format: Format,
}

impl GoldChaseArgs {
    pub fn load(self) -> Result<GoldChase, LevelError> {
        let format = if self.chase { Format::Chase } else { Format::Rounds };
        let level = Level::find(self.map.as_deref())?;
        for warning in level.warnings() {
            warn(PROGRAM, format_args!("warning about the map: {warning}"));
        }
        Ok(GoldChase { level, format })
    }
}

impl Game for GoldChase {
    fn seats(&self) -> usize {
        Seat::COUNT
    }

    fn built_in_bots(&self) -> &'static [&'static str] {
        &["easy", "medium", "hard"]
    }

    fn play(&self, players: &mut [Player], terms: Terms) -> Result<Played, String> {
        let Terms { seed, is_recorded, is_stopped } = terms;
        let mut agents = Vec::<(_, _, Box<dyn Agent>)>::new();
        for Player { name, mover } in players {
            agents.push(match mover {
                Mover::BuiltIn(strength) => {
                    let bot = Bot::new(Kind::Opponent, Strength::from_str(strength, false)?, None);
                    (Kind::Opponent, name, Box::new(BuiltInAgent { bot, is_stopped }))
                }
                Mover::Program(program) => {
                    let agent = ProgramAgent { program, protocol: None, due: Time::ZERO };
                    (Kind::Program, name, Box::new(agent))
                }
            });
        }
        let (mut simulation, mut seats) = (Simulation::new(&self.level, self.format, seed), vec![]);
        for (kind, name, agent) in &mut agents {
            let seat = simulation.seat(*kind, Some(name.clone()), &mut **agent);
            seats.push(seat.map_err(|_| format!("the map has no room for {name}; try --seats"))?);
        }
        let mut recorder = is_recorded.then(|| Recorder::in_memory(recording::Game::GoldChase));
        let (mut time, mut spectator) = (Time::ZERO, None);
        let winner = simulation.play_round(|game, events| {
            time = game.now;
            let Some(recorder) = &mut recorder else { return };
            let (transcript, shown) = spectator.get_or_insert_with(|| {
                let snapshot = game.snapshot(None);
                (Transcript::new(&snapshot), snapshot)
            });
            // With the win the rules have set up the next round, which is no part of this game.
            let win = events.iter().position(|event| matches!(event, Event::Won { .. }));
            match win {
                Some(_) => shown.now = time,
                None => *shown = game.snapshot(None),
            }
            transcript.update(win.map_or(events, |win| &events[..=win]), shown, Some(recorder));
        });
        let scores = seats.into_iter().map(|seat| (Some(seat) == winner).into()).collect();
        Ok(Played { scores, time, recording: recorder.map(Recorder::into_bytes) })
    }
}

/// It leaves when the contest is stopped, since a round on a large map takes many seconds.
struct BuiltInAgent<'contest> {
    bot: Bot,
    is_stopped: &'contest AtomicBool,
}

impl Agent for BuiltInAgent<'_> {
    fn start(&mut self, snapshot: &Snapshot) {
        self.bot.start(snapshot);
    }

    fn handle_event(&mut self, event: &Event, snapshot: &Snapshot) {
        self.bot.handle_event(event, snapshot);
    }

    fn due(&self) -> Option<Time> {
        self.bot.due()
    }

    fn choose(&mut self, snapshot: &Snapshot) -> Choice {
        if self.is_stopped.load(Relaxed) { Choice::Leave } else { self.bot.choose(snapshot) }
    }
}

struct ProgramAgent<'game, 'contest> {
    program: &'game mut Program<'contest>,
    /// `None` until the game starts.
    protocol: Option<Protocol>,
    due: Time,
}

impl Agent for ProgramAgent<'_, '_> {
    fn start(&mut self, snapshot: &Snapshot) {
        self.protocol = Some(Protocol::new(snapshot));
    }

    fn handle_event(&mut self, event: &Event, snapshot: &Snapshot) {
        if let Some(protocol) = &mut self.protocol {
            protocol.handle_event(event, snapshot);
        }
    }

    fn due(&self) -> Option<Time> {
        Some(self.due)
    }

    fn choose(&mut self, snapshot: &Snapshot) -> Choice {
        let Some(protocol) = &mut self.protocol else { return Choice::Leave };
        // Even a line that is no command takes a turn.
        self.due = snapshot.now + STEP;
        protocol.handle_steps(snapshot);
        protocol.take_lines().for_each(|line| self.program.tell(line));
        self.program.ask(|_| true).map_or(Choice::Leave, |line| protocol.handle_line(&line))
    }
}
