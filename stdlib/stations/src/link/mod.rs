//! The thread that serves one station. This file is its life; `pump` is its inner loop.
//!
//! Invariant: the thread waits only on its inbox, or on a transport for a second at most, and
//! looks at the [`Safety`] alarms each time it wakes. So nothing that a script, another station
//! or a stalled terminal does can keep it from stopping the trains.

mod echo;
pub(crate) mod mirror;
mod pulses;
mod pump;
mod safety;
mod transport;

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use railyard_layout::{AccessoryId, Endpoint};

use crate::Dialect;
use crate::equipment::Equipment;
use crate::wire::*;
use mirror::Mirror;
pub(crate) use pulses::Entry;
use pulses::Pulses;
pub use safety::Safety;
use transport::Transport;

const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const CONFIRM_WITHIN: Duration = Duration::from_secs(1);
const GREET_EVERY: Duration = Duration::from_secs(1);
const REOPEN_AFTER: Duration = Duration::from_millis(250);
const RECONNECT_FOR: Duration = Duration::from_secs(30);
/// Enough for an Arduino to restart, which opening its serial port makes it do.
const STOPS_FOR_EACH_CONNECTION: usize = 4;

/// What a link is sent.
pub(crate) enum Letter {
    Order(Order),
    Throw(Entry),
    /// Stop all, after the orders that came before.
    Stop,
    /// End the run. Accessories that are still queued are thrown first, if all went well.
    Close {
        went_well: bool,
    },
    Received {
        generation: u32,
        bytes: io::Result<Vec<u8>>,
    },
    Wake,
}

/// What a link sends back.
#[derive(Debug)]
pub(crate) enum Notice {
    News(News),
    /// The station has answered, and its feedbacks have had their time. Names those that did not.
    Ready(Vec<Sensor>),
    Thrown(AccessoryId),
    /// Why the link has failed. Every link is stopping its trains.
    Failed(String),
    /// What the user must see at once, whatever the scripts are doing.
    Alert(String),
}

pub(crate) struct Link {
    place: usize,
    endpoint: Endpoint,
    client: Box<dyn Client>,
    inbox: Receiver<Letter>,
    address: SyncSender<Letter>,
    notify: Box<dyn Fn(Notice) + Send>,
    safety: Safety,
    transport: Option<Transport>,
    generation: u32,
    mirror: Mirror,
    pulses: Pulses,
    /// Speeds that would have moved a train during somebody else's emergency stop.
    withheld: BTreeMap<u16, Speed>,
    heard_at: Instant,
    /// Absent until the station has answered, and again when it is lost.
    keep_alive_at: Option<Instant>,
    last_warning: Option<String>,
    is_greeted: bool,
    must_stop: bool,
    is_stopped: bool,
    is_power_cut: bool,
    is_closing: bool,
}

/// Why a link is down, as a clause.
type Lost = String;

impl Link {
    pub fn new(
        place: usize,
        endpoint: Endpoint,
        equipment: &Equipment,
        (address, inbox): (SyncSender<Letter>, Receiver<Letter>),
        safety: Safety,
        notify: Box<dyn Fn(Notice) + Send>,
    ) -> Self {
        Self {
            client: Dialect::of(&endpoint).client(equipment),
            place,
            endpoint,
            inbox,
            address,
            notify,
            safety,
            transport: None,
            generation: 0,
            mirror: Mirror::of(equipment),
            pulses: Pulses::default(),
            withheld: BTreeMap::new(),
            heard_at: Instant::now(),
            keep_alive_at: None,
            last_warning: None,
            is_greeted: false,
            must_stop: false,
            is_stopped: false,
            is_power_cut: false,
            is_closing: false,
        }
    }

    pub fn run(mut self) {
        if let Err(cause) = self.start() {
            self.fail(format!("cannot be used: {cause}"));
        } else if let Err(cause) = self.serve() {
            self.fail(format!("is lost: {cause}"));
            self.alert("is lost, and TRAINS MAY STILL BE MOVING: stop them by hand. Trying for 30 seconds to reach it");
            let is_stopped = self.recover();
            self.alert(match is_stopped {
                true => "answers again, and its trains have been stopped",
                false => "could not be reached, and TRAINS MAY STILL BE MOVING",
            });
        }
        self.safety.stop().answer(self.place);
        self.safety.power_cut().answer(self.place);
    }

    fn fail(&self, failure: String) {
        self.safety.doubt_stop();
        self.safety.trip();
        (self.notify)(Notice::Failed(failure));
    }

    fn alert(&self, alert: &str) {
        (self.notify)(Notice::Alert(alert.to_owned()));
    }

    fn is_ending(&self) -> bool {
        self.must_stop || self.is_closing || self.safety.is_tripped()
    }

