//! The values of number, character and string tokens.

use railyard_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::lexer::Kind;

impl<'a> Parser<'a> {
    pub(super) fn int_literal(&mut self) -> i32 {
        let word = self.word();
        let value = match word.text.get(..2) {
            Some("0x" | "0X") => u32::from_str_radix(&word.text[2..], 16),
            _ => word.text.parse(),
        };
        value.map(u32::cast_signed).unwrap_or_else(|_| {
            let problem = Diagnostic::error(word.span, "this number does not fit a 32-bit int");
            self.report(problem.help("add '.0' to make it a float"));
            0
        })
    }

    pub(super) fn float_literal(&mut self) -> f32 {
        let digits = self.word().text.trim_end_matches(['f', 'F']);
        digits.parse().expect("the lexer only passes what Rust reads as a float")
    }

    pub(super) fn char_literal(&mut self) -> i32 {
        let span = self.advance();
        if let [byte] = self.unescape(span) {
            return (*byte).into();
        }
        let problem = Diagnostic::error(span, "single quotes must hold exactly one byte");
        self.report(problem.help("write a string in double quotes"));
        0
    }

    pub(super) fn string_literal(&mut self, wanted: &str) -> Parsed<&'a [u8]> {
        let span = self.expect(Kind::StringLiteral, wanted)?;
        Ok(self.unescape(span))
    }

    pub(super) fn between_quotes(&self, span: Span) -> &'a [u8] {
        &self.text[span.start as usize + 1..span.end as usize - 1]
    }

    fn unescape(&mut self, span: Span) -> &'a [u8] {
        let written = self.between_quotes(span);
        if !written.contains(&b'\\') {
            return written;
        }
        let mut meant = Vec::with_capacity(written.len());
        let mut bytes = (span.start + 1..).zip(written.iter().copied());
        while let Some((start, byte)) = bytes.next() {
            let escape = if byte == b'\\' { bytes.next() } else { None };
            meant.push(match escape.map(|(_, escaped)| escaped) {
                None => byte,
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                Some(b'0') => 0,
                Some(plain @ (b'\\' | b'"' | b'\'')) => plain,
                Some(other) => {
                    let message = "this backslash starts no escape, so it is dropped";
                    let problem =
                        Diagnostic::warning(Span { start, end: start + 1, ..span }, message);
                    self.report(problem.help("write two backslashes to keep one"));
                    other
                }
            });
        }
        self.arena.alloc_slice_copy(&meant)
    }
}

/// Names what was pasted in, whether the file is UTF-8 or in a Windows code page.
pub(super) fn stray(span: Span, bytes: &[u8]) -> Diagnostic {
    let first = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    match (first, bytes[0]) {
        (Some('¦'), _) | (None, 0xA6) => {
            Diagnostic::error(span, "this is a broken bar; write '|'")
        }
        (Some(character), _) => Diagnostic::stray_character(span, character),
        (None, 0x91 | 0x92) => Diagnostic::stray_character(span, '’'),
        (None, 0x84 | 0x93 | 0x94) => Diagnostic::stray_character(span, '“'),
        (None, 0xA0) => Diagnostic::stray_character(span, '\u{a0}'),
        (None, byte) => {
            let message = format!("the byte 0x{byte:02X} can only stand in a string or a comment");
            Diagnostic::error(span, message)
        }
    }
}
