//! `railyard check`

use std::path::PathBuf;

use railyard::{Error, ErrorKind, MessageFormat, Problem};

use super::{Includes, report};

/// Report every problem without running anything
#[derive(clap::Args)]
pub struct Check {
    /// Scripts, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    /// Stop after parsing
    #[arg(long)]
    syntax_only: bool,
}

impl Check {
    pub fn run(&self, format: MessageFormat) -> Result<(), Error> {
        let compiler = self.includes.compiler();
        let problems = if self.syntax_only {
            compiler.check_syntax(&self.paths)
        } else {
            compiler.check(&self.paths)
        };
        if problems.iter().any(Problem::is_error) {
            return Err(Error { kind: ErrorKind::Input, problems });
        }
        report(&problems, format);
        Ok(())
    }
}
