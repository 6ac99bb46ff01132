//! The commands, and how their failures become messages and exit statuses.

mod check;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use railyard::{Compiler, Disk, MessageFormat, Problem, StationCommand};

/// One toolchain and runtime for Relay, TrainzScript, RailScript and Syntrax
#[derive(Parser)]
#[command(name = "railyard", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How errors and warnings are written to standard error
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    #[arg(env = "RAILYARD_MESSAGE_FORMAT", display_order = 100)]
    message_format: MessageFormat,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Station(StationCommand),
}

pub fn main() -> ExitCode {
    let Cli { command, message_format } = Cli::parse();
    let outcome = match command {
        Command::Check(check) => check.run(message_format),
        Command::Station(station) => station.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error.problems, message_format);
            ExitCode::from(error.kind as u8)
        }
    }
}

fn report(problems: &[Problem], format: MessageFormat) {
    let mut stderr = io::BufWriter::new(io::stderr().lock());
    // With standard error gone there is nowhere left to complain.
    let _ = problems.iter().try_for_each(|problem| writeln!(stderr, "{}", problem.render(format)));
}

#[derive(Args)]
struct Includes {
    /// One more folder for `include` and `import`
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Includes {
    fn compiler(&self) -> Compiler<'static> {
        Compiler::new(&Disk).include(&self.folders)
    }
}
