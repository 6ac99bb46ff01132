//! The timers that are set, in the order in which they go off.
//!
//! Scripts wait for round times, so many timers share one. Each time has a queue, to which a new
//! timer nearly always goes last.
//!
//! Invariant: a queue is sorted, and neither starts nor ends with a cancelled timer.

use std::collections::{BTreeMap, VecDeque};

use super::timers::{Alarm, TimerId};

const MOST_SPARE_QUEUES: usize = 64;

#[derive(Default)]
pub(super) struct Agenda {
    by_time: BTreeMap<u64, Queue>,
    spare: Vec<Queue>,
}

#[derive(Default)]
struct Queue {
    /// A cancelled one has no alarm.
    timers: VecDeque<(TimerId, Option<Alarm>)>,
    cancelled: usize,
}

impl Agenda {
    pub(super) fn add(&mut self, id: TimerId, alarm: Alarm) {
        let queue =
            self.by_time.entry(id.due).or_insert_with(|| self.spare.pop().unwrap_or_default());
        let timers = &mut queue.timers;
        if timers.capacity() == 0 {
            timers.reserve_exact(1);
        }
        match timers.back() {
            Some((last, _)) if *last > id => {
                timers.insert(timers.partition_point(|(it, _)| *it < id), (id, Some(alarm)))
            }
            _ => timers.push_back((id, Some(alarm))),
        }
    }

    pub(super) fn first(&self) -> Option<TimerId> {
        Some(self.by_time.first_key_value()?.1.timers.front()?.0)
    }

    pub(super) fn remove(&mut self, id: TimerId) -> Option<Alarm> {
        let queue = match self.by_time.first_entry()? {
            first if *first.key() == id.due => first.into_mut(),
            _ => self.by_time.get_mut(&id.due)?,
        };
        let timers = &mut queue.timers;
        let at = if timers.front()?.0 == id {
            0
        } else {
            timers.binary_search_by_key(&id, |it| it.0).ok()?
        };
        let alarm = timers[at].1.take()?;
        queue.cancelled += 1;
        while timers
            .pop_front_if(|it| it.1.is_none())
            .or_else(|| timers.pop_back_if(|it| it.1.is_none()))
            .is_some()
        {
            queue.cancelled -= 1;
        }
        if queue.cancelled > timers.len() / 2 {
            timers.retain(|(_, alarm)| alarm.is_some());
            queue.cancelled = 0;
        }
        if timers.is_empty() {
            let is_wanted = self.spare.len() < MOST_SPARE_QUEUES && timers.capacity() <= 1024;
            self.spare.extend(self.by_time.remove(&id.due).filter(|_| is_wanted));
        }
        Some(alarm)
    }
}
