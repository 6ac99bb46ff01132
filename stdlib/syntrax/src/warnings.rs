//! What the game would refuse to build.

use crate::collision::Fixtures;
use crate::{Entity, Origin, Track};

/// The game's map ends this many tiles from the origin.
const MAP_EDGE: f64 = 1_000_000.0;
/// More would bury the listener.
const MOST_SPELLED_OUT: usize = 10;

#[derive(Debug, Default)]
pub struct Warnings {
    pub first: Vec<Warning>,
    pub left_out: usize,
    from_line: u32,
}

#[derive(Debug)]
pub struct Warning {
    pub origin: Origin,
    pub message: String,
}

impl Warnings {
    pub fn about(track: &Track) -> Warnings {
        Warnings::since(track, 1)
    }

    /// Those that involve a word on or after `from_line`.
    pub fn since(track: &Track, from_line: u32) -> Warnings {
        let mut warnings = Warnings { from_line, ..Warnings::default() };
        warnings.check_map_edge(track);
        warnings.check_collisions(track);
        warnings
    }

    fn check_map_edge(&mut self, track: &Track) {
        let is_off_map = |(entity, _): &(Entity, Origin)| {
            entity.placement.position.tiles().iter().any(|tiles| tiles.abs() > MAP_EDGE)
        };
        if let Some((entity, origin)) = track.listing().find(is_off_map)
            && origin.line >= self.from_line
        {
            self.add(origin, || {
                format!(
                    "the {entity} is off the game's map, \
                     which ends 1,000,000 tiles from the origin"
                )
            });
        }
    }

    fn check_collisions(&mut self, track: &Track) {
        let fixtures = Fixtures::of(track);
        let start = Entity::rail(track.start);
        if track.index_of(start).is_none() {
            for fixture in fixtures.overlapping(start) {
                self.add_clash(track.get(fixture), 0, || format!("start rail, the {start}"));
            }
        }
        for (index, (entity, origin)) in track.listing().enumerate() {
            // Two fixtures find each other. The later one takes the blame.
            let to_blame = |&fixture: &usize| entity.kind.is_rail() || fixture > index;
            for fixture in fixtures.overlapping(entity).filter(to_blame) {
                self.add_clash(track.get(fixture), origin.line, || {
                    format!("{entity}, from line {}", origin.line)
                });
            }
        }
    }

    fn add_clash(
        &mut self,
        (fixture, origin): (Entity, Origin),
        other_line: u32,
        other: impl FnOnce() -> String,
    ) {
        if origin.line.max(other_line) < self.from_line {
            return;
        }
        self.add(origin, || {
            format!(
                "the {fixture}, from line {}, overlaps the {}; the game would refuse one of them",
                origin.line,
                other()
            )
        });
    }

    fn add(&mut self, origin: Origin, message: impl FnOnce() -> String) {
        if self.first.len() < MOST_SPELLED_OUT {
            self.first.push(Warning { origin, message: message() });
        } else {
            self.left_out += 1;
        }
    }
}
