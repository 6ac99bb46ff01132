//! Driving a LocoNet station through an LbServer.
//!
//! One SEND is open at a time, so orders wait as jobs. A job becomes a message only when its turn
//! comes: by then the locomotive's slot is known, and so are the functions that share its bytes.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use railyard_layout::{Bus, LoconetFunctions, Output};

use super::lines::{Lines, bytes_in, line};
use super::message::*;
use crate::equipment::Equipment;
use crate::wire::*;

const PATIENCE: Duration = Duration::from_secs(1);
/// How long a stop waits for the SEND before it.
const PATIENCE_BEFORE_A_STOP: Duration = Duration::from_millis(100);
const LONGEST_BACKLOG: usize = 64;
const TRIES: u8 = 3;
/// Stations purge a slot that has been idle for some minutes.
const REFRESH_EVERY: Duration = Duration::from_secs(60);
const INTERROGATE_EVERY: Duration = Duration::from_millis(500);
const INTERROGATIONS: u16 = 8;
/// Echoes that have not come after this many later messages never will.
const MOST_UNHEARD: usize = 8;

pub(crate) struct LoconetClient {
    lines: Lines,
    locomotives: BTreeMap<u16, Locomotive>,
    functions: LoconetFunctions,
    jobs: VecDeque<Job>,
    open: Option<Open>,
    /// Our own messages, which the bus gives back like anyone's.
    unheard: VecDeque<Message>,
    /// The last accessory message, and how many tries it has left if the station refuses it.
    last_switch: Option<(Message, u8)>,
    /// The next interrogation of the detectors, by its place in the series.
    interrogation: Option<(u16, Instant)>,
    refresh_at: Option<Instant>,
}

struct Locomotive {
    slot: Option<u8>,
    /// The slot's status, if we took the slot and must give it up.
    taken: Option<u8>,
    speed: Speed,
    functions: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Plain(Message),
    Direction { address: u16, is_forward: bool },
    Speed { address: u16, step: u8 },
    Function { address: u16, number: u8, active: bool },
    Refresh { address: u16 },
}

struct Open {
    message: Message,
    awaits_sent: bool,
    awaits_slot: bool,
    due: Instant,
    tries_left: u8,
}

impl LoconetClient {
    pub fn new(equipment: &Equipment) -> Self {
        let unknown =
            || Locomotive { slot: None, taken: None, speed: Speed::AT_REST, functions: 0 };
        Self {
            lines: Lines::default(),
            locomotives: equipment
                .locomotives
                .keys()
                .map(|&address| (address, unknown()))
                .collect(),
            functions: equipment.loconet_functions,
            jobs: VecDeque::new(),
            open: None,
            unheard: VecDeque::new(),
            last_switch: None,
            interrogation: None,
            refresh_at: None,
        }
    }

    fn queue(&mut self, message: Message) {
        self.jobs.push_back(Job::Plain(message));
    }

    /// The bus is slow. Once it lags, an order replaces those that it would only undo.
    fn forget_if_behind(&mut self, is_replaced: impl Fn(Job) -> bool) {
        if self.jobs.len() > LONGEST_BACKLOG {
            self.jobs.retain(|&job| !is_replaced(job));
        }
    }

    /// Puts a stop or a power cut first, and drops whatever could set a train going again.
    fn jump_the_queue(&mut self, track: Track, now: Instant) {
        self.jobs.retain(|job| match job {
            Job::Plain(message) => !matches!(message, Message::Track(_)),
            Job::Speed { step, .. } => track == Track::Off || *step == 0,
            _ => true,
        });
        self.jobs.push_front(Job::Plain(Message::Track(track)));
        if let Some(open) = &mut self.open {
            open.due = open.due.min(now + PATIENCE_BEFORE_A_STOP);
            open.tries_left = 0;
        }
    }

    fn send_next(&mut self, exchange: &mut Exchange) {
        while self.open.is_none()
            && let Some(job) = self.jobs.pop_front()
        {
            if let Some(message) = self.message_for(job) {
                self.send(message, TRIES - 1, exchange);
            }
        }
    }

