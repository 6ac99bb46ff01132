//! The links of one run: starting them, making the layout safe to move, and ending them.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use railyard_layout::*;

use super::Connection;
use crate::Dialect;
use crate::equipment::Equipment;
use crate::link::{Letter, Link, Notice, Safety};

/// Letters that may wait for one link. Beyond it a sender waits, which bounds a flood of input.
const INBOX_SIZE: usize = 1024;

/// What the stations need from the program that drives them. Any thread may call either.
pub struct Host {
    /// The [`Connection`] has something to report.
    pub wake: Box<dyn Fn() + Send + Sync>,
    /// Tells the user at once.
    pub warn: Box<dyn Fn(&str) + Send + Sync>,
    /// Where sound files are.
    pub folder: PathBuf,
}

/// Dropping it without [`Stations::close`] stops all trains.
pub struct Stations {
    safety: Safety,
    inboxes: Vec<mpsc::SyncSender<Letter>>,
    threads: Vec<JoinHandle<()>>,
    failure: Arc<Mutex<Option<String>>>,
}

impl Stations {
    /// Begins to connect to each station of a layout that has passed [`check`](super::check).
    /// The connection must [`prepare`](Connection::prepare) before it drives a railway.
    pub fn open(layout: &Layout, host: Host) -> (Self, Connection) {
        let host = Arc::new(host);
        let channels: Vec<_> =
            layout.stations.ids().map(|_| mpsc::sync_channel(INBOX_SIZE)).collect();
        let inboxes: Vec<_> = channels.iter().map(|(inbox, _)| inbox.clone()).collect();
        let safety = Safety::new(inboxes.clone());
        let mut stations = Self { safety, inboxes, threads: Vec::new(), failure: Arc::default() };
        let (notices, received) = mpsc::channel();
        let mut equipment = Table::default();
        for ((id, station), channel) in layout.stations.iter().zip(channels) {
            let Some(endpoint) = station.endpoint.clone() else {
                equipment.push(Equipment::none());
                continue;
            };
            equipment.push(Equipment::of(id, Dialect::of(&endpoint), layout));
            let title = format!("command station '{}' at {endpoint}", layout.name(id));
            let notify = stations.notifier(id, title, &host, notices.clone());
            let link =
                Link::new(id.index(), endpoint, &equipment[id], channel, stations.safety(), notify);
            stations.threads.push(std::thread::spawn(move || link.run()));
        }
        let inboxes = stations.inboxes.iter().cloned().collect();
        (stations, Connection::new(layout, equipment, inboxes, received, host))
    }

    fn notifier(
        &self,
        id: StationId,
        title: String,
        host: &Arc<Host>,
        notices: Sender<(StationId, Notice)>,
    ) -> Box<dyn Fn(Notice) + Send> {
        let (host, failure) = (host.clone(), self.failure.clone());
        // Writing to a terminal can block, and a link must not.
        let (alerts, to_tell): (_, Receiver<String>) = mpsc::channel();
        let teller = host.clone();
        let teller =
            std::thread::spawn(move || to_tell.into_iter().for_each(|alert| (teller.warn)(&alert)));
        let alerts = Alerts { queue: Some(alerts), teller: Some(teller) };
        Box::new(move |notice| {
            let notice = match notice {
                Notice::Alert(alert) => return alerts.send(format!("{title} {alert}")),
                Notice::Failed(cause) => {
                    let mut first = failure.lock().unwrap_or_else(PoisonError::into_inner);
                    Notice::Failed(first.get_or_insert(format!("{title} {cause}")).clone())
                }
                notice => notice,
            };
            notices.send((id, notice)).ok();
            (host.wake)();
        })
    }

    pub fn safety(&self) -> Safety {
        self.safety.clone()
    }

    /// Stops all trains, after the commands that have been sent so far. It does not wait.
    pub fn stop(&self) {
        for inbox in &self.inboxes {
            inbox.send(Letter::Stop).ok();
        }
    }

    /// Waits for every link to end: for queued accessories if all `went_well`, and for a lost
    /// station to be reached or given up. Gives the first failure of a link.
    pub fn close(mut self, went_well: bool) -> Result<(), String> {
        self.end(went_well);
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    fn end(&mut self, went_well: bool) {
        for inbox in self.inboxes.drain(..) {
            inbox.send(Letter::Close { went_well }).ok();
        }
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}

impl Drop for Stations {
    fn drop(&mut self) {
        self.end(false);
    }
}

/// One link's alerts. Dropping it waits until all have been told.
struct Alerts {
    queue: Option<Sender<String>>,
    teller: Option<JoinHandle<()>>,
}

impl Alerts {
    fn send(&self, alert: String) {
        self.queue.as_ref().map(|queue| queue.send(alert));
    }
}

impl Drop for Alerts {
    fn drop(&mut self) {
        self.queue = None;
        self.teller.take().map(JoinHandle::join);
    }
}
