//! Cutting a byte stream into messages.

/// Far longer than any message that means something to us.
const LONGEST: usize = 512;

/// Messages that can hold text in quotes, where `<` and `>` are not brackets.
const WITH_TEXT: &[u8] = b"@jm";

#[derive(Default)]
pub(super) struct Frames {
    place: Place,
    /// The open message, or the latest part of one that is too long.
    held: Vec<u8>,
    is_too_long: bool,
    /// The open message was already open at the last call of `expire`.
    is_old: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Between,
    Message,
    Quoted,
    Diagnostic,
}

pub(super) struct Frame<'a> {
    pub opcode: u8,
    pub words: Vec<&'a str>,
}

impl Frame<'_> {
    /// The words as numbers, if they all are.
    pub fn numbers(&self) -> Option<Vec<i64>> {
        self.words.iter().map(|word| word.parse().ok()).collect()
    }
}

impl Frames {
    pub fn feed(&mut self, bytes: &[u8], take: &mut impl FnMut(Frame)) {
        for &byte in bytes {
            match (self.place, byte) {
                (Place::Between | Place::Message, b'<') => {
                    self.held.clear();
                    (self.place, self.is_too_long, self.is_old) = (Place::Message, false, false);
                }
                (Place::Between, _) => {}
                (Place::Message, b'>') => {
                    self.place = Place::Between;
                    self.frame().map(&mut *take);
                }
                (Place::Diagnostic, b'>') if self.held.last() == Some(&b'*') => {
                    self.place = Place::Between;
                }
                _ => self.hold(byte),
            }
        }
    }

    fn hold(&mut self, byte: u8) {
        self.place = match (self.place, byte, self.held.first()) {
            (Place::Message, b'*', None) => Place::Diagnostic,
            (Place::Message, b'"', Some(opcode)) if WITH_TEXT.contains(opcode) => Place::Quoted,
            (Place::Quoted, b'"' | b'\n', _) => Place::Message,
            (place, ..) => place,
        };
        if self.held.len() == LONGEST {
            self.held.drain(..LONGEST / 2);
            self.is_too_long = true;
        }
        self.held.push(byte);
    }

    fn frame(&self) -> Option<Frame<'_>> {
        let (&opcode, rest) =
            self.held.trim_ascii_start().split_first().filter(|_| !self.is_too_long)?;
        Some(Frame { opcode, words: str::from_utf8(rest).ok()?.split_ascii_whitespace().collect() })
    }

    /// Gives up on a quote or diagnostic that has been open since the last call, and reads what
    /// it swallowed. Otherwise two bytes of noise could hide every later message.
    pub fn expire(&mut self, take: &mut impl FnMut(Frame)) {
        if matches!(self.place, Place::Quoted | Place::Diagnostic)
            && std::mem::replace(&mut self.is_old, true)
        {
            let swallowed = std::mem::take(self).held;
            self.feed(&swallowed, take);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect(found: &mut Vec<String>) -> impl FnMut(Frame) {
        |frame| found.push(format!("{}{}", char::from(frame.opcode), frame.words.join(",")))
    }

    #[test]
    fn messages_are_found_however_the_stream_is_cut() {
        let stream = b"x<Q 7>\n<* a <Q 8> \n b *><@ 0 2 \"<q 9>\"><l 3 0<q 7>";
        for size in 1..stream.len() {
            let (mut frames, mut found) = (Frames::default(), Vec::new());
            stream.chunks(size).for_each(|piece| frames.feed(piece, &mut collect(&mut found)));
            assert_eq!(found, ["Q7", "@0,2,\"<q,9>\"", "q7"]);
        }
    }

    #[test]
    fn an_endless_message_is_skipped_in_bounded_memory() {
        let (mut frames, mut found) = (Frames::default(), Vec::new());
        for piece in [&b"<Q "[..], &[b'Q'; 100_000], b" 1><Q 2>"] {
            frames.feed(piece, &mut collect(&mut found));
            assert!(frames.held.len() <= LONGEST);
        }
        assert_eq!(found, ["Q2"]);
    }

    #[test]
    fn a_diagnostic_that_never_ends_gives_back_what_it_swallowed() {
        let (mut frames, mut found) = (Frames::default(), Vec::new());
        frames.feed(b"<* noise <Q 1>", &mut collect(&mut found));
        frames.expire(&mut collect(&mut found));
        assert!(found.is_empty());
        frames.expire(&mut collect(&mut found));
        assert_eq!(found, ["Q1"]);
    }
}