    fn start(&mut self) -> Result<(), Lost> {
        let deadline = Instant::now() + ANSWER_WITHIN;
        let mut cause = None;
        while !self.is_greeted && !self.is_ending() {
            if Instant::now() >= deadline {
                let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
                return Err(format!(
                    "it did not answer within {} seconds{cause}",
                    ANSWER_WITHIN.as_secs()
                ));
            }
            match self.greet() {
                Err(lost) if self.is_greeted || self.heard_at > deadline - ANSWER_WITHIN => {
                    return Err(lost);
                }
                Err(lost) => {
                    cause = Some(lost);
                    self.hang_up()?;
                }
                Ok(()) => cause = None,
            }
        }
        if self.is_ending() {
            return Ok(());
        }
        self.keep_alive_at = Some(Instant::now() + pump::KEEP_ALIVE_EVERY);
        self.send(Order::Prepare)?;
        self.pump_until(None, |link| !link.client.is_busy() || link.is_ending())?;
        if !self.mirror.unheard.is_empty() {
            self.send(Order::Survey)?;
        }
        let is_known =
            |link: &Self| link.mirror.unheard.is_empty() && link.mirror.track.heard.is_some();
        self.pump_until(Some(self.client.survey_time()), |link| {
            is_known(link) || link.is_ending()
        })?;
        (self.notify)(Notice::Ready(self.mirror.unheard.iter().copied().collect()));
        Ok(())
    }

    fn greet(&mut self) -> Result<(), Lost> {
        self.open()?;
        self.send(Order::Greet)?;
        self.pump_until(Some(GREET_EVERY), |link| link.is_greeted || link.is_ending())
    }

    fn serve(&mut self) -> Result<(), Lost> {
        if self.transport.is_none() {
            return Ok(());
        }
        let is_done =
            |link: &Self| link.is_closing && (link.pulses.is_idle() || link.safety.is_tripped());
        let is_stop_due =
            |link: &Self| !link.is_stopped && (link.must_stop || link.safety.is_tripped());
        loop {
            self.pump_until(None, |link| is_stop_due(link) || is_done(link))?;
            if !is_stop_due(self) {
                break;
            }
            self.send_stop()?;
            self.await_stop()?;
            self.insist_on_stop()?;
            self.safety.stop().answer(self.place);
        }
        if let Some(deactivate) = self.pulses.cut_short() {
            self.send(deactivate)?;
        }
        self.flush()?;
        self.send(Order::Part)?;
        self.flush()
    }

    /// The emergency stop, then step 0 so that nothing leaps away when it is lifted.
    fn send_stop(&mut self) -> Result<(), Lost> {
        self.is_stopped = true;
        let steps = self.mirror.begin_stop();
        let mut orders =
            [Order::EmergencyStop].into_iter().chain(steps).chain(self.pulses.cut_short());
        orders.try_for_each(|order| self.send(order))
    }

    fn await_stop(&mut self) -> Result<(), Lost> {
        self.pump_until(Some(CONFIRM_WITHIN), |link| {
            link.mirror.is_stop_confirmed() && !link.client.is_busy()
        })
    }

    fn insist_on_stop(&mut self) -> Result<(), Lost> {
        if !self.mirror.is_stop_confirmed() {
            self.safety.doubt_stop();
            self.send(Order::Power(false))?;
            self.alert("did not confirm the stop, so its track power is being switched off. If it cannot hear that either, TRAINS MAY STILL BE MOVING");
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Lost> {
        self.pump_until(Some(CONFIRM_WITHIN), |link| !link.client.is_busy())
    }

    /// Tries to get a stop through, and says whether it did. It never resumes.
    fn recover(&mut self) -> bool {
        let deadline = Instant::now() + RECONNECT_FOR;
        self.keep_alive_at = None;
        // A station that has gone quiet may still be listening.
        self.client.reset();
        self.send_stop().ok();
        self.safety.stop().answer(self.place);
        while Instant::now() < deadline {
            if self.hang_up().is_ok() && self.stop_afresh(deadline) == Ok(true) {
                return true;
            }
        }
        false
    }

    fn stop_afresh(&mut self, deadline: Instant) -> Result<bool, Lost> {
        self.open()?;
        for _ in (0..STOPS_FOR_EACH_CONNECTION).take_while(|_| Instant::now() < deadline) {
            let asked_at = Instant::now();
            self.client.reset();
            self.send_stop()?;
            self.send(Order::KeepAlive)?;
            self.pump_until(Some(CONFIRM_WITHIN), |link| link.heard_at > asked_at)?;
            if self.heard_at > asked_at {
                self.await_stop()?;
                self.insist_on_stop()?;
                self.send(Order::Part)?;
                return self.flush().map(|()| true);
            }
        }
        Ok(false)
    }

    fn open(&mut self) -> Result<(), Lost> {
        if self.transport.is_none() {
            self.generation += 1;
            let opened = Transport::open(&self.endpoint, self.generation, self.address.clone());
            self.transport = Some(opened.map_err(|error| error.to_string())?);
        }
        Ok(())
    }

    fn hang_up(&mut self) -> Result<(), Lost> {
        self.transport = None;
        self.client.reset();
        self.pump_until(Some(REOPEN_AFTER), |_| false)
    }
}
