//! Why the train would not do as it was told.

use crate::{Cursor, Origin};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    /// The word at fault, which is not always the one that was running.
    pub origin: Origin,
    pub reason: Reason,
}

/// Each message says what to try, and needs no sight of the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(
        "empty stack: there is nothing to go back to; put a push before this, with no reset between"
    )]
    EmptyPushStack,
    #[error("empty stack: there is nothing to go back to; put an rpush before this rpop")]
    EmptyRailStack,
    #[error("unknown ref '{name}'; {}", match .near {
        Some(near) => format!("did you mean '{near}'?"),
        None => format!("set it first with 'ref @{name}', or load it with --load-refs"),
    })]
    UnknownRef { name: String, near: Option<String> },
    #[error(
        "a train stop needs a straight that heads north, east, south or west, \
         but the train is on the {0}"
    )]
    NoRoomForStop(Cursor),
    #[error("the proposal dialect cannot start on a curve; give --start a straight")]
    StartsOnCurve,
    #[error("the proposal dialect cannot reset straight after a curve; lay an s before the reset")]
    ResetsAfterCurve,
    #[error("the proposal dialect cannot end on a curve; lay an s after this turn")]
    EndsOnCurve,
    #[error(
        "parallel track must start heading north, east, south or west, \
         but the train is on the {0}"
    )]
    ParallelAtAnAngle(Cursor),
    #[error(
        "while parallel track is on, the train can only move by s, l90 and r90; \
         put paralleloff before this word"
    )]
    NotWhileParallel,
    #[error("parallel track is not on, so paralleloff has nothing to end")]
    ParallelIsOff,
}

impl Reason {
    /// Whether the shipped dialect would have allowed it.
    pub fn is_curve_rule(&self) -> bool {
        matches!(self, Reason::StartsOnCurve | Reason::ResetsAfterCurve | Reason::EndsOnCurve)
    }

    pub(crate) fn at(self, origin: Origin) -> Refusal {
        Refusal { origin, reason: self }
    }
}
