//! What a word asks of the train.

use crate::named::named_enum;
use crate::{Piece, Side, Signal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Straight,
    Turn(Side, Turn),
    Flip,
    Mark,
    Reset,
    Push(Stack),
    Pop(Stack),
    /// `ref @name`
    SetRef(&'a str),
    /// `sref @name`
    SetRefFromStack(&'a str),
    /// `@name`
    GoToRef(&'a str),
    /// On the left, and on the right.
    Signals(Option<Signal>, Option<Signal>),
    Stop(Side),
    /// With its distance from the track.
    Pole(Side, u16),
    /// With the distance between the tracks, which is even.
    Parallel(Side, u16),
    ParallelOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// `l` and `r`
    Plain,
    Degrees45,
    Degrees90,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stack {
    /// Of `push` and `pop`. A reset empties it.
    Push,
    /// Of `rpush` and `rpop`.
    Rail,
}

named_enum! {
    /// Which of two meanings the turns have, and whether the curve rule holds.
    #[derive(Default)]
    Dialect {
        Shipped = "shipped",
        #[default]
        Proposal = "proposal",
    }
}

impl Command<'_> {
    /// With left and right swapped.
    #[must_use]
    pub fn mirrored(self) -> Self {
        match self {
            Command::Turn(side, turn) => Command::Turn(side.other(), turn),
            Command::Signals(left, right) => Command::Signals(right, left),
            Command::Stop(side) => Command::Stop(side.other()),
            Command::Pole(side, distance) => Command::Pole(side.other(), distance),
            Command::Parallel(side, distance) => Command::Parallel(side.other(), distance),
            sideless => sideless,
        }
    }

    /// Whether a second track could follow it.
    pub(crate) fn suits_parallel_track(self) -> bool {
        use Command::*;
        match self {
            Turn(_, turn) => turn == self::Turn::Degrees90,
            Flip | Reset | Pop(_) | GoToRef(_) | Parallel(..) => false,
            _ => true,
        }
    }
}

impl Dialect {
    /// The rails that a turn lays.
    pub fn pieces(self, side: Side, turn: Turn) -> impl Iterator<Item = Piece> {
        const C: bool = true;
        const S: bool = false;
        let curves: &[bool] = match (self, turn) {
            (Dialect::Shipped, Turn::Plain) => &[C],
            (Dialect::Shipped, Turn::Degrees45) | (Dialect::Proposal, Turn::Plain) => &[C, C],
            (Dialect::Shipped, Turn::Degrees90) => &[C, C, C, C],
            (Dialect::Proposal, Turn::Degrees45) => &[C, C, S],
            (Dialect::Proposal, Turn::Degrees90) => &[C, C, S, C, C, S],
        };
        curves.iter().map(move |&is_curve| if is_curve { side.curve() } else { Piece::Straight })
    }
}
