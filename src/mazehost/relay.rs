//! Carries bytes between a guest's channel and their game, until the game has ended and all that
//! it wrote has been sent.

use std::future::pending;

use nix::sys::termios::{FlowArg, tcflow};
use pty_process::{Pts, WritePty};
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, server::Msg};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    join,
    process::ChildStdin,
    select,
};

use super::{
    flow::Flow,
    process::{Pipes, Process},
    shutdown::Shutdown,
    terminal::{Terminal, capped_size},
};

/// The most that one read of a pseudo-terminal gives.
const CHUNK: usize = 4096;
/// The kind of extended data that is standard error (RFC 4254, section 5.2).
pub const STDERR: u32 = 1;

/// What a game reads and writes.
pub enum Stdio {
    Terminal(Terminal),
    Pipes(Pipes),
}

/// The sending half of a guest's channel.
pub struct Output<'flow> {
    pub channel: ChannelWriteHalf<Msg>,
    pub flow: &'flow Flow,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Output<'_> {
    /// Waits for the SSH window. What cannot be sent is lost with the connection.
    pub async fn send(&self, stream: Stream, bytes: &[u8]) {
        let _ = match stream {
            Stream::Stdout => self.channel.data_bytes(bytes.to_vec()).await,
            Stream::Stderr => self.channel.extended_data_bytes(STDERR, bytes.to_vec()).await,
        };
        self.flow.count_sent(bytes.len());
    }
}

/// Gives the game's exit status.
pub async fn relay(
    game: &mut Process,
    stdio: Stdio,
    input: &mut ChannelReadHalf,
    output: &Output<'_>,
    shutdown: &Shutdown,
) -> u8 {
    let exit = async {
        select! {
            status = game.wait() => status,
            () = shutdown.begun() => game.end().await,
        }
    };
    match stdio {
        Stdio::Terminal(Terminal { mut master, slave }) => {
            let (screen, keyboard) = master.split();
            // Reading the screen ends once `slave` has been closed here, as well as by the game.
            let playing = async move {
                select! {
                    status = exit => status,
                    never = send_keys(input, keyboard) => never,
                    never = pause_while_behind(&slave, output.flow) => never,
                }
            };
            join!(playing, send_frames(screen, output)).0
        }
        Stdio::Pipes(Pipes { stdin, stdout, stderr }) => {
            let playing = async {
                select! {
                    status = exit => status,
                    never = send_commands(input, stdin) => never,
                }
            };
            let stdout = send_lines(stdout, Stream::Stdout, output);
            join!(playing, stdout, send_lines(stderr, Stream::Stderr, output)).0
        }
    }
}

/// Never returns. The guest's SSH window opens only as the game takes the keys.
async fn send_keys<Never>(input: &mut ChannelReadHalf, mut keyboard: WritePty<'_>) -> Never {
    while let Some(message) = input.wait().await {
        match message {
            ChannelMsg::Data { data } => {
                let _ = keyboard.write_all(&data).await;
            }
            ChannelMsg::WindowChange { col_width, row_height, .. } => {
                let _ = keyboard.resize(capped_size(col_width, row_height));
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

/// Never returns. A game skips frames while its terminal takes no output, so stopping the terminal
/// leaves none to grow old in the kernel, as merely not reading it would.
async fn pause_while_behind<Never>(slave: &Pts, flow: &Flow) -> Never {
    loop {
        flow.until_full().await;
        let _ = tcflow(slave, FlowArg::TCOOFF);
        flow.until_room().await;
        let _ = tcflow(slave, FlowArg::TCOON);
    }
}

/// What has been drawn is sent at once, even to a link that is behind: waiting would only age it.
async fn send_frames(mut screen: impl AsyncRead + Unpin, output: &Output<'_>) {
    let mut buffer = [0; CHUNK];
    while let Ok(length @ 1..) = screen.read(&mut buffer).await {
        output.send(Stream::Stdout, &buffer[..length]).await;
    }
}

async fn send_lines(mut pipe: impl AsyncRead + Unpin, stream: Stream, output: &Output<'_>) {
    let mut buffer = [0; CHUNK];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        output.flow.until_room().await;
        output.send(stream, &buffer[..length]).await;
    }
}
