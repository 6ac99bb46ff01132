//! Whether what a run did is what its case expects.

use std::fmt::Write;

use similar::TextDiff;

use crate::case::{Case, Directive};

/// What a finished process did. Its problems are in the short format.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observed {
    /// Absent if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Past this many lines, a difference no longer helps its reader.
const MAX_QUOTED_LINES: usize = 60;

/// Says how `observed` departs from the case, if it does.
pub(crate) fn judge(case: &Case, observed: &Observed) -> Option<String> {
    let mut faults = String::new();
    if observed.status != Some(case.status()) {
        let ending = observed.status.map_or("a signal".to_owned(), |code| format!("status {code}"));
        let _ = writeln!(faults, "expected status {}, but it ended with {ending}", case.status());
    }
    for missing in case.errors().filter(|expected| !observed.reports(case, expected)) {
        let text = String::from_utf8_lossy(case.text(missing));
        let wording = match text.trim() {
            "" => String::new(),
            words => format!(" that says '{words}'"),
        };
        let _ = writeln!(faults, "expected an error on line {}{wording}", missing.line);
    }
    // What did not compile printed nothing, which is no news.
    if case.output() != observed.lines() && (observed.status != Some(3) || faults.is_empty()) {
        faults += &quote(&difference(&case.output(), &observed.lines()));
    }
    if !faults.is_empty() && !observed.stderr.is_empty() {
        let _ = write!(faults, "standard error:\n{}", quote(&observed.stderr));
    }
    (!faults.is_empty()).then(|| faults.trim_end().to_owned())
}

fn difference(expected: &[&[u8]], printed: &[&[u8]]) -> String {
    let joined =
        |lines: &[&[u8]]| lines.iter().map(|line| visible(line) + "\n").collect::<String>();
    let (expected, printed) = (joined(expected), joined(printed));
    let patience = std::time::Duration::from_secs(1);
    let diff = TextDiff::configure().timeout(patience).diff_lines(&expected, &printed);
    format!(
        "the output differs\n{}",
        diff.unified_diff().context_radius(2).header("expected", "printed")
    )
}

/// Escapes whatever could make two different lines look alike.
fn visible(line: &[u8]) -> String {
    match str::from_utf8(line) {
        Ok(text) if text.trim_end() == text && !text.contains(char::is_control) => text.to_owned(),
        _ => format!("\"{}\"", line.escape_ascii()),
    }
}

fn quote(text: &str) -> String {
    let mut lines = text.split_inclusive('\n');
    let shown: String = lines.by_ref().take(MAX_QUOTED_LINES).collect();
    match lines.count() {
        0 => shown,
        hidden => format!("{shown}and {hidden} more lines\n"),
    }
}

impl Observed {
    pub fn lines(&self) -> Vec<&[u8]> {
        let lines = self.stdout.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line)).collect()
    }

    pub fn reports(&self, case: &Case, expected: &Directive) -> bool {
        let wanted = String::from_utf8_lossy(case.text(expected)).trim().to_lowercase();
        self.errors_on(case, expected.line).any(|text| text.to_lowercase().contains(&wanted))
    }

    /// The messages of the errors on one line of the case's own file.
    pub fn errors_on(&self, case: &Case, line: usize) -> impl Iterator<Item = &str> {
        self.stderr.lines().filter_map(move |report| {
            let (place, message) = report.split_once(": error: ")?;
            let (file_and_line, _column) = place.rsplit_once(':')?;
            let (file, number) = file_and_line.rsplit_once(':')?;
            let is_own = std::path::Path::new(file).file_name() == case.path.file_name();
            (is_own && number.parse() == Ok(line)).then_some(message)
        })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::case::tests::case;

    pub fn ran(status: i32, stdout: &str, stderr: &str) -> Observed {
        Observed { status: Some(status), stdout: stdout.into(), stderr: stderr.into() }
    }

    #[test]
    fn the_whole_output_must_match() {
        let case = case("// expect: a\n// expect: b");
        assert_eq!(judge(&case, &ran(0, "a\nb\n", "")), None);
        for wrong in ["a\n", "a\nb\n\n", "b\na\n"] {
            assert!(judge(&case, &ran(0, wrong, "")).is_some(), "{wrong:?}");
        }
        assert_eq!(
            judge(&case, &ran(0, "a\nb \n", "")).unwrap(),
            "the output differs\n--- expected\n+++ printed\n@@ -1,2 +1,2 @@\n a\n-b\n+\"b \""
        );
    }

    #[test]
    fn an_error_must_have_its_status_file_line_and_words() {
        let case = case("\nx // expect runtime error: ZERO");
        assert_eq!(judge(&case, &ran(1, "", "a.rl:2:1: error: divided by zero\n")), None);
        for (status, report) in [
            (3, "a.rl:2:1: error: divided by zero"),
            (1, "data.rl:2:1: error: divided by zero"),
            (1, "a.rl:1:2: error: divided by zero"),
            (1, "a.rl:2:1: warning: divided by zero"),
            (1, "a.rl:2:1: error: overflow"),
        ] {
            assert!(judge(&case, &ran(status, "", report)).is_some(), "{report}");
        }
    }
}
