//! Syntrax at a prompt: after each entry, where the train stands.

use std::time::Duration;

use railyard_format::Language;
use railyard_stdlib_syntrax::gap::{self, Target};
use railyard_stdlib_syntrax::{Dialect, Format, Named, Run, Warnings, take_run};

use super::Prompt;
use super::script::Script;
use super::stage::Audience;
use crate::{Error, Machine, Problem};

impl Prompt {
    /// Writes a Syntrax prompt's track so far.
    pub fn write_track(&self, format: Format) -> Result<(), Error> {
        let run = self.track_so_far()?;
        let mut left_out = Default::default();
        self.audience
            .show(|mut out| format.write(run.track(), "track", &mut out).map(|it| left_out = it))?;
        if !left_out.is_nothing() {
            self.audience.tell(&Problem::note(format!("the line leaves out {left_out}")));
        }
        Ok(())
    }

    /// Enters the words that join a Syntrax prompt's train to `target`, and says what they are.
    pub fn close_gap(&mut self, target: &Target) -> Result<(), Error> {
        let words = gap::close(self.track_so_far()?.track(), target);
        let words = words.map_err(|why| Error::failed(why.to_string()))?;
        self.audience.show(|out| writeln!(out, "{words}"))?;
        self.enter(&words)
    }

    fn track_so_far(&self) -> Result<Run, Error> {
        if self.language != Language::Syntrax {
            return Err(Error::failed("only Syntrax lays track"));
        }
        drive(&mut self.load(&Script::of(self.language, self.entries(), false))?)
    }
}

pub fn perform(machine: &mut Machine, script: &Script, audience: &Audience) -> Result<(), Error> {
    let run = drive(machine)?;
    audience.show(|out| writeln!(out, "{}", run.track().finish))?;
    if let Some(line) = script.newest_line() {
        for warning in Warnings::since(run.track(), line).first {
            audience.tell(&Problem::warning(warning.message));
        }
    }
    Ok(())
}

/// The run is not finished, because more may follow a curve.
fn drive(machine: &mut Machine) -> Result<Run, Error> {
    machine.advance(Duration::ZERO)?;
    machine.vm().enter(take_run).ok_or(Error::failed("the program did not reach its end"))
}

pub fn dialect_line(dialect: Dialect) -> String {
    format!("-- dialect: {}\n", dialect.name())
}
