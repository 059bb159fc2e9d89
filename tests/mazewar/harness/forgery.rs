//! Datagrams laid out from the specification, with none of the game's own code.

/// The built-in maze's.
const FINGERPRINT: u32 = 0xf862_6305;

/// A rat that faces north, with a score of 7 and no records.
pub fn state(id: u32, sequence: u32, (x, y): (u8, u8), name: &[u8]) -> Vec<u8> {
    let words = [id, sequence, FINGERPRINT, 7].map(u32::to_be_bytes);
    [b"MZW\x01", words.as_flattened(), &[x, y, 0, 0, name.len() as u8], name].concat()
}

/// One of a series meant to cost the most: it fills every table, with rats that crowd one cell
/// and keep the longest corridor full of missiles. It leaves rows other than 6 alone.
pub fn flood_datagram(count: u32) -> Vec<u8> {
    let regular = 1 + count / 4 % 126;
    match count % 4 {
        0 => format!("\x1b[2J junk {count}").into_bytes(),
        1 => [&b"MZW\x02"[..], &count.to_be_bytes()].concat(),
        2 => {
            let mut leaver = state(1000 + count, 1, (1, 6), b"leaver");
            leaver[23] = 1;
            leaver
        }
        _ => {
            let mut datagram = state(regular, count, (1, 6), &[b'x'; 32]);
            for number in 1..=8 {
                datagram.extend([2, 9, 0, 0, 0, number, 1, 6, 0, 0x16, 0x00]);
            }
            for number in 1..=64 {
                datagram.extend([3, 8, 0, 0, 0, regular as u8, 0, 0, 1, number]);
            }
            datagram
        }
    }
}
