//! The railway that a run drives.

mod guard;
mod real;
mod station;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use railyard_layout::{
    Action, Layout, Millis, Railway, RailwayService, Scenario, ServiceOptions, Write,
};
use railyard_source::{Goal, Session};
use railyard_vm::Vm;

use crate::host::{MakeDriver, Tell};
use crate::program::Cargo;
use crate::{Error, Files, MemoryFiles, Place, Problem};
use real::Real;
pub use station::StationCommand;

/// Which railway a run drives, and how.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Railway")]
pub struct RailwayOptions {
    /// The railway's blocks, accessories, trains and command stations
    #[arg(long, value_name = "FILE")]
    pub layout: Option<PathBuf>,
    /// What happens on the railway during the run, and when the run ends
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,
    /// Start scripts from their TRIGGER and LISTEN lines, and none by hand
    #[arg(long)]
    pub arm: bool,
    /// Print each command that is sent to the railway
    #[arg(long)]
    pub trace: bool,
    /// Drive the layout's real command stations instead of the simulator
    ///
    /// The run then guards the whole process: a signal, a panic or a script that is busy for a
    /// second stops all trains. A signal also ends the process.
    #[arg(long)]
    pub connect: bool,
}

/// A railway whose files have been read and found sound.
pub(crate) struct Plan {
    pub layout: Layout,
    pub scenario: Option<Scenario>,
    options: RailwayOptions,
}

/// A railway that a machine is driving.
pub(crate) struct Attached {
    service: Rc<RailwayService>,
    real: Option<Real>,
}

impl RailwayOptions {
    /// The layout that a program carries serves unless the options name another.
    pub(crate) fn load(&self, files: &dyn Files, cargo: Option<&Cargo>) -> Result<Plan, Error> {
        let carried = cargo.and_then(|cargo| {
            let file = cargo.layout()?;
            let path = cargo.path_of(&file.name);
            Some((MemoryFiles::default().with(path, &*file.bytes), path))
        });
        let source = match (&self.layout, &carried) {
            (Some(path), _) => Some((files, path.as_path())),
            (None, Some((files, path))) => Some((files as &dyn Files, *path)),
            (None, None) => None,
        };
        if self.connect && source.is_none() {
            return Err(Error::usage("--connect needs a --layout that names the command stations"));
        }
        let mut session = Session::new(source.map_or(files, |(files, _)| files), Goal::Build);
        let layout = match source {
            Some((_, path)) => Layout::load(&mut session, path),
            None => Some(Layout::default()),
        };
        session.files = files;
        let options = Self { layout: source.map(|(_, path)| path.to_owned()), ..self.clone() };
        let scenario = self.scenario.as_ref().zip(layout.as_ref());
        let scenario =
            scenario.and_then(|(path, layout)| Scenario::load(&mut session, path, layout));
        if let Some(layout) = layout.as_ref().filter(|_| self.connect) {
            scenario.iter().try_for_each(refuse_invented_feedback)?;
            session.diagnostics.extend(railyard_stations::check(layout));
        }
        match layout.filter(|_| !session.has_errors()) {
            Some(layout) => Ok(Plan { layout, scenario, options }),
            None => Err(Error::of_session(session)),
        }
    }
}

fn refuse_invented_feedback(scenario: &Scenario) -> Result<(), Error> {
    let mut steps = scenario.steps.iter();
    let Some(step) =
        steps.find(|step| matches!(step.action, Action::Write(Write::FeedbackOccupied(..))))
    else {
        return Ok(());
    };
    let problem =
        Problem::error("with --connect, feedbacks are real, so a scenario cannot set one");
    Err(Error::usage(problem.at(Place::new(&scenario.path, step.place.line, step.place.column))))
}

impl Plan {
    pub fn end(&self) -> Option<Millis> {
        self.scenario.as_ref()?.end
    }

    /// Gives the machine its railway. With real stations, it returns once trains may safely move.
    pub fn attach(
        self,
        vm: &mut Vm,
        tell: Tell,
        driver: Option<MakeDriver>,
    ) -> Result<Attached, Error> {
        let Self { layout, scenario, options } = self;
        let service_options = ServiceOptions {
            traces: options.trace,
            is_connected: options.connect,
            has_scenario: scenario.is_some(),
            warn: warner(&tell),
        };
        let scenario = scenario.unwrap_or_default();
        let (railway, real) = if options.connect {
            let folder = options.layout.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
            let (real, connection) = Real::connect(&layout, folder, vm, tell)?;
            (Railway::new(layout, scenario, Box::new(connection)), Some(real))
        } else if let Some(make_driver) = driver {
            let driver = make_driver(&layout);
            (Railway::new(layout, scenario, driver), None)
        } else {
            (Railway::simulated(layout, scenario), None)
        };
        let service = vm.enter(|ctx| RailwayService::attach(ctx, railway, service_options));
        Ok(Attached { service, real })
    }
}

fn warner(tell: &Tell) -> Box<dyn Fn(&str) + Send + Sync> {
    let tell = tell.clone();
    Box::new(move |warning| tell(&Problem::warning(warning)))
}

impl Attached {
    /// Gives an error that a scenario's step raised the place of that step.
    pub fn locate(&self, error: &mut Error) {
        if let (Some((path, at)), [problem]) =
            (self.service.take_failed_step(), &mut error.problems[..])
        {
            problem.place = Some(Place::new(path, at.line, at.column));
        }
    }

    /// Stops real trains now, ahead of whatever else a failed run has to do.
    pub fn stop_real_trains(&self) {
        self.real.iter().for_each(Real::stop);
    }

    /// Stops whatever should not go on running, and waits for the stations to confirm it.
    pub fn finish(self, vm: &mut Vm, failed: bool) -> Result<(), Error> {
        let traced =
            vm.enter(|ctx| self.service.finish(ctx, failed).map_err(|it| ctx.failure(it).message));
        let closed = self.real.map_or(Ok(()), |real| real.close(!failed && traced.is_ok()));
        closed.and(traced).map_err(Error::failed)
    }
}