    fn send(&mut self, message: Message, tries_left: u8, exchange: &mut Exchange) {
        let bytes = message.encode();
        exchange.writes.push(line("SEND", &bytes));
        if self.unheard.len() == MOST_UNHEARD {
            self.unheard.pop_front();
        }
        self.unheard.extend(Message::decode(&bytes));
        let awaits_slot = matches!(message, Message::FindSlot { .. } | Message::TakeSlot { .. });
        self.open = Some(Open {
            message,
            awaits_sent: true,
            awaits_slot,
            due: exchange.now + PATIENCE,
            tries_left,
        });
    }

    fn retry(&mut self, exchange: &mut Exchange) {
        let Some(open) = self.open.take() else { return };
        let is_cancelled = matches!(
            self.jobs.front(),
            Some(Job::Plain(Message::Track(Track::Off | Track::Halted)))
        );
        match open.tries_left.checked_sub(1) {
            Some(tries_left) => self.send(open.message, tries_left, exchange),
            None if is_cancelled => {}
            None => exchange
                .news
                .push(News::Unusable(format!("it did not take a message in {TRIES} tries"))),
        }
    }

    fn message_for(&mut self, job: Job) -> Option<Message> {
        let address = match job {
            Job::Plain(message) => return Some(message),
            Job::Direction { address, .. } | Job::Speed { address, .. } => address,
            Job::Function { address, .. } | Job::Refresh { address } => address,
        };
        let locomotive = self.locomotives.get_mut(&address)?;
        let slot = locomotive.slot?;
        let mut function = None;
        match job {
            Job::Direction { is_forward, .. } if is_forward == locomotive.speed.is_forward => {
                return None;
            }
            Job::Direction { is_forward, .. } => {
                (locomotive.speed.is_forward, function) = (is_forward, Some(0))
            }
            Job::Speed { step, .. } => locomotive.speed.step = step,
            Job::Function { number, active, .. } => {
                (locomotive.functions, function) =
                    (with_bit(locomotive.functions, number, active), Some(number));
            }
            Job::Plain(_) | Job::Refresh { .. } => {}
        }
        let Locomotive { speed, functions, .. } = *locomotive;
        let in_slot = |group| Message::Functions { slot, group, functions };
        let in_packet = |group| Message::Packet { address, group, functions };
        Some(match (function, self.functions) {
            (None, _) => Message::Speed { slot, bits: speed.bits() },
            (Some(0..=4), _) => {
                Message::Direction { slot, is_forward: speed.is_forward, functions }
            }
            (Some(5..=8), _) => in_slot(SlotGroup::F5To8),
            (Some(9..=12), LoconetFunctions::Uhlenbrock) => in_slot(SlotGroup::F9To12),
            (Some(13..=19), LoconetFunctions::Uhlenbrock) => in_slot(SlotGroup::F13To19),
            (Some(9..=12), _) => in_packet(PacketGroup::F9To12),
            (Some(13..=20), _) => in_packet(PacketGroup::F13To20),
            (Some(_), _) => in_packet(PacketGroup::F21To28),
        })
    }

    fn hear(&mut self, message: Message, news: &mut Vec<News>) {
        let place = self.unheard.iter().position(|&sent| sent == message);
        let is_ours = place.map(|place| self.unheard.drain(..=place)).is_some();
        match message {
            Message::Track(track) => news.push(News::Track(track)),
            Message::SlotData(data) => {
                news.extend([News::Greeted, News::Track(data.track)]);
                self.hear_slot(data, news);
            }
            Message::Switch { number, output, activate: true } => {
                news.push(News::Output { number, output })
            }
            Message::Sensor { number, occupied } => {
                news.push(News::Sensor { sensor: Sensor { bus: Bus::Loconet, number }, occupied });
            }
            Message::Refused { opcode } => self.hear_refusal(opcode, news),
            _ => self.hear_locomotive(message, is_ours, news),
        }
    }

