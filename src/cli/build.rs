//! `railyard build`

use std::fs;
use std::path::{Path, PathBuf};

use railyard::{DebugTables, Error, Problem, Program, write_atomically};

use super::Includes;

/// Compile scripts or a bundle to one .rbc file, which runs without its sources
#[derive(clap::Args)]
pub struct Build {
    /// The entry script or a bundle's folder, then any more scripts or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write [default: the first PATH's name with .rbc, in the current folder]
    #[arg(short, long, value_name = "OUT.rbc")]
    output: Option<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    /// A layout to embed, in place of the manifest's
    #[arg(long, value_name = "FILE")]
    layout: Option<PathBuf>,
    /// Leave out line tables and the names of locals
    #[arg(long)]
    strip: bool,
}

impl Build {
    pub fn run(&self) -> Result<(), Error> {
        let output = self.output.clone().unwrap_or_else(|| default_output(&self.paths[0]));
        refuse_to_overwrite_other_work(&output)?;
        let tables = if self.strip { DebugTables::Strip } else { DebugTables::Keep };
        let program = self.includes.compiler().layout(self.layout.clone()).build(&self.paths)?;
        let bytes = program.to_rbc(tables);
        // The process is about to end, which frees a large program faster than we can.
        std::mem::forget(program);
        write_atomically(&output, &bytes)
    }
}

/// The path is resolved first, because `.` has no name of its own.
fn default_output(input: &Path) -> PathBuf {
    let input = input.canonicalize().unwrap_or_else(|_| input.to_owned());
    let name = if input.is_dir() { input.file_name() } else { input.file_stem() };
    Path::new(name.unwrap_or("program".as_ref())).with_added_extension("rbc")
}

/// One slip after `-o` must not cost a script or a layout.
fn refuse_to_overwrite_other_work(output: &Path) -> Result<(), Error> {
    let is_other_work = |bytes: Vec<u8>| !bytes.is_empty() && Program::from_rbc(&bytes).is_err();
    if !Program::is_rbc(output) && output.is_file() && fs::read(output).is_ok_and(is_other_work) {
        let message = format!("'{}' is not bytecode, so it will not be replaced", output.display());
        return Err(Error::usage(Problem::error(message).help("give -o a name that ends in .rbc")));
    }
    Ok(())
}
