//! The track for other programs, one entity to a line.

use std::io::{self, Write};

use crate::entity::HalfTiles;
use crate::refs::to_json;
use crate::{Named, Origin, Placement, Track};

pub fn write(track: &Track, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        r#"{{"dialect":"{}","start":{},"finish":{},"refs":{},"entities":["#,
        track.dialect.name(),
        to_json(&track.start),
        to_json(&track.finish),
        to_json(&track.refs),
    )?;
    for (number, (entity, Origin { line, column })) in (1..).zip(track.listing()) {
        let Placement { position, prototype, direction } = entity.placement;
        let (name, x, y) =
            (prototype.name(), HalfTiles(position.half_x), HalfTiles(position.half_y));
        write!(out, r#"{{"name":"{name}","x":{x},"y":{y},"direction":{direction},"#)?;
        let comma = if number < track.len() { "," } else { "" };
        writeln!(out, r#""line":{line},"column":{column}}}{comma}"#)?;
    }
    writeln!(out, "]}}")
}
