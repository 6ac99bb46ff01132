//! Results as JUnit XML, which CI services display.

use std::fmt::Write;

use quick_xml::escape::escape;

use crate::Outcome;

/// One `testcase` for each outcome, with the case as its name and the mode as its class.
pub fn junit_xml(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|outcome| outcome.fault.is_some()).count();
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.duration.as_secs_f64()).sum();
    let totals = format!(
        r#"name="railyard" tests="{}" failures="{failures}" errors="0" time="{seconds:.3}""#,
        outcomes.len()
    );
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n<testsuite {totals}>\n"
    );
    for Outcome { case, mode, duration, fault, .. } in outcomes {
        let (path, seconds) = (text(&case.path.to_string_lossy()), duration.as_secs_f64());
        let _ = write!(
            xml,
            r#"<testcase name="{path}" classname="{mode}" file="{path}" time="{seconds:.3}">"#
        );
        if let Some(fault) = fault {
            let headline = text(fault.lines().next().unwrap_or_default());
            let _ = write!(xml, r#"<failure message="{headline}">{}</failure>"#, text(fault));
        }
        xml += "</testcase>\n";
    }
    xml + "</testsuite>\n</testsuites>\n"
}

/// XML 1.0 has no way to write most control characters, not even as references.
fn text(raw: &str) -> String {
    let barred = |c| matches!(c, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    escape(raw.replace(barred, "\u{fffd}")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scripts_text_stays_text() {
        assert_eq!(text("</failure>&\"\x1b\n"), "&lt;/failure&gt;&amp;&quot;\u{fffd}\n");
    }
}
