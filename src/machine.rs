//! A program, loaded and running.

mod bundle;

use std::rc::Rc;
use std::time::Duration;

use railyard_vm::{Ctx, Failure, FailureKind, Interrupt, Root, Vm};

use crate::compiler::on_deep_stack;
use crate::host::{Input, Note, Tell};
use crate::languages::{self, Language, Run};
use crate::monitor::Monitor;
use crate::program::Cargo;
use crate::railway::Attached;
use crate::report::Report;
use crate::{Error, ErrorKind, Files, Host, Problem, Program, RunOptions};

/// One program on one clock and one railway. A machine stays on the thread that made it, and
/// shares nothing with any other.
pub struct Machine {
    vm: Vm,
    /// The entry's comes first.
    languages: Vec<&'static dyn Language>,
    setting: Setting,
    /// Taken when the run finishes.
    railway: Option<Attached>,
    report: Option<Report>,
    /// The earlier of `until` and the scenario's end.
    end: Option<u64>,
    /// Whether an error was told and passed over, under `keep_going`.
    has_failed: bool,
}

/// What stays the same through a run.
struct Setting {
    options: RunOptions,
    cargo: Cargo,
    files: Rc<dyn Files>,
    tell: Tell,
    note: Note,
    input: Input,
}

impl Machine {
    /// Loads `program`. None of it runs yet.
    pub fn new(program: Program, options: RunOptions, host: Host) -> Result<Self, Error> {
        options.validate()?;
        let (parts, cargo) = program.unpack();
        let (mut host, mut monitor) = (host, None);
        if let Some(form) = options.watch.monitor {
            let (made, tapped) = Monitor::new(form, options.vm_clock(), host);
            (monitor, host) = (Some(made), tapped);
        }
        let report = options.watch.report.clone().map(|path| Report::new(path, &parts, &cargo));
        let host = report.iter().fold(host, |host, report| report.listen_to(host));
        let Host { output, tell, note, input, files, driver } = host;
        let plan = options.railway.load(&*files, Some(&cargo))?;
        let end = options.until.map(milliseconds).into_iter().chain(plan.end()).min();
        let setting = Setting { options, cargo, files, tell, note, input };
        let mut vm = new_vm(&setting.options, output);
        vm.enter(|ctx| bundle::install(ctx, &setting.cargo));

        let (mut languages, mut mains) = (Vec::new(), Vec::new());
        for (index, part) in parts.into_iter().enumerate() {
            let language = languages::of_libraries(&part.libraries)?;
            language.check_plan(&setting.run(index), &part, &plan)?;
            language.install(&mut vm, &setting.run(index), &part)?;
            let loaded = vm.enter(|ctx| ctx.load(part));
            mains.extend(loaded.map_err(|cause| Error::input(cause.to_string()))?.entry);
            languages.push(language);
        }

        let railway = Some(plan.attach(&mut vm, setting.tell.clone(), driver)?);
        vm.enter(|ctx| {
            report.iter().for_each(|report| report.attach(ctx));
            monitor.into_iter().for_each(|monitor| monitor.attach(ctx));
        });
        let mut machine = Self { vm, languages, setting, railway, report, end, has_failed: false };
        match machine.queue(&mains) {
            Ok(()) => Ok(machine),
            failed => machine.conclude(failed).map(|()| machine),
        }
    }

    /// Runs the entry and all that it starts, until nothing is left to do or the time is up. Then
    /// it [finishes](Self::finish).
    pub fn run(&mut self) -> Result<(), Error> {
        on_deep_stack(|| {
            let outcome = self.require_entry().and_then(|()| self.run_until(self.end));
            self.conclude(outcome)
        })
    }

    /// Runs what is ready, and what falls due as the clock moves on by `time`. After an error,
    /// which ends only the thread or coroutine that raised it, the machine can go on.
    pub fn advance(&mut self, time: Duration) -> Result<(), Error> {
        let then = self.now().saturating_add(time);
        self.run_until(Some(milliseconds(then)))
    }

