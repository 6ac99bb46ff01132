//! An SVG drawing with north at the top, which carries the same facts in words.

use std::io::{self, Write};

use svg::Node;
use svg::node::element::{Description, Element, Title};

use super::summary::{self, end_points, extent};
use crate::{Cursor, End, Entity, Heading, Kind, Point, Position, Signal, Track, geometry};

const MARGIN_TILES: i64 = 4;
const PIXELS_PER_TILE: f64 = 12.0;
const MOST_PIXELS: f64 = 2400.0;

/// The colours stay distinct under the common kinds of colour blindness.
const STYLE: &str = "\
.rail{fill:none;stroke:#333;stroke-width:.5}\
.start{fill:none;stroke:#e6c200;stroke-width:1.2}\
.open{fill:#fff;stroke:#d55e00;stroke-width:.25}\
.signal{fill:#009e73}.chain{fill:#0072b2}.stop{fill:#cc79a7}.pole{fill:#7a4a00}";

// Outlines about the origin, pointing north.
const TRIANGLE: &str = "M0-.8 .6.6H-.6z";
const CHEVRON: &str = "M0-.8 .7.7 0 .1-.7.7z";
const HOUSE: &str = "M0-1.2 .9-.3V1H-.9V-.3z";
const CROSS: &str = "M-.2-.6H.2V-.2H.6V.2H.2V.6H-.2V.2H-.6V-.2H-.2z";
const RING: &str = "M-.5 0a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0z";

/// Elements are written one at a time, since a tree of them would dwarf the track.
pub fn write(track: &Track, file_name: &str, out: &mut impl Write) -> io::Result<()> {
    let (corner, size) = frame(track);
    let scale = PIXELS_PER_TILE.min(MOST_PIXELS / size.x.max(size.y) as f64);
    let [width, height] = [size.x, size.y].map(|tiles| (tiles as f64 * scale).ceil());
    let (Point { x, y }, Point { x: across, y: down }) = (corner, size);
    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" "#)?;
    writeln!(out, r#"viewBox="{x} {y} {across} {down}" width="{width}" height="{height}">"#)?;

    // XML has no way to write most control characters.
    writeln!(out, "{}", Title::new(file_name.replace(char::is_control, " ")))?;
    let mut summary = Vec::new();
    summary::write(track, &mut summary)?;
    let summary = svg::node::Text::new(String::from_utf8_lossy(&summary).trim_end());
    writeln!(out, "{}", Description::new().add(summary))?;
    writeln!(out, "<style>{STYLE}</style>")?;
    writeln!(out, r##"<rect x="{x}" y="{y}" width="{across}" height="{down}" fill="#fff"/>"##)?;

    writeln!(out, "{}", marker(path("start", &stroke(track.start)), "start", track.start))?;
    for entity in track.entities() {
        let mut element = drawing(entity);
        element.append(Title::new(entity.to_string()));
        writeln!(out, "{element}")?;
    }
    for cursor in track.open_ends() {
        let ring = symbol("open", RING, cursor.end().at.into(), Heading::NORTH);
        writeln!(out, "{}", marker(ring, "open end", cursor))?;
    }
    writeln!(out, "</svg>")
}

/// The north-west corner and the size of the picture, in tiles.
fn frame(track: &Track) -> (Point, Point) {
    let ends = track.rails().chain([track.start]).flat_map(end_points);
    let positions = track.entities().map(|entity| entity.placement.position);
    let points = ends.chain(positions.map(|at| Point { x: at.half_x / 2, y: at.half_y / 2 }));
    let (low, high) = extent(points).expect("there is always a start rail");
    let margin = Point { x: MARGIN_TILES, y: MARGIN_TILES };
    (low - margin, high - low + margin * 2)
}

fn drawing(entity: Entity) -> Element {
    let at = entity.placement.position;
    match entity.kind {
        Kind::Rail(..) => path("rail", &entity.cursor().map(stroke).unwrap_or_default()),
        Kind::Signal(Signal::Regular, heading) => symbol("signal", TRIANGLE, at, heading),
        Kind::Signal(Signal::Chain, heading) => symbol("chain", CHEVRON, at, heading),
        Kind::Stop(heading) => symbol("stop", HOUSE, at, heading),
        Kind::Pole(_) => symbol("pole", CROSS, at, Heading::NORTH),
    }
}

/// A cubic curve that leaves both ends along their headings, so that joined rails have no kink.
fn stroke(rail: Cursor) -> String {
    let (from, to) = (rail.flipped().end(), rail.end());
    let pull = (to.at - from.at).length() / 3.0;
    let control = |end: End| {
        let [x, y] = geometry::unit(end.heading);
        format!("{:.2} {:.2}", end.at.x as f64 - x * pull, end.at.y as f64 - y * pull)
    };
    let (first, second) = (control(from), control(to));
    format!("M{} {}C{first} {second} {} {}", from.at.x, from.at.y, to.at.x, to.at.y)
}

fn symbol(class: &str, outline: &str, at: Position, heading: Heading) -> Element {
    let ([x, y], degrees) = (at.tiles(), 22.5 * f64::from(heading.number()));
    let mut element = path(class, outline);
    element.assign("transform", format!("translate({x} {y}) rotate({degrees})"));
    element
}

/// Titles are kept for entities.
fn marker(mut element: Element, what: &str, cursor: Cursor) -> Element {
    element.assign("aria-label", format!("{what}: {cursor}"));
    element
}

fn path(class: &str, outline: &str) -> Element {
    let mut element = Element::new("path");
    element.assign("class", class);
    element.assign("d", outline);
    element
}
