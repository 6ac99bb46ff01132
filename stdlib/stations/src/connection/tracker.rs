//! Where real trains are, from what the detectors say.
//!
//! Invariant: only a feedback moves a train into a block or out of one. The estimate between
//! feedbacks decides just two things: when to stop at a block's end, and when a train is overdue.

use railyard_layout::*;

/// Wheels bounce, so a feedback counts as free only after this much quiet.
const QUIET: Millis = 500;

/// A train is overdue after this many times the estimate, and then the grace.
const OVERDUE_FACTOR: u64 = 3;
const GRACE: Millis = 5000;

/// How long a train that was told to stop may still be rolling.
const COASTING: Millis = 5000;

pub(crate) struct Tracker {
    occupied: Table<FeedbackId, bool>,
    going_free: Agenda<FeedbackId>,
    watches: Table<TrainId, Option<Watch>>,
    due: Agenda<TrainId>,
}

struct Watch {
    odometer: Odometer,
    /// How many sections of its block the head is known to have reached.
    reached: usize,
    /// How far the estimate has run since the last feedback, and how far it is to the next.
    run: Micrometres,
    expected: Micrometres,
    /// Time spent moving after the estimate ran out.
    late: Millis,
    rolling_until: Millis,
}

impl Tracker {
    pub fn new(layout: &Layout) -> Self {
        Self {
            occupied: layout.feedbacks.map(|_| false),
            going_free: Agenda::for_each_of(&layout.feedbacks),
            watches: layout.trains.map(|_| None),
            due: Agenda::for_each_of(&layout.trains),
        }
    }

    /// Takes a reading from before the run, when there is nothing to wait out or explain.
    pub fn survey(&mut self, feedback: FeedbackId, occupied: bool) {
        self.occupied[feedback] = occupied;
    }

    pub fn occupied_feedbacks(&self) -> impl Iterator<Item = FeedbackId> {
        self.occupied.ids().filter(|&feedback| self.occupied[feedback])
    }

    pub fn senses_in(&self, block: &Block) -> bool {
        block.sections.iter().any(|section| self.occupied[section.feedback])
    }

    pub fn head(&self, train: TrainId, now: Millis) -> f64 {
        self.watches[train].as_ref().map_or(0.0, |watch| watch.odometer.millimetres_at(now))
    }

