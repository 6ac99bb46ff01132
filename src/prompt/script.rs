//! The program that a prompt's entries make up.

use std::path::Path;

use railyard_format::Language;
use railyard_source::SourceId;

use super::stage::{END_CUE, START_CUE};
use crate::{Error, Place};

#[derive(Clone)]
pub struct Entry {
    /// As it was typed.
    pub text: String,
    pub frame: Frame,
    pub section: Section,
    /// The name of the one function or class that it is.
    pub declares: Option<String>,
}

/// The lines that go before and after an entry, to end it or to print its value.
pub type Frame = [&'static str; 2];

/// Only TrainzScript has more than statements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Includes,
    Classes,
    Methods,
    Statements,
}

#[derive(Default)]
pub struct Script {
    pub text: String,
    lines: u32,
    /// For each entry, its number and its lines.
    entries: Vec<(usize, std::ops::Range<u32>)>,
    /// The number of the entry that has just been added.
    newest: Option<usize>,
}

impl Script {
    /// With the cues that tell the newest entry's output from the rest.
    pub fn of(language: Language, entries: &[Entry], last_is_new: bool) -> Script {
        Script::assemble(language, entries, last_is_new.then_some(entries.len()), true)
    }

    /// For keeping: tidy, and without the cues.
    pub fn plain(language: Language, entries: &[Entry]) -> String {
        let tidy = |entry: &Entry| {
            let may_end_in_comment =
                ["//", "--", "#"].iter().any(|opener| entry.text.contains(opener));
            let text = match entry.frame {
                _ if language == Language::Relay && !entry.text.starts_with('{') => {
                    entry.text.clone()
                }
                _ if may_end_in_comment => return entry.clone(),
                [before, after] => format!("{before} {}{after}", entry.text),
            };
            Entry { text, frame: ["", ""], ..entry.clone() }
        };
        let text =
            Script::assemble(language, &entries.iter().map(tidy).collect::<Vec<_>>(), None, false)
                .text;
        let formatted = railyard_format::format(language, SourceId(0), text.as_bytes(), None);
        formatted.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(text)
    }

    /// The first line of the entry that has just been added.
    pub fn newest_line(&self) -> Option<u32> {
        self.entries
            .iter()
            .find(|(number, _)| Some(*number) == self.newest)
            .map(|(_, lines)| lines.start)
    }

    fn assemble(
        language: Language,
        entries: &[Entry],
        newest: Option<usize>,
        has_cues: bool,
    ) -> Script {
        let mut script = Script { newest, ..Script::default() };
        let cue = |cue: &str| match language {
            _ if !has_cues => String::new(),
            Language::Relay => format!("print(\"{cue}\")"),
            Language::TrainzScript => format!("Interface.Print(\"{cue}\");"),
            Language::RailScript => format!("LOG \"{cue}\""),
            Language::Syntrax => String::new(),
        };
        let frame = match language {
            Language::TrainzScript => {
                ["", "", "class Prompt isclass GameObject {", "thread void main() {", "}\n};"]
            }
            _ => [""; 5],
        };
        let sections = [Section::Includes, Section::Classes, Section::Methods, Section::Statements];
        for (section, opening) in sections.into_iter().zip(frame) {
            script.add(opening);
            for (number, entry) in (1..).zip(entries).filter(|(_, entry)| entry.section == section)
            {
                if Some(number) == newest && section == Section::Statements {
                    script.add(&cue(START_CUE));
                }
                script.add(entry.frame[0]);
                let first = script.lines + 1;
                script.add(&entry.text);
                script.entries.push((number, first..script.lines + 1));
                script.add(entry.frame[1]);
            }
        }
        script.add(&cue(END_CUE));
        script.add(frame[4]);
        script
    }

    fn add(&mut self, text: &str) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.lines += 1;
        }
    }

    /// Moves each place in the program to the entry that it is in, such as `entry 3:1:5`.
    pub fn relocate(&self, mut error: Error, path: &Path) -> Error {
        let relocate = |place: &mut Place| {
            let entry = self.entries.iter().rfind(|(_, lines)| lines.start <= place.line);
            if let Some((number, lines)) = entry.filter(|_| place.path == path) {
                let column = if lines.contains(&place.line) { place.column } else { 1 };
                let line = place.line.clamp(lines.start, lines.end.max(lines.start + 1) - 1);
                *place = Place::new(format!("entry {number}"), line - lines.start + 1, column);
            }
        };
        for problem in &mut error.problems {
            // The outermost call is the prompt's own.
            problem.trace.pop();
            let labels = problem.labels.iter_mut().map(|label| &mut label.place);
            let calls = problem.trace.iter_mut().filter_map(|frame| frame.place.as_mut());
            problem.place.iter_mut().chain(labels).chain(calls).for_each(relocate);
        }
        error
    }
}
