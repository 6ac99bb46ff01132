//! `railyard fmt`

use std::path::{Path, PathBuf};

use railyard::{Compiler, Disk, Error, Problem, Tongue, write_atomically};

/// Lay scripts out in the standard way, in place
#[derive(clap::Args)]
pub struct Fmt {
    /// Scripts, or folders of scripts
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, but name each file that would change, and fail if there is one
    #[arg(long)]
    check: bool,
    /// Translate RailScript's keywords into Dutch, English or German
    #[arg(long, value_enum, value_name = "LANGUAGE")]
    keywords: Option<Keywords>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Keywords {
    Nl,
    En,
    De,
}

impl Fmt {
    /// One script's failure does not stop the rest. The gravest gives the status.
    pub fn run(&self) -> Result<(), Error> {
        let mut failures = Vec::new();
        for path in &self.paths {
            let scripts = Compiler::new(&Disk).scripts(path).map_err(|error| failures.push(error));
            failures
                .extend(scripts.iter().flatten().filter_map(|script| self.format(script).err()));
        }
        let Some(kind) = failures.iter().map(|error| error.kind).max_by_key(|&kind| kind as u8)
        else {
            return Ok(());
        };
        Err(Error {
            kind,
            problems: failures.into_iter().flat_map(|error| error.problems).collect(),
        })
    }

    fn format(&self, script: &Path) -> Result<(), Error> {
        let tongue = self.keywords.map(|keywords| match keywords {
            Keywords::Nl => Tongue::Dutch,
            Keywords::En => Tongue::English,
            Keywords::De => Tongue::German,
        });
        match railyard::format(&Disk, script, tongue)? {
            None => Ok(()),
            Some(_) if self.check => Err(Error::failed(Problem::error(format!(
                "'{}' is not formatted",
                script.display()
            )))),
            Some(formatted) => write_atomically(script, &formatted),
        }
    }
}
