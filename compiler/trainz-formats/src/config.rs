//! `config.txt`, which describes an asset. It is bytes in any code page.

use std::ops::Range;

use crate::Kuid;
use crate::number::{is_space, read_float};

/// Far deeper than any real asset, and shallow enough for a reader to recurse.
const MAX_DEPTH: usize = 64;

/// The entries of a file, or of one `{ ... }`, in the order written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config<'text> {
    pub entries: Vec<Entry<'text>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry<'text> {
    pub tag: &'text [u8],
    /// Where the tag stands.
    pub at: Range<usize>,
    pub value: Value<'text>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'text> {
    /// A quoted string, a word such as `0,1.5,0`, or nothing. Line breaks are as in the file.
    Text(&'text [u8]),
    Int(i32),
    Float(f32),
    Kuid(Kuid),
    Container(Config<'text>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub at: Range<usize>,
    pub cause: &'static str,
}

impl<'text> Config<'text> {
    pub fn parse(text: &'text [u8]) -> Result<Self, Malformed> {
        if text.contains(&0) {
            let cause = "this file is UTF-16 or is not text; save it as UTF-8";
            return Err(Malformed { at: 0..0, cause });
        }
        let at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        Reader { text, at }.entries(None, 0)
    }

    /// Tags ignore letter case, and the last of two equal ones counts.
    pub fn entry(&self, tag: &str) -> Option<&Entry<'text>> {
        self.entries.iter().rfind(|entry| entry.tag.eq_ignore_ascii_case(tag.as_bytes()))
    }

    pub fn text(&self, tag: &str) -> Option<&'text [u8]> {
        match self.entry(tag)?.value {
            Value::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// The asset's own KUID.
    pub fn kuid(&self) -> Option<Kuid> {
        self.entry("kuid")?.value.kuid()
    }

    /// The KUIDs in a table such as `kuid-table`.
    pub fn kuids_in(&self, table: &str) -> Vec<Kuid> {
        match self.entry(table).map(|entry| &entry.value) {
            Some(Value::Container(table)) => {
                table.entries.iter().filter_map(|entry| entry.value.kuid()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Value<'_> {
    fn kuid(&self) -> Option<Kuid> {
        match *self {
            Value::Kuid(kuid) => Some(kuid),
            Value::Text(text) => Kuid::parse(text),
            _ => None,
        }
    }
}

struct Reader<'text> {
    text: &'text [u8],
    at: usize,
}

impl<'text> Reader<'text> {
    /// Reads up to the brace that matches the one at `opened`, or to the end of the file.
    fn entries(&mut self, opened: Option<usize>, depth: usize) -> Result<Config<'text>, Malformed> {
        let mut entries = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let tag = match (self.peek(), opened) {
                (None, None) => return Ok(Config { entries }),
                (None, Some(brace)) => return malformed(brace, "this '{' is never closed"),
                (Some(b'}'), None) => return malformed(start, "this '}' closes nothing"),
                (Some(b'}'), Some(_)) => {
                    self.at += 1;
                    return Ok(Config { entries });
                }
                (Some(b'{'), _) => return malformed(start, "this '{' has no tag before it"),
                (Some(b'"'), _) => self.quoted()?,
                (Some(_), _) => self.word(),
            };
            entries.push(Entry { tag, at: start..self.at, value: self.value(depth)? });
        }
    }

    /// A container or a string may start on a later line. Any other value is on the tag's own.
    fn value(&mut self, depth: usize) -> Result<Value<'text>, Malformed> {
        let after_tag = self.at;
        self.skip_blanks();
        let start = self.at;
        let on_later_line = self.text[after_tag..start].contains(&b'\n');
        match self.peek() {
            Some(b'{') if depth == MAX_DEPTH => {
                malformed(start, "containers are nested more than 64 deep")
            }
            Some(b'{') => {
                self.at += 1;
                self.entries(Some(start), depth + 1).map(Value::Container)
            }
            Some(b'"') => self.quoted().map(Value::Text),
            _ if on_later_line => Ok(Value::Text(b"")),
            _ if self.text[start..].starts_with("“".as_bytes()) => {
                malformed(start, "this is a curly quote; write a straight one, \"")
            }
            _ => unquoted(self.word()).ok_or(Malformed {
                at: start..self.at,
                cause: "a KUID is written <kuid:12345:100> or <kuid2:12345:100:3>",
            }),
        }
    }

    fn quoted(&mut self) -> Result<&'text [u8], Malformed> {
        let inside = &self.text[self.at + 1..];
        let Some(length) = memchr::memchr(b'"', inside) else {
            return malformed(self.at, "this string has no closing quote");
        };
        self.at += length + 2;
        Ok(&inside[..length])
    }

    fn word(&mut self) -> &'text [u8] {
        self.take_while(|byte| !is_space(byte) && !b"{}\"".contains(&byte))
    }

    /// Passes over white space, and comments that start with `;` or `//`.
    fn skip_blanks(&mut self) {
        self.take_while(is_space);
        while matches!(self.text[self.at..], [b';', ..] | [b'/', b'/', ..]) {
            self.take_while(|byte| byte != b'\n');
            self.take_while(is_space);
        }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'text [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|&&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }
}

/// Gives nothing for a KUID that is malformed.
fn unquoted(word: &[u8]) -> Option<Value<'_>> {
    if word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"<kuid")) {
        return Kuid::parse(word).map(Value::Kuid);
    }
    let int = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
    let float = read_float(word).filter(|&(_, end)| end == word.len());
    Some(match (int, float) {
        (Some(int), _) => Value::Int(int),
        (_, Some((float, _))) => Value::Float(float),
        _ => Value::Text(word),
    })
}

fn malformed<T>(at: usize, cause: &'static str) -> Result<T, Malformed> {
    Err(Malformed { at: at..at + 1, cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kind_of_value() {
        let text = "\u{feff}kuid <KUID:1:2>\r\nnote \"a {\nb\"\nblank\nat 0,1.5\n; aside\n\
                    table\n{ n -3 x 0.5 other <kuid2:3:4:5> }";
        let config = Config::parse(text.as_bytes()).unwrap();
        assert_eq!(config.kuid(), Kuid::parse(b"<kuid:1:2>"));
        assert_eq!(config.text("NOTE"), Some(&b"a {\nb"[..]));
        assert_eq!(config.entry("blank").unwrap().value, Value::Text(b""));
        assert_eq!(config.text("at"), Some(&b"0,1.5"[..]));
        assert_eq!(config.kuids_in("table"), [Kuid::parse(b"<kuid2:3:4:5>").unwrap()]);
        let Value::Container(table) = &config.entry("table").unwrap().value else { panic!() };
        assert_eq!(table.entries[0].value, Value::Int(-3));
        assert_eq!(table.entries[1].value, Value::Float(0.5));
    }

    #[test]
    fn says_where_a_file_is_malformed() {
        let place = |text: &str| Config::parse(text.as_bytes()).unwrap_err().at.start;
        assert_eq!(place("a 1\nb { c 2"), 6);
        assert_eq!(place("a \"open"), 2);
        assert_eq!(place("a 1 }"), 4);
        assert_eq!(place("kuid <kuid:1>"), 5);
        assert_eq!(place(&"a{".repeat(1000)), 2 * MAX_DEPTH + 1);
    }
}
