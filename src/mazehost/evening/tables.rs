//! A table's life: it opens for a guest, and closes when it is empty or after the last call.

use std::{
    net::{Ipv4Addr, UdpSocket},
    time::Duration,
};

use tokio::{
    join, select,
    time::{sleep, timeout},
};

use super::{
    room::{Room, Table, TableId, Whereabouts},
    scorekeeper,
    settings::TableSettings,
};
use crate::mazehost::{log::log, state::ServerState};

const MAX_TABLES: usize = 32;
/// How long a match waits at an empty table, for a player who is visiting the lobby.
const MAX_TIME_EMPTY: Duration = Duration::from_secs(30);
/// Long enough to read the last call, or a podium.
pub const TIME_TO_READ: Duration = Duration::from_secs(5);

/// On a server with a lobby an empty table closes, so the caller must seat a guest at once.
pub fn open(state: &'static ServerState, settings: TableSettings) -> Result<TableId, String> {
    let (game, room) = (settings.game, state.room.borrow());
    if room.tables.len() >= MAX_TABLES {
        return Err(format!("there is no room for more than {MAX_TABLES} tables"));
    }
    let id = TableId { game, number: room.tables_opened[game as usize] + 1 };
    let needs_port = state.launcher.needs_own_port(&settings, &room.tables);
    drop(room);
    let reserved = needs_port.then(reserve_port).transpose()?;
    let table = Table { id, settings, port: reserved.as_ref().map(|it| it.0), scores: None };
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
        drop(reserved);
    });
    Ok(id)
}

/// A port that no other table or server is given while the socket is open. The game itself binds
/// the multicast group's address, so the socket is not in its way.
pub fn reserve_port() -> Result<(u16, UdpSocket), String> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
    let reserved = socket.and_then(|socket| Ok((socket.local_addr()?.port(), socket)));
    reserved.map_err(|why| format!("cannot find a port for Mazewar: {why}"))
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
