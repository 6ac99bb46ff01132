//! A case file, and the expectations in its comments.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use railyard_source::decode_text;

/// A script with at least one expectation. Texts are bytes, as TrainzScript's files are.
#[derive(Clone, Debug)]
pub struct Case {
    pub path: PathBuf,
    pub(crate) source: Vec<u8>,
    pub(crate) directives: Vec<Directive>,
}

#[derive(Clone, Debug)]
pub(crate) struct Directive {
    pub kind: Kind,
    pub line: usize,
    /// Where the comment starts in the source. It runs to the end of `text`.
    pub start: usize,
    pub text: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Output,
    CompileError,
    RuntimeError,
    Arguments,
}

impl Case {
    /// Gives `None` for a support file, which has no expectation.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let bytes = fs::read(path)?;
        let source = decode_text(&bytes).map_or(bytes, String::into_bytes);
        Ok(Self::parse(path, source))
    }

    pub(crate) fn parse(path: &Path, source: Vec<u8>) -> Option<Self> {
        let (mut directives, mut offset) = (Vec::new(), 0);
        for (line, text) in (1..).zip(source.split(|&byte| byte == b'\n')) {
            let content = text.strip_suffix(b"\r").unwrap_or(text);
            directives.extend(Directive::find(content, line, offset));
            offset += text.len() + 1;
        }
        let expects = directives.iter().any(|found| found.kind != Kind::Arguments);
        expects.then(|| Self { path: path.to_owned(), source, directives })
    }

    /// `new_source` with the byte-order mark of the file that it replaces. Gives `None` unless the
    /// file is this case's source byte for byte, so that no edit and no encoding is lost.
    pub fn as_saved(&self, on_disk: &[u8], new_source: &[u8]) -> Option<Vec<u8>> {
        let mark = on_disk.strip_suffix(&self.source[..])?;
        matches!(mark, b"" | b"\xef\xbb\xbf").then(|| [mark, new_source].concat())
    }

    pub(crate) fn text(&self, directive: &Directive) -> &[u8] {
        &self.source[directive.text.clone()]
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = &Directive> {
        self.directives.iter().filter(move |found| found.kind == kind)
    }

    pub(crate) fn output(&self) -> Vec<&[u8]> {
        self.all(Kind::Output).map(|found| self.text(found)).collect()
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &Directive> {
        self.all(Kind::CompileError).chain(self.all(Kind::RuntimeError))
    }

    /// The exit status that the run should have.
    pub fn status(&self) -> i32 {
        match self.errors().next().map(|found| found.kind) {
            Some(Kind::CompileError) => 3,
            Some(_) => 1,
            None => 0,
        }
    }

    /// The words of its `args:` comments.
    pub fn arguments(&self) -> Result<Vec<String>, String> {
        let split = |found: &Directive| {
            shlex::split(&String::from_utf8_lossy(self.text(found)))
                .ok_or_else(|| format!("the arguments on line {} have an open quote", found.line))
        };
        Ok(self.all(Kind::Arguments).map(split).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Directive {
    const OPENINGS: [(&str, Kind); 4] = [
        ("expect:", Kind::Output),
        ("expect error:", Kind::CompileError),
        ("expect runtime error:", Kind::RuntimeError),
        ("args:", Kind::Arguments),
    ];

    fn find(content: &[u8], line: usize, offset: usize) -> Option<Self> {
        memchr::memchr2_iter(b'/', b'-', content).find_map(|start| {
            let comment = &content[start..];
            let words = comment.strip_prefix(b"// ").or(comment.strip_prefix(b"-- "))?;
            let (text, kind) = Self::OPENINGS.iter().find_map(|(opening, kind)| {
                Some((words.strip_prefix(opening.as_bytes())?, *kind))
            })?;
            let (text, end) = (text.strip_prefix(b" ").unwrap_or(text), offset + content.len());
            Some(Self { kind, line, start: offset + start, text: end - text.len()..end })
        })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn case(source: &str) -> Case {
        Case::parse(Path::new("folder/a.rl"), source.into()).unwrap()
    }

    #[test]
    fn output_keeps_its_blanks_but_not_a_carriage_return() {
        let case = case("a - b // expect:  x \r\n-- expect:\r\n// expect: // expect: y");
        assert_eq!(case.output(), [&b" x "[..], b"", b"// expect: y"]);
    }

    #[test]
    fn arguments_split_as_in_a_shell() {
        let case = case("-- args: --var 'a=l s'\n-- args: --mirror\nx -- expect error:");
        assert_eq!(case.arguments().unwrap(), ["--var", "a=l s", "--mirror"]);
        assert_eq!(case.status(), 3);
    }

    #[test]
    fn a_file_without_an_expectation_is_no_case() {
        assert!(Case::parse(Path::new("a.rl"), b"// args: --trace\n".into()).is_none());
    }
}
