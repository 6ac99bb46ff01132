//! `railyard test`

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::{self, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use railyard::{Error, ErrorKind, Jit, MessageFormat, Problem, write_atomically};
use railyard_conformance::{
    Case, Coverage, Mode, Outcome, Reference, Runner, conformance_report, junit_xml, rewritten,
};

use super::{Includes, print, watch::watch};

/// Run scripts that carry their expectations in comments
#[derive(clap::Args)]
pub struct Test {
    /// Case files, or folders or bundles that hold them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    /// When scripts are compiled to native code
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    jit: Jit,
    /// Run each case interpreted, compiled, from a .rbc, and with the collector under stress
    #[arg(long, conflicts_with = "jit")]
    all_tiers: bool,
    /// Run only the cases whose path contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Fail a case that runs longer than this
    #[arg(long, value_name = "DURATION", default_value = "20s")]
    #[arg(value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Replace a failing case's expected output and messages with what it gave
    #[arg(long, conflicts_with_all = ["all_tiers", "watch"])]
    rewrite: bool,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write line coverage as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the cases that cover each section of each --reference, and their results
    #[arg(long, value_name = "FILE", requires = "references")]
    report: Option<PathBuf>,
    /// A Markdown page whose sections link to their cases
    #[arg(long = "reference", value_name = "PAGE", requires = "report")]
    references: Vec<PathBuf>,
}

impl Test {
    pub fn run(&self, format: MessageFormat) -> Result<(), Error> {
        if !self.watch {
            return self.run_once();
        }
        let outputs: Vec<_> =
            [&self.junit, &self.lcov, &self.report].into_iter().flatten().collect();
        watch(&self.includes.compiler(), &self.paths, &outputs, format, || self.run_once())
    }

    fn run_once(&self) -> Result<(), Error> {
        let (runner, mut cases) = (self.runner()?, self.cases()?);
        if self.rewrite {
            self.run_all(&runner, &cases).iter().try_for_each(rewrite)?;
            cases = self.cases()?;
        }
        let outcomes = self.run_all(&runner, &cases);
        let failed = summarize(&outcomes)?;
        self.write_reports(&outcomes)?;
        if failed == 0 { Ok(()) } else { Err(Error::told(ErrorKind::Failed)) }
    }

    fn cases(&self) -> Result<Vec<Case>, Error> {
        let (mut cases, filter) = (Vec::new(), self.filter.as_deref().unwrap_or_default());
        for path in &self.paths {
            let scripts = self.includes.compiler().scripts(path)?;
            for script in scripts.iter().filter(|path| path.to_string_lossy().contains(filter)) {
                cases.extend(Case::read(script).map_err(|why| Error::unreadable(script, &why))?);
            }
        }
        match filter {
            _ if !cases.is_empty() => Ok(cases),
            "" => Err(Error::failed(
                Problem::error("there are no cases to run")
                    .help("a case is a script with a comment such as '// expect: TEXT'"),
            )),
            text => Err(Error::failed(format!("no case has '{text}' in its path"))),
        }
    }

    fn runner(&self) -> Result<Runner, Error> {
        let lost = |cause: io::Error| Error::failed(format!("cannot start the cases: {cause}"));
        let folders = self.includes.folders.iter().map(path::absolute);
        Ok(Runner {
            binary: env::current_exe().map_err(lost)?,
            time_limit: self.timeout,
            include_folders: folders.collect::<Result<_, _>>().map_err(lost)?,
            measure_coverage: self.lcov.is_some(),
        })
    }

    fn modes(&self) -> &'static [Mode] {
        match self.jit {
            _ if self.all_tiers => &Mode::EVERY_TIER,
            Jit::Off => &[Mode::Interpreted],
            Jit::Auto => &[Mode::Auto],
            Jit::Eager => &[Mode::Eager],
        }
    }

    /// The outcomes are in the order of the cases, however the work was shared out.
    fn run_all<'a>(&self, runner: &Runner, cases: &'a [Case]) -> Vec<Outcome<'a>> {
        let modes = self.modes();
        let jobs = cases.iter().flat_map(|case| modes.iter().map(move |&mode| (case, mode)));
        let (total, jobs) = (cases.len() * modes.len(), Mutex::new(jobs.enumerate()));
        let next_job = || jobs.lock().ok()?.next();
        let workers = self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let mut outcomes = Vec::new();
        thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            for sender in vec![sender; workers.min(total)] {
                scope.spawn(move || {
                    while let Some((index, (case, mode))) = next_job() {
                        let _ = sender.send((index, runner.run(case, mode)));
                    }
                });
            }
            let mut progress = Progress { total, done: 0, failed: 0 };
            outcomes.extend(finished.iter().inspect(|(_, outcome)| progress.advance(outcome)));
        });
        outcomes.sort_by_key(|(index, _)| *index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn write_reports(&self, outcomes: &[Outcome]) -> Result<(), Error> {
        if let Some(path) = &self.junit {
            write_atomically(path, junit_xml(outcomes).as_bytes())?;
        }
        if let Some(path) = &self.lcov {
            let mut coverage = Coverage::default();
            outcomes.iter().for_each(|outcome| coverage.merge(&outcome.coverage));
            write_atomically(path, coverage.to_lcov().as_bytes())?;
            let (ran, total) = coverage.totals();
            print(format!("{ran} of {total} lines ran\n"))?;
        }
        if let Some(path) = &self.report {
            let read =
                |page: &PathBuf| Reference::read(page).map_err(|e| Error::unreadable(page, &e));
            let references = self.references.iter().map(read).collect::<Result<Vec<_>, _>>()?;
            let (report, empty) = conformance_report(&references, outcomes);
            write_atomically(path, report.as_bytes())?;
            if !empty.is_empty() {
                let uncovered = |section| Problem::error(format!("no case covers {section}"));
                let problems = empty.into_iter().map(uncovered).collect();
                return Err(Error { kind: ErrorKind::Failed, problems });
            }
        }
        Ok(())
    }
}

