//! The ways to write a track. Each streams, and takes time in proportion to the entities.

mod blueprint;
mod json;
mod line;
mod picture;
mod repeats;
mod summary;

use std::io::{self, Write};

pub use line::LeftOut;

use crate::Track;
use crate::named::named_enum;

named_enum! {
    #[derive(Default)]
    Format {
        /// One line for each entity.
        #[default]
        Text = "text",
        /// What a sighted player gets from one look.
        Summary = "summary",
        Json = "json",
        Svg = "svg",
        /// A string that Factorio 2.0 imports.
        Blueprint = "blueprint",
        /// One line of the shipped language.
        Line = "line",
    }
}

impl Format {
    /// Writes `track`, built by the file `file_name`, in many small pieces, so give it a buffer.
    /// Returns what the format could not hold.
    pub fn write(
        self,
        track: &Track,
        file_name: &str,
        out: &mut impl Write,
    ) -> io::Result<LeftOut> {
        match self {
            Format::Text => write_text(track, out)?,
            Format::Summary => summary::write(track, out)?,
            Format::Json => json::write(track, out)?,
            Format::Svg => picture::write(track, file_name, out)?,
            Format::Blueprint => blueprint::write(track, file_name, out)?,
            Format::Line => return line::write(track, out),
        }
        Ok(LeftOut::default())
    }
}

fn write_text(track: &Track, out: &mut impl Write) -> io::Result<()> {
    let mut line = String::new();
    for entity in track.entities() {
        line.clear();
        entity.describe(&mut line).map_err(io::Error::other)?;
        line.push('\n');
        out.write_all(line.as_bytes())?;
    }
    Ok(())
}