    fn hear_locomotive(&mut self, message: Message, is_ours: bool, news: &mut Vec<News>) {
        let is_about = |(address, locomotive): &(&u16, &mut Locomotive)| match message {
            Message::Speed { slot, .. }
            | Message::Direction { slot, .. }
            | Message::Functions { slot, .. } => locomotive.slot == Some(slot),
            Message::Packet { address: to, .. } => to == **address,
            _ => false,
        };
        let Some((&address, locomotive)) = self.locomotives.iter_mut().find(is_about) else {
            return;
        };
        let old = locomotive.speed;
        let (speed, mask, bits) = match message {
            Message::Speed { bits, .. } => (Some(Speed::from_bits(bits, old.is_forward)), 0, 0),
            // Our own turn is half an order. The speed that follows it confirms the whole.
            Message::Direction { is_forward, functions, .. } => {
                ((!is_ours).then_some(Speed { is_forward, ..old }), WITH_DIRECTION, functions)
            }
            Message::Functions { group, functions, .. } => (None, group.mask(), functions),
            Message::Packet { group, functions, .. } => (None, group.mask(), functions),
            _ => return,
        };
        if !is_ours {
            locomotive.speed = speed.unwrap_or(old);
            locomotive.functions = locomotive.functions & !mask | bits;
        }
        news.extend(speed.map(|speed| News::Speed { address, speed }));
        news.extend((mask != 0).then_some(News::Functions { address, mask, bits }));
    }

    fn hear_slot(&mut self, data: SlotData, news: &mut Vec<News>) {
        let SlotData { slot, status, address, .. } = data;
        let Some(open) = self.open.as_mut().filter(|open| open.awaits_slot) else { return };
        let Some(locomotive) = self.locomotives.get_mut(&address) else { return };
        if open.message == (Message::TakeSlot { slot }) {
            locomotive.taken = Some(status | STEP_MODE);
            if status & STEP_MODE != STEP_MODE {
                self.jobs.push_front(Job::Plain(Message::SlotStatus {
                    slot,
                    status: status | STEP_MODE,
                }));
            }
        } else if open.message == (Message::FindSlot { address }) && slot != 0 {
            (locomotive.slot, locomotive.speed, locomotive.functions) =
                (Some(slot), data.speed, data.functions);
            let mask = WITH_DIRECTION | SlotGroup::F5To8.mask();
            news.push(News::Functions { address, mask, bits: data.functions });
            if status & USE == IN_USE {
                news.push(News::Warning(format!(
                    "shares locomotive address {address} with another throttle"
                )));
            } else {
                self.jobs.push_front(Job::Plain(Message::TakeSlot { slot }));
            }
        } else {
            return;
        }
        open.awaits_slot = false;
    }

    fn hear_refusal(&mut self, opcode: u8, news: &mut Vec<News>) {
        match (opcode, self.open.as_ref().map(|open| open.message), &mut self.last_switch) {
            (FIND_SLOT, Some(Message::FindSlot { address }), _) => {
                news.push(News::Unusable(format!(
                    "it has no free slot for locomotive address {address}"
                )));
            }
            (SWITCH, _, Some((_, 0))) => {
                news.push(News::Unusable("it keeps refusing an accessory command".into()))
            }
            (SWITCH, _, Some((message, tries_left))) => {
                *tries_left -= 1;
                self.jobs.push_back(Job::Plain(*message));
            }
            _ => {}
        }
    }

    /// Detectors report when they see the pulses of accessories 1017 to 1020 end.
    fn interrogate(&mut self, now: Instant) {
        if let Some((place, _)) = self.interrogation.take_if(|(_, due)| *due <= now) {
            let output = if place < 4 { Output::Green } else { Output::Red };
            self.queue(Message::Switch { number: 1017 + place % 4, output, activate: false });
            self.interrogation =
                (place + 1 < INTERROGATIONS).then(|| (place + 1, now + INTERROGATE_EVERY));
        }
    }
}

