//! Both ends of a protocol, joined in memory, for a fuzzer to interrupt.

use std::time::{Duration, Instant};

use railyard_layout::{LAST_FUNCTION, Layout, Millis, Scenario, StationId, TOP_STEP};

use crate::Dialect;
use crate::equipment::{Equipment, pulse};
use crate::link::mirror::Mirror;
use crate::server::{Emulation, Replies, Station};
use crate::wire::{Client, Exchange, News, Order, Pulse, Speed, output_of};

/// A client and the first station of a layout, with no socket, thread or real clock.
pub struct Loopback {
    dialect: Dialect,
    equipment: Equipment,
    pulses: Vec<Pulse>,
    client: Box<dyn Client>,
    exchange: Exchange,
    mirror: Mirror,
    emulation: Box<dyn Emulation>,
    station: Station,
    replies: Replies,
    now: Millis,
}

impl Loopback {
    pub fn new(dialect: Dialect, layout: Layout) -> Self {
        let equipment = Equipment::of(StationId(0), dialect, &layout);
        let both_outputs = |&decoder| {
            [true, false].map(|it| pulse(decoder, output_of(it), Pulse::USUAL_MILLIS, &layout))
        };
        Self {
            dialect,
            pulses: equipment.decoders.values().flat_map(both_outputs).flatten().collect(),
            client: dialect.client(&equipment),
            exchange: Exchange::at(Instant::now()),
            mirror: Mirror::of(&equipment),
            emulation: dialect.emulation(),
            station: Station::new(layout, Scenario::default(), StationId(0), dialect),
            replies: Replies::default(),
            now: 0,
            equipment,
        }
    }

    pub fn client_hears(&mut self, bytes: &[u8]) {
        self.client.receive(bytes, &mut self.exchange);
        for news in self.exchange.news.drain(..) {
            self.mirror.sift(news, self.exchange.now);
        }
    }

    pub fn station_hears(&mut self, bytes: &[u8]) {
        self.emulation.receive(bytes, &mut self.station, &mut self.replies);
    }

    /// Gives the client an order that a railway could give. Any three numbers choose one.
    pub fn order(&mut self, [kind, object, value]: [u8; 3]) {
        let addresses = self.equipment.locomotives.keys().copied();
        let address = addresses.cycle().nth(object.into());
        let pulse = self.pulses.iter().copied().cycle().nth(object.into());
        let (amount, flag) = (value >> 1, value & 1 == 1);
        let order = match (kind % 12, address, pulse) {
            (0..3, Some(address), _) => {
                let speed = Speed { step: amount.min(TOP_STEP), is_forward: flag };
                Order::Speed { address, speed }
            }
            (3, Some(address), _) => {
                Order::Function { address, number: amount % (LAST_FUNCTION + 1), active: flag }
            }
            (4, _, Some(pulse)) => Order::Output { pulse, activate: flag },
            (5, ..) => Order::Power(flag),
            (6, ..) => Order::EmergencyStop,
            (7, ..) => Order::Prepare,
            (8, ..) => Order::Survey,
            (9, ..) => Order::Greet,
            (10, ..) => Order::Part,
            _ => Order::KeepAlive,
        };
        self.mirror.note(order, self.exchange.now);
        self.client.order(order, &mut self.exchange);
    }

    /// Gives each end what the other has said, and then lets `time` pass.
    pub fn deliver(&mut self, time: Millis) {
        for bytes in std::mem::take(&mut self.exchange.writes) {
            self.station_hears(&bytes);
        }
        for (_, bytes) in std::mem::take(&mut self.replies).0 {
            self.client_hears(&bytes);
        }
        self.now += time;
        self.exchange.now += Duration::from_millis(time);
        self.client.tick(&mut self.exchange);
        self.station.run_until(self.now);
        for (sensor, occupied) in std::mem::take(&mut self.station.changes) {
            let message = self.emulation.announce(sensor, occupied, &self.station);
            message.into_iter().for_each(|message| self.replies.answer(message));
        }
    }

    /// Whether the station still answers a greeting, and the client still understands the answer.
    pub fn is_in_step(mut self) -> bool {
        let mut greeting = Exchange::at(self.exchange.now);
        self.dialect.client(&self.equipment).order(Order::Greet, &mut greeting);
        self.replies = Replies::default();
        greeting.writes.iter().for_each(|bytes| self.station_hears(bytes));
        let mut heard = Exchange::at(self.exchange.now);
        self.replies.0.iter().for_each(|(_, bytes)| self.client.receive(bytes, &mut heard));
        heard.news.contains(&News::Greeted)
    }
}
