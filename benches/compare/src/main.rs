//! Measures the `railyard` command from outside, beside Lua, LuaJIT and Node.
//!
//! Every figure is of a whole process, with compilation and all threads included, and comes from
//! a run whose result was checked.

mod build;
mod cold;
mod measure;
mod memory;
mod race;
mod runtime;
mod size;
mod startup;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use walkdir::WalkDir;

use crate::runtime::Railyard;

/// Measures railyard beside its peers. Run it from the root of the repository.
#[derive(Parser)]
struct Options {
    /// The railyard command to measure
    #[arg(long, global = true, default_value = "target/release/railyard")]
    binary: PathBuf,
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(Subcommand)]
enum Benchmark {
    /// CPU time on workloads, as speed-ups over their Lua and JavaScript twins
    Race(race::Options),
    /// CPU time of one line in each language, beside lua5.4
    Startup(startup::Options),
    /// Peak memory on `trees`, and the bytes of a suspended thread and generator
    Memory(memory::Options),
    /// What the JIT costs programs that end too soon to gain from it
    Cold(cold::Options),
    /// Lines built in a second of CPU time, at two sizes
    Build(build::Options),
    /// Bytes of stripped bytecode, beside those of luac5.4
    Size(size::Options),
}

fn main() -> ExitCode {
    let result = run(Options::parse()).inspect_err(|fault| eprintln!("error: {fault:#}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(Options { binary, benchmark }: Options) -> Result<()> {
    let railyard = Railyard::at(&binary)?;
    match benchmark {
        Benchmark::Race(options) => race::run(&railyard, &options),
        Benchmark::Startup(options) => startup::run(&railyard, &options),
        Benchmark::Memory(options) => memory::run(&railyard, &options),
        Benchmark::Cold(options) => cold::run(&railyard, &options),
        Benchmark::Build(options) => build::run(&railyard, &options),
        Benchmark::Size(options) => size::run(&railyard, &options),
    }
}

/// The files with one of these extensions, in order of name. Finding none is an error.
fn files_below(folders: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
            files.push(path);
        }
    }
    anyhow::ensure!(
        !files.is_empty(),
        "found no .{} file in {folders:?}",
        extensions.join(" or .")
    );
    Ok(files)
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// One of the small scripts that this crate measures.
fn program(name: &str) -> PathBuf {
    Path::new("benches/compare/programs").join(name)
}
