//! The train: it obeys one command at a time, and lays track as it goes.

use std::iter::repeat_n;

use crate::geometry::next_rail;
use crate::{
    Command, Cursor, Dialect, End, Entity, Origin, Piece, Pole, Reason, Refs, Refusal, Side, Stack,
    Track, Turn,
};

/// What an entity costs in the list, with room for the list to double and for the indexes that
/// warnings and formats build afterwards.
const BYTES_PER_ENTITY: usize = 128;
/// Likewise for an entry on a stack or among the refs.
const BYTES_PER_CURSOR: usize = 2 * size_of::<Cursor>();

/// The ref that receives the end of a parallel track.
const PARALLEL_REF: &str = "p";

pub struct Builder {
    /// Its `finish` is the cursor.
    track: Track,
    pole: Pole,
    mark: Cursor,
    stacks: [Vec<Cursor>; 2],
    parallel: Option<SecondTrack>,
    /// The word that laid the last rail, if that was a curve.
    last_curve: Option<Origin>,
    rails_driven: u64,
    has_turned: bool,
}

/// What is settled before the first word.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub dialect: Dialect,
    pub start: Cursor,
    pub mirror: bool,
    pub pole: Pole,
    pub refs: Refs,
}

#[derive(Clone, Copy)]
struct SecondTrack {
    cursor: Cursor,
    side: Side,
    distance: u16,
}

impl Builder {
    pub fn new(settings: Settings, first_word: Origin) -> Result<Builder, Refusal> {
        if settings.dialect == Dialect::Proposal && settings.start.piece != Piece::Straight {
            return Err(Reason::StartsOnCurve.at(first_word));
        }
        Ok(Builder {
            pole: settings.pole,
            mark: settings.start,
            track: Track::new(settings),
            stacks: Default::default(),
            parallel: None,
            last_curve: None,
            rails_driven: 0,
            has_turned: false,
        })
    }

    /// A refused command changes nothing.
    pub fn obey(&mut self, command: Command<'_>, origin: Origin) -> Result<(), Refusal> {
        let command = if self.track.mirrored { command.mirrored() } else { command };
        self.perform(command, origin).map_err(|reason| reason.at(origin))
    }

    pub fn finish(mut self) -> Result<Track, Refusal> {
        if let Some(origin) = self.curve_rule_breach() {
            return Err(Reason::EndsOnCurve.at(origin));
        }
        self.track.ends_in_parallel = self.end_parallel().is_ok();
        Ok(self.track)
    }

    /// The track so far.
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// Duplicates included: it measures work.
    pub fn rails_driven(&self) -> u64 {
        self.rails_driven
    }

    /// Whether the dialect has made a difference to the track.
    pub fn has_turned(&self) -> bool {
        self.has_turned
    }

    pub fn bytes_held(&self) -> usize {
        let cursors = self.stacks.iter().map(Vec::capacity).sum::<usize>() + self.track.refs.len();
        self.track.len() * BYTES_PER_ENTITY + cursors * BYTES_PER_CURSOR
    }

    fn perform(&mut self, command: Command<'_>, origin: Origin) -> Result<(), Reason> {
        if self.parallel.is_some() && !command.suits_parallel_track() {
            return Err(Reason::NotWhileParallel);
        }
        let cursor = self.track.finish;
        match command {
            Command::Straight => self.drive(origin, |_| [Piece::Straight]),
            Command::Turn(side, turn) => self.turn(side, turn, origin),
            Command::Flip => self.track.finish = cursor.flipped(),
            Command::Mark => self.mark = cursor,
            Command::Reset => self.reset()?,
            Command::Push(stack) => self.stacks[stack as usize].push(cursor),
            Command::Pop(stack) => {
                self.track.finish = self.top(stack)?;
                self.stacks[stack as usize].pop();
            }
            Command::SetRef(name) => self.set_ref(name, cursor),
            Command::SetRefFromStack(name) => self.set_ref(name, self.top(Stack::Push)?),
            Command::GoToRef(name) => self.track.finish = self.track.find_ref(name)?,
            Command::Signals(left, right) => {
                for (side, signal) in [(Side::Left, left), (Side::Right, right)] {
                    if let Some(signal) = signal {
                        self.track.place(Entity::signal(cursor.end(), side, signal), origin);
                    }
                }
            }
            Command::Stop(side) => {
                let stop = Entity::stop(cursor, side).ok_or(Reason::NoRoomForStop(cursor))?;
                self.track.place(stop, origin);
            }
            Command::Pole(side, distance) => {
                self.track.place(Entity::pole(cursor.end(), side, distance, self.pole), origin);
            }
            Command::Parallel(side, distance) => self.start_parallel(side, distance)?,
            Command::ParallelOff => self.end_parallel()?,
        }
        Ok(())
    }

