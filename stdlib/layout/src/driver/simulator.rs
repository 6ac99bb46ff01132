//! Trains without inertia, on exact arithmetic.
//!
//! A *mark* is a place where a head reaches the start of a section or the end of its block, or
//! a tail reaches the end of a section or block. Between marks nothing happens, so each moving
//! train has one appointment, for its next mark, and the clock jumps from one to the next.

use super::odometer::{Micrometres, Odometer, block_length, micrometres};
use super::{Command, Driver, Report};
use crate::agenda::Agenda;
use crate::{FeedbackId, Layout, Millis, State, Table, TrainId};

pub struct Simulator {
    /// Each odometer's limit is its train's next mark.
    odometers: Table<TrainId, Option<Odometer>>,
    marks: Agenda<TrainId>,
}

impl Simulator {
    pub fn new(layout: &Layout) -> Self {
        Self { odometers: layout.trains.map(|_| None), marks: Agenda::for_each_of(&layout.trains) }
    }
}

impl Driver for Simulator {
    /// The state already shows all that a command does to a simulated railway.
    fn send(&mut self, _: Command, _: &State, _: &mut Vec<Report>) {}

    fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>) {
        let is_new = self.odometers[train].is_none();
        let odometer = self.odometers[train].get_or_insert_with(|| Odometer::placed(train, state));
        odometer.catch_up(train, state);
        if odometer.turn(train, state) || is_new {
            report_standing(train, odometer.head, state, reports);
        } else if self.marks.is_due(train, state.now) && !state.trains[train].is_at_end {
            // It has run up to its mark, so it stays due whatever its speed is now.
            return;
        }
        odometer.limit = next_mark(train, odometer.head, state);
        self.marks.set(train, odometer.arrival_at(odometer.limit));
    }

    fn next_due(&mut self) -> Option<Millis> {
        self.marks.next()
    }

    fn report(&mut self, state: &State, reports: &mut Vec<Report>) {
        let Some(train) = self.marks.take(state.now) else { return };
        let Some(odometer) = &mut self.odometers[train] else { return };
        odometer.catch_up(train, state);
        let head = odometer.head;
        for_each_stretch(train, state, |stretch| match stretch.feedback {
            Some(feedback) if head == stretch.reached_at || head == stretch.cleared_at => {
                reports.push(Report::Covers { train, feedback, covers: head < stretch.cleared_at });
            }
            None if head == stretch.cleared_at => reports.push(Report::Left(train)),
            _ => {}
        });
        if head < block_length(train, state) {
            return;
        }
        let Some(link) = state.way_on(train) else { return reports.push(Report::AtEnd(train)) };
        reports.push(Report::Entered { train, link });
        odometer.head = 0;
        let block = &state.layout.blocks[state.layout.links[link].beyond(odometer.direction)];
        if let Some(first) = block.sections_along(odometer.direction).next() {
            reports.push(Report::Covers { train, feedback: first.feedback, covers: true });
        }
    }

    fn head(&self, train: TrainId, now: Millis) -> f64 {
        self.odometers[train].map_or(0.0, |odometer| odometer.millimetres_at(now))
    }
}

/// A section, or else the whole block behind. The train is on it while its head is from
/// `reached_at` up to `cleared_at`. Whatever lies behind the head's block counts as 0.
struct Stretch {
    feedback: Option<FeedbackId>,
    reached_at: Micrometres,
    cleared_at: Micrometres,
}

/// A train is shorter than any block that it enters, so it is in two at most.
fn for_each_stretch(train: TrainId, state: &State, mut visit: impl FnMut(Stretch)) {
    let length = micrometres(state.layout.trains[train].length);
    for (blocks_back, block) in state.trains[train].blocks().enumerate() {
        let block = &state.layout.blocks[block];
        let behind = if blocks_back == 0 { 0 } else { micrometres(block.length) };
        for section in block.sections_along(state.direction(train)) {
            visit(Stretch {
                feedback: Some(section.feedback),
                reached_at: micrometres(section.start).saturating_sub(behind),
                cleared_at: (micrometres(section.end) + length).saturating_sub(behind),
            });
        }
        if blocks_back > 0 {
            visit(Stretch { feedback: None, reached_at: 0, cleared_at: length });
        }
    }
}

fn next_mark(train: TrainId, head: Micrometres, state: &State) -> Micrometres {
    let mut next = block_length(train, state);
    for_each_stretch(train, state, |stretch| {
        let mark = if head < stretch.reached_at { stretch.reached_at } else { stretch.cleared_at };
        if head < mark {
            next = next.min(mark);
        }
    });
    next
}

/// Says afresh what a train covers, when it has been placed or turned.
fn report_standing(train: TrainId, head: Micrometres, state: &State, reports: &mut Vec<Report>) {
    for_each_stretch(train, state, |stretch| {
        let covers = (stretch.reached_at..stretch.cleared_at).contains(&head);
        reports.extend(stretch.feedback.map(|feedback| Report::Covers { train, feedback, covers }));
    });
    if head == block_length(train, state) {
        reports.push(Report::AtEnd(train));
    }
}
