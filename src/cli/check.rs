//! `railyard check`

use std::path::PathBuf;

use railyard::{Compiler, Error, ErrorKind, MessageFormat, Problem};

use super::{Includes, report, watch::watch};

/// Report every problem without running anything
#[derive(clap::Args)]
pub struct Check {
    /// Scripts, bundles, or folders of scripts
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    /// A layout to check too, with the objects that RailScript names and the classes that it gives them
    #[arg(long, value_name = "FILE")]
    layout: Option<PathBuf>,
    /// Stop after parsing
    #[arg(long)]
    syntax_only: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,
}

impl Check {
    pub fn run(&self, format: MessageFormat) -> Result<(), Error> {
        let compiler = self.includes.compiler().layout(self.layout.clone());
        let job = || self.run_once(&compiler, format);
        if self.watch { watch(&compiler, &self.paths, &[], format, job) } else { job() }
    }

    fn run_once(&self, compiler: &Compiler, format: MessageFormat) -> Result<(), Error> {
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
