//! The repository's own suite: every case and example in every tier, every example from its
//! `.rbc` with the sources gone, and a case for every section of every language's reference.
//!
//! It is a test of the `railyard` package, because only that package is told where its binary is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use railyard::{Compiler, Disk};
use railyard_conformance::{Case, Mode, Reference, Runner};

const LANGUAGES: [&str; 4] = ["relay", "trainzscript", "railscript", "syntrax"];

fn main() -> ExitCode {
    let (cases, examples) = (cases_below("conformance/cases"), cases_below("examples"));
    let mut trials = Vec::new();
    for case in cases.iter().chain(examples) {
        for mode in modes() {
            let name = format!("{} ({mode})", case.path.display());
            trials.push(Trial::test(name, move || passes(case, mode)));
        }
    }
    for example in examples {
        let name = format!("{} (without sources)", example.path.display());
        trials.push(Trial::test(name, move || runs_without_sources(example)));
    }
    for language in LANGUAGES {
        let name = format!("docs/{language}.md");
        trials.push(Trial::test(name.clone(), move || is_covered(Path::new(&name), cases)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Without the JIT, the eager modes would only repeat the interpreted ones.
fn modes() -> impl Iterator<Item = Mode> {
    let is_distinct =
        |mode: &Mode| cfg!(feature = "jit") || !matches!(mode, Mode::Eager | Mode::EagerStress);
    Mode::EVERY_TIER.into_iter().filter(is_distinct)
}

fn cases_below(folder: &str) -> &'static [Case] {
    let scripts = Compiler::new(&Disk).scripts(folder).unwrap();
    Vec::leak(scripts.iter().filter_map(|script| Case::read(script).unwrap()).collect())
}

fn runner() -> Runner {
    Runner {
        binary: PathBuf::from(env!("CARGO_BIN_EXE_railyard")),
        time_limit: Duration::from_secs(120),
        include_folders: Vec::new(),
        measure_coverage: false,
    }
}

fn passes(case: &Case, mode: Mode) -> Result<(), Failed> {
    runner().run(case, mode).fault.map_or(Ok(()), |fault| Err(fault.into()))
}

fn is_covered(page: &Path, cases: &[Case]) -> Result<(), Failed> {
    let sections = Reference::read(page)?.sections;
    let uncovered = sections.iter().filter(|s| !cases.iter().any(|case| s.is_covered_by(case)));
    match uncovered.map(|section| section.title.as_str()).collect::<Vec<_>>().join("; ") {
        _ if sections.is_empty() => Err("the page has no sections".into()),
        titles if titles.is_empty() => Ok(()),
        titles => Err(format!("these sections link to no case: {titles}").into()),
    }
}

/// Builds in place, and runs in a copy of `examples` that has every file but the scripts.
fn runs_without_sources(example: &Case) -> Result<(), Failed> {
    let copy = tempfile::tempdir()?;
    let scripts = Compiler::new(&Disk).scripts("examples")?;
    for entry in walkdir::WalkDir::new("examples") {
        let path = entry?.into_path();
        if path.is_dir() {
            fs::create_dir(copy.path().join(path))?;
        } else if !scripts.contains(&path) {
            fs::copy(&path, copy.path().join(&path))?;
        }
    }
    let folder = copy.path().join(example.path.with_file_name(""));
    runner().run_built_in(example, &folder).fault.map_or(Ok(()), |fault| Err(fault.into()))
}
