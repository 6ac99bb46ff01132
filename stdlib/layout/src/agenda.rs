//! Who is due when.

use std::collections::BTreeSet;

use crate::{Id, Millis, Table};

/// At most one appointment for each object. Equal times go in file order.
pub struct Agenda<I> {
    queue: BTreeSet<(Millis, I)>,
    times: Table<I, Option<Millis>>,
}

impl<I: Id> Agenda<I> {
    pub fn for_each_of<T>(objects: &Table<I, T>) -> Self {
        Self { queue: BTreeSet::new(), times: objects.map(|_| None) }
    }

    /// Makes, moves or cancels the appointment.
    pub fn set(&mut self, id: I, time: Option<Millis>) {
        let earlier = std::mem::replace(&mut self.times[id], time);
        if earlier == time {
            return;
        }
        if let Some(earlier) = earlier {
            self.queue.remove(&(earlier, id));
        }
        if let Some(time) = time {
            self.queue.insert((time, id));
        }
    }

    pub fn is_due(&self, id: I, now: Millis) -> bool {
        self.times[id].is_some_and(|time| time <= now)
    }

    pub fn next(&self) -> Option<Millis> {
        self.queue.first().map(|&(time, _)| time)
    }

    /// Takes the first appointment, if its time has come.
    pub fn take(&mut self, now: Millis) -> Option<I> {
        self.next().filter(|&time| time <= now)?;
        let (_, id) = self.queue.pop_first()?;
        self.times[id] = None;
        Some(id)
    }
}
