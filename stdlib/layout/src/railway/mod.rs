//! The model: who holds what, who goes where, and what each change did.
//!
//! Invariant: a block holds one train at most, and a locked accessory does not move. Both follow
//! from one rule, that a train crosses only a link that was clear for it ([`State::obstacle`]).
//!
//! Every public method that alters the railway is one *change*: it checks, applies, runs the
//! dispatcher, and notes what differs. If it gives an error it has altered nothing. The work is
//! in proportion to what the change touches, never to the size of the layout.

mod booking;
mod change;
mod clearance;
mod dispatcher;
mod driving;
mod error;
mod journal;
mod namespace;
#[cfg(test)]
mod random_tests;
mod reports;
mod state;
mod write;

pub use change::{Change, Event};
pub use clearance::Obstacle;
pub use error::RailwayError;
pub use namespace::Reading;
pub use railyard_namespace::{Event as EventKind, Property};
pub use state::*;
pub use write::Write;

use crate::agenda::Agenda;
use crate::id::*;
use crate::{Accessory, AccessoryKind, Action, Block, Command, Driver, Label, Layout, Millis};
use crate::{Report, Scenario, ScriptStep, Simulator};
use dispatcher::Worklist;
use journal::Journal;

/// Reads as its [`State`].
pub struct Railway {
    state: State,
    driver: Box<dyn Driver>,
    scenario: Scenario,
    steps_taken: usize,
    expiries: Agenda<TimerId>,
    worklist: Worklist,
    journal: Journal,
    change: Change,
    /// Kept between changes for its memory alone.
    reports: Vec<Report>,
    fault: Option<String>,
}

impl std::ops::Deref for Railway {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Railway {
    pub fn simulated(layout: Layout, scenario: Scenario) -> Self {
        let simulator = Simulator::new(&layout);
        Self::new(layout, scenario, Box::new(simulator))
    }

