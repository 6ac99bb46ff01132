//! A prompt for any of the languages.
//!
//! The entries so far are one program. Each new entry is added to it, and the whole is run afresh
//! with the earlier output held back. Runs are deterministic, so that arrives at the same state.
//! It also means that a failed entry leaves no trace, and that any entry can be undone.

mod script;
mod stage;
mod syntax;
mod track;

use std::io::Write;
use std::path::{Path, PathBuf};

use railyard_format::Language;

use self::script::{Entry, Script};
use self::stage::{Audience, WithScript};
use crate::{Clock, Compiler, Error, ErrorKind, Machine, Problem, RunOptions, languages};

/// An entry that never ends would otherwise take the session with it.
const DEFAULT_MAX_STEPS: u64 = 200_000_000;

pub struct Prompt {
    language: Language,
    /// What the program is called. No such file is read or written.
    path: PathBuf,
    include_folders: Vec<PathBuf>,
    options: RunOptions,
    audience: Audience,
    /// The entries as they stood after each change. The last is the present.
    history: Vec<Vec<Entry>>,
}

impl Prompt {
    /// `language` is a name such as `relay`. What entries print goes to `output`, and their
    /// warnings to `tell`.
    pub fn new(
        language: &str,
        include_folders: Vec<PathBuf>,
        mut options: RunOptions,
        output: impl Write + 'static,
        tell: impl Fn(&Problem) + 'static,
    ) -> Result<Self, Error> {
        if options.railway.connect || options.clock == Some(Clock::Real) {
            let message = "the prompt has only the simulated railway and the virtual clock";
            return Err(Error::usage(
                Problem::error(message).help("it runs earlier entries again"),
            ));
        }
        let language = languages::LANGUAGES.into_iter().find(|it| it.name() == language);
        let language = language.ok_or(Error::usage("no language has that name"))?;
        options.max_steps.get_or_insert(DEFAULT_MAX_STEPS);
        // An entry must not change what the turns before it meant.
        options.syntrax.dialect.get_or_insert(crate::syntrax::Dialect::Shipped);
        let prompt = Prompt {
            language: language.for_tools(),
            path: Path::new("railyard prompt").with_extension(language.extensions()[0]),
            include_folders,
            options,
            audience: Audience::new(output, tell),
            history: vec![Vec::new()],
        };
        // A bad layout is better heard of now.
        prompt.load(&Script::of(prompt.language, &[], false))?;
        Ok(prompt)
    }

    /// Whether `text` has a bracket or a block open, and so needs another line.
    pub fn is_unfinished(&self, text: &str) -> bool {
        syntax::is_unfinished(self.language, text)
    }

    /// Runs `text`, and keeps it if it succeeds. An expression has its value printed.
    pub fn enter(&mut self, text: &str) -> Result<(), Error> {
        let mut failure = None;
        for entry in syntax::readings(self.language, text.trim_end()) {
            let mut entries = self.entries().to_vec();
            // A function or a class that is declared again takes the old one's place.
            match entries
                .iter()
                .position(|old| old.declares.is_some() && old.declares == entry.declares)
            {
                Some(old) => entries[old] = entry,
                None => entries.push(entry),
            }
            let script = Script::of(self.language, &entries, entries.len() > self.entries().len());
            match self.load(&script) {
                Ok(machine) => {
                    self.perform(machine, &script)
                        .map_err(|error| script.relocate(error, &self.path))?;
                    self.history.push(entries);
                    return Ok(());
                }
                // A reading that parses has the more telling errors.
                Err(_) if failure.is_some() && !self.parses(&script) => {}
                Err(error) => failure = Some(script.relocate(error, &self.path)),
            }
        }
        failure.map_or(Ok(()), Err)
    }

    /// Takes back the last entry.
    pub fn undo(&mut self) -> Result<(), Error> {
        if self.history.len() == 1 {
            return Err(Error::failed("there is nothing to undo"));
        }
        self.history.pop();
        match self.language {
            Language::Syntrax => {
                let script = Script::of(self.language, self.entries(), false);
                self.perform(self.load(&script)?, &script)
            }
            _ => Ok(()),
        }
    }

    /// The entries as a script that `railyard run` takes.
    pub fn script(&self) -> String {
        let heading = self.options.syntrax.dialect.filter(|_| self.language == Language::Syntrax);
        heading.map(track::dialect_line).unwrap_or_default()
            + &Script::plain(self.language, self.entries())
    }

    fn entries(&self) -> &[Entry] {
        self.history.last().map_or(&[], Vec::as_slice)
    }

    fn files(&self, script: &Script) -> WithScript {
        WithScript { path: self.path.clone(), text: script.text.clone() }
    }

    fn parses(&self, script: &Script) -> bool {
        Compiler::new(&self.files(script)).check_syntax(&[&self.path]).is_empty()
    }

    fn load(&self, script: &Script) -> Result<Machine, Error> {
        let files = self.files(script);
        let program = Compiler::new(&files).include(&self.include_folders).build(&[&self.path])?;
        Machine::new(program, self.options.clone(), self.audience.host())
    }

    fn perform(&self, mut machine: Machine, script: &Script) -> Result<(), Error> {
        if self.language == Language::Syntrax {
            return track::perform(&mut machine, script, &self.audience);
        }
        let outcome = machine.run();
        self.audience.flush()?;
        match outcome {
            _ if self.audience.has_seen_the_end() => Ok(()),
            Ok(()) => Err(Error::failed("this entry never came to its end, so it is not kept")),
            Err(error) => Err(Error { kind: ErrorKind::Failed, ..error }),
        }
    }
}
