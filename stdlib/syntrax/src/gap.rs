//! The gap closer: the shortest track from the finish to another rail, as words to add to the
//! program.
//!
//! Shortest is by length. Counting words would reward a snake of curves, which are longer than
//! straights.

use std::str::FromStr;

use pathfinding::directed::astar::astar;

use crate::collision::Fixtures;
use crate::{Cursor, Dialect, End, Entity, Piece, Point, Reason, Side, Track, Turn, is_name};

/// The search covers every track up to this long, in tiles.
pub const LONGEST: u32 = 500;

/// Lengths are whole numbers of this fraction of a tile, so that they can be ordered.
const PARTS_PER_TILE: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Counting from 1, in the order of the summary.
    OpenEnd(usize),
    /// A rail is met head-on if the end that it faces is open, and otherwise from behind.
    Rail(Cursor),
    Ref(String),
    Start,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    UnknownRef(#[from] Reason),
    #[error(
        "there is no open end number {wanted}: the track has {found}; --format summary lists them"
    )]
    NoSuchOpenEnd { wanted: usize, found: usize },
    #[error(
        "no track of up to {LONGEST} tiles joins the finish, the {finish}, to the {target}, \
         in this dialect and clear of signals, stops and poles"
    )]
    TooFar { finish: Cursor, target: Cursor },
}

/// Words that join the finish to `target` when added to the end of the program, and run with the
/// same options. Empty if the two are joined already.
pub fn close(track: &Track, target: &Target) -> Result<String, Failure> {
    let target = target.cursor_to_meet(track)?;
    let route = Search { track, fixtures: Fixtures::of(track), target }.shortest_route();
    let route = route.ok_or(Failure::TooFar { finish: track.finish, target })?;
    Ok(words(track, &route))
}

impl Target {
    /// The cursor that faces the end to be joined.
    fn cursor_to_meet(&self, track: &Track) -> Result<Cursor, Failure> {
        let rail = match self {
            &Target::OpenEnd(wanted) => {
                let missing =
                    || Failure::NoSuchOpenEnd { wanted, found: track.open_ends().count() };
                track.open_ends().nth(wanted.wrapping_sub(1)).ok_or_else(missing)?
            }
            Target::Rail(cursor) => *cursor,
            Target::Ref(name) => track.find_ref(name)?,
            Target::Start => track.start,
        };
        let is_met = |cursor: Cursor| track.finish.end() == cursor.end().mate();
        Ok(if track.is_open(rail.end()) || is_met(rail) { rail } else { rail.flipped() })
    }
}

/// `start`, a ref with or without its `@`, the number of an open end, or a cursor.
impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // PowerShell takes a bare `@name` for one of its own variables.
        let name = text.strip_prefix('@').unwrap_or(text);
        match text {
            "start" => Ok(Target::Start),
            _ if is_name(name) => Ok(Target::Ref(name.to_owned())),
            _ if text.contains(',') => text.parse().map(Target::Rail),
            _ => text.parse().map(Target::OpenEnd).map_err(|_| {
                "give a ref, the number of an open end, a rail such as 1,1,north, or the word start"
                    .to_owned()
            }),
        }
    }
}

struct Search<'track> {
    track: &'track Track,
    fixtures: Fixtures<'track>,
    target: Cursor,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stage {
    end: End,
    /// Whether the curve rule forbids the program to end here.
    must_go_on: bool,
}

impl Search<'_> {
    /// Each `s`, `l` or `r`, as the kind of piece that it lays.
    fn shortest_route(&self) -> Option<Vec<Piece>> {
        let goal = self.target.end().mate();
        // Driving on to a straight target satisfies the curve rule, and lays nothing new.
        let can_drive_on = self.target.piece == Piece::Straight;
        let (stages, length) = astar(
            &Stage { end: self.track.finish.end(), must_go_on: false },
            |stage| self.next_stages(stage.end),
            // This rounds down where rails round up, so it never overestimates.
            |stage| parts(goal.at - stage.end.at) as u32,
            |stage| stage.end == goal && (can_drive_on || !stage.must_go_on),
        )?;
        let words = stages.windows(2).map(|pair| {
            match pair[1].end.heading.number().wrapping_sub(pair[0].end.heading.number()) % 16 {
                0 => Piece::Straight,
                1..8 => Piece::Right,
                _ => Piece::Left,
            }
        });
        let drive_on = stages.last()?.must_go_on.then_some(Piece::Straight);
        (length <= LONGEST * PARTS_PER_TILE).then(|| words.chain(drive_on).collect())
    }

    fn next_stages(&self, from: End) -> impl Iterator<Item = (Stage, u32)> + use<> {
        let turn = |side| self.follow(from, self.track.dialect.pieces(side, Turn::Plain));
        [self.follow(from, [Piece::Straight]), turn(Side::Left), turn(Side::Right)]
            .into_iter()
            .flatten()
    }

    fn follow(&self, from: End, pieces: impl IntoIterator<Item = Piece>) -> Option<(Stage, u32)> {
        let first = Stage { end: from, must_go_on: false };
        pieces.into_iter().try_fold((first, 0), |(stage, length), piece| {
            let rail = stage.end.lay(piece);
            let end = rail.end();
            let must_go_on = piece != Piece::Straight && self.track.dialect == Dialect::Proposal;
            let length = length + parts(end.at - stage.end.at).ceil() as u32;
            let is_clear = || self.fixtures.overlapping(Entity::rail(rail)).next().is_none();
            (self.is_in_range(end.at) && is_clear()).then_some((Stage { end, must_go_on }, length))
        })
    }

    /// Whether a track that is short enough could pass through `point`. This bounds the search.
    fn is_in_range(&self, point: Point) -> bool {
        let ends = [self.track.finish, self.target].map(|cursor| cursor.end().at);
        ends.iter().map(|&end| (end - point).length()).sum::<f64>() <= f64::from(LONGEST)
    }
}

fn parts(way: Point) -> f64 {
    way.length() * f64::from(PARTS_PER_TILE)
}

fn words(track: &Track, route: &[Piece]) -> String {
    // An `x` would turn a program that names no dialect into a shipped one.
    let times = match track.dialect {
        Dialect::Shipped => 'x',
        Dialect::Proposal => '*',
    };
    let runs = route.chunk_by(|a, b| a == b).map(|run| {
        let word = if track.mirrored { run[0].mirrored() } else { run[0] }.word();
        if run.len() == 1 { word.to_owned() } else { format!("{word} {times} {}", run.len()) }
    });
    let lead_in = (track.ends_in_parallel && !route.is_empty()).then(|| "paralleloff".to_owned());
    lead_in.into_iter().chain(runs).collect::<Vec<_>>().join(" ")
}
