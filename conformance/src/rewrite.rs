//! Brings a case's expectations up to date with what it did.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Outcome;
use crate::case::{Case, Directive, Kind};
use crate::verdict::Observed;

/// The case's text with the output and the error messages that were seen.
///
/// A run that ended with another status gives nothing: a slip that stops a script from compiling
/// must not wipe out its expectations.
pub fn rewritten(outcome: &Outcome) -> Option<Vec<u8>> {
    rewrite(outcome.case, outcome.observed.as_ref()?)
}

/// Bytes of the source, and what replaces them.
type Edit = (Range<usize>, Vec<u8>);

fn rewrite(case: &Case, observed: &Observed) -> Option<Vec<u8>> {
    if observed.status != Some(case.status()) {
        return None;
    }
    let mut edits = output_edits(case, &observed.lines());
    for stale in case.errors().filter(|expected| !observed.reports(case, expected)) {
        let message = observed.errors_on(case, stale.line).next()?;
        edits.push(new_text(case, stale, message.as_bytes()));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));

    let (mut result, mut copied) = (Vec::new(), 0);
    for (range, replacement) in edits {
        result.extend(&case.source[copied..range.start]);
        result.extend(replacement);
        copied = range.end;
    }
    result.extend(&case.source[copied..]);
    Some(result)
}

/// Expectations that still hold stay beside the code that they describe.
fn output_edits(case: &Case, printed: &[&[u8]]) -> Vec<Edit> {
    let directives: Vec<_> = case.all(Kind::Output).collect();
    let mut edits = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &case.output(), printed) {
        let (tag, old, new) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let mut lines = printed[new].iter();
        for directive in &directives[old.clone()] {
            edits.push(match lines.next() {
                Some(line) => new_text(case, directive, line),
                None => (extent(case, directive), Vec::new()),
            });
        }
        let before = old.end.checked_sub(1).map(|index| directives[index]);
        let neighbour = before.or(directives.first().copied()).unwrap_or(&case.directives[0]);
        edits.extend(lines.map(|line| new_line(case, neighbour, before.is_some(), line)));
    }
    edits
}

fn new_text(case: &Case, directive: &Directive, text: &[u8]) -> Edit {
    let has_blank = case.source[directive.text.start - 1] == b' ';
    (directive.text.clone(), [if has_blank { &b""[..] } else { b" " }, text].concat())
}

/// An expectation on a line of its own, indented as `neighbour`'s line is.
fn new_line(case: &Case, neighbour: &Directive, goes_after: bool, text: &[u8]) -> Edit {
    let line = line_of(case, neighbour);
    let content = &case.source[line.start..neighbour.text.end];
    let indent = &content[..content.len() - content.trim_ascii_start().len()];
    let marker = &case.source[neighbour.start..][..2];
    let comment = [indent, marker, b" expect: ", text].concat();
    let first_line = case.source.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let ending: &[u8] = if first_line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
    if goes_after {
        (neighbour.text.end..neighbour.text.end, [ending, &comment].concat())
    } else {
        (line.start..line.start, [&comment, ending].concat())
    }
}

/// The comment and the blanks before it, or its whole line if it stands alone.
fn extent(case: &Case, directive: &Directive) -> Range<usize> {
    let line = line_of(case, directive);
    match case.source[line.start..directive.start].trim_ascii_end().len() {
        0 => line,
        code => line.start + code..directive.text.end,
    }
}

/// With its line break.
fn line_of(case: &Case, directive: &Directive) -> Range<usize> {
    let (before, after) = case.source.split_at(directive.start);
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    start..directive.start + memchr::memchr(b'\n', after).map_or(after.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::tests::case;
    use crate::verdict::tests::ran;

    fn updated(source: &str, observed: &Observed) -> Option<String> {
        rewrite(&case(source), observed).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn lines_are_changed_added_and_removed_in_place() {
        let source =
            "a // expect: 1\n  b // expect: 2\n// expect: 3\nc // expect: 4\nd // expect: 5";
        assert_eq!(
            updated(source, &ran(0, "0\n1\nx\ny\nz\n4\n", "")).unwrap(),
            "// expect: 0\na // expect: 1\n  b // expect: x\n// expect: y\n// expect: z\nc // expect: 4\nd"
        );
    }

    #[test]
    fn line_endings_and_the_comment_marker_are_kept() {
        let result = updated("s\r\n-- expect:\r\n", &ran(0, "a\nb\n", ""));
        assert_eq!(result.unwrap(), "s\r\n-- expect: a\r\n-- expect: b\r\n");
    }

    #[test]
    fn a_message_is_replaced() {
        let result = updated("x // expect error: old", &ran(3, "", "a.rl:1:1: error: new"));
        assert_eq!(result.unwrap(), "x // expect error: new");
    }

    #[test]
    fn a_script_that_no_longer_compiles_is_left_alone() {
        assert_eq!(updated("x // expect: 1", &ran(3, "", "a.rl:1:1: error: slip")), None);
    }
}
