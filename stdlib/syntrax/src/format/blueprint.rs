//! A Factorio 2.0 blueprint string: `0`, then the base64 of a zlib stream of JSON.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::collision::Grid;
use crate::entity::HalfTiles;
use crate::refs::to_json;
use crate::{Entity, Kind, Named, Placement, Track, geometry};

/// 2.0.0.0 in four 16-bit fields. It tells the game that directions count in sixteenths.
const VERSION: u64 = 2 << 48;
/// A pole's copper connector.
const COPPER: usize = 5;

pub fn write(track: &Track, file_name: &str, out: &mut impl Write) -> io::Result<()> {
    out.write_all(b"0")?;
    let encoded = EncoderWriter::new(out, &BASE64_STANDARD);
    let mut json = BufWriter::new(ZlibEncoder::new(encoded, Compression::default()));
    write_json(track, file_name, &mut json)?;
    writeln!(json.into_inner()?.finish()?.finish()?)
}

fn write_json(track: &Track, file_name: &str, out: &mut impl Write) -> io::Result<()> {
    let label = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy();
    write!(out, r#"{{"blueprint":{{"item":"blueprint","label":{},"#, to_json(&label))?;
    write!(out, r#""icons":[{{"signal":{{"name":"rail"}},"index":1}}],"entities":["#)?;
    for (number, entity) in numbered_entities(track) {
        let Placement { position, prototype, direction } = entity.placement;
        let comma = if number > 1 { "," } else { "" };
        write!(out, r#"{comma}{{"entity_number":{number},"name":"{}","#, prototype.name())?;
        let (x, y) = (HalfTiles(position.half_x), HalfTiles(position.half_y));
        write!(out, r#""position":{{"x":{x},"y":{y}}}"#)?;
        if direction != 0 {
            write!(out, r#","direction":{direction}"#)?;
        }
        write!(out, "}}")?;
    }
    write!(out, "]")?;
    let wires = wires(track);
    if !wires.is_empty() {
        write!(out, r#","wires":{}"#, to_json(&wires))?;
    }
    write!(out, r#","version":{VERSION}}}}}"#)
}

/// The start rail comes first, so that the player can line the blueprint up.
fn numbered_entities(track: &Track) -> impl Iterator<Item = (usize, Entity)> + '_ {
    let start = Entity::rail(track.start);
    let others = track.entities().filter(move |entity| entity.placement != start.placement);
    (1..).zip([start].into_iter().chain(others))
}

/// Joins each pole to the nearest earlier one in reach. A tie goes to the earliest.
fn wires(track: &Track) -> Vec<[usize; 4]> {
    let poles: Vec<_> = numbered_entities(track)
        .filter(|(_, entity)| matches!(entity.kind, Kind::Pole(_)))
        .map(|(number, pole)| (number, pole.placement))
        .collect();
    // All the poles of a run are of one kind.
    let Some((_, first)) = poles.first() else { return Vec::new() };
    let reach = geometry::facts(first.prototype).reach;
    let mut earlier = Grid::new((2.0 * reach) as i64);
    let mut wires = Vec::new();
    for (index, &(number, pole)) in poles.iter().enumerate() {
        let candidates = earlier.near(pole.position).iter().map(|&near| {
            let [x, y] = pole.position.to(poles[near].1.position);
            (x * x + y * y, poles[near].0)
        });
        let in_reach = candidates.filter(|&(square, _)| square <= reach * reach);
        if let Some((_, nearest)) = in_reach.min_by(|a, b| a.0.total_cmp(&b.0)) {
            wires.push([nearest, COPPER, number, COPPER]);
        }
        earlier.add(pole.position, index);
    }
    wires
}
