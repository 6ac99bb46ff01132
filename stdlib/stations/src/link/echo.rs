//! Telling what a handset did from the echo of what we did.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// An echo that has not come by now never will.
const PATIENCE: Duration = Duration::from_millis(1500);

/// One value in the station, such as a locomotive's speed.
pub(crate) struct Echo<T> {
    /// What the railway takes the value to be.
    pub believed: Option<T>,
    pub heard: Option<T>,
    awaited: VecDeque<(T, Instant)>,
}

impl<T> Default for Echo<T> {
    fn default() -> Self {
        Self { believed: None, heard: None, awaited: VecDeque::new() }
    }
}

impl<T: Copy + PartialEq> Echo<T> {
    pub fn send(&mut self, value: T, now: Instant) {
        self.expire(now);
        self.believed = Some(value);
        self.awaited.push_back((value, now + PATIENCE));
    }

    /// Says whether the railway must be told.
    pub fn hear(&mut self, value: T, now: Instant) -> bool {
        self.expire(now);
        let is_repeat = self.heard.replace(value) == Some(value);
        let place = self.awaited.iter().position(|&(sent, _)| sent == value);
        let is_echo = place.map(|place| self.awaited.drain(..=place)).is_some();
        // While an order is on its way, the station may still be saying what it said before.
        if (is_echo || is_repeat) && !self.awaited.is_empty() {
            return false;
        }
        self.believed.replace(value) != Some(value)
    }

    fn expire(&mut self, now: Instant) {
        while self.awaited.pop_front_if(|(_, deadline)| *deadline <= now).is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_sending(values: &[u8], now: Instant) -> Echo<u8> {
        let mut echo = Echo::default();
        echo.hear(0, now);
        values.iter().for_each(|&value| echo.send(value, now));
        echo
    }

    #[test]
    fn late_echoes_and_stale_reports_are_not_news() {
        let now = Instant::now();
        let mut echo = after_sending(&[10, 20], now);
        assert_eq!([0, 10, 10, 20, 20].map(|value| echo.hear(value, now)), [false; 5]);
        assert!(echo.hear(10, now));
    }

    #[test]
    fn a_handset_that_crosses_our_order_is_news_and_so_is_the_outcome() {
        let now = Instant::now();
        let mut echo = after_sending(&[10], now);
        assert_eq!([99, 10].map(|value| echo.hear(value, now)), [true, true]);
    }

    #[test]
    fn an_order_that_was_lost_shows_once_its_echo_is_overdue() {
        let now = Instant::now();
        assert!(after_sending(&[10], now).hear(0, now + PATIENCE));
    }
}
