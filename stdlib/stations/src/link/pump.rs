//! A link's inner loop: letters, timers and bytes.

use std::time::{Duration, Instant};

use super::pulses::{LONGEST_QUEUE, Step};
use super::{Letter, Link, Lost, Notice};
use crate::wire::*;

pub(super) const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(3);

impl Link {
    /// Serves the station until `is_done`, or for `patience` if that is sooner.
    pub(super) fn pump_until(
        &mut self,
        patience: Option<Duration>,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<(), Lost> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        loop {
            let due = self.do_what_is_due()?;
            let now = Instant::now();
            if is_done(self) || deadline.is_some_and(|deadline| deadline <= now) {
                return Ok(());
            }
            let wake_at = due.into_iter().chain(deadline).min().unwrap_or(now + KEEP_ALIVE_EVERY);
            if let Ok(letter) = self.inbox.recv_timeout(wake_at.saturating_duration_since(now)) {
                self.read(letter)?;
            }
        }
    }

    /// Gives the time at which there is more to do.
    fn do_what_is_due(&mut self) -> Result<Option<Instant>, Lost> {
        let now = Instant::now();
        if self.transport.is_none() {
            return Ok(None);
        }
        if self.safety.power_cut().is_raised() {
            if !std::mem::replace(&mut self.is_power_cut, true) {
                self.send(Order::Power(false))?;
            }
            if !self.client.is_busy() {
                self.safety.power_cut().answer(self.place);
            }
        }
        let lost_at = self.keep_alive_at.map(|_| self.heard_at + LONGEST_SILENCE);
        if lost_at.is_some_and(|lost_at| lost_at <= now) {
            return Err(format!("it has been silent for {} seconds", LONGEST_SILENCE.as_secs()));
        }
        if self.keep_alive_at.is_some_and(|due| due <= now) {
            self.keep_alive_at = Some(now + KEEP_ALIVE_EVERY);
            self.send(Order::KeepAlive)?;
        }
        self.exchange(|client, exchange| client.tick(exchange))?;
        let pulse_due = self.pulse(now)?;
        let client_due = self.exchange(|client, exchange| client.tick(exchange))?;
        Ok([lost_at, self.keep_alive_at, pulse_due, client_due].into_iter().flatten().min())
    }

    fn pulse(&mut self, now: Instant) -> Result<Option<Instant>, Lost> {
        // After a stop, the queue goes on only if the run turns out to have ended well.
        let is_paused = self.safety.is_tripped() || (self.is_stopped && !self.is_closing);
        while !is_paused && !self.client.holds_an_output() {
            match self.pulses.step(now) {
                Step::Send(order) => self.send(order)?,
                Step::Thrown(accessory) => (self.notify)(Notice::Thrown(accessory)),
                Step::Wait(until) => return Ok(until),
            }
        }
        Ok(None)
    }

    fn read(&mut self, letter: Letter) -> Result<(), Lost> {
        match letter {
            Letter::Order(_) | Letter::Throw(_) if self.must_stop || self.safety.is_tripped() => {}
            Letter::Order(order) => self.obey(order)?,
            Letter::Throw(_) if self.pulses.queue.len() >= LONGEST_QUEUE => {
                self.fail("is given accessory commands faster than it can pulse them".to_owned());
            }
            Letter::Throw(entry) => self.pulses.queue.push_back(entry),
            Letter::Stop => self.must_stop = true,
            Letter::Close { went_well } => {
                self.is_closing = true;
                if !went_well {
                    self.must_stop = true;
                    self.pulses.queue.clear();
                }
            }
            Letter::Received { generation, bytes } => {
                if self
                    .transport
                    .as_ref()
                    .is_some_and(|transport| transport.generation == generation)
                {
                    let bytes = bytes.map_err(|error| error.to_string())?;
                    self.exchange(|client, exchange| client.receive(&bytes, exchange))?;
                }
            }
            Letter::Wake => {}
        }
        Ok(())
    }

    fn obey(&mut self, order: Order) -> Result<(), Lost> {
        let track = self.mirror.track.believed;
        if let Order::Speed { address, speed } = order {
            self.withheld.remove(&address);
            if speed.step > 0 && track == Some(Track::Halted) {
                self.withheld.insert(address, speed);
                return Ok(());
            }
        }
        self.send(order)?;
        self.resume_from(track)
    }

    /// Catches up if the track has just come back on.
    fn resume_from(&mut self, before: Option<Track>) -> Result<(), Lost> {
        if self.mirror.track.believed != Some(Track::On)
            || self.must_stop
            || self.safety.is_tripped()
        {
            return Ok(());
        }
        if before == Some(Track::Off) {
            self.send(Order::Survey)?;
        }
        let mut withheld = std::mem::take(&mut self.withheld).into_iter();
        withheld.try_for_each(|(address, speed)| self.send(Order::Speed { address, speed }))
    }

    pub(super) fn send(&mut self, order: Order) -> Result<(), Lost> {
        self.mirror.note(order, Instant::now());
        self.exchange(|client, exchange| client.order(order, exchange))
    }

    fn exchange<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Client, &mut Exchange) -> T,
    ) -> Result<T, Lost> {
        let mut exchange = Exchange::at(Instant::now());
        let result = call(&mut *self.client, &mut exchange);
        if let Some(transport) = &self.transport {
            let mut writes = exchange.writes.iter();
            writes
                .try_for_each(|bytes| transport.write(bytes))
                .map_err(|error| error.to_string())?;
        }
        exchange.news.into_iter().try_for_each(|news| self.hear(news, exchange.now))?;
        Ok(result)
    }

    fn hear(&mut self, news: News, now: Instant) -> Result<(), Lost> {
        let track = self.mirror.track.believed;
        match news {
            News::Alive => self.heard_at = now,
            News::Greeted => self.is_greeted = true,
            News::Unusable(cause) => return Err(cause),
            News::Warning(ref text)
                if self.last_warning.replace(text.clone()).as_ref() == Some(text) => {}
            news => {
                if let Some(news) = self.mirror.sift(news, now) {
                    (self.notify)(Notice::News(news));
                    self.resume_from(track)?;
                }
            }
        }
        Ok(())
    }
}
