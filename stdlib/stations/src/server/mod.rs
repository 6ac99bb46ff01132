//! A simulated layout behind a real protocol, for trying `--connect` without hardware.

mod network;
mod station;

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use railyard_layout::{Layout, Millis, Scenario, StationId, Write};

use crate::Dialect;
use crate::wire::Sensor;
use network::Peer;
pub(crate) use station::Station;

const MOST_CLIENTS: usize = 64;

/// A Z21 forgets a client that has been silent for this long, and so do we.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// A protocol, from the station's side. There is one for each client.
pub(crate) trait Emulation {
    fn greeting(&self) -> Option<Vec<u8>> {
        None
    }

    fn receive(&mut self, bytes: &[u8], station: &mut Station, replies: &mut Replies);

    fn announce(&self, sensor: Sensor, occupied: bool, station: &Station) -> Option<Vec<u8>>;

    /// Whether this client is told what others do.
    fn is_listening(&self) -> bool {
        true
    }
}

/// Messages in order, each with whether all clients get it.
#[derive(Default)]
pub(crate) struct Replies(pub Vec<(bool, Vec<u8>)>);

impl Replies {
    pub fn answer(&mut self, message: Vec<u8>) {
        self.0.push((false, message));
    }

    pub fn tell_all(&mut self, message: Vec<u8>) {
        self.0.push((true, message));
    }
}

pub struct ServerOptions {
    pub dialect: Dialect,
    pub address: SocketAddr,
    /// Which of the layout's stations it plays.
    pub station: StationId,
    /// Its clock starts when the first client comes, and its `end` stops the server.
    pub scenario: Scenario,
    pub mischief: Mischief,
    /// Gets each command that a client gives, as a line of the trace.
    pub log: Box<dyn FnMut(&str) + Send>,
}

/// Ways to be a worse station. Without them, the replies to one read go out joined together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mischief {
    /// Sends a stream byte by byte, and each record in a datagram of its own.
    pub splits: bool,
    /// Loses every so many datagrams, counting those that come and those that go.
    pub drops_every: Option<NonZero<u32>>,
    /// From this time on it obeys, but says nothing.
    pub silent_from: Option<Millis>,
}

/// It runs until it is dropped, or its scenario ends.
pub struct Server {
    address: SocketAddr,
    events: SyncSender<Event>,
    thread: Option<JoinHandle<()>>,
}

enum Event {
    Joined(SocketAddr, Peer),
    Received(SocketAddr, Vec<u8>),
    Left(SocketAddr),
    Mischief(Mischief),
    Write(Write),
    Say(Vec<u8>),
    HangUp,
    Quit,
}