    pub fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>) {
        let is_new = self.watches[train].is_none();
        let watch = self.watches[train].get_or_insert_with(|| Watch::placed(train, state));
        watch.catch_up(train, state);
        if watch.odometer.turn(train, state) || is_new {
            let occupied = sections(train, state)
                .zip(1..)
                .filter(|(section, _)| self.occupied[section.feedback]);
            let mut foremost = None;
            for (section, reached) in occupied {
                reports.push(Report::Covers { train, feedback: section.feedback, covers: true });
                foremost = Some((section, reached));
            }
            // With nothing sensed it may be anywhere, and the far end is the safe guess.
            let (head, reached) = foremost.map_or(
                (Micrometres::MAX, sections(train, state).count()),
                |(section, reached)| {
                    (
                        watch
                            .odometer
                            .head
                            .clamp(micrometres(section.start), micrometres(section.end)),
                        reached,
                    )
                },
            );
            watch.fix(head, reached, train, state);
            if watch.stopping_place(train, state).is_some_and(|place| place <= watch.odometer.head)
            {
                reports.push(Report::AtEnd(train));
            }
        }
        let at_end = watch.stopping_place(train, state).filter(|_| !state.trains[train].is_at_end);
        let at_end = at_end.and_then(|place| watch.odometer.arrival_at(place));
        self.due.set(train, at_end.into_iter().chain(watch.overdue_at(state.now)).min());
    }

    pub fn next_due(&self) -> Option<Millis> {
        self.due.next().into_iter().chain(self.going_free.next()).min()
    }

    pub fn report(&mut self, state: &State, reports: &mut Vec<Report>) {
        if let Some(train) = self.due.take(state.now) {
            let Some(watch) = &mut self.watches[train] else { return };
            watch.catch_up(train, state);
            reports.push(match watch.late {
                GRACE.. => fault(train, state, "is overdue at its next feedback"),
                _ => Report::AtEnd(train),
            });
        } else if let Some(feedback) = self.going_free.take(state.now) {
            self.free(feedback, state, reports);
        }
    }

    /// Takes a detector's report.
    pub fn sense(
        &mut self,
        feedback: FeedbackId,
        occupied: bool,
        state: &State,
        reports: &mut Vec<Report>,
    ) {
        if !state.stations[state.layout.feedbacks[feedback].station].power {
            return;
        }
        if occupied {
            self.going_free.set(feedback, None);
            if !std::mem::replace(&mut self.occupied[feedback], true) {
                reports.push(Report::Detects { feedback, occupied });
                self.explain(feedback, state, reports);
            }
        } else if self.occupied[feedback] && !self.going_free.is_due(feedback, Millis::MAX) {
            self.going_free.set(feedback, Some(state.now + QUIET));
        }
    }

    /// Detectors of current go free a moment before the station says that the power is off.
    pub fn lose_power(&mut self, station: StationId, layout: &Layout) {
        for (feedback, _) in layout.feedbacks.iter().filter(|(_, it)| it.station == station) {
            self.going_free.set(feedback, None);
        }
    }

    /// Finds the train, if any, that has made a feedback occupied.
    fn explain(&mut self, feedback: FeedbackId, state: &State, reports: &mut Vec<Report>) {
        let Some(block) = state.layout.feedbacks[feedback].block else { return };
        let inside = state.blocks[block].train;
        let arrival = self.arrival(feedback, block, state);
        match arrival.filter(|_| inside.is_none_or(|train| !self.is_rolling(train, state))) {
            Some((train, link)) if is_expected_over(link, train, state) => {
                reports.extend([
                    Report::Entered { train, link },
                    Report::Covers { train, feedback, covers: true },
                ]);
                self.report_left(train, state.trains[train].blocks(), state, reports);
                self.watches[train].iter_mut().for_each(|watch| watch.enter(train, block, state));
            }
            Some((train, _)) => {
                let overrun = format!(
                    "has overrun into block '{}', which it has not claimed",
                    state.layout.name(block)
                );
                reports.push(fault(train, state, &overrun));
            }
            None => {
                let Some((train, watch)) =
                    inside.and_then(|train| Some((train, self.watches[train].as_mut()?)))
                else {
                    return;
                };
                reports.push(Report::Covers { train, feedback, covers: true });
                let mut ahead = sections(train, state).zip(1..).skip(watch.reached);
                if let Some((section, reached)) =
                    ahead.find(|(section, _)| section.feedback == feedback)
                {
                    watch.catch_up(train, state);
                    watch.fix(micrometres(section.start), reached, train, state);
                }
            }
        }
    }

    /// The train that may just have run into `block` and onto `feedback`. One that has claimed
    /// the block comes first.
    fn arrival(
        &self,
        feedback: FeedbackId,
        block: BlockId,
        state: &State,
    ) -> Option<(TrainId, LinkId)> {
        let track = &state.layout.blocks[block];
        let is_first = |&&direction: &&Direction| {
            track.sections_along(direction).next().is_some_and(|first| first.feedback == feedback)
        };
        let ways_in = Direction::ALL.iter().filter(is_first).flat_map(|&direction| {
            track.links_at(direction.opposite()).iter().map(move |&link| (link, direction))
        });
        let arrivals = ways_in.filter_map(|(link, direction)| {
            let before = state.layout.links[link].beyond(direction.opposite());
            let train = state.blocks[before].train?;
            let is_coming = state.trains[train].block() == Some(before)
                && state.direction(train) == direction
                && (state.lies_right(link) || state.trains[train].is_at_end)
                && self.is_rolling(train, state)
                && self.watches[train].as_ref()?.may_be_in_last_section(train, state);
            is_coming.then_some((train, link))
        });
        arrivals.max_by_key(|&(train, link)| {
            (state.trains[train].claim == Some(link), state.lies_right(link))
        })
    }

    fn is_rolling(&self, train: TrainId, state: &State) -> bool {
        state.velocity(train) > 0
            || self.watches[train].as_ref().is_some_and(|watch| state.now < watch.rolling_until)
    }

    fn free(&mut self, feedback: FeedbackId, state: &State, reports: &mut Vec<Report>) {
        self.occupied[feedback] = false;
        let covered_by = state.feedbacks[feedback].train;
        reports.push(Report::Detects { feedback, occupied: false });
        reports.extend(covered_by.map(|train| Report::Covers { train, feedback, covers: false }));
        let Some(block) = state.layout.feedbacks[feedback].block else { return };
        let Some(train) = state.blocks[block].train else { return };
        self.report_left(train, state.trains[train].blocks().skip(1), state, reports);
        let is_gone = state.trains[train].block() == Some(block)
            && !self.senses_in(&state.layout.blocks[block]);
        if is_gone && state.velocity(train) > 0 {
            reports.push(fault(
                train,
                state,
                "is no longer sensed there, and has not entered the next block",
            ));
        }
    }

    /// Reports each of the blocks `behind` the head that is wholly free, from the tail forwards.
    fn report_left(
        &self,
        train: TrainId,
        behind: impl DoubleEndedIterator<Item = BlockId>,
        state: &State,
        reports: &mut Vec<Report>,
    ) {
        let left = behind.rev().take_while(|&block| !self.senses_in(&state.layout.blocks[block]));
        reports.extend(left.map(|_| Report::Left(train)));
    }
}

