//! Where the train stands.

use std::fmt;
use std::str::FromStr;

use crate::geometry::{self, NextRail};
use crate::{Entity, Heading, Named, Piece, Point};

/// A rail, and the end of it that the train faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    /// The rail's position, as the game reports it.
    pub at: Point,
    /// The way out of the faced end.
    pub heading: Heading,
    /// The way the rail bends towards the faced end.
    pub piece: Piece,
}

/// The end of a rail, and the way out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    pub at: Point,
    pub heading: Heading,
}

impl Cursor {
    /// How far from the origin a run may start. A word moves the train some thousand tiles at
    /// most, so from here it would take years of running to overflow 64 bits.
    pub const FARTHEST: i64 = 1_000_000_000_000_000;

    /// The cursor at `at`, or one tile on in each coordinate that is off the game's grid.
    pub fn snapped(at: Point, heading: Heading, piece: Piece) -> Result<Cursor, String> {
        if at.x.unsigned_abs().max(at.y.unsigned_abs()) > Self::FARTHEST as u64 {
            return Err(format!("x and y must each be within {} of zero", Self::FARTHEST));
        }
        let cursor = Cursor { at, heading, piece };
        let rail = cursor.rail();
        let shape = geometry::rail_shape(rail.rail, rail.direction);
        let off = at - shape.expect("every rail has a shape").parity;
        Ok(Cursor { at: at + Point { x: off.x & 1, y: off.y & 1 }, ..cursor })
    }

    pub fn end(self) -> End {
        let rail = self.rail();
        End { at: self.at - rail.at + rail.end, heading: self.heading }
    }

    /// The same rail, facing its other end. On a curve that is not a half turn.
    #[must_use]
    pub fn flipped(self) -> Cursor {
        Cursor { heading: self.entry_heading().opposite(), piece: self.piece.mirrored(), ..self }
    }

    pub(crate) fn rail(self) -> &'static NextRail {
        geometry::next_rail(self.entry_heading(), self.piece)
    }

    fn entry_heading(self) -> Heading {
        self.heading.turned(-self.piece.turn())
    }

    #[cfg(test)]
    pub(crate) fn every_shape() -> impl Iterator<Item = Cursor> {
        let at = Point { x: 0, y: 0 };
        Heading::all().flat_map(move |heading| {
            Piece::ALL.iter().map(move |&piece| Cursor::snapped(at, heading, piece).unwrap())
        })
    }
}

impl End {
    /// The cursor after laying `piece` here.
    pub fn lay(self, piece: Piece) -> Cursor {
        let at = self.at + geometry::next_rail(self.heading, piece).at;
        Cursor { at, heading: self.heading.turned(piece.turn()), piece }
    }

    /// The end that a rail must have to join this one.
    #[must_use]
    pub fn mate(self) -> End {
        End { heading: self.heading.opposite(), ..self }
    }
}

impl Default for Cursor {
    fn default() -> Self {
        Cursor { at: Point { x: 1, y: 1 }, heading: Heading::NORTH, piece: Piece::Straight }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Entity::rail(*self).fmt(f)
    }
}

/// `X,Y,DIRECTION[,PIECE]`, snapped to the grid.
impl FromStr for Cursor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<_> = text.split(',').map(str::trim).collect();
        let (x, y, heading, piece) = match parts[..] {
            [x, y, heading] => (x, y, heading, Piece::Straight),
            [x, y, heading, piece] => (x, y, heading, piece.parse()?),
            _ => return Err("give x, y and a heading with commas between, as in 1,1,north".into()),
        };
        let whole = |text: &str| {
            text.parse().map_err(|_| format!("'{text}' is not a whole number of up to 15 digits"))
        };
        Cursor::snapped(Point { x: whole(x)?, y: whole(y)? }, heading.parse()?, piece)
    }
}

impl FromStr for Piece {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Piece::named(&text.to_ascii_lowercase())
            .ok_or_else(|| format!("'{text}' is no piece; use straight, left or right"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        text.parse().map(|cursor: Cursor| cursor.to_string())
    }

    #[test]
    fn a_start_is_snapped_towards_the_south_east() {
        assert_eq!(read("0,0,north").unwrap(), "straight at 1, 1 heading north");
        assert_eq!(read("-10, -3, ne").unwrap(), "straight at -10, -2 heading northeast");
        assert_eq!(read("1,1,0,left").unwrap(), "left curve at 1, 2 heading north");
    }

    #[test]
    fn a_bad_start_says_which_part_is_wrong() {
        assert!(read("1,1").unwrap_err().contains("a heading"));
        assert!(read("1.5,1,n").unwrap_err().contains("'1.5' is not a whole number"));
        assert!(read("1,1,n,bent").unwrap_err().contains("'bent' is no piece"));
        assert!(read("-9223372036854775808,1,n").unwrap_err().contains("within"));
    }

    #[test]
    fn a_new_rail_joins_the_end_that_it_was_laid_at() {
        for cursor in Cursor::every_shape() {
            assert_eq!(cursor.flipped().flipped(), cursor);
            for &piece in Piece::ALL {
                assert_eq!(cursor.end().lay(piece).flipped().end(), cursor.end().mate());
            }
        }
    }
}
