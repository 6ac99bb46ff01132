//! One formatter for four languages.
//!
//! Invariant: it changes only the blanks between words, and never joins two lines. So comments
//! and the program survive, and a table that its author laid out in rows keeps them.
//!
//! Each language's own lexer and parser say what every word is to the layout. From there on,
//! nothing knows a language: `breaks` gives each statement its line, `print` indents, and
//! `wrap` splits what is too long.

mod breaks;
mod languages;
mod print;
mod words;
mod wrap;

pub use railyard_namespace::Tongue;
use railyard_source::{Diagnostic, SourceId};

use crate::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Relay,
    TrainzScript,
    RailScript,
    Syntrax,
}

/// Lays out `text`, which is UTF-8 or, for TrainzScript, in any code page, and keeps its line ends.
/// With a tongue, RailScript's keywords are translated into it. Fails with the syntax errors,
/// located in `source`.
pub fn format(
    language: Language,
    source: SourceId,
    text: &[u8],
    tongue: Option<Tongue>,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let words = language.words(source, text, tongue)?;
    let formatted = print::print(&words);
    // A user's file is about to be replaced, so the invariant is checked and not assumed.
    let again = language.words(source, &formatted, None);
    if again.is_ok_and(|again| again.texts().eq(words.texts())) {
        return Ok(formatted);
    }
    let problem = Diagnostic::error(None, "formatting would change the meaning of this script");
    Err(vec![problem.help("this is a fault in Railyard; please report it")])
}

impl Language {
    fn words(
        self,
        source: SourceId,
        bytes: &[u8],
        tongue: Option<Tongue>,
    ) -> Result<Words<'_>, Vec<Diagnostic>> {
        let text =
            || str::from_utf8(bytes).map_err(|why| vec![Diagnostic::error(None, why.to_string())]);
        match self {
            Language::Relay => languages::relay::words(source, text()?),
            Language::TrainzScript => languages::trainzscript::words(source, bytes),
            Language::RailScript => languages::railscript::words(source, text()?, tongue),
            Language::Syntrax => languages::syntrax::words(source, text()?),
        }
    }
}
