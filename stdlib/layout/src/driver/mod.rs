//! The narrow waist between the railway and what moves the trains: commands out, reports in.
//!
//! The railway knows which blocks a train is in. Where it is within them is the driver's business.

mod odometer;
mod simulator;
mod trace;

pub use odometer::{Micrometres, Odometer, micrometres};
pub use simulator::Simulator;

use crate::id::*;
use crate::{Decoder, Direction, Millis, Output, Position, State};

/// Reports that a driver adds during a change become part of that change.
pub trait Driver {
    fn send(&mut self, command: Command, state: &State, reports: &mut Vec<Report>);

    /// The train has been placed, or its speed, direction, block or power may have changed.
    fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>);

    /// When there will be something to report.
    fn next_due(&mut self) -> Option<Millis>;

    /// Gives the first thing that is due, as the reports of one change. A new railway also asks
    /// once, for how things stand.
    fn report(&mut self, state: &State, reports: &mut Vec<Report>);

    /// How far the train's head is into its block, in millimetres along its direction.
    fn head(&self, train: TrainId, now: Millis) -> f64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Speed {
        locomotive: LocomotiveId,
        step: u8,
        direction: Direction,
    },
    Function {
        locomotive: LocomotiveId,
        number: u8,
        active: bool,
    },
    Accessory {
        accessory: AccessoryId,
        position: Position,
    },
    Switch {
        decoder: Decoder,
        output: Output,
    },
    Power {
        station: StationId,
        on: bool,
    },
    Sound(SoundId),
    /// Stops every locomotive. It is the last command of a run.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// A train began or ceased to cover a feedback's section.
    Covers {
        train: TrainId,
        feedback: FeedbackId,
        covers: bool,
    },
    /// The head is at the end of its block.
    AtEnd(TrainId),
    /// The head has crossed the link.
    Entered {
        train: TrainId,
        link: LinkId,
    },
    /// The tail has left the hindmost block.
    Left(TrainId),
    /// A detector senses something, be it a train or not.
    Detects {
        feedback: FeedbackId,
        occupied: bool,
    },
    /// An accessory's decoder commands have been queued, or their pulses are over.
    Throwing {
        accessory: AccessoryId,
        is_over: bool,
    },
    /// Somebody else moved the accessory, perhaps to no position that it is known to have.
    Moved {
        accessory: AccessoryId,
        position: Option<Position>,
    },
    /// Somebody else set a speed, a function or the power, with a handset for example.
    Overheard(Command),
    /// Somebody else pressed the station's emergency stop.
    Halted(StationId),
    Warning(String),
    /// It is not safe to go on.
    Fault(String),
}
