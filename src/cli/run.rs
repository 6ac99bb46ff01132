//! `railyard run`

use std::io::Write;
use std::path::{Path, PathBuf};

use railyard::{Error, Host, Machine, MessageFormat, Program, RunOptions};
use railyard_conformance::Coverage;

use super::console::Output;
use super::signals::{LAST_WORD, exit_on_signal};
use super::{Includes, report};

/// Run a script, a bundle or a .rbc file
#[derive(clap::Args)]
pub struct Run {
    path: PathBuf,
    #[command(flatten)]
    includes: Includes,
    /// Write how often each line ran, as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Profile the run, and draw it as a flame graph too
    #[arg(long, value_name = "FILE.svg")]
    flame_graph: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
    /// Log each RailScript statement on standard error, before it runs
    #[arg(long, help_heading = "Watching")]
    debug_log: bool,
}

impl Run {
    pub fn run(mut self, format: MessageFormat) -> Result<(), Error> {
        self.options.validate()?;
        let is_rbc = Program::is_rbc(&self.path);
        if self.debug_log && is_rbc {
            return Err(Error::usage(
                "--debug-log is compiled into the scripts, so it needs their sources",
            ));
        }
        let host = Host::default();
        // With real trains the railway hears signals itself, and it cannot flush our buffer.
        let host = if self.options.railway.connect {
            host.on_problem(move |problem| report(std::slice::from_ref(problem), format))
        } else {
            exit_on_signal(format)?;
            host.output(Output).on_problem(move |problem| {
                let _ = Output.flush();
                report(std::slice::from_ref(problem), format);
            })
        };
        let compiler = self.includes.compiler().for_arming(self.options.railway.arm);
        self.options.count_lines = self.lcov.is_some();
        let compiler = compiler.optimise(self.lcov.is_none());
        let program = compiler.log_statements(self.debug_log).load(&self.path)?;
        self.options.profile |= self.flame_graph.is_some();
        let is_profiled = self.options.profile;
        let mut machine = Machine::new(program, self.options, host)?;
        let _ = LAST_WORD.set(Box::new(machine.last_word()));
        let outcome = machine.run();
        let written = self.lcov.map_or(Ok(()), |path| write_coverage(&mut machine, &path, is_rbc));
        let written = written.and(if is_profiled {
            show_profile(&mut machine, self.flame_graph.as_deref())
        } else {
            Ok(())
        });
        // The process is about to end, which frees a large heap faster than we can.
        std::mem::forget(machine);
        outcome.and(written)
    }
}

fn show_profile(machine: &mut Machine, flame_graph: Option<&Path>) -> Result<(), Error> {
    let profile = machine.profile();
    // There is nowhere to report that standard error is closed.
    let _ = write!(std::io::stderr(), "{profile}");
    flame_graph
        .map_or(Ok(()), |path| railyard::write_atomically(path, profile.flame_graph().as_bytes()))
}

/// Paths are made canonical, so that the figures of runs from different folders add up.
fn write_coverage(machine: &mut Machine, output: &Path, is_rbc: bool) -> Result<(), Error> {
    let mut coverage = Coverage::default();
    for lines in machine.line_counts().chunk_by(|a, b| a.0 == b.0) {
        let path = match lines[0].0.canonicalize() {
            Ok(path) => path,
            Err(_) if is_rbc => lines[0].0.clone(),
            // It is one of Railyard's own.
            Err(_) => continue,
        };
        lines.iter().for_each(|&(_, line, hits)| coverage.add(path.clone(), line, hits));
    }
    railyard::write_atomically(output, coverage.to_lcov().as_bytes())
}