    pub fn new(layout: Layout, scenario: Scenario, driver: Box<dyn Driver>) -> Self {
        let mut railway = Self {
            expiries: Agenda::for_each_of(&layout.timers),
            state: State::new(layout),
            driver,
            scenario,
            steps_taken: 0,
            worklist: Worklist::default(),
            journal: Journal::default(),
            change: Change::default(),
            reports: Vec::new(),
            fault: None,
        };
        for timer in railway.layout.timers.ids() {
            railway.set_running(timer, railway.layout.timers[timer].starts_running, 0);
        }
        railway.ask_driver(|driver, state, reports| driver.report(state, reports));
        for train in railway.layout.trains.ids() {
            railway.follow(train);
            railway.state.trains[train].last_feedback = None;
            railway.change.clear();
        }
        // How things stand at first is no news.
        railway.settle();
        railway.change.clear();
        railway
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The clock never goes back.
    pub fn set_clock(&mut self, now: Millis) {
        self.state.now = self.state.now.max(now);
    }

    /// When a train, a scenario step or a timer is next due.
    pub fn next_due(&mut self) -> Option<Millis> {
        let step = self.scenario.steps.get(self.steps_taken).map(|step| step.at);
        [self.driver.next_due(), step, self.expiries.next()].into_iter().flatten().min()
    }

    /// Moves the clock to the first item that is due, and makes that one change. Of equals,
    /// trains go first, then scenario steps, then timers.
    pub fn advance(&mut self) -> Result<(), RailwayError> {
        let Some(due) = self.next_due() else { return Ok(()) };
        self.set_clock(due);
        if self.driver.next_due().is_some_and(|time| time <= due) {
            self.ask_driver(|driver, state, reports| driver.report(state, reports));
            self.settle();
            return self.fault.take().map_or(Ok(()), |fault| Err(RailwayError::Unsafe(fault)));
        }
        if self.scenario.steps.get(self.steps_taken).is_some_and(|step| step.at == due) {
            return self.take_step();
        }
        if let Some(timer) = self.expiries.take(due) {
            self.expire(timer, due);
            self.settle();
        }
        Ok(())
    }

    fn take_step(&mut self) -> Result<(), RailwayError> {
        let step = self.scenario.steps[self.steps_taken].clone();
        self.steps_taken += 1;
        match step.action {
            Action::Write(write) => self.write(write).map_err(|cause| {
                RailwayError::InScenario { place: step.place, cause: Box::new(cause) }
            })?,
            Action::Script(step) => {
                if matches!(step, ScriptStep::Enable { .. }) {
                    self.settle();
                }
                self.change.script = Some(step);
            }
        }
        Ok(())
    }

    /// Puts into `change` all that has happened since the last call, and reuses its memory.
    pub fn take_change(&mut self, change: &mut Change) {
        change.clear();
        std::mem::swap(&mut self.change, change);
    }

    /// A change that holds every station's `onConnected`.
    pub fn announce_stations(&mut self) {
        for station in self.layout.stations.ids() {
            self.change.fire(station, EventKind::StationConnected, None);
        }
        self.settle();
    }

    /// A change to something that the railway does not keep, such as whether a script is enabled.
    pub fn change_nothing(&mut self) {
        self.settle();
    }

    /// Starts a sound. This is a command, but not a change.
    pub fn play(&mut self, sound: SoundId) {
        self.send(Command::Sound(sound));
    }

    /// Ends the run: stops everything if it `failed`, or if anything still moves.
    pub fn finish(&mut self, failed: bool) {
        if failed || self.locomotives.values().any(|locomotive| locomotive.step > 0) {
            self.send(Command::Stop);
        }
    }

    /// How far the train's head is into its block, in millimetres along its direction.
    pub fn head(&self, train: TrainId) -> f64 {
        self.driver.head(train, self.now)
    }

    /// Adds an accessory that has no decoder. A signal made so shows any text.
    pub fn add_accessory(
        &mut self,
        name: &str,
        kind: AccessoryKind,
    ) -> Result<AccessoryId, RailwayError> {
        self.add_name(Domain::Accessory, name)?;
        let accessory = Accessory::usual(kind, Vec::new());
        self.state.accessories.push(AccessoryState::new(&accessory));
        Ok(self.state.layout.accessories.push(accessory))
    }

    /// Adds a block that no track leads to.
    pub fn add_block(&mut self, name: &str) -> Result<BlockId, RailwayError> {
        self.add_name(Domain::Block, name)?;
        let block = Block::plain(0);
        self.state.blocks.push(BlockState::new(&block));
        Ok(self.state.layout.blocks.push(block))
    }

    fn add_name(&mut self, domain: Domain, name: &str) -> Result<(), RailwayError> {
        let names = self.state.layout.names_mut(domain);
        if names.named(name).is_some() {
            return Err(RailwayError::NameTaken { domain: domain.name(), name: name.to_owned() });
        }
        names.list(Label::new(name));
        Ok(())
    }

    /// Completes a change.
    fn settle(&mut self) {
        self.dispatch();
        self.journal.close(&self.state, &mut self.change);
        self.change.is_change = true;
    }

    fn send(&mut self, command: Command) {
        self.change.commands.push(command);
        self.ask_driver(|driver, state, reports| driver.send(command, state, reports));
    }

    fn follow(&mut self, train: TrainId) {
        if self.trains[train].is_placed() {
            self.ask_driver(|driver, state, reports| driver.follow(train, state, reports));
        }
    }

    fn ask_driver(&mut self, ask: impl FnOnce(&mut dyn Driver, &State, &mut Vec<Report>)) {
        ask(&mut *self.driver, &self.state, &mut self.reports);
        if !self.reports.is_empty() {
            let mut reports = std::mem::take(&mut self.reports);
            reports.drain(..).for_each(|report| self.apply(report));
            self.reports = reports;
        }
    }
}
