//! A program, loaded and running.

mod bundle;
mod calls;
mod coverage;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use railyard_bytecode::Verified;
use railyard_vm::{Ctx, Failure, FailureKind, Interrupt, Root, Vm};

use self::coverage::Counters;
use crate::compiler::on_deep_stack;
use crate::host::{self, Input, Note, Tell};
use crate::languages::{self, Language, Run};
use crate::monitor::Monitor;
use crate::program::Cargo;
use crate::railway::{Attached, Plan};
use crate::report::Report;
use crate::{Error, ErrorKind, Files, Host, Problem, Profile, Program, RunOptions};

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
    /// The clock counts whole milliseconds, and a frame seldom is a whole number of them.
    advanced_to: Duration,
    /// Whether an error was told and passed over, under `keep_going`.
    has_failed: bool,
    has_started: bool,
}

/// What a machine has used so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Calls and backward jumps. Compiled code counts them only under a limit.
    pub steps: u64,
    /// All that the heap has handed out.
    pub allocated_bytes: u64,
    /// What counts against the limit now, garbage included.
    pub memory_in_use: usize,
    /// The longest that the collector has held scripts up.
    pub longest_pause: Duration,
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

type Loaded = (Vec<&'static dyn Language>, Vec<Root>);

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
        let Host { output, tell, note, input, files, driver, items } = host;
        let plan = options.railway.load(&*files, Some(&cargo))?;
        let end = options.until.map(milliseconds).into_iter().chain(plan.end()).min();
        let setting = Setting { options, cargo, files, tell, note, input };
        let mut vm = new_vm(&setting.options, output);
        if setting.options.profile {
            vm.enter(|ctx| ctx.start_sampling());
        }
        let (languages, mains) = setting.load(&mut vm, parts, &plan)?;

        let railway = Some(plan.attach(&mut vm, setting.tell.clone(), driver)?);
        vm.enter(|ctx| {
            report.iter().for_each(|report| report.attach(ctx));
            monitor.into_iter().for_each(|monitor| monitor.attach(ctx));
        });
        let mut machine = Self {
            vm,
            languages,
            setting,
            railway,
            report,
            end,
            advanced_to: Duration::ZERO,
            has_failed: false,
            has_started: false,
        };
        match machine.with(|ctx| host::install(ctx, items)).and_then(|()| machine.queue(&mains)) {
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
        self.advanced_to = self.advanced_to.max(self.now()).saturating_add(time);
        self.run_until(Some(milliseconds(self.advanced_to)))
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

    pub(crate) fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// The time on the machine's clock.
    pub fn now(&mut self) -> Duration {
        Duration::from_millis(self.vm.enter(|ctx| ctx.now()))
    }

    pub fn usage(&mut self) -> Usage {
        self.vm.enter(|ctx| Usage {
            steps: ctx.steps(),
            allocated_bytes: ctx.bytes_allocated(),
            memory_in_use: ctx.memory_in_use(),
            longest_pause: ctx.longest_pause(),
        })
    }

    /// Under [`RunOptions::profile`]: where the time has gone so far.
    pub fn profile(&mut self) -> Profile {
        self.vm.enter(|ctx| Profile::new(ctx.samples()))
    }

    /// Under [`RunOptions::count_lines`]: each file and line that has code, and how often it ran.
    pub fn line_counts(&mut self) -> Vec<(PathBuf, u32, u64)> {
        let lines = self.vm.enter(|ctx| ctx.service_or_default::<Counters>()).by_line();
        let path = |file: &str| self.setting.cargo.path_of(file).to_owned();
        lines.into_iter().map(|((file, line), hits)| (path(&file), line, hits)).collect()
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
        self.has_started = true;
        while let Err(failure) = self.vm.run(end) {
            self.pass_over(failure)?;
        }
        Ok(())
    }

    /// Tells of a script's error if the run may go on after it, and otherwise gives it back.
    fn pass_over(&mut self, failure: Failure) -> Result<(), Error> {
        let goes_on = self.setting.options.keep_going && failure.kind == FailureKind::Error;
        let fiber = failure.fiber;
        let mut error = self.setting.cargo.error(failure);
        self.railway.iter().for_each(|railway| railway.locate(&mut error));
        if !goes_on {
            return Err(error);
        }
        self.flush()?;
        error.problems.iter().for_each(|problem| (self.setting.tell)(problem));
        self.has_failed = true;
        let Some(fiber) = fiber else { return Ok(()) };
        self.languages.iter().enumerate().try_for_each(|(index, language)| {
            language.go_on_without(&mut self.vm, &self.setting.run(index), fiber)
        })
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
    /// Gives the language and the `main` of each part.
    fn load(&self, vm: &mut Vm, parts: Vec<Verified>, plan: &Plan) -> Result<Loaded, Error> {
        vm.enter(|ctx| bundle::install(ctx, &self.cargo));
        let (mut languages, mut mains) = Loaded::default();
        for (index, mut part) in parts.into_iter().enumerate() {
            if self.options.count_lines {
                part = vm.enter(|ctx| Counters::instrument(ctx, part))?;
            }
            let language = languages::of_libraries(&part.libraries)?;
            language.check_plan(&self.run(index), &part, plan)?;
            language.install(vm, &self.run(index), &part)?;
            let loaded = vm.enter(|ctx| ctx.load(part));
            mains.extend(loaded.map_err(|cause| Error::input(cause.to_string()))?.entry);
            languages.push(language);
        }
        Ok((languages, mains))
    }

    fn run(&self, part: usize) -> Run<'_> {
        let Self { options, cargo, files, tell, note, input } = self;
        Run { options, cargo, files, tell, note, input, is_entry: part == 0 && cargo.has_entry() }
    }
}

fn new_vm(options: &RunOptions, output: Box<dyn std::io::Write>) -> Vm {
    let vm = Vm::new(railyard_vm::Options {
        max_memory: options.max_memory,
        // Compiled code counts steps only under a limit.
        max_steps: options.max_steps.or(options.stretches.then_some(u64::MAX / 4)),
        clock: options.vm_clock(),
        stress_collector: options.stress_collector,
        output,
    });
    #[cfg(feature = "jit")]
    let vm = with_jit(vm, options);
    vm
}

#[cfg(feature = "jit")]
fn with_jit(mut vm: Vm, options: &RunOptions) -> Vm {
    use railyard_vm::tier::Threshold;
    let threshold = match options.jit {
        crate::Jit::Off => return vm,
        crate::Jit::Eager => Threshold::EAGER,
        crate::Jit::Auto => options.jit_threshold.map_or(Threshold::DEFAULT, Threshold),
    };
    let jit = railyard_jit::Jit::default();
    let jit = if options.jit_log { jit.with_log(Box::new(std::io::stderr())) } else { jit };
    vm.set_compiler(Box::new(jit), threshold);
    vm
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
