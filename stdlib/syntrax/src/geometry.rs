//! Factorio 2.0's rail geometry, read from `data/factorio-rail-geometry.json` on first use.
//!
//! The rail and signal facts were measured in the game by the Factorio Access project (MIT
//! License, Copyright (c) 2024 Crimso; see `data/factorio-rail-geometry.LICENSE`).
//!
//! What can follow a rail's end, and where its signals stand, depend on that end's heading alone.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer};

use crate::{Heading, Piece, Point, Position, Prototype, Side};

const DATA: &str = include_str!("../data/factorio-rail-geometry.json");

static GEOMETRY: LazyLock<Geometry> =
    LazyLock::new(|| serde_json::from_str(DATA).expect("the geometry file is well formed"));

/// The rail that continues from an end with this heading.
pub fn next_rail(heading: Heading, piece: Piece) -> &'static NextRail {
    let end = end(heading);
    match piece {
        Piece::Straight => &end.straight,
        Piece::Left => &end.left,
        Piece::Right => &end.right,
    }
}

/// Where a signal stands, from an end with this heading.
pub fn signal_offset(heading: Heading, side: Side) -> Position {
    let end = end(heading);
    match side {
        Side::Left => end.signal_left.offset(),
        Side::Right => end.signal_right.offset(),
    }
}

/// Where a train stop stands, from an end with this heading, if the game allows one there.
pub fn stop_offset(heading: Heading, side: Side) -> Option<Position> {
    let end = end(heading);
    match side {
        Side::Left => end.stop_left.as_ref().map(Spot::offset),
        Side::Right => end.stop_right.as_ref().map(Spot::offset),
    }
}

/// A vector one tile long, the way that straight track runs at this heading.
pub fn unit(heading: Heading) -> [f64; 2] {
    let along = next_rail(heading, Piece::Straight).end;
    [along.x, along.y].map(|part| part as f64 / along.length())
}

/// None for what is not a rail.
pub fn rail_shape(prototype: Prototype, direction: u8) -> Option<&'static RailShape> {
    GEOMETRY.rails.iter().find(|shape| shape.rail == prototype && shape.direction == direction)
}

pub fn facts(prototype: Prototype) -> &'static Facts {
    &GEOMETRY.entities[&prototype]
}

fn end(heading: Heading) -> &'static EndFacts {
    &GEOMETRY.headings[usize::from(heading.number())]
}

#[derive(Deserialize)]
struct Geometry {
    headings: [EndFacts; 16],
    rails: Vec<RailShape>,
    entities: BTreeMap<Prototype, Facts>,
}

#[derive(Deserialize)]
struct EndFacts {
    left: NextRail,
    straight: NextRail,
    right: NextRail,
    signal_left: Spot,
    signal_right: Spot,
    stop_left: Option<Spot>,
    stop_right: Option<Spot>,
}

/// Its points are relative to the end that it continues from.
#[derive(Deserialize)]
pub struct NextRail {
    pub rail: Prototype,
    pub direction: u8,
    pub at: Point,
    pub end: Point,
}

#[derive(Deserialize)]
struct Spot {
    at: [f64; 2],
}

impl Spot {
    fn offset(&self) -> Position {
        let [half_x, half_y] = self.at.map(|tiles| (tiles * 2.0) as i64);
        Position { half_x, half_y }
    }
}

#[derive(Deserialize)]
pub struct RailShape {
    rail: Prototype,
    direction: u8,
    /// What x and y must be, modulo 2, for the rail to lie on the game's grid.
    pub parity: Point,
    #[serde(rename = "box")]
    pub collision_box: CollisionBox,
}

/// Relative to its entity's position.
#[derive(Clone, Copy, Deserialize)]
pub struct CollisionBox {
    pub centre: [f64; 2],
    pub half: [f64; 2],
    /// The sine and cosine of the angle by which it is turned clockwise about its centre.
    #[serde(rename = "degrees", deserialize_with = "sine_and_cosine")]
    pub turn: (f64, f64),
}

fn sine_and_cosine<'de, D: Deserializer<'de>>(degrees: D) -> Result<(f64, f64), D::Error> {
    Ok(f64::deserialize(degrees)?.to_radians().sin_cos())
}

/// Zero where a fact does not apply.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Rail items used up.
    pub items: u64,
    /// The side of the footprint, in tiles.
    pub size: u8,
    /// Half the side of the square collision box.
    pub half: f64,
    /// The longest wire.
    pub reach: f64,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{Cursor, Entity, Named, Signal};

    /// The file states each rail's ends twice, by heading and by rail. Only the first is used.
    #[test]
    fn every_cursor_has_the_ends_that_the_file_lists_for_its_rail() {
        let data: Value = serde_json::from_str(DATA).unwrap();
        for cursor in Cursor::every_shape() {
            let placement = Entity::rail(cursor).placement;
            let is_this_rail = |rail: &&Value| {
                rail["rail"] == placement.prototype.name()
                    && rail["direction"] == placement.direction
            };
            let rail = data["rails"].as_array().unwrap().iter().find(is_this_rail).unwrap();
            for end in [cursor.end(), cursor.flipped().end()] {
                let at = end.at - cursor.at;
                let stated = json!({"heading": end.heading.number(), "at": [at.x, at.y]});
                assert!(rail["ends"].as_array().unwrap().contains(&stated), "{cursor}");
            }
        }
    }

    #[test]
    fn names_and_game_directions_are_those_of_the_file() {
        let data: Value = serde_json::from_str(DATA).unwrap();
        for cursor in Cursor::every_shape() {
            let stated = &data["headings"][usize::from(cursor.heading.number())];
            assert_eq!(stated["name"], cursor.heading.name());
            for (side, name) in [(Side::Left, "left"), (Side::Right, "right")] {
                let signal = Entity::signal(cursor.end(), side, Signal::Chain).placement;
                assert_eq!(stated[format!("signal_{name}")]["direction"], signal.direction);
                if let Some(stop) = Entity::stop(cursor, side) {
                    let direction = &stated[format!("stop_{name}")]["direction"];
                    assert_eq!(*direction, stop.placement.direction);
                }
            }
        }
    }
}
