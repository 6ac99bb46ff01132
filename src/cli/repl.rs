//! `railyard repl`

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::{env, slice};

use railyard::syntrax::{Format, Named};
use railyard::{Error, ErrorKind, MessageFormat, Problem, Prompt, RunOptions, write_atomically};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::Includes;
use super::console::{Output, note, print, report};

const COMMANDS: &str = "Commands start with a colon.
:undo takes back the last entry.
:show prints the entries as a script, and :save FILE writes that script.
:cancel drops an unfinished entry.
:quit leaves.
";

const SYNTRAX_COMMANDS: &str = ":summary, :text, :line, :blueprint, :json and :svg print the track.
:close TARGET lays the shortest track to a ref, to an open end's number, or to start.
";

/// Try a language out, one entry at a time
#[derive(clap::Args)]
pub struct Repl {
    #[arg(default_value = "relay", value_parser = ["relay", "trainzscript", "railscript", "syntrax"])]
    language: String,
    /// Leave line editing to the terminal, so that nothing is redrawn under a screen reader
    #[arg(long, env = "RAILYARD_PLAIN", value_parser = clap::builder::FalseyValueParser::new())]
    plain: bool,
    #[command(flatten)]
    includes: Includes,
    #[command(flatten)]
    options: RunOptions,
}

enum Keyboard {
    Editor(Box<DefaultEditor>, Option<PathBuf>),
    Terminal,
    Pipe,
}

enum Typed {
    Line(String),
    Interrupt,
    End,
}

impl Repl {
    /// From a pipe, the status says whether every entry succeeded.
    pub fn run(self, format: MessageFormat) -> Result<(), Error> {
        let (mut keyboard, is_syntrax) = (self.keyboard()?, self.language == "syntrax");
        let tell = move |problem: &Problem| report(slice::from_ref(problem), format);
        let dialect = self.options.syntrax.dialect.map_or("shipped", Named::name);
        let mut prompt =
            Prompt::new(&self.language, self.includes.folders, self.options, Output, tell)?;
        let is_piped = matches!(keyboard, Keyboard::Pipe);
        if !is_piped {
            let dialect =
                if is_syntrax { format!(", in the {dialect} dialect") } else { String::new() };
            note(&format!(
                "Railyard's {} prompt{dialect}. Type :help for the commands.",
                self.language
            ));
        }
        let (mut entry, mut has_failed, mut has_ended) = (String::new(), false, false);
        while !has_ended {
            let outcome = match keyboard.read(if entry.is_empty() { "> " } else { "more> " })? {
                Typed::End => {
                    has_ended = true;
                    submit(&mut prompt, &mut entry)
                }
                Typed::Line(line) if line.trim() == ":quit" => break,
                Typed::Line(line) if line.trim() != ":cancel" => {
                    match line.trim().strip_prefix(':') {
                        Some(command) if entry.is_empty() => obey(&mut prompt, command, is_syntrax),
                        _ => {
                            entry.extend([&line, "\n"]);
                            if prompt.is_unfinished(&entry) {
                                Ok(())
                            } else {
                                submit(&mut prompt, &mut entry)
                            }
                        }
                    }
                }
                Typed::Line(_) | Typed::Interrupt => {
                    entry.clear();
                    Ok(())
                }
            };
            has_failed |= outcome.map_err(|error| report(&error.problems, format)).is_err();
        }
        if has_failed && is_piped { Err(Error::told(ErrorKind::Failed)) } else { Ok(()) }
    }

    fn keyboard(&self) -> Result<Keyboard, Error> {
        if !io::stdin().is_terminal() {
            return Ok(Keyboard::Pipe);
        } else if self.plain {
            return Ok(Keyboard::Terminal);
        }
        let mut editor = DefaultEditor::new().map_err(unreadable)?;
        let history =
            env::home_dir().map(|home| home.join(format!(".railyard_{}_history", self.language)));
        // There is none the first time, and the prompt works without.
        history.iter().for_each(|file| _ = editor.load_history(file));
        Ok(Keyboard::Editor(Box::new(editor), history))
    }
}

fn submit(prompt: &mut Prompt, entry: &mut String) -> Result<(), Error> {
    let entry = std::mem::take(entry);
    if entry.trim().is_empty() { Ok(()) } else { prompt.enter(&entry) }
}

fn obey(prompt: &mut Prompt, command: &str, is_syntrax: bool) -> Result<(), Error> {
    let (word, rest) = command.split_once(' ').unwrap_or((command, ""));
    match (word, rest.trim(), Format::named(word)) {
        ("help", "", _) => {
            print([COMMANDS, if is_syntrax { SYNTRAX_COMMANDS } else { "" }].concat())
        }
        ("undo", "", _) => prompt.undo(),
        ("show", "", _) => print(prompt.script()),
        ("save", file, _) if !file.is_empty() => save(prompt, Path::new(file)),
        ("close", target, _) => prompt.close_gap(&target.parse().map_err(Error::failed)?),
        (_, "", Some(format)) => prompt.write_track(format),
        _ => Err(Error::failed(
            Problem::error(format!("':{command}' is no command")).help("type :help"),
        )),
    }
}

fn save(prompt: &Prompt, file: &Path) -> Result<(), Error> {
    if file.exists() {
        let problem = Problem::error(format!("'{}' exists already", file.display()));
        return Err(Error::failed(problem.help("choose another name")));
    }
    write_atomically(file, prompt.script().as_bytes())
}

impl Keyboard {
    fn read(&mut self, cue: &str) -> Result<Typed, Error> {
        let Keyboard::Editor(editor, history) = self else {
            if matches!(self, Keyboard::Terminal) {
                io::stderr().write_all(cue.as_bytes()).map_err(unreadable)?;
            }
            let line = io::stdin().lock().lines().next().transpose().map_err(unreadable)?;
            return Ok(line.map_or(Typed::End, |it| {
                Typed::Line(it.trim_start_matches('\u{feff}').to_owned())
            }));
        };
        match editor.readline(cue) {
            Ok(line) => {
                editor.add_history_entry(&line).map_err(unreadable)?;
                history.iter().for_each(|file| _ = editor.append_history(file));
                Ok(Typed::Line(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(cause) => Err(unreadable(cause)),
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot read the input: {cause}"))
}
