//! Places and directions. x grows to the east and y to the south, in tiles.

use std::ops::{Add, Mul, Sub};
use std::str::FromStr;

use serde::Deserialize;

use crate::named::{Named, named_enum};

/// One of sixteen directions, numbered clockwise from north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heading(u8);

const NAMES_AND_INITIALS: [(&str, &str); 16] = [
    ("north", "n"),
    ("north-northeast", "nne"),
    ("northeast", "ne"),
    ("east-northeast", "ene"),
    ("east", "e"),
    ("east-southeast", "ese"),
    ("southeast", "se"),
    ("south-southeast", "sse"),
    ("south", "s"),
    ("south-southwest", "ssw"),
    ("southwest", "sw"),
    ("west-southwest", "wsw"),
    ("west", "w"),
    ("west-northwest", "wnw"),
    ("northwest", "nw"),
    ("north-northwest", "nnw"),
];

impl Heading {
    pub const NORTH: Heading = Heading(0);

    pub fn all() -> impl Iterator<Item = Heading> {
        (0..16).map(Heading)
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn name(self) -> &'static str {
        NAMES_AND_INITIALS[usize::from(self.0)].0
    }

    /// Clockwise, by sixteenths of a circle.
    #[must_use]
    pub fn turned(self, sixteenths: i8) -> Heading {
        Heading(self.0.wrapping_add_signed(sixteenths) % 16)
    }

    #[must_use]
    pub fn opposite(self) -> Heading {
        self.turned(8)
    }

    /// North, east, south or west.
    pub fn is_cardinal(self) -> bool {
        self.0.is_multiple_of(4)
    }
}

/// A name with or without its hyphen, initials, or a number.
impl FromStr for Heading {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fold = |text: &str| text.replace(['-', ' '], "").to_ascii_lowercase();
        let folded = fold(text);
        let matches = |heading: &Heading| {
            let (name, initials) = NAMES_AND_INITIALS[usize::from(heading.0)];
            folded == fold(name) || folded == initials || text.parse() == Ok(heading.0)
        };
        Heading::all().find(matches).ok_or_else(|| {
            format!(
                "'{text}' is no heading; use a name such as north-northeast, \
                 initials such as nne, or a number from 0 to 15"
            )
        })
    }
}

named_enum! {
    /// The way a rail bends, for a train that drives along it.
    Piece {
        Straight = "straight",
        Left = "left",
        Right = "right",
    }
}

impl Piece {
    /// How far it turns the train clockwise, in sixteenths of a circle.
    pub fn turn(self) -> i8 {
        match self {
            Piece::Straight => 0,
            Piece::Left => -1,
            Piece::Right => 1,
        }
    }

    #[must_use]
    pub fn mirrored(self) -> Piece {
        match self {
            Piece::Straight => Piece::Straight,
            Piece::Left => Piece::Right,
            Piece::Right => Piece::Left,
        }
    }

    /// The move that lays it, in the shipped dialect.
    pub fn word(self) -> &'static str {
        &self.name()[..1]
    }

    pub fn noun(self) -> &'static str {
        match self {
            Piece::Straight => "straight",
            Piece::Left => "left curve",
            Piece::Right => "right curve",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    #[must_use]
    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }

    pub fn curve(self) -> Piece {
        match self {
            Side::Left => Piece::Left,
            Side::Right => Piece::Right,
        }
    }

    /// The heading at a right angle to `heading`, on this side.
    pub fn abeam(self, heading: Heading) -> Heading {
        heading.turned(4 * self.curve().turn())
    }
}

/// A corner of the tile grid, or the way from one to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub fn length(self) -> f64 {
        (self.x as f64).hypot(self.y as f64)
    }
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<i64> for Point {
    type Output = Point;

    fn mul(self, factor: i64) -> Point {
        Point { x: self.x * factor, y: self.y * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_has_four_spellings() {
        for text in ["west-northwest", "westnorthwest", "WNW", "13"] {
            assert_eq!(text.parse(), Ok(Heading(13)));
        }
        for text in ["16", "-1", "", "up"] {
            assert!(text.parse::<Heading>().is_err(), "{text}");
        }
    }
}
