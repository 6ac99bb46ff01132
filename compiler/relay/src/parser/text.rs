//! String literals: escapes, interpolation, and the margin of a multi-line string.

use bumpalo::collections::String as ArenaString;
use railyard_source::Span;

use super::{List, Parser};
use crate::lexer::Kind;
use crate::tree::{Expr, ExprKind};

impl<'a> Parser<'a> {
    pub(super) fn string(&mut self) -> Expr<'a> {
        let open = self.advance();
        // Only the pieces of text are `Text` here, since an interpolation becomes a `Group`.
        let mut parts = List::new();
        loop {
            let start = self.span();
            let kind = match self.ahead(0).kind {
                Kind::Characters => ExprKind::Text(self.take_word().text),
                Kind::OpenInterpolation => ExprKind::Group(
                    self.bracketed(Kind::CloseInterpolation, Self::boxed_expression),
                ),
                _ => break,
            };
            parts.push(self.finish(start, kind));
        }
        let close = self.span();
        if !self.eat_across_lines(Kind::CloseQuote) || close.range().is_empty() {
            self.is_lost = true;
            return self.finish(open, ExprKind::Invalid);
        }
        self.cook_parts(open, close, &mut parts);
        let kind = match *self.keep(parts) {
            [] => ExprKind::Text(""),
            [Expr { kind: text @ ExprKind::Text(_), .. }] => text,
            ref parts => ExprKind::Interpolation(parts),
        };
        self.finish(open, kind)
    }

    fn cook_parts(&mut self, open: Span, close: Span, parts: &mut [Expr<'a>]) {
        let inside = Span { start: open.end, end: close.start, ..open };
        let (content, margin) = match open.range().len() {
            1 => (inside, ""),
            _ => self.between_delimiter_lines(inside, close),
        };
        for part in parts.iter_mut().filter(|part| matches!(part.kind, ExprKind::Text(_))) {
            let start = part.span.start.max(content.start);
            let span = Span { start, end: part.span.end.min(content.end).max(start), ..content };
            part.kind = ExprKind::Text(self.cook(span, margin));
        }
    }

    /// The content of a multi-line string, and the indentation of its closing quotes.
    fn between_delimiter_lines(&mut self, inside: Span, close: Span) -> (Span, &'a str) {
        let text = self.text_at(inside);
        let Some(lines) = text.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') else {
            let after_quotes = Span { end: inside.start, ..inside };
            self.report(after_quotes, "a multi-line string's text must start on the next line");
            return (inside, "");
        };
        let unindented = text.trim_end_matches([' ', '\t']);
        let Some(body) = unindented.strip_suffix('\n') else {
            self.report(close, "a multi-line string's closing quotes must start their line");
            return (inside, "");
        };
        let start = inside.end - lines.len() as u32;
        let end = inside.start + body.strip_suffix('\r').unwrap_or(body).len() as u32;
        (Span { start, end, ..inside }, &text[unindented.len()..])
    }

    /// The characters that the source at `span` stands for.
    fn cook(&mut self, span: Span, margin: &str) -> &'a str {
        let raw = self.text_at(span);
        if margin.is_empty() && !raw.contains(['\\', '\r']) {
            return raw;
        }
        let mut cooked = ArenaString::with_capacity_in(raw.len(), self.arena);
        let (mut at, end) = (span.start as usize, span.end as usize);
        loop {
            if self.text[..at].ends_with('\n') {
                at += self.margin_length(at, margin);
            }
            let rest = self.text.get(at..end).unwrap_or_default();
            let Some(plain) = rest.find(['\\', '\r', '\n']) else {
                cooked.push_str(rest);
                return cooked.into_bump_str();
            };
            cooked.push_str(&rest[..plain]);
            let (character, length) = match rest.as_bytes()[plain..] {
                [b'\r', b'\n', ..] => ('\n', 2),
                [b'\\', ..] => self.escape(at + plain, &rest[plain + 1..]),
                _ => (char::from(rest.as_bytes()[plain]), 1),
            };
            cooked.push(character);
            at += plain + length;
        }
    }

    /// How much of the line that starts at `at` is margin.
    fn margin_length(&mut self, at: usize, margin: &str) -> usize {
        let line = &self.text[at..];
        if line.starts_with(margin) {
            return margin.len();
        }
        let unindented = line.trim_start_matches([' ', '\t']);
        let indent = line.len() - unindented.len();
        if !unindented.starts_with(['\r', '\n']) {
            let message = "this line must be indented at least as far as the closing quotes";
            self.report(Span::new(self.source, at..at + indent), message);
        }
        indent
    }

    /// The character for the backslash at `at`, which `rest` follows, and the escape's length.
    fn escape(&mut self, at: usize, rest: &str) -> (char, usize) {
        let message = match rest.chars().next() {
            Some(same @ ('\\' | '"')) => return (same, 2),
            Some('n') => return ('\n', 2),
            Some('r') => return ('\r', 2),
            Some('t') => return ('\t', 2),
            Some('0') => return ('\0', 2),
            Some('u') => match unicode_escape(&rest[1..]) {
                Some((character, length)) => return (character, length + 2),
                None => "'\\u' needs a character's hexadecimal code, as in '\\u{e9}'".into(),
            },
            Some(other) if !other.is_control() => {
                format!("'\\{other}' is not an escape; write '\\\\' for a backslash")
            }
            _ => "a line cannot end with a lone backslash; write '\\\\' for one".into(),
        };
        self.report(Span::new(self.source, at..at + 1), message);
        ('\\', 1)
    }
}

/// Reads `{HEX}`.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let inside = text.strip_prefix('{')?;
    let digits = inside.bytes().take_while(u8::is_ascii_hexdigit).count();
    let character = char::from_u32(u32::from_str_radix(&inside[..digits], 16).ok()?)?;
    inside[digits..].starts_with('}').then_some((character, digits + 2))
}
