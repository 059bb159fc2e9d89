//! From a state to a datagram.

use super::{
    Chat, Claim, Contact, DIRECTIONS, MAGIC, MAX_STATE, Shot, StandingReport, State, Ticket,
    VERSION, Verdict, flag, record,
};
use crate::mazewar::rules::{Pose, Tally};

impl State {
    /// Records are written in order of importance, and those past [`MAX_STATE`] are left out.
    /// That can happen only to kinds that are repeated until they arrive.
    pub fn encode(&self) -> Vec<u8> {
        let extensions = &self.extensions;
        let bit = |is_set, flag| if is_set { flag } else { 0 };
        let flags = bit(self.leaving, flag::LEAVING)
            | bit(self.loss, flag::LOSS)
            | bit(self.repeating, flag::REPEATING)
            | bit(extensions.answers_contact, flag::ANSWERS);
        let header = [
            &MAGIC[..],
            &[VERSION],
            &self.id.0.to_be_bytes(),
            &self.sequence.to_be_bytes(),
            &self.maze.to_be_bytes(),
            &self.score.to_be_bytes(),
            &pose_bytes(self.pose),
            &[flags],
            &counted(self.name.as_str().as_bytes()),
        ];
        let mut out = Writer { bytes: header.concat(), is_full: false };

        if let Some(Ticket(ticket)) = self.joining {
            out.record(record::JOIN, &[&ticket.to_be_bytes()]);
        }
        for &Shot { number, origin, age_ms } in &self.shots {
            let fields = [&number.to_be_bytes()[..], &pose_bytes(origin), &age_ms.to_be_bytes()];
            out.record(record::SHOT, &fields);
        }
        for Claim { shooter, number } in &self.claims {
            out.record(record::CLAIM, &[&shooter.0.to_be_bytes(), &number.to_be_bytes()]);
        }
        if let Some(coat) = extensions.coat {
            out.record(record::COAT, &[&[coat.number()]]);
        }
        if extensions.away {
            out.record(record::AWAY, &[]);
        }
        if let Some(tally) = extensions.tally {
            out.record(record::TALLY, &[&tally_bytes(tally)]);
        }
        if let Some(report) = extensions.match_report {
            let fields = [
                &report.ticket.0.to_be_bytes()[..],
                &report.length.seconds().to_be_bytes(),
                &report.age_ms.to_be_bytes(),
                &tally_bytes(report.tally),
                &report.checksum.to_be_bytes(),
            ];
            out.record(record::MATCH, &fields);
        }
        for &(id, team) in &extensions.teams {
            out.record(record::TEAM, &[&id.0.to_be_bytes(), &[team as u8]]);
        }
        for Verdict { victim, number, in_match } in &self.verdicts {
            let ticket = in_match.map_or(Vec::new(), |ticket| ticket.0.to_be_bytes().into());
            out.record(record::VERDICT, &[&victim.0.to_be_bytes(), &number.to_be_bytes(), &ticket]);
        }
        for Chat { number, text } in &extensions.chat {
            out.record(record::CHAT, &[&number.to_be_bytes(), &counted(text.as_str().as_bytes())]);
        }
        for StandingReport { id, tally, name } in &extensions.standings {
            let name = counted(name.as_str().as_bytes());
            out.record(record::STANDING, &[&id.0.to_be_bytes(), &tally_bytes(*tally), &name]);
        }
        for &Contact { peer, hearing } in &extensions.contacts {
            out.record(record::CONTACT, &[&peer.0.to_be_bytes(), &[hearing as u8]]);
        }
        out.bytes
    }
}

struct Writer {
    bytes: Vec<u8>,
    /// A record did not fit. No later one may overtake it, or chat would arrive out of order.
    is_full: bool,
}

impl Writer {
    fn record(&mut self, kind: u8, fields: &[&[u8]]) {
        let value = counted(&fields.concat());
        self.is_full |= self.bytes.len() + 1 + value.len() > MAX_STATE;
        if !self.is_full {
            self.bytes.push(kind);
            self.bytes.extend(value);
        }
    }
}

/// A length in one byte, then that many bytes.
fn counted(bytes: &[u8]) -> Vec<u8> {
    let length = u8::try_from(bytes.len()).expect("names and chat are limited to fit a record");
    [&[length], bytes].concat()
}

fn pose_bytes(Pose { pos, dir }: Pose) -> [u8; 3] {
    let code = DIRECTIONS.iter().position(|&coded| coded == dir).expect("all four have a code");
    [pos.x, pos.y, code].map(|number| u8::try_from(number).expect("a maze is 32 cells by 16"))
}

fn tally_bytes(Tally { shots, tags, tagged }: Tally) -> Vec<u8> {
    [shots, tags, tagged].map(u32::to_be_bytes).concat()
}
