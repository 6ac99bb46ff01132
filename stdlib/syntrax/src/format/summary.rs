//! Counts, extent, open ends and refs.

use std::io::{self, Write};

use crate::{Cursor, Kind, Named, Piece, Point, Signal, Track, geometry};

const COUNTED: [&str; 6] =
    ["straight rails", "curved rails", "signals", "chain signals", "train stops", "poles"];

pub fn write(track: &Track, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "dialect: {}", track.dialect.name())?;
    for (label, count) in counts(track).filter(|&(_, count)| count > 0) {
        writeln!(out, "{label}: {count}")?;
    }
    if let Some((low, high)) = extent(track.rails().flat_map(end_points)) {
        writeln!(out, "extent: x {} to {}, y {} to {}", low.x, high.x, low.y, high.y)?;
    }
    writeln!(out, "start: {}", track.start)?;
    writeln!(out, "finish: {}", track.finish)?;
    let open_ends: Vec<_> = track.open_ends().collect();
    writeln!(out, "open ends: {}", open_ends.len())?;
    for cursor in open_ends {
        writeln!(out, "open end: {cursor}")?;
    }
    for (name, cursor) in &track.refs {
        writeln!(out, "ref {name}: {cursor}")?;
    }
    Ok(())
}

fn counts(track: &Track) -> impl Iterator<Item = (&'static str, u64)> {
    let (mut counts, mut items) = ([0; COUNTED.len()], 0);
    for entity in track.entities() {
        let row = match entity.kind {
            Kind::Rail(Piece::Straight, _) => 0,
            Kind::Rail(..) => 1,
            Kind::Signal(Signal::Regular, _) => 2,
            Kind::Signal(Signal::Chain, _) => 3,
            Kind::Stop(_) => 4,
            Kind::Pole(_) => 5,
        };
        counts[row] += 1;
        items += geometry::facts(entity.placement.prototype).items;
    }
    COUNTED.into_iter().zip(counts).chain([("rail items", items)])
}

pub fn end_points(rail: Cursor) -> [Point; 2] {
    [rail.flipped().end().at, rail.end().at]
}

/// The north-west and south-east corners of the smallest box around `points`.
pub fn extent(points: impl Iterator<Item = Point>) -> Option<(Point, Point)> {
    points.map(|point| (point, point)).reduce(|(low, high), (Point { x, y }, _)| {
        (Point { x: low.x.min(x), y: low.y.min(y) }, Point { x: high.x.max(x), y: high.y.max(y) })
    })
}
