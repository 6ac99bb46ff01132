//! Named cursors, and the JSON file that carries them from one run to the next.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Cursor, Named, Piece, Point, is_name};

/// By name, without the `@`.
pub type Refs = BTreeMap<String, Cursor>;

/// Reads a file of saved refs. Each cursor is snapped to the grid.
pub fn read_refs(json: &str) -> Result<Refs, serde_json::Error> {
    let refs: BTreeMap<RefName, Cursor> = serde_json::from_str(json)?;
    Ok(refs.into_iter().map(|(name, cursor)| (name.0, cursor)).collect())
}

/// One ref to a line, which is how a screen reader steps through a file.
pub fn write_refs(refs: &Refs) -> String {
    let line = |(name, cursor)| format!("\n{}:{}", to_json(name), to_json(cursor));
    format!("{{{}\n}}\n", refs.iter().map(line).collect::<Vec<_>>().join(","))
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is text")
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RefName(String);

impl TryFrom<String> for RefName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if is_name(&name) {
            return Ok(RefName(name));
        }
        Err(format!("'{name}' is no name for a ref; use letters and digits, without the at sign"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a cursor with x, y, heading and piece")]
struct SavedCursor {
    x: i64,
    y: i64,
    heading: String,
    piece: Option<String>,
}

impl SavedCursor {
    fn snapped(self) -> Result<Cursor, String> {
        let piece = self.piece.map_or(Ok(Piece::Straight), |piece| piece.parse())?;
        Cursor::snapped(Point { x: self.x, y: self.y }, self.heading.parse()?, piece)
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (heading, piece) = (self.heading.name().into(), Some(self.piece.name().into()));
        SavedCursor { x: self.at.x, y: self.at.y, heading, piece }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedCursor::deserialize(deserializer)?.snapped().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_refs_load_unchanged() {
        let refs: Refs =
            Cursor::every_shape().zip(0..).map(|(c, n)| (format!("r{n}"), c)).collect();
        assert_eq!(read_refs(&write_refs(&refs)).unwrap(), refs);
        assert_eq!(read_refs(&write_refs(&Refs::new())).unwrap(), Refs::new());
    }

    #[test]
    fn a_loaded_cursor_is_snapped() {
        let refs = read_refs(r#"{"a": {"x": 20, "y": -14, "heading": "e"}}"#).unwrap();
        assert_eq!(refs["a"].to_string(), "straight at 21, -13 heading east");
    }

    #[test]
    fn a_slip_is_named_and_never_passed_over() {
        for (json, cause) in [
            (r#"{"@a": {"x": 1, "y": 1, "heading": "east"}}"#, "without the at sign"),
            (r#"{"a": {"x": 1, "y": 1, "heading": "est"}}"#, "'est' is no heading"),
            (r#"{"a": {"x": 1, "y": 1, "heading": "east", "peice": "left"}}"#, "peice"),
            (r#"{"a": 4}"#, "a cursor with x, y, heading and piece"),
        ] {
            let error = read_refs(json).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