impl Client for LoconetClient {
    fn order(&mut self, order: Order, exchange: &mut Exchange) {
        let status = Job::Plain(Message::ReadSlot { slot: 0 });
        match order {
            Order::Greet | Order::KeepAlive if self.jobs.contains(&status) => {}
            Order::Greet | Order::KeepAlive => self.jobs.push_back(status),
            Order::Prepare => {
                let find = |&address| Job::Plain(Message::FindSlot { address });
                self.jobs.extend(self.locomotives.keys().map(find));
                self.refresh_at = Some(exchange.now + REFRESH_EVERY);
            }
            Order::Survey => self.interrogation = Some((0, exchange.now)),
            Order::Speed { address, speed: Speed { step, is_forward } } => {
                self.forget_if_behind(|job| matches!(job, Job::Direction { address: to, .. } | Job::Speed { address: to, .. } if to == address));
                // A stop goes ahead of the lights and turnouts that wait.
                let can_wait = |job: &Job| {
                    matches!(job, Job::Function { .. } | Job::Plain(Message::Switch { .. }))
                };
                let passed =
                    self.jobs.iter().rev().take_while(|job| step == 0 && can_wait(job)).count();
                let place = self.jobs.len() - passed;
                self.jobs.insert(place, Job::Speed { address, step });
                self.jobs.insert(place, Job::Direction { address, is_forward });
            }
            Order::Function { address, number, active } => {
                self.forget_if_behind(|job| matches!(job, Job::Function { address: to, number: n, .. } if (to, n) == (address, number)));
                self.jobs.push_back(Job::Function { address, number, active });
            }
            Order::Output { pulse: Pulse { number, output, .. }, activate } => {
                let message = Message::Switch { number, output, activate };
                self.last_switch = Some((message, TRIES - 1));
                self.queue(message);
            }
            Order::Power(true) => {
                self.forget_if_behind(|job| job == Job::Plain(Message::Track(Track::On)));
                self.queue(Message::Track(Track::On));
            }
            Order::Power(false) => self.jump_the_queue(Track::Off, exchange.now),
            Order::EmergencyStop => self.jump_the_queue(Track::Halted, exchange.now),
            Order::Part => {
                self.interrogation = None;
                self.jobs.extend(self.locomotives.values().filter_map(|locomotive| {
                    let status = locomotive.taken? & !USE | COMMON;
                    Some(Job::Plain(Message::SlotStatus { slot: locomotive.slot?, status }))
                }));
            }
        }
        self.send_next(exchange);
    }

    fn receive(&mut self, bytes: &[u8], exchange: &mut Exchange) {
        let mut lines = std::mem::take(&mut self.lines);
        lines.feed(bytes, |word, rest| {
            match (word, &mut self.open) {
                ("SENT", Some(open)) if rest.starts_with("OK") => open.awaits_sent = false,
                ("SENT", Some(_)) => self.retry(exchange),
                ("RECEIVE", _) => {
                    let Some(message) = bytes_in(rest).and_then(|bytes| Message::decode(&bytes))
                    else {
                        return;
                    };
                    exchange.news.push(News::Alive);
                    self.hear(message, &mut exchange.news);
                }
                _ => {}
            }
            self.open.take_if(|open| !open.awaits_sent && !open.awaits_slot);
        });
        self.lines = lines;
        self.send_next(exchange);
    }

    fn tick(&mut self, exchange: &mut Exchange) -> Option<Instant> {
        let now = exchange.now;
        if self.open.as_ref().is_some_and(|open| open.due <= now) {
            self.retry(exchange);
        }
        if self.refresh_at.is_some_and(|due| due <= now) {
            self.refresh_at = Some(now + REFRESH_EVERY);
            self.jobs.extend(self.locomotives.keys().map(|&address| Job::Refresh { address }));
        }
        self.interrogate(now);
        self.send_next(exchange);
        let dues = [
            self.open.as_ref().map(|open| open.due),
            self.refresh_at,
            self.interrogation.map(|(_, due)| due),
        ];
        dues.into_iter().flatten().min()
    }

    fn is_busy(&self) -> bool {
        self.open.is_some()
    }

    fn holds_an_output(&self) -> bool {
        self.last_switch.is_some_and(|(message, _)| {
            self.jobs.contains(&Job::Plain(message))
                || self.open.as_ref().is_some_and(|open| open.message == message)
        })
    }

    fn survey_time(&self) -> Duration {
        INTERROGATE_EVERY * u32::from(INTERROGATIONS)
    }

    fn reset(&mut self) {
        (self.lines, self.jobs, self.open, self.unheard) = Default::default();
        (self.last_switch, self.interrogation, self.refresh_at) = Default::default();
    }
}
