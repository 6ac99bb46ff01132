//! Between byte offsets and the protocol's positions, which count UTF-16 units from a line's start.

use gen_lsp_types::{Position, Range};
use railyard_source::Span;

pub struct Positions<'a> {
    text: &'a [u8],
    line_starts: Vec<u32>,
    /// After each character of several bytes: its end, and how many more bytes than units there
    /// have been so far. A file in an old code page has one unit to a byte, and so has none.
    surplus: Vec<(u32, u32)>,
}

impl<'a> Positions<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        let ends_line = |&at: &usize| {
            matches!(text[at..], [b'\n', ..] | [b'\r'])
                || matches!(text[at..], [b'\r', next, ..] if next != b'\n')
        };
        let line_starts =
            [0].into_iter().chain((0..text.len()).filter(ends_line).map(|at| at as u32 + 1));
        let unicode = str::from_utf8(text).ok().filter(|text| !text.is_ascii()).unwrap_or_default();
        let wide = unicode.char_indices().filter(|(_, character)| !character.is_ascii());
        let surplus = wide.scan(0, |surplus, (at, character)| {
            // An editor hides the byte-order mark.
            let units = if (at, character) == (0, '\u{feff}') { 0 } else { character.len_utf16() };
            *surplus += (character.len_utf8() - units) as u32;
            Some(((at + character.len_utf8()) as u32, *surplus))
        });
        Positions { text, line_starts: line_starts.collect(), surplus: surplus.collect() }
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(
            line as u32,
            self.units_before(offset) - self.units_before(self.line_starts[line]),
        )
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past the end of its line is that end.
    pub fn offset(&self, position: Position) -> u32 {
        let line = self.line(position.line);
        let wanted = self.units_before(line.start).saturating_add(position.character);
        let starts_character =
            |&at: &u32| self.surplus.is_empty() || self.text[at as usize] & 0xc0 != 0x80;
        let found =
            line.clone().filter(starts_character).find(|&at| self.units_before(at) >= wanted);
        found.unwrap_or(line.end)
    }

    /// The offsets of a line, without its line end.
    pub fn line(&self, number: u32) -> std::ops::Range<u32> {
        let start =
            self.line_starts.get(number as usize).map_or(self.text.len(), |&at| at as usize);
        let next =
            self.line_starts.get(number as usize + 1).map_or(self.text.len(), |&at| at as usize);
        let line_end =
            self.text[start..next].iter().rev().take_while(|byte| b"\r\n".contains(byte));
        start as u32..(next - line_end.count()) as u32
    }

    fn units_before(&self, offset: u32) -> u32 {
        let passed = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - self.surplus[..passed].last().map_or(0, |&(_, surplus)| surplus)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_count_as_utf_16_units() {
        let text = "één\r\n🚂 für x\ry";
        let positions = Positions::of(text.as_bytes());
        for (word, position) in [("x", Position::new(1, 7)), ("y", Position::new(2, 0))] {
            let offset = text.find(word).unwrap() as u32;
            assert_eq!(positions.position(offset), position);
            assert_eq!(positions.offset(position), offset);
        }
        assert_eq!(positions.offset(Position::new(0, 99)), 5);
        assert_eq!(positions.offset(Position::new(9, 0)), text.len() as u32);
    }

    #[test]
    fn an_old_code_page_and_a_byte_order_mark_count_as_an_editor_shows_them() {
        assert_eq!(Positions::of(b"\xC0\xE0 x").position(3), Position::new(0, 3));
        assert_eq!(Positions::of("\u{feff}a x".as_bytes()).position(5), Position::new(0, 2));
    }
}
