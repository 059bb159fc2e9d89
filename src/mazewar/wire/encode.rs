//! From a state to a datagram.

use super::{Claim, DIRECTIONS, MAGIC, Shot, State, Ticket, VERSION, Verdict, flag, record};
use crate::mazewar::rules::Pose;

impl State {
    pub fn encode(&self) -> Vec<u8> {
        let bit = |is_set, flag| if is_set { flag } else { 0 };
        let name = self.name.as_str().as_bytes();
        let mut bytes = [
            &MAGIC[..],
            &[VERSION],
            &self.id.0.to_be_bytes(),
            &self.sequence.to_be_bytes(),
            &self.maze.to_be_bytes(),
            &self.score.to_be_bytes(),
            &pose_bytes(self.pose),
            &[bit(self.leaving, flag::LEAVING) | bit(self.loss, flag::LOSS)],
            &[name.len() as u8],
            name,
        ]
        .concat();

        let mut append = |kind, fields: &[&[u8]]| {
            let value = fields.concat();
            bytes.extend([kind, value.len() as u8]);
            bytes.extend(value);
        };
        if let Some(Ticket(ticket)) = self.joining {
            append(record::JOIN, &[&ticket.to_be_bytes()]);
        }
        for &Shot { number, origin, age_ms } in &self.shots {
            append(
                record::SHOT,
                &[&number.to_be_bytes(), &pose_bytes(origin), &age_ms.to_be_bytes()],
            );
        }
        for Claim { shooter, number } in &self.claims {
            append(record::CLAIM, &[&shooter.0.to_be_bytes(), &number.to_be_bytes()]);
        }
        for Verdict { victim, number } in &self.verdicts {
            append(record::VERDICT, &[&victim.0.to_be_bytes(), &number.to_be_bytes()]);
        }
        bytes
    }
}

fn pose_bytes(Pose { pos, dir }: Pose) -> [u8; 3] {
    let code = DIRECTIONS.iter().position(|&coded| coded == dir).expect("all four have a code");
    [pos.x as u8, pos.y as u8, code as u8]
}
