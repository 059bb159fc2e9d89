//! Each table's own `--watch --headless`, whose lines give the results. It also makes the
//! recording, and in Mazewar it runs the robots and listens for players by address.

use std::{io, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    join,
    process::{ChildStderr, ChildStdout},
    select,
    time::{Instant, sleep, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{
    ChatLine, Game, MatchResult, Table, TableId, results::SCORES_SHOWN, scores::ScoreReader,
};
use crate::mazehost::{
    ServerState,
    launch::{Process, Role, never_preempt},
    log::log,
};

const RESTART_PAUSE: Duration = Duration::from_secs(1);
/// Gold Chase can be watched only once a guest's process has created the game, so it is tried at
/// these intervals. No round can be won before the countdown of 3 seconds has ended.
const GAME_POLL: Duration = Duration::from_millis(100);
/// In Mazewar, a tag in the last instant can still change the scores just after the end.
const TIME_TO_SETTLE: Duration = Duration::from_secs(1);
/// Gold Chase has no clock, so the last call gives up on a match in which nothing happens.
const MAX_STANDSTILL: Duration = Duration::from_secs(30);

/// Keeps the process running until the table has closed.
pub async fn run(state: &ServerState, table: &Table, closed: &CancellationToken) {
    let (launcher, id) = (&state.launcher, table.id);
    let has_results = id.game == Game::Mazewar || table.settings.length.is_some();
    if !has_results && launcher.recordings.is_none() {
        return;
    }
    let is_always_wanted =
        id.game == Game::Mazewar && (table.settings.bots > 0 || launcher.listens());
    let wanted = || state.until(move |room| is_always_wanted || room.is_in_use(id));
    while closed.run_until_cancelled(wanted()).await.is_some() {
        let pause = match run_once(state, table, closed).await {
            _ if closed.is_cancelled() => return,
            Ok(0 | 1) if id.game == Game::Goldchase => GAME_POLL,
            ended => {
                let why =
                    ended.map_or_else(|why| why.to_string(), |it| format!("exit status {it}"));
                log(format_args!("{id} lost its scorekeeper ({why}); starting it again"));
                RESTART_PAUSE
            }
        };
        closed.run_until_cancelled(sleep(pause)).await;
    }
}

/// Gives its exit status.
async fn run_once(
    state: &ServerState,
    table: &Table,
    closed: &CancellationToken,
) -> io::Result<u8> {
    let recording = state.launcher.recordings.as_ref().and_then(|it| it.new_file(table.id));
    let mut command = state.launcher.for_game(table, Role::Scorekeeper(recording.as_deref()));
    // Every move wakes it, and it must not delay the frame of the player who moved.
    never_preempt(&mut command);
    let (mut game, (_, stdout, stderr)) = Process::spawn_piped(&mut command)?;
    let reading = async {
        let mut stdout = BufReader::new(stdout);
        let has_started = stdout.fill_buf().await.is_ok_and(|first| !first.is_empty());
        // Gold Chase prints an error if its game does not exist yet, which is not worth logging.
        if has_started || table.id.game == Game::Mazewar {
            join!(keep_score(state, table.id, stdout), log_lines(stderr));
        }
    };
    Ok(join!(game.run_until(closed.cancelled()), reading).0)
}

async fn keep_score(state: &ServerState, table: TableId, stdout: BufReader<ChildStdout>) {
    let (mut lines, mut scores) = (stdout.lines(), ScoreReader::default());
    let mut settled_at = None;
    loop {
        let standstill = async {
            state.until(|room| room.is_last_call).await;
            sleep(MAX_STANDSTILL).await;
        };
        select! {
            line = lines.next_line() => match (line, table.game) {
                (Ok(Some(line)), Game::Goldchase) => scores.read_gold_chase(&line),
                (Ok(Some(line)), Game::Mazewar) => scores.read_mazewar(&line, |name| state.launcher.guest_id(name)),
                _ => break,
            },
            () = async { sleep_until(settled_at.unwrap_or_else(Instant::now)).await }, if settled_at.is_some() => {
                report(state, table, scores.finished.take());
            }
            () = standstill, if table.game == Game::Goldchase => scores.current = None,
        }
        let settling = scores.finished.as_ref();
        settled_at =
            settling.map(|_| settled_at.unwrap_or_else(|| Instant::now() + TIME_TO_SETTLE));
        // Publish a gap even if the next match starts at once, since the last call waits for one.
        publish(state, table, scores.current.clone().filter(|_| settling.is_none()));
    }
    report(state, table, scores.finished);
    publish(state, table, None);
}

/// Wakes those who follow the room only when a match begins or ends.
fn publish(state: &ServerState, table: TableId, scores: Option<MatchResult>) {
    state.room.send_if_modified(|room| {
        let Some(table) = room.tables.iter_mut().find(|it| it.id == table) else { return false };
        let is_news = table.scores.is_some() != scores.is_some();
        table.scores = scores;
        is_news
    });
}

fn report(state: &ServerState, table: TableId, result: Option<MatchResult>) {
    let Some(result) = result else { return };
    let verdict = format!("{table}: {}", result.verdict());
    log(format_args!("{verdict}. {}", result.list(usize::MAX, true)));
    state.room.send_modify(|room| {
        let text = format!("{verdict}. {}", result.list(SCORES_SHOWN, true));
        for person in &mut room.people {
            if person.whereabouts.table() == Some(table) || result.includes(&person.name) {
                person.last_match = Some(text.clone());
            }
        }
        room.standings.add(&result);
        room.add_line(ChatLine::News(verdict));
    });
}

/// Passes the game's messages on to the log, which gives each its time.
async fn log_lines(stderr: ChildStderr) {
    let mut lines = BufReader::new(stderr).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        log(format_args!("{line}"));
    }
}
