//! A problem as text, for a person or a program.

use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Frame, Label, Place, Problem};
use crate::Severity;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    /// Words alone, which a screen reader can speak
    #[default]
    Human,
    /// The source lines, with marks drawn under them
    Annotated,
    /// One line a problem: PATH:LINE:COLUMN: error: TEXT
    Short,
    /// One JSON object a line
    Json,
}

impl Problem {
    /// The text has no line break at its end.
    pub fn render(&self, format: MessageFormat) -> String {
        match format {
            MessageFormat::Human => Renderer::plain().no_graphics(true).render(&[self.spoken()]),
            MessageFormat::Annotated => Renderer::plain().render(&[self.annotated()]),
            MessageFormat::Short => self.short(),
            MessageFormat::Json => self.json().to_string(),
        }
    }

    fn severity_word(&self) -> &'static str {
        match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }

    fn spoken(&self) -> Group<'_> {
        let origin = self.place.iter().map(|place| place.origin().into());
        self.group(origin.chain(self.labels.iter().map(|label| self.spoken_label(label))))
    }

    fn spoken_label(&self, Label { place, message }: &Label) -> Element<'_> {
        plain_line(if self.place.as_ref().is_some_and(|own| own.path == place.path) {
            format!("  on line {}, column {}: {message}", place.line, place.column)
        } else {
            format!("  at {place}: {message}")
        })
    }

    fn annotated(&self) -> Group<'_> {
        let own = self.place.iter().map(|place| {
            place.snippet(AnnotationKind::Primary, None).unwrap_or_else(|| place.origin().into())
        });
        let labels = self.labels.iter().map(|label| {
            let snippet = label.place.snippet(AnnotationKind::Context, Some(&label.message));
            snippet.unwrap_or_else(|| self.spoken_label(label))
        });
        self.group(own.chain(labels))
    }

    fn group<'a>(&'a self, places: impl Iterator<Item = Element<'a>>) -> Group<'a> {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        level
            .primary_title(&self.message)
            .elements(places)
            .elements(self.trace_lines().into_iter().map(plain_line))
            .elements(self.help.iter().map(|help| Level::HELP.message(printable(help))))
    }

    fn trace_lines(&self) -> Vec<String> {
        let line = |Frame { function, place }: &Frame| match place {
            Some(place) => format!("  in {function} at {place}"),
            None => format!("  in {function}"),
        };
        let mut lines = Vec::new();
        for calls in self.trace.chunk_by(|a, b| a == b) {
            lines.push(match calls.len() {
                1 => line(&calls[0]),
                count => format!("{}, {count} times", line(&calls[0])),
            });
        }
        let left_out = self.calls_left_out;
        lines.extend((left_out > 0).then(|| format!("  and in {left_out} more calls")));
        lines
    }

    fn short(&self) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let help = self.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        printable(&format!("{place}{}: {}{help}", self.severity_word(), self.message))
    }

    fn json(&self) -> Value {
        let label = |label: &Label| located(json!({"message": label.message}), Some(&label.place));
        let frame = |call: &Frame| located(json!({"function": call.function}), call.place.as_ref());
        let head = json!({"severity": self.severity_word(), "message": self.message});
        let mut object = located(head, self.place.as_ref());
        object["help"] = json!(self.help);
        object["labels"] = self.labels.iter().map(label).collect();
        object["trace"] = self.trace.iter().map(frame).collect();
        object["calls_left_out"] = json!(self.calls_left_out);
        object
    }
}

fn located(mut object: Value, place: Option<&Place>) -> Value {
    object["path"] = json!(place.map(|place| place.path.to_string_lossy()));
    object["line"] = json!(place.map(|place| place.line));
    object["column"] = json!(place.map(|place| place.column));
    object
}

fn plain_line<'a>(text: String) -> Element<'a> {
    Level::NOTE.no_name().message(printable(&text)).into()
}

/// Spells out control characters, so that a script's text cannot add a line or steer a terminal.
fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}

impl Place {
    fn origin(&self) -> Origin<'_> {
        let origin = Origin::path(self.path.to_string_lossy());
        origin.line(self.line as usize).char_column(self.column as usize)
    }

    fn snippet<'a>(&'a self, kind: AnnotationKind, label: Option<&'a str>) -> Option<Element<'a>> {
        let excerpt = self.excerpt.as_ref()?;
        let snippet = Snippet::source(&excerpt.text)
            .path(self.path.to_string_lossy())
            .line_start(self.line as usize)
            .annotation(kind.span(excerpt.marked.clone()).label(label));
        Some(snippet.into())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use railyard_source::{Diagnostic, Sources, Span};

    use super::*;

    /// The file is in a Windows code page, as TrainzScript's may be.
    fn misspelling() -> Problem {
        let mut sources = Sources::default();
        let id = sources.add("a.gs", &b"int speed;\r\n/*\xe9*/ sped = 1;"[..]);
        let found = Diagnostic::error(Span::new(id, 18..22), "no variable is named 'sped'")
            .label(Span::new(id, 4..9), "'speed' is declared here")
            .help("did you mean 'speed'?");
        Problem::locate(vec![found], &sources).remove(0)
    }

    #[test]
    fn the_human_format_is_words_alone() {
        let expected = "error: no variable is named 'sped'
 at a.gs:2:7
  on line 1, column 5: 'speed' is declared here
 help: did you mean 'speed'?";
        assert_eq!(misspelling().render(MessageFormat::Human), expected);
    }

    #[test]
    fn marks_stay_under_their_word_after_bytes_that_are_not_utf8() {
        let text = misspelling().render(MessageFormat::Annotated);
        assert!(text.contains("2 | /*\u{fffd}*/ sped = 1;\n  |       ^^^^\n"), "{text}");
    }

    #[test]
    fn the_short_format_is_one_line_whatever_the_message() {
        let problem = Problem::error("a\nb\x1b").at(Place::new("x.rl", 3, 1)).help("try c");
        assert_eq!(problem.render(MessageFormat::Short), r"x.rl:3:1: error: a\nb\u{1b}; try c");
    }

    #[test]
    fn json_has_the_place_and_the_labels() {
        let json = misspelling().json();
        assert_eq!((&json["line"], &json["column"]), (&json!(2), &json!(7)));
        assert_eq!(json["labels"][0]["message"], "'speed' is declared here");
    }

    #[test]
    fn recursion_takes_one_line_of_a_trace() {
        let trace = ["f", "g", "g", "g"].map(|name| Frame { function: name.into(), place: None });
        let problem = Problem { trace: trace.into(), calls_left_out: 9, ..Problem::error("deep") };
        assert_eq!(problem.trace_lines(), ["  in f", "  in g, 3 times", "  and in 9 more calls"]);
    }
}
