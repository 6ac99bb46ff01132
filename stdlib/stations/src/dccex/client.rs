//! Driving a DCC-EX.

use railyard_layout::{Bus, LAST_FUNCTION, Output};

use super::frames::{Frame, Frames};
use crate::equipment::Equipment;
use crate::wire::*;

pub(crate) struct DccExClient {
    frames: Frames,
    tracks: Tracks,
    pins: Vec<(u16, u16)>,
    /// It has yet to answer the keep-alive that we sent in parting.
    is_parting: bool,
}

/// Sets of the station's outputs, which it calls A to H.
#[derive(Default)]
struct Tracks {
    main: u32,
    off: u32,
}

impl DccExClient {
    pub fn new(equipment: &Equipment) -> Self {
        Self {
            frames: Frames::default(),
            tracks: Tracks::default(),
            pins: equipment.pins.clone(),
            is_parting: false,
        }
    }
}

impl Client for DccExClient {
    fn order(&mut self, order: Order, exchange: &mut Exchange) {
        let mut say = |text: String| exchange.writes.push(format!("<{text}>").into_bytes());
        match order {
            Order::Greet => say("s".into()),
            Order::Prepare => {
                say("=".into());
                self.pins.iter().for_each(|(sensor, pin)| say(format!("S {sensor} {pin} 1")));
            }
            Order::Survey => say("Q".into()),
            Order::KeepAlive => {
                say("#".into());
                self.frames.expire(&mut |frame| hear(&frame, &mut self.tracks, &mut exchange.news));
            }
            Order::Speed { address, speed } => {
                say(format!("t {address} {} {}", speed.step, u8::from(speed.is_forward)));
            }
            Order::Function { address, number, active } => {
                say(format!("F {address} {number} {}", u8::from(active)));
            }
            Order::Output { pulse: Pulse { number, output, millis, .. }, activate } => {
                let green = u8::from(output == Output::Green);
                if millis != Pulse::USUAL_MILLIS {
                    let (decoder, port) = ((number - 1) / 4 + 1, (number - 1) % 4);
                    say(format!("a {decoder} {port} {green} {}", u8::from(activate)));
                } else if activate {
                    // The station ends this form's pulse by itself.
                    say(format!("a {number} {green}"));
                }
            }
            Order::Power(true) => say("1 MAIN".into()),
            Order::Power(false) => say("0".into()),
            Order::EmergencyStop => say("!".into()),
            Order::Part => {
                // The answer shows that all before it has been read, so closing loses nothing.
                say("#".into());
                self.is_parting = true;
            }
        }
    }

    fn receive(&mut self, bytes: &[u8], exchange: &mut Exchange) {
        self.frames.feed(bytes, &mut |frame| {
            self.is_parting &= frame.opcode != b'#';
            hear(&frame, &mut self.tracks, &mut exchange.news);
        });
    }

    fn is_busy(&self) -> bool {
        self.is_parting
    }

    fn reset(&mut self) {
        (self.frames, self.is_parting) = Default::default();
    }
}

fn hear(frame: &Frame, tracks: &mut Tracks, news: &mut Vec<News>) {
    news.push(News::Alive);
    let number = |number: i64| u16::try_from(number).ok();
    match (frame.opcode, frame.numbers().as_deref()) {
        (b'i', _) => news.push(News::Greeted),
        (b'p' | b'=', _) => news.extend(tracks.hear(frame).map(News::Track)),
        (opcode @ (b'Q' | b'q'), Some(&[id])) => news.extend(number(id).map(|number| {
            News::Sensor { sensor: Sensor { bus: Bus::RBus, number }, occupied: opcode == b'Q' }
        })),
        (b'l', Some(&[cab, _, speed @ 0..=255, functions])) => {
            let Some(address) = number(cab) else { return };
            let mask = (2 << LAST_FUNCTION) - 1;
            news.push(News::Speed { address, speed: Speed::from_byte(speed as u8) });
            news.push(News::Functions { address, mask, bits: functions as u32 & mask });
        }
        (b'X', Some([])) => news.push(News::Warning("refused a command".into())),
        _ => {}
    }
}

impl Tracks {
    fn hear(&mut self, frame: &Frame) -> Option<Track> {
        let letter = |word: &str| match *word.as_bytes() {
            [letter @ b'A'..=b'Z'] => Some(letter - b'A'),
            _ => None,
        };
        match (frame.opcode, &frame.words[..]) {
            (b'p', ["1"] | ["1", "MAIN" | "JOIN"]) => {
                self.off = 0;
                return Some(Track::On);
            }
            (b'p', ["0"] | ["0", "MAIN"]) => return Some(Track::Off),
            (b'p', [power @ ("0" | "1"), track]) => {
                self.off = with_bit(self.off, letter(track)?, *power == "0")
            }
            (b'=', [track, mode, ..]) => {
                self.main = with_bit(self.main, letter(track)?, mode.starts_with("MAIN"))
            }
            _ => return None,
        }
        (self.main & self.off != 0).then_some(Track::Off)
    }
}
