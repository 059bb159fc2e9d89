//! Gold Chase in the arena: a game is one round.

use std::{path::PathBuf, sync::atomic::Ordering::Relaxed};

use clap::Args;

use super::{
    PROGRAM,
    entry::Bot,
    heat::{Game, HeatSettings, Played, Player},
    program::Program,
};
use crate::{
    game::{
        bot,
        drivers::{
            agent::{Agent, Choice},
            simulated::Simulation,
        },
        lines::{Protocol, transcript::Transcript},
        maps::level::{Level, LevelError},
        rules::{Event, Format, Kind, Seat, Snapshot},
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

    fn play(&self, players: &mut [Player], settings: HeatSettings) -> Result<Played, String> {
        let HeatSettings { seed, log_bytes, is_stopped, .. } = settings;
        let mut agents = Vec::<(_, &_, Box<dyn Agent>)>::new();
        for Player { name, bot } in players {
            agents.push(match bot {
                Bot::BuiltIn(strength) => {
                    (Kind::Opponent, name, Box::new(bot::Bot::new(Kind::Opponent, *strength, None)))
                }
                Bot::Program(program) => {
                    (Kind::Program, name, Box::new(Pipe { program, protocol: Protocol::default() }))
                }
            });
        }
        let names = Vec::from_iter(agents.iter().map(|(_, name, _)| *name));
        let seated =
            agents.iter_mut().map(|(kind, name, it)| (*kind, Some(name.clone()), &mut **it as _));
        let mut round = Simulation::new(&self.level, self.format, seed, seated)
            .map_err(|index| format!("the map has no room for {}; try --seats", names[index]))?;
        let mut recording = log_bytes.map(|_| {
            (Transcript::new(&round.snapshot()), Recorder::in_memory(recording::Game::Goldchase))
        });
        // A round on a large map takes many seconds, so a contest that is stopped does not wait.
        let mut turn = Some(Vec::new());
        while let Some(events) = turn.filter(|_| !is_stopped.load(Relaxed)) {
            if let Some((transcript, recorder)) = &mut recording {
                transcript.update(&events, &round.snapshot(), Some(recorder));
            }
            turn = round.advance();
        }
        let scores =
            Seat::all().take(names.len()).map(|seat| (round.winner() == Some(seat)).into());
        let recording = recording.map(|(_, recorder)| recorder.into_bytes());
        Ok(Played { scores: scores.collect(), time: round.now(), recording })
    }
}

/// Carries the lines of `--headless` to and from a program.
struct Pipe<'game, 'contest> {
    program: &'game mut Program<'contest>,
    protocol: Protocol,
}

impl Pipe<'_, '_> {
    fn flush(&mut self) {
        self.protocol.take_lines().for_each(|line| self.program.tell(line));
    }
}

impl Agent for Pipe<'_, '_> {
    fn start(&mut self, snapshot: &Snapshot) {
        self.protocol = Protocol::new(snapshot);
    }

    fn handle_event(&mut self, event: &Event, snapshot: &Snapshot) {
        self.protocol.handle_event(event, snapshot);
        self.flush();
    }

    fn choose(&mut self, snapshot: &Snapshot) -> Choice {
        self.protocol.handle_steps(snapshot);
        self.flush();
        let Some(line) = self.program.ask(|_| true) else { return Choice::Leave };
        let choice = self.protocol.handle_line(&line);
        if choice == Choice::Pass {
            self.program.note_bad_line(&line);
        }
        choice
    }
}
