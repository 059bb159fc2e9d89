//! A table's life: it opens for a guest, and closes when it is empty or after the last call.

use std::time::Duration;

use tokio::{
    join, select,
    time::{sleep, timeout},
};

use super::{Room, TIME_TO_READ, TableId, TableSettings, Whereabouts, scorekeeper};
use crate::mazehost::{ServerState, log::log};

const MAX_TABLES: usize = 32;
/// How long a match waits at an empty table, for a player who is visiting the lobby.
const MAX_TIME_EMPTY: Duration = Duration::from_secs(30);

/// On a server with a lobby an empty table closes, so the caller must seat a guest at once.
pub fn open(state: &'static ServerState, settings: TableSettings) -> Result<TableId, String> {
    let (game, room) = (settings.game, state.room.borrow());
    if room.tables.len() >= MAX_TABLES {
        return Err(format!("there is no room for more than {MAX_TABLES} tables"));
    }
    let id = TableId { game, number: room.tables_opened[game as usize] + 1 };
    let table = state.launcher.new_table(id, settings, &room.tables)?;
    drop(room);
    if state.launcher.only_game.is_none() {
        log(format_args!("{id} opened: {}", table.settings));
    }
    state.room.send_modify(|room| {
        room.tables_opened[game as usize] = id.number;
        room.tables.push(table.clone());
    });
    state.tasks.spawn(async move {
        let closed = state.shutdown.child_token();
        let closing = async {
            closed.run_until_cancelled(until_done(state, id)).await;
            state.room.send_modify(|room| close(room, id));
            closed.cancel();
        };
        join!(closing, scorekeeper::run(state, &table, &closed));
    });
    Ok(id)
}

async fn until_done(state: &ServerState, table: TableId) {
    let emptied = async {
        loop {
            state.until(|room| !room.is_in_use(table)).await;
            let settled = state.until(|room| room.is_in_use(table) || !room.has_match_on(table));
            let _ = timeout(MAX_TIME_EMPTY, settled).await;
            if !state.room.borrow().is_in_use(table) {
                return;
            }
        }
    };
    let finished = async {
        state.until(|room| room.is_last_call && !room.has_match_on(table)).await;
        sleep(TIME_TO_READ).await;
    };
    select! {
        () = emptied, if state.launcher.only_game.is_none() => {}
        () = finished => {}
    }
}

fn close(room: &mut Room, table: TableId) {
    room.tables.retain(|it| it.id != table);
    for person in room.people.iter_mut().filter(|it| it.whereabouts.table() == Some(table)) {
        person.whereabouts = Whereabouts::Lobby;
    }
}
