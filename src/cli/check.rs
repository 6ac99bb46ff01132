//! `railyard check`

use std::path::PathBuf;

use railyard::{Error, ErrorKind, MessageFormat, Problem};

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
        if !self.watch {
            return self.run_once(format);
        }
        let inputs = self.paths.iter().chain(&self.includes.folders).chain(&self.layout);
        watch(inputs, &[], format, || self.run_once(format))
    }

    fn run_once(&self, format: MessageFormat) -> Result<(), Error> {
        let compiler = self.includes.compiler().layout(self.layout.clone());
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