/// Prints each failure and the totals, and gives how many cases failed in any mode.
fn summarize(outcomes: &[Outcome]) -> Result<usize, Error> {
    let (mut passed, mut failed) = (0, 0);
    for runs in outcomes.chunk_by(|a, b| std::ptr::eq(a.case, b.case)) {
        let failures: Vec<_> = runs.iter().filter(|run| run.fault.is_some()).collect();
        for alike in failures.chunk_by(|a, b| a.fault == b.fault) {
            let modes: Vec<_> = alike.iter().map(|run| run.mode.to_string()).collect();
            let (path, fault) = (alike[0].case.path.display(), alike[0].fault.iter());
            let fault: String =
                fault.flat_map(|text| text.lines()).map(|l| format!("  {l}\n")).collect();
            print(format!("failed: {path} ({})\n{fault}\n", modes.join(", ")))?;
        }
        *if failures.is_empty() { &mut passed } else { &mut failed } += 1;
    }
    print(format!("{passed} passed, {failed} failed\n"))?;
    Ok(failed)
}

fn rewrite(outcome: &Outcome) -> Result<(), Error> {
    let Some(text) = rewritten(outcome).filter(|_| outcome.fault.is_some()) else { return Ok(()) };
    let path = &outcome.case.path;
    let on_disk = fs::read(path).map_err(|cause| Error::unreadable(path, &cause))?;
    match outcome.case.as_saved(&on_disk, &text) {
        Some(bytes) => {
            write_atomically(path, &bytes)?;
            print(format!("rewrote {}\n", path.display()))
        }
        None => {
            print(format!("left {} alone: it is UTF-16, or has just changed\n", path.display()))
        }
    }
}

/// One line on a terminal, which is written over and at last wiped.
struct Progress {
    total: usize,
    done: usize,
    failed: usize,
}

impl Progress {
    fn advance(&mut self, outcome: &Outcome) {
        self.done += 1;
        self.failed += usize::from(outcome.fault.is_some());
        if io::stderr().is_terminal() {
            let line = format!("{} of {} done, {} failed", self.done, self.total, self.failed);
            let shown = if self.done < self.total { line } else { " ".repeat(line.len()) + "\r" };
            let _ = io::Write::write_all(&mut io::stderr(), format!("\r{shown}").as_bytes());
        }
    }
}
