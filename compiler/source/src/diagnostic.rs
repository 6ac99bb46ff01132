//! A problem in a program, as data. Rendering belongs to the caller.

use crate::Span;

/// Each message and label must make sense read aloud, without carets or colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Absent for a problem that has no place, such as a file that cannot be read.
    pub span: Option<Span>,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// Nothing is wrong, but the user may want to know.
    Note,
}

/// Another place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// Nobody reads further, and a large file of junk would otherwise fill the memory with them.
const MOST_KEPT: usize = 10_000;

impl Diagnostic {
    /// Adds it, unless `list` is full. A full list says so, and has an error if one was left out.
    pub fn add_to(self, list: &mut Vec<Self>) {
        let is_told =
            |last: &Self| last.severity == Severity::Error || self.severity == last.severity;
        if list.len() < MOST_KEPT {
            list.push(self);
        } else if list.len() == MOST_KEPT || !list.last().is_some_and(is_told) {
            let message =
                format!("there are more than {MOST_KEPT} problems, so the rest are left out");
            list.push(Self { severity: self.severity, ..Self::error(self.span, message) });
        }
    }

    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            span: span.into(),
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// For a character that a language has no use for. Those that come along when text is pasted
    /// from a web page are named, because they look like the right one or cannot be seen.
    pub fn stray_character(span: Span, stray: char) -> Self {
        let (name, remedy) = match stray {
            '\u{2018}'..='\u{201f}' => ("a curly quote", "type a straight double quote instead"),
            '\u{a0}' | '\u{202f}' => ("a no-break space", "type an ordinary space instead"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => {
                ("a typographic dash", "type a minus sign instead")
            }
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => {
                ("an invisible character", "delete it")
            }
            _ if stray.is_whitespace() => ("an unusual space", "type an ordinary space instead"),
            _ if stray.is_control() => ("a control character", "delete it"),
            _ => return Self::error(span, format!("the character '{stray}' has no meaning here")),
        };
        Self::error(span, format!("this is {name} (U+{:04X}); {remedy}", u32::from(stray)))
    }

    #[must_use]
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds "did you mean" if one of `candidates` is a likely correction of `typed`.
    #[must_use]
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(typed, candidates) {
            Some(near) => self.help(format!("did you mean '{near}'?")),
            None => self,
        }
    }
}

/// The candidate that `typed` is most likely a slip for. Ties go by letter case and then by the
/// alphabet, so that the answer does not depend on the order of a hash table.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (typed.chars().count() / 3).clamp(1, 3);
    let folded = typed.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| *name != typed && name.len().abs_diff(typed.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|&(distance, name)| (distance, strsim::osa_distance(typed, name), name))
        .map(|(_, name)| name)
}
