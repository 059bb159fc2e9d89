//! From any bytes at all to a state, or to the reason why they are not one.

use super::{
    Chat, Claim, Contact, DIRECTIONS, Extensions, Hearing, MAGIC, MAX_CLAIMS, MAX_DATAGRAM,
    MAX_SHOTS, MAX_VERDICTS, MatchReport, Relayed, Shot, State, Ticket, VERSION, Verdict, flag,
    record,
};
use crate::{
    grid::Pos,
    mazewar::{
        maze::Maze,
        player::{BadName, Coat, Id, Name},
        rules::{MatchLength, Pose, Tally},
        world::Stranger,
    },
};

/// Why a datagram has no effect on the game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("it does not start with the magic number \"MZW\"")]
    NotMazewar,
    #[error("{id} uses protocol version {version}, not {VERSION}")]
    OtherVersion { id: Id, version: u8 },
    #[error("{name} is in another maze")]
    OtherMaze { id: Id, name: Name, fingerprint: u32, leaving: bool },
    #[error("it is longer than {MAX_DATAGRAM} bytes")]
    Oversized,
    #[error("the {0} is cut short")]
    Truncated(&'static str),
    #[error("the player id is 0")]
    NoId,
    #[error("cell {},{} is outside the maze", .0.x, .0.y)]
    OutsideMaze(Pos),
    #[error("cell {},{} is a wall", .0.x, .0.y)]
    InWall(Pos),
    #[error("direction {0} is not 0 to 3")]
    Direction(u8),
    #[error(transparent)]
    Name(#[from] BadName),
    #[error("it has too many {0} records: the limit is {1}")]
    TooMany(&'static str, usize),
}

impl Rejection {
    /// Who sent the datagram, if it came from a real player of another game.
    pub fn stranger(&self) -> Option<(Id, Stranger)> {
        match *self {
            Self::OtherMaze { id, ref name, fingerprint, .. } => {
                Some((id, Stranger::OtherMaze { name: name.clone(), fingerprint }))
            }
            Self::OtherVersion { id, version } => Some((id, Stranger::OtherVersion(version))),
            _ => None,
        }
    }
}

impl State {
    /// Decodes a state, and checks that it makes sense in our maze.
    pub fn decode_for(maze: &Maze, datagram: &[u8]) -> Result<Self, Rejection> {
        let state = Self::decode(datagram)?;
        if state.maze != maze.fingerprint() {
            let Self { id, name, maze: fingerprint, leaving, .. } = state;
            return Err(Rejection::OtherMaze { id, name, fingerprint, leaving });
        }
        let cells = state.shots.iter().map(|shot| shot.origin.pos);
        let in_wall = cells.chain([state.pose.pos]).find(|&pos| !maze.is_floor(pos));
        in_wall.map_or(Ok(state), |pos| Err(Rejection::InWall(pos)))
    }

    pub fn decode(datagram: &[u8]) -> Result<Self, Rejection> {
        let mut rest = Reader(datagram.strip_prefix(&MAGIC).ok_or(Rejection::NotMazewar)?);
        let (version, id) = (rest.u8("version")?, Id(rest.u32("player id")?));
        if version != VERSION {
            return Err(Rejection::OtherVersion { id, version });
        }
        if datagram.len() > MAX_DATAGRAM {
            return Err(Rejection::Oversized);
        }
        if id == Id::NOBODY {
            return Err(Rejection::NoId);
        }

        let sequence = rest.u32("sequence number")?;
        let maze = rest.u32("maze fingerprint")?;
        let score = i32::from_be_bytes(rest.array("score")?);
        let pose = rest.pose("position")?;
        let flags = rest.u8("flags field")?;
        let mut state = Self {
            id,
            sequence,
            maze,
            score,
            pose,
            leaving: flags & flag::LEAVING != 0,
            loss: flags & flag::LOSS != 0,
            name: Name::from_bytes(rest.counted("name")?)?,
            joining: None,
            shots: Vec::new(),
            claims: Vec::new(),
            verdicts: Vec::new(),
            extensions: Extensions {
                answers_contact: flags & flag::ANSWERS != 0,
                ..Extensions::default()
            },
        };
        while !rest.0.is_empty() {
            state.add_record(rest.u8("last record")?, Reader(rest.counted("last record")?))?;
        }
        Ok(state)
    }

    /// Unknown kinds, and bytes after the known fields, are left for later revisions to use.
    fn add_record(&mut self, kind: u8, mut value: Reader) -> Result<(), Rejection> {
        match kind {
            record::JOIN => {
                let ticket = value.ticket("JOIN record")?;
                self.joining.replace(ticket).map_or(Ok(()), |_| Err(Rejection::TooMany("JOIN", 1)))
            }
            record::SHOT => {
                let number = value.u32("SHOT record")?;
                let origin = value.pose("SHOT record")?;
                let age_ms = u16::from_be_bytes(value.array("SHOT record")?);
                push(&mut self.shots, Shot { number, origin, age_ms }, "SHOT", MAX_SHOTS)
            }
            record::CLAIM => {
                let (shooter, number) = value.player_and_number("CLAIM record")?;
                push(&mut self.claims, Claim { shooter, number }, "CLAIM", MAX_CLAIMS)
            }
            record::VERDICT => {
                let (victim, number) = value.player_and_number("VERDICT record")?;
                let in_match = value.ticket("VERDICT record").ok();
                push(
                    &mut self.verdicts,
                    Verdict { victim, number, in_match },
                    "VERDICT",
                    MAX_VERDICTS,
                )
            }
            _ => {
                // A player without extensions accepts the state whatever they hold, so we must too.
                self.extensions.add_record(kind, value);
                Ok(())
            }
        }
    }
}

impl Extensions {
    /// Returns `None`, and adds nothing, if the record is unknown or invalid.
    fn add_record(&mut self, kind: u8, mut value: Reader) -> Option<()> {
        const WHAT: &str = "extension";
        match kind {
            record::TALLY => self.tally = Some(value.tally(WHAT).ok()?),
            record::MATCH => {
                self.match_report = Some(MatchReport {
                    ticket: value.ticket(WHAT).ok()?,
                    length: MatchLength::from_seconds(u16::from_be_bytes(value.array(WHAT).ok()?))?,
                    age_ms: value.u32(WHAT).ok()?,
                    tally: value.tally(WHAT).ok()?,
                    checksum: value.u32(WHAT).ok()?,
                });
            }
            record::STANDING => self.standings.push(Relayed {
                id: Id(value.u32(WHAT).ok()?),
                tally: value.tally(WHAT).ok()?,
                name: Name::from_bytes(value.counted(WHAT).ok()?).ok()?,
            }),
            record::CHAT => self.chat.push(Chat {
                number: value.u32(WHAT).ok()?,
                text: str::from_utf8(value.counted(WHAT).ok()?).ok()?.parse().ok()?,
            }),
            record::CONTACT => self.contacts.push(Contact {
                peer: Id(value.u32(WHAT).ok()?),
                hearing: *Hearing::BY_CODE.get(usize::from(value.u8(WHAT).ok()?))?,
            }),
            record::COAT => self.coat = Some(Coat::new(value.u8(WHAT).ok()?)?),
            record::AWAY => self.away = true,
            _ => return None,
        }
        Some(())
    }
}

fn push<T>(list: &mut Vec<T>, item: T, kind: &'static str, cap: usize) -> Result<(), Rejection> {
    list.push(item);
    if list.len() > cap { Err(Rejection::TooMany(kind, cap)) } else { Ok(()) }
}

/// The bytes not yet read. Each method is told what it reads, to name it if the bytes run out.
struct Reader<'bytes>(&'bytes [u8]);

impl<'bytes> Reader<'bytes> {
    fn array<const N: usize>(&mut self, what: &'static str) -> Result<[u8; N], Rejection> {
        let (&first, rest) = self.0.split_first_chunk().ok_or(Rejection::Truncated(what))?;
        self.0 = rest;
        Ok(first)
    }

    fn u8(&mut self, what: &'static str) -> Result<u8, Rejection> {
        self.array(what).map(u8::from_be_bytes)
    }

    fn u32(&mut self, what: &'static str) -> Result<u32, Rejection> {
        self.array(what).map(u32::from_be_bytes)
    }

    /// A length in one byte, then that many bytes.
    fn counted(&mut self, what: &'static str) -> Result<&'bytes [u8], Rejection> {
        let length = usize::from(self.u8(what)?);
        self.0.split_off(..length).ok_or(Rejection::Truncated(what))
    }

    fn player_and_number(&mut self, what: &'static str) -> Result<(Id, u32), Rejection> {
        Ok((Id(self.u32(what)?), self.u32(what)?))
    }

    fn ticket(&mut self, what: &'static str) -> Result<Ticket, Rejection> {
        self.array(what).map(u64::from_be_bytes).map(Ticket)
    }

    fn tally(&mut self, what: &'static str) -> Result<Tally, Rejection> {
        Ok(Tally { shots: self.u32(what)?, tags: self.u32(what)?, tagged: self.u32(what)? })
    }

    fn pose(&mut self, what: &'static str) -> Result<Pose, Rejection> {
        let [x, y, code] = self.array(what)?;
        let &dir = DIRECTIONS.get(usize::from(code)).ok_or(Rejection::Direction(code))?;
        let pose = Pose::new(x.into(), y.into(), dir);
        if Maze::SIZE.contains(pose.pos) { Ok(pose) } else { Err(Rejection::OutsideMaze(pose.pos)) }
    }
}