    fn turn(&mut self, side: Side, turn: Turn, origin: Origin) {
        self.has_turned = true;
        let dialect = self.track.dialect;
        // A straight is two tiles long, so this many make up the distance between the tracks.
        let padding = self.parallel.map_or(0, |second| usize::from(second.distance / 2));
        self.drive(origin, |other_track_side| {
            let is_outer = other_track_side == Some(side);
            let straights = repeat_n(Piece::Straight, if is_outer { padding } else { 0 });
            straights.clone().chain(dialect.pieces(side, turn)).chain(straights)
        });
    }

    /// Lays each track in turn. `route` is told which side of it the other track is on.
    fn drive<R>(&mut self, origin: Origin, route: impl Fn(Option<Side>) -> R)
    where
        R: IntoIterator<Item = Piece>,
    {
        let main_route = route(self.parallel.map(|second| second.side));
        self.track.finish = self.lay(self.track.finish, main_route, origin);
        if let Some(second) = self.parallel {
            let cursor = self.lay(second.cursor, route(Some(second.side.other())), origin);
            self.parallel = Some(SecondTrack { cursor, ..second });
        }
    }

    fn lay(&mut self, from: Cursor, route: impl IntoIterator<Item = Piece>, by: Origin) -> Cursor {
        route.into_iter().fold(from, |cursor, piece| {
            let next = cursor.end().lay(piece);
            self.track.place(Entity::rail(next), by);
            self.last_curve = (piece != Piece::Straight).then_some(by);
            self.rails_driven += 1;
            next
        })
    }

    fn reset(&mut self) -> Result<(), Reason> {
        if self.curve_rule_breach().is_some() {
            return Err(Reason::ResetsAfterCurve);
        }
        self.track.finish = self.mark;
        self.stacks[Stack::Push as usize].clear();
        Ok(())
    }

    fn curve_rule_breach(&self) -> Option<Origin> {
        self.last_curve.filter(|_| self.track.dialect == Dialect::Proposal)
    }

    fn top(&self, stack: Stack) -> Result<Cursor, Reason> {
        self.stacks[stack as usize].last().copied().ok_or(match stack {
            Stack::Push => Reason::EmptyPushStack,
            Stack::Rail => Reason::EmptyRailStack,
        })
    }

    fn set_ref(&mut self, name: &str, cursor: Cursor) {
        match self.track.refs.get_mut(name) {
            Some(known) => *known = cursor,
            None => drop(self.track.refs.insert(name.to_owned(), cursor)),
        }
    }

    fn start_parallel(&mut self, side: Side, distance: u16) -> Result<(), Reason> {
        let end = self.track.finish.end();
        if !end.heading.is_cardinal() {
            return Err(Reason::ParallelAtAnAngle(self.track.finish));
        }
        let two_tiles_across = next_rail(side.abeam(end.heading), Piece::Straight).end;
        let level = End { at: end.at + two_tiles_across * i64::from(distance / 2), ..end };
        let cursor = level.mate().lay(Piece::Straight).flipped();
        self.parallel = Some(SecondTrack { cursor, side, distance });
        Ok(())
    }

    fn end_parallel(&mut self) -> Result<(), Reason> {
        let second = self.parallel.take().ok_or(Reason::ParallelIsOff)?;
        self.set_ref(PARALLEL_REF, second.cursor);
        Ok(())
    }
}