impl Watch {
    fn placed(train: TrainId, state: &State) -> Self {
        Self {
            odometer: Odometer::placed(train, state),
            reached: 0,
            run: 0,
            expected: 0,
            late: 0,
            rolling_until: 0,
        }
    }

    fn catch_up(&mut self, train: TrainId, state: &State) {
        let (velocity, elapsed) = (self.odometer.velocity, state.now - self.odometer.since);
        if velocity > 0 {
            self.late += elapsed.saturating_sub(self.time_allowed());
            self.run = self.run.saturating_add(velocity.saturating_mul(elapsed));
            self.rolling_until = state.now + COASTING;
        }
        self.odometer.catch_up(train, state);
    }

    /// For a moving train: how much longer until the grace begins.
    fn time_allowed(&self) -> Millis {
        (self.expected * OVERDUE_FACTOR).saturating_sub(self.run).div_ceil(self.odometer.velocity)
    }

    fn overdue_at(&self, now: Millis) -> Option<Millis> {
        (self.odometer.velocity > 0)
            .then(|| now + self.time_allowed() + GRACE.saturating_sub(self.late))
    }

    fn enter(&mut self, train: TrainId, block: BlockId, state: &State) {
        self.catch_up(train, state);
        self.fix_in(&state.layout.blocks[block], 0, 1);
    }

    fn fix(&mut self, head: Micrometres, reached: usize, train: TrainId, state: &State) {
        if let Some(block) = state.trains[train].block() {
            self.fix_in(&state.layout.blocks[block], head, reached);
        }
    }

    /// Corrects the estimate, which then goes no further than the next section's start.
    fn fix_in(&mut self, block: &Block, head: Micrometres, reached: usize) {
        let next = block.sections_along(self.odometer.direction).nth(reached);
        let limit = micrometres(next.map_or(block.length, |section| section.start));
        (self.odometer.head, self.odometer.limit) = (head.min(limit), limit);
        (self.reached, self.run, self.expected, self.late) =
            (reached, 0, limit.saturating_sub(head), 0);
    }

    /// Where the block's end is taken to be, once its last feedback has reported.
    fn stopping_place(&self, train: TrainId, state: &State) -> Option<Micrometres> {
        let margin = state.layout.stations[state.layout.station_of(train)].stop_margin;
        let is_in_last = sections(train, state).nth(self.reached).is_none();
        is_in_last.then(|| self.odometer.limit.saturating_sub(micrometres(margin)))
    }

    /// True as well if the last section's detector should have reported by now, and has not.
    fn may_be_in_last_section(&self, train: TrainId, state: &State) -> bool {
        let unfixed = self.odometer.velocity.saturating_mul(state.now - self.odometer.since);
        let estimate =
            (self.odometer.limit - self.expected).saturating_add(self.run).saturating_add(unfixed);
        sections(train, state).last().is_none_or(|last| micrometres(last.start) <= estimate)
    }
}

/// A train without a route claims nothing, but may be driven by hand over a clear link.
fn is_expected_over(link: LinkId, train: TrainId, state: &State) -> bool {
    let is_driven = state.trains[train].wanted_speed > 0;
    state.trains[train].claim == Some(link) || (is_driven && state.way_on(train) == Some(link))
}

/// Those of the head's block, in the train's direction.
fn sections(train: TrainId, state: &State) -> impl Iterator<Item = Section> {
    let block = state.trains[train].block().map(|block| &state.layout.blocks[block]);
    block.into_iter().flat_map(move |block| block.sections_along(state.direction(train)))
}

fn fault(train: TrainId, state: &State, what: &str) -> Report {
    let block = state.trains[train].block().map_or("", |block| state.layout.name(block));
    Report::Fault(format!("train '{}' in block '{block}' {what}", state.layout.name(train)))
}

#[cfg(test)]
mod tests;
