//! Why the railway refused, in words for the script's author.

use std::ops::RangeInclusive;

use railyard_source::LineColumn;

use crate::Position;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RailwayError {
    #[error("{value} is outside the range of {what}, which is {}", spell(.range))]
    OutOfRange { what: &'static str, value: i64, range: RangeInclusive<i64> },
    #[error("accessory '{accessory}' has no position {position}: it can be {known}")]
    NoSuchPosition { accessory: String, position: String, known: String },
    #[error("accessory '{accessory}' is locked for train '{train}', so it cannot be moved")]
    Locked { accessory: String, train: String },
    #[error("a direction is FORWARD or REVERSE, not {0}")]
    NotADirection(railyard_namespace::Symbol),
    #[error("the property '{property}' of '{object}' is read-only, or cannot take this value")]
    Unwritable { object: String, property: &'static str },
    #[error("variable '{0}' is read-only")]
    ReadOnly(String),
    #[error(
        "variable '{variable}' holds values of type {holds}, so it cannot take one of type {given}"
    )]
    WrongType { variable: String, holds: &'static str, given: &'static str },
    #[error("variable '{variable}' holds whole numbers, and {value} is not whole")]
    NotWhole { variable: String, value: f64 },
    #[error("{value} would overflow variable '{variable}', which holds whole numbers")]
    Overflow { variable: String, value: f64 },
    #[error("train '{0}' is not placed on the track")]
    Unplaced(String),
    #[error("train '{train}' must be idle to {action}, but {reason}")]
    NotIdle { train: String, action: &'static str, reason: &'static str },
    #[error("train '{train}' does not fit block '{block}' of route '{route}'")]
    TooLong { train: String, block: String, route: String },
    #[error("train '{train}' already has route '{route}'; add QUEUE to drive this one after it")]
    HasRoute { train: String, route: String },
    #[error(
        "route '{route}' starts in block '{start}', but train '{train}' {is} in block '{block}'"
    )]
    StartsElsewhere { route: String, start: String, train: String, is: &'static str, block: String },
    #[error("there is no route for train '{train}' from block '{from}' to block '{to}'")]
    NoRoute { train: String, from: String, to: String },
    #[error("only blocks, accessories and routes can be reserved, and '{0}' is none of those")]
    NotReservable(String),
    #[error("the layout has several command stations, so SWITCH must name one")]
    WhichStation,
    #[error("SWITCH cannot send {0}: use GREEN, STRAIGHT, ON, RED, DIVERGING or OFF")]
    NotAnOutput(Position),
    #[error("command station '{0}' is a DCC-EX, which cannot send MM")]
    DccOnly(String),
    #[error(
        "the accessoryOffset of '{station}' puts address {address} outside the station's range"
    )]
    OffsetOutOfRange { station: String, address: u16 },
    #[error("another {domain} is already named '{name}'")]
    NameTaken { domain: &'static str, name: String },
    #[error("{cause}")]
    InScenario { place: LineColumn, cause: Box<RailwayError> },
    /// The real railway is not as it should be.
    #[error("{0}")]
    Unsafe(String),
}

fn spell(range: &RangeInclusive<i64>) -> String {
    match (range.start(), range.end()) {
        (low, &i64::MAX) => format!("{low} or more"),
        (low, high) => format!("{low} to {high}"),
    }
}

pub(super) fn within<T: Copy + Into<i64> + TryFrom<i64>>(
    what: &'static str,
    value: i64,
    range: RangeInclusive<T>,
) -> Result<T, RailwayError> {
    let range = (*range.start()).into()..=(*range.end()).into();
    let checked = T::try_from(value).ok().filter(|_| range.contains(&value));
    checked.ok_or(RailwayError::OutOfRange { what, value, range })
}