impl Server {
    pub fn start(layout: Layout, options: ServerOptions) -> io::Result<Self> {
        let (events, inbox) = mpsc::sync_channel(256);
        let life = Arc::new(());
        let listen =
            if options.dialect == Dialect::Z21 { network::listen_udp } else { network::listen_tcp };
        let address = listen(options.address, events.clone(), Arc::downgrade(&life))?;
        let thread = std::thread::spawn(move || {
            let ServerOptions { dialect, station, scenario, mischief, log, .. } = options;
            let end = scenario.end;
            let station = Station::new(layout, scenario, station, dialect);
            let network =
                Network { clients: BTreeMap::new(), mischief, is_silent: false, datagrams: 0 };
            Service { dialect, station, network, log }.run(&inbox, end);
            drop(life);
        });
        Ok(Self { address, events, thread: Some(thread) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn set_mischief(&self, mischief: Mischief) {
        self.events.send(Event::Mischief(mischief)).ok();
    }

    /// Alters the simulated layout, as a scenario's step would.
    pub fn write(&self, write: Write) {
        self.events.send(Event::Write(write)).ok();
    }

    /// Sends these bytes to every client, whatever they are.
    pub fn say(&self, bytes: Vec<u8>) {
        self.events.send(Event::Say(bytes)).ok();
    }

    /// Drops every client.
    pub fn hang_up(&self) {
        self.events.send(Event::HangUp).ok();
    }

    /// Waits for the scenario's end, which may be for ever.
    pub fn wait(mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.events.send(Event::Quit).ok();
        self.thread.take().map(JoinHandle::join);
    }
}

struct Service {
    dialect: Dialect,
    station: Station,
    network: Network,
    log: Box<dyn FnMut(&str) + Send>,
}

struct Network {
    clients: BTreeMap<SocketAddr, Client>,
    mischief: Mischief,
    is_silent: bool,
    datagrams: u32,
}

struct Client {
    peer: Peer,
    emulation: Box<dyn Emulation>,
    heard_at: Instant,
}

impl Service {
    fn run(mut self, inbox: &Receiver<Event>, end: Option<Millis>) {
        let mut started_at: Option<Instant> = None;
        let mut patience = Duration::MAX;
        loop {
            let event = inbox.recv_timeout(patience).ok();
            if matches!(event, Some(Event::Joined(..))) {
                started_at.get_or_insert_with(Instant::now);
            }
            let now = started_at.map_or(0, |start| start.elapsed().as_millis() as Millis);
            if matches!(event, Some(Event::Quit)) || end.is_some_and(|end| now > end) {
                return;
            }
            self.network.is_silent =
                self.network.mischief.silent_from.is_some_and(|from| from <= now);
            self.catch_up(now);
            event.into_iter().for_each(|event| self.handle(event));
            let due = self.catch_up(now).into_iter().chain(end.map(|end| end + 1)).min();
            patience = due
                .filter(|_| started_at.is_some())
                .map_or(Duration::MAX, |due| Duration::from_millis(due - now));
        }
    }

    fn catch_up(&mut self, now: Millis) -> Option<Millis> {
        let due = self.station.run_until(now);
        self.station.log.drain(..).for_each(|line| (self.log)(&line));
        for (sensor, occupied) in std::mem::take(&mut self.station.changes) {
            self.network.send(|_, client| {
                let message = client.emulation.announce(sensor, occupied, &self.station);
                message.filter(|_| client.emulation.is_listening()).into_iter().collect()
            });
        }
        due
    }

    fn handle(&mut self, event: Event) {
        let network = &mut self.network;
        match event {
            Event::Joined(from, _) if network.clients.contains_key(&from) => {}
            Event::Joined(from, peer) => {
                network.clients.retain(|_, client| {
                    !client.sends_datagrams() || client.heard_at.elapsed() < LONGEST_SILENCE
                });
                if network.clients.len() < MOST_CLIENTS {
                    network.clients.insert(
                        from,
                        Client {
                            peer,
                            emulation: self.dialect.emulation(),
                            heard_at: Instant::now(),
                        },
                    );
                    network.send(|to, client| {
                        client.emulation.greeting().filter(|_| to == from).into_iter().collect()
                    });
                }
            }
            Event::Received(..)
                if self.dialect == Dialect::Z21
                    && network.mischief.drops(&mut network.datagrams) => {}
            Event::Received(from, bytes) => {
                let Some(client) = network.clients.get_mut(&from) else { return };
                let mut replies = Replies::default();
                client.heard_at = Instant::now();
                client.emulation.receive(&bytes, &mut self.station, &mut replies);
                network.send(|to, client| {
                    let is_for_it = |(is_for_all, _): &&(bool, _)| {
                        to == from || (*is_for_all && client.emulation.is_listening())
                    };
                    replies.0.iter().filter(is_for_it).map(|(_, message)| message.clone()).collect()
                });
            }
            Event::Left(from) => drop(network.clients.remove(&from)),
            Event::Mischief(mischief) => network.mischief = mischief,
            Event::Write(write) => drop(self.station.write(write)),
            Event::Say(bytes) => network.send(|_, _| vec![bytes.clone()]),
            Event::HangUp | Event::Quit => network.clients.clear(),
        }
    }
}

impl Network {
    fn send(&mut self, messages_for: impl Fn(SocketAddr, &Client) -> Vec<Vec<u8>>) {
        /// So many of the longest record still fit one Ethernet frame.
        const MOST_JOINED: usize = 64;
        if self.is_silent {
            return;
        }
        self.clients.retain(|&to, client| {
            let messages = messages_for(to, client);
            let pieces: Vec<Vec<u8>> = match (self.mischief.splits, client.sends_datagrams()) {
                (true, true) => messages,
                (true, false) => messages.concat().into_iter().map(|byte| vec![byte]).collect(),
                (false, _) => messages.chunks(MOST_JOINED).map(<[_]>::concat).collect(),
            };
            let mut kept = pieces.iter().filter(|_| {
                !(client.sends_datagrams() && self.mischief.drops(&mut self.datagrams))
            });
            kept.all(|piece| client.peer.send(piece).is_ok())
        });
    }
}

impl Client {
    fn sends_datagrams(&self) -> bool {
        matches!(self.peer, Peer::Datagrams(..))
    }
}

impl Mischief {
    fn drops(self, count: &mut u32) -> bool {
        *count = count.wrapping_add(1);
        self.drops_every.is_some_and(|every| *count % every == 0)
    }
}