    /// Ends a run: calls the scripts' last hooks, stops the trains, and flushes the output.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.conclude(Ok(()))
    }

    /// For a thread that is about to end the process: tells the host why, and saves any report.
    pub fn last_word(&self) -> impl Fn(&Problem) + Send + Sync + use<> {
        let tell = self.setting.tell.clone();
        move |problem| tell(problem)
    }

    /// The time on the machine's clock.
    pub fn now(&mut self) -> Duration {
        Duration::from_millis(self.vm.enter(|ctx| ctx.now()))
    }

    /// The entry goes last, so that the other languages are set up before it can call them.
    fn queue(&mut self, mains: &[Root]) -> Result<(), Error> {
        for (index, language) in self.languages.iter().enumerate() {
            language.start(&mut self.vm, &self.setting.run(index))?;
        }
        self.with(|ctx| {
            mains.iter().rev().try_for_each(|main| ctx.spawn(main.get(ctx), &[]).map(drop))
        })
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Ctx) -> Result<T, Interrupt>) -> Result<T, Error> {
        let outcome = self.vm.enter(|ctx| work(ctx).map_err(|interrupt| ctx.failure(interrupt)));
        outcome.map_err(|failure| self.setting.cargo.error(failure))
    }

    fn require_entry(&self) -> Result<(), Error> {
        if self.setting.cargo.has_entry() || self.setting.options.railway.arm {
            return Ok(());
        }
        let problem = Problem::error("this program has no entry to start by hand");
        Err(Error::input(problem.help("run it with --arm, or name one script")))
    }

    fn run_until(&mut self, end: Option<u64>) -> Result<(), Error> {
        while let Err(failure) = self.vm.run(end) {
            self.pass_over(failure)?;
        }
        Ok(())
    }

    /// Tells of a script's error if the run may go on after it, and otherwise gives it back.
    fn pass_over(&mut self, failure: Failure) -> Result<(), Error> {
        let goes_on = self.setting.options.keep_going && failure.kind == FailureKind::Error;
        let error = self.setting.cargo.error(failure);
        if !goes_on {
            return Err(error);
        }
        self.flush()?;
        error.problems.iter().for_each(|problem| (self.setting.tell)(problem));
        self.has_failed = true;
        Ok(())
    }

    /// Every step is taken, whatever failed before it. The first failure gives the kind.
    fn conclude(&mut self, mut outcome: Result<(), Error>) -> Result<(), Error> {
        let Some(railway) = self.railway.take() else { return outcome };
        if outcome.is_err() {
            railway.stop_real_trains();
        }
        for (index, language) in self.languages.iter().enumerate() {
            let finished =
                language.finish(&mut self.vm, &self.setting.run(index), outcome.is_err());
            outcome = Error::both(outcome, finished);
        }
        // Trains must stop if the output is lost, so that has to be known first.
        outcome = Error::both(outcome, self.flush());
        let stopped = railway.finish(&mut self.vm, outcome.is_err() || self.has_failed);
        outcome = Error::both(Error::both(outcome, stopped), self.flush());
        if let Some(report) = &self.report {
            self.vm.enter(|ctx| report.set_time(ctx));
            let saved = report.save(outcome.as_ref().err().map_or(&[], |error| &error.problems));
            outcome = Error::both(outcome, saved);
        }
        outcome?;
        if self.has_failed { Err(Error::told(ErrorKind::Failed)) } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.with(|ctx| ctx.flush_output())
    }
}

impl Setting {
    fn run(&self, part: usize) -> Run<'_> {
        let Self { options, cargo, files, tell, note, input } = self;
        Run { options, cargo, files, tell, note, input, is_entry: part == 0 && cargo.has_entry() }
    }
}

fn new_vm(options: &RunOptions, output: Box<dyn std::io::Write>) -> Vm {
    Vm::new(railyard_vm::Options {
        max_memory: options.max_memory,
        // Compiled code counts steps only under a limit.
        max_steps: options.max_steps.or(options.stretches.then_some(u64::MAX / 4)),
        clock: options.vm_clock(),
        stress_collector: options.stress_collector,
        output,
    })
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
