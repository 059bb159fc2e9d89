//! From any bytes at all to a state, or to the reason why they are not one.

use self::DecodeError::Truncated;
use super::{
    Chat, Claim, Contact, DIRECTIONS, Extensions, Hearing, MAGIC, MAX_CLAIMS, MAX_DATAGRAM,
    MAX_SHOTS, MAX_VERDICTS, MatchReport, Reader, Shot, StandingReport, State, Ticket, VERSION,
    Verdict, flag, record,
};
use crate::{
    grid::Pos,
    mazewar::rules::{BadName, Coat, Id, MatchLength, Maze, Name, Pose, Tally, Team},
};

pub type Decoded = Result<State, DecodeError>;

/// Why a datagram has no effect on the game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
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

impl State {
    /// Decodes a state, and checks that it makes sense in our maze.
    pub fn decode_for(maze: &Maze, datagram: &[u8]) -> Decoded {
        let state = Self::decode(datagram)?;
        if state.maze != maze.fingerprint() {
            let Self { id, name, maze: fingerprint, leaving, .. } = state;
            return Err(DecodeError::OtherMaze { id, name, fingerprint, leaving });
        }
        let cells = state.shots.iter().map(|shot| shot.origin.pos);
        let in_wall = cells.chain([state.pose.pos]).find(|&pos| !maze.is_floor(pos));
        in_wall.map_or(Ok(state), |pos| Err(DecodeError::InWall(pos)))
    }

    pub fn decode(datagram: &[u8]) -> Decoded {
        let mut rest = Reader(datagram.strip_prefix(&MAGIC).ok_or(DecodeError::NotMazewar)?);
        let (version, id) = rest.u8().zip(rest.u32().map(Id)).ok_or(Truncated("header"))?;
        if version != VERSION {
            return Err(DecodeError::OtherVersion { id, version });
        }
        if datagram.len() > MAX_DATAGRAM {
            return Err(DecodeError::Oversized);
        }
        if id == Id::NOBODY {
            return Err(DecodeError::NoId);
        }

        let mut header = || Some((rest.u32()?, rest.u32()?, rest.array()?, rest.array()?));
        let (sequence, maze, score, [x, y, direction, flags]) =
            header().ok_or(Truncated("header"))?;
        let mut state = Self {
            id,
            sequence,
            maze,
            score: i32::from_be_bytes(score),
            pose: pose([x, y, direction])?,
            leaving: flags & flag::LEAVING != 0,
            loss: flags & flag::LOSS != 0,
            repeating: flags & flag::REPEATING != 0,
            name: Name::from_bytes(rest.counted().ok_or(Truncated("name"))?)?,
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
            let (kind, value) = rest.u8().zip(rest.counted()).ok_or(Truncated("last record"))?;
            state.add_record(kind, Reader(value))?;
        }
        Ok(state)
    }

    /// Unknown kinds, and bytes after the known fields, are left for later revisions to use.
    fn add_record(&mut self, kind: u8, mut value: Reader) -> Result<(), DecodeError> {
        match kind {
            record::JOIN => {
                let ticket = Ticket(value.u64().ok_or(Truncated("JOIN record"))?);
                let is_first = self.joining.replace(ticket).is_none();
                is_first.then_some(()).ok_or(DecodeError::TooMany("JOIN", 1))
            }
            record::SHOT => {
                let mut fields = || Some((value.u32()?, value.array()?, value.u16()?));
                let (number, origin, age_ms) = fields().ok_or(Truncated("SHOT record"))?;
                let shot = Shot { number, origin: pose(origin)?, age_ms };
                push(&mut self.shots, shot, "SHOT", MAX_SHOTS)
            }
            record::CLAIM => {
                let (shooter, number) = id_and_number(&mut value, "CLAIM record")?;
                push(&mut self.claims, Claim { shooter, number }, "CLAIM", MAX_CLAIMS)
            }
            record::VERDICT => {
                let (victim, number) = id_and_number(&mut value, "VERDICT record")?;
                let verdict = Verdict { victim, number, in_match: value.u64().map(Ticket) };
                push(&mut self.verdicts, verdict, "VERDICT", MAX_VERDICTS)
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
        match kind {
            record::TALLY => self.tally = Some(tally(&mut value)?),
            record::MATCH => {
                self.match_report = Some(MatchReport {
                    ticket: Ticket(value.u64()?),
                    length: MatchLength::from_seconds(value.u16()?)?,
                    age_ms: value.u32()?,
                    tally: tally(&mut value)?,
                    checksum: value.u32()?,
                });
            }
            record::STANDING => self.standings.push(StandingReport {
                id: Id(value.u32()?),
                tally: tally(&mut value)?,
                name: Name::from_bytes(value.counted()?).ok()?,
            }),
            record::CHAT => self.chat.push(Chat {
                number: value.u32()?,
                text: str::from_utf8(value.counted()?).ok()?.parse().ok()?,
            }),
            record::CONTACT => self.contacts.push(Contact {
                peer: Id(value.u32()?),
                hearing: *Hearing::BY_CODE.get(usize::from(value.u8()?))?,
            }),
            record::COAT => self.coat = Some(Coat::new(value.u8()?)?),
            record::AWAY => self.away = true,
            record::TEAM => {
                self.teams.push((Id(value.u32()?), *Team::BOTH.get(usize::from(value.u8()?))?));
            }
            _ => return None,
        }
        Some(())
    }
}

fn push<T>(list: &mut Vec<T>, item: T, kind: &'static str, cap: usize) -> Result<(), DecodeError> {
    list.push(item);
    if list.len() > cap { Err(DecodeError::TooMany(kind, cap)) } else { Ok(()) }
}

fn id_and_number(rest: &mut Reader, record: &'static str) -> Result<(Id, u32), DecodeError> {
    rest.u32().map(Id).zip(rest.u32()).ok_or(Truncated(record))
}

fn tally(rest: &mut Reader) -> Option<Tally> {
    Some(Tally { shots: rest.u32()?, tags: rest.u32()?, tagged: rest.u32()? })
}

fn pose([x, y, code]: [u8; 3]) -> Result<Pose, DecodeError> {
    let &dir = DIRECTIONS.get(usize::from(code)).ok_or(DecodeError::Direction(code))?;
    let pose = Pose::new(x.into(), y.into(), dir);
    if Maze::SIZE.contains(pose.pos) { Ok(pose) } else { Err(DecodeError::OutsideMaze(pose.pos)) }
}
