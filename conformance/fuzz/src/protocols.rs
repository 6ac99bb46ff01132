//! Noise amid a conversation with a command station. Both ends must survive it, and go on.
//!
//! An input is a series of pieces, each a byte that says what it is, a length, and its data.

use fastrand::Rng;
use railyard::MemoryFiles;
use railyard::layout::Layout;
use railyard_source::{Goal, Session};
use railyard_stations::{Dialect, Loopback};

use crate::{Fuzzer, Reach};

pub struct Protocol {
    dialect: Dialect,
    layout: Layout,
    examples: Vec<Vec<u8>>,
}

/// Ends whatever line, quotation or diagnostic the noise has left open.
const CLOSING: &[u8] = b"\n\"*>\n";

impl Protocol {
    pub fn new(dialect: Dialect) -> Self {
        let files =
            MemoryFiles::default().with("wired.toml", include_str!("../scripts/wired.toml"));
        let layout = Layout::load(&mut Session::new(&files, Goal::Build), "wired.toml".as_ref());
        let mut rng = Rng::with_seed(0);
        let examples = (0..64).map(|_| (0..40).flat_map(|_| piece(dialect, &mut rng)).collect());
        Self { dialect, layout: layout.expect("it is sound"), examples: examples.collect() }
    }
}

impl Fuzzer for Protocol {
    fn examples(&self) -> &[Vec<u8>] {
        &self.examples
    }

    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng) {
        let before = pieces(input).take(rng.usize(..48));
        let at = before.map(|(_, data)| 2 + data.len()).sum::<usize>();
        input.splice(at..at, piece(self.dialect, rng));
    }

    fn judge(&self, input: &[u8]) -> Result<Reach, String> {
        let mut line = Loopback::new(self.dialect, self.layout.clone());
        for (what, data) in pieces(input) {
            let number = |at: usize| data.get(at).copied().unwrap_or(0);
            match what % 8 {
                0 => line.client_hears(data),
                1 => line.station_hears(data),
                2 => line.client_hears(&frame(self.dialect, "RECEIVE", data)),
                3 => line.station_hears(&frame(self.dialect, "SEND", data)),
                4 | 5 => line.order([0, 1, 2].map(number)),
                6 => line.deliver(0),
                _ => line.deliver(u64::from(number(0)) * 16),
            }
        }
        line.client_hears(CLOSING);
        line.station_hears(CLOSING);
        line.is_in_step().then_some(Reach::Finished).ok_or("a greeting went unanswered".into())
    }
}

fn pieces(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[what, length], rest) = input.split_first_chunk()?;
        let data;
        (data, input) = rest.split_at(rest.len().min(length.into()));
        Some((what, data))
    })
}

/// Its data starts as a message of the protocol might.
fn piece(dialect: Dialect, rng: &mut Rng) -> Vec<u8> {
    let mut one_of = |bytes: &[u8]| bytes[rng.usize(..bytes.len())];
    let mut data = match dialect {
        Dialect::DccEx => vec![one_of(b"lQqpi=X#tFaS01!s")],
        Dialect::Z21 => vec![
            one_of(&[0x40, 0x40, 0x40, 0x50, 0x60, 0x61, 0x70, 0x80, 0x81, 0xA4]),
            one_of(&[0, 1, 0x21, 0x43, 0x53, 0x61, 0x62, 0xE3, 0xE4, 0xEF]),
        ],
        Dialect::LbServer => vec![one_of(&[0x83, 0xA0, 0xA1, 0xB0, 0xB2, 0xBF, 0xD4, 0xE7, 0xED])],
    };
    for _ in 0..rng.usize(..13) {
        let usual = [0, 1, 3, 5, 0x0B, 0x0E, 0x13, 0x20, 0x7F, 0xF8, 0xFF];
        data.push(if rng.bool() { rng.u8(..) } else { usual[rng.usize(..usual.len())] });
    }
    [&[rng.u8(..8), data.len() as u8], &data[..]].concat()
}

/// A message with the right framing, length and checksum, so that it reaches the decoder.
fn frame(dialect: Dialect, loconet_word: &str, data: &[u8]) -> Vec<u8> {
    let xor = |bytes: &[u8]| bytes.iter().fold(0, |sum, byte| sum ^ byte);
    let Some((&first, rest)) = data.split_first() else { return Vec::new() };
    match dialect {
        Dialect::DccEx => {
            const EDGES: [i64; 12] =
                [-1, -2, 255, 256, 511, 1234, 2044, 10239, 65536, 1 << 32, i64::MIN, i64::MAX];
            let number = |&byte: &u8| match byte.checked_sub(232) {
                Some(edge) => format!(" {}", EDGES[usize::from(edge) % EDGES.len()]),
                None => format!(" {byte}"),
            };
            format!("<{}{}>", char::from(first), rest.iter().map(number).collect::<String>()).into()
        }
        Dialect::Z21 => {
            let checksum = &[xor(rest)][..usize::from(first == 0x40)];
            let length = (4 + rest.len() + checksum.len()) as u16;
            [&length.to_le_bytes(), &[first, 0], rest, checksum].concat()
        }
        Dialect::LbServer => {
            let mut bytes: Vec<_> = data.iter().map(|byte| byte & 0x7F).collect();
            bytes[0] |= 0x80;
            match first >> 5 & 3 {
                size @ 0..3 => bytes.resize(1 + 2 * usize::from(size), 0),
                _ => bytes.insert(1, (data.len() as u8).wrapping_add(2) & 0x7F),
            }
            bytes.push(!xor(&bytes));
            let digits: String = bytes.iter().map(|byte| format!(" {byte:X}")).collect();
            format!("{loconet_word}{digits}\nSENT OK\n").into()
        }
    }
}
