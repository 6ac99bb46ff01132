//! What a machine is given of the world outside.

use std::io::{self, Write};
use std::sync::Arc;

use railyard_layout::{Driver, Layout};

use crate::{Disk, Files, MessageFormat, Problem};

/// Shows a problem to the user at once. Any thread may call it.
pub(crate) type Tell = Arc<dyn Fn(&Problem) + Send + Sync>;

pub(crate) type MakeDriver = Box<dyn FnOnce(&Layout) -> Box<dyn Driver>>;

/// By default a host has standard output, standard error, the disk and a simulated railway.
pub struct Host {
    pub(crate) output: Box<dyn Write>,
    pub(crate) tell: Tell,
    pub(crate) files: Box<dyn Files>,
    pub(crate) driver: Option<MakeDriver>,
}

impl Default for Host {
    fn default() -> Self {
        let tell = |problem: &Problem| {
            let _ = writeln!(io::stderr(), "{}", problem.render(MessageFormat::Human));
        };
        Self {
            output: Box::new(io::stdout()),
            tell: Arc::new(tell),
            files: Box::new(Disk),
            driver: None,
        }
    }
}

impl Host {
    /// Where scripts print. It is flushed before a real wait, and when the run ends.
    #[must_use]
    pub fn output(self, output: impl Write + 'static) -> Self {
        Self { output: Box::new(output), ..self }
    }

    /// Hears each warning, and each error that does not end the run.
    #[must_use]
    pub fn on_problem(self, tell: impl Fn(&Problem) + Send + Sync + 'static) -> Self {
        Self { tell: Arc::new(tell), ..self }
    }

    /// Where the files that the options name, such as a layout, are read from.
    #[must_use]
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Box::new(files), ..self }
    }

    /// Puts a driver of the host's own in place of the simulator, once the layout has been read.
    #[must_use]
    pub fn driver<D: Driver + 'static>(self, make: impl FnOnce(&Layout) -> D + 'static) -> Self {
        Self { driver: Some(Box::new(|layout| Box::new(make(layout)))), ..self }
    }
}
