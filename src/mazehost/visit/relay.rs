//! Carries bytes between a guest's channel and their processes, until all that those wrote has been
//! sent.

use std::{future::pending, sync::Weak};

use nix::sys::termios::{FlowArg, tcflow};
use pty_process::WritePty;
use russh::{ChannelMsg, ChannelReadHalf};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    join,
    process::ChildStdin,
    select,
};

use super::terminal::{GuestTerminal, Master, WindowSize};
use crate::mazehost::{
    launch::Pipes,
    ssh::{Link, Stream},
};

/// The most that one read of a pseudo-terminal gives.
const CHUNK: usize = 4096;

pub async fn terminal(
    Master { pty, size }: &mut Master,
    terminal: &Weak<GuestTerminal>,
    input: &mut ChannelReadHalf,
    link: &Link,
) {
    let (screen, keyboard) = pty.split();
    select! {
        () = send_frames(screen, link) => {}
        never = send_keys(input, keyboard, size) => never,
        never = pause_while_behind(terminal, link) => never,
    }
}

pub async fn pipes((stdin, stdout, stderr): Pipes, input: &mut ChannelReadHalf, link: &Link) {
    let (stdout, stderr) =
        (send_lines(stdout, Stream::Stdout, link), send_lines(stderr, Stream::Stderr, link));
    select! {
        _ = async { join!(stdout, stderr) } => {}
        never = send_commands(input, stdin) => never,
    }
}

/// Never returns. The guest's SSH window opens only as the game takes the keys.
async fn send_keys<Never>(
    input: &mut ChannelReadHalf,
    mut keyboard: WritePty<'_>,
    size: &mut WindowSize,
) -> Never {
    while let Some(message) = input.wait().await {
        match message {
            ChannelMsg::Data { data } => {
                let _ = keyboard.write_all(&data).await;
            }
            ChannelMsg::WindowChange { col_width: columns, row_height: rows, .. } => {
                let _ = keyboard.resize(size.change_to(WindowSize { columns, rows }));
            }
            _ => {}
        }
    }
    pending().await
}

/// Never returns. The end of the guest's input becomes the end of the game's.
async fn send_commands<Never>(input: &mut ChannelReadHalf, mut stdin: ChildStdin) -> Never {
    let _ = tokio::io::copy(&mut input.make_reader(), &mut stdin).await;
    drop(stdin);
    pending().await
}

/// Never returns. Stops the terminal's output while the link is congested, so the game skips frames.
/// If we only stopped reading, stale frames would queue up in the kernel.
async fn pause_while_behind<Never>(terminal: &Weak<GuestTerminal>, link: &Link) -> Never {
    let set_flow = |flow| terminal.upgrade().map(|terminal| tcflow(&terminal.slave, flow));
    loop {
        // The last connection may have left it stopped.
        set_flow(FlowArg::TCOON);
        link.until(|window| window.is_full()).await;
        set_flow(FlowArg::TCOOFF);
        link.until(|window| !window.is_full()).await;
    }
}

/// A frame that has been drawn is sent at once, even on a congested link, before it goes stale.
async fn send_frames(mut screen: impl AsyncRead + Unpin, link: &Link) {
    let mut buffer = [0; CHUNK];
    while let Ok(length @ 1..) = screen.read(&mut buffer).await {
        link.send(Stream::Stdout, &buffer[..length]).await;
    }
}

async fn send_lines(mut pipe: impl AsyncRead + Unpin, stream: Stream, link: &Link) {
    let mut buffer = [0; CHUNK];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        link.until(|window| !window.is_full()).await;
        link.send(stream, &buffer[..length]).await;
    }
}
