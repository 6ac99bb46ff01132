//! What a machine is given of the world outside.

mod callback;
mod module;
mod object;

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Write};
use std::rc::Rc;
use std::sync::Arc;

use railyard_layout::{Driver, Layout};

pub use self::callback::{Arguments, Function, Method, Parameter, Reply, Wait};
pub(crate) use self::module::install;
use self::module::{Callback, Item};
pub use self::object::Object;
use crate::{Disk, Files, MessageFormat, Problem};

/// Shows a problem to the user at once. Any thread may call it.
pub(crate) type Tell = Arc<dyn Fn(&Problem) + Send + Sync>;

/// Shows the user a line that is neither output nor a problem, such as a question.
pub(crate) type Note = Rc<dyn Fn(&str)>;

/// Opens where the user's answers come from.
pub(crate) type Input = Rc<dyn Fn() -> Box<dyn BufRead + Send>>;

pub(crate) type MakeDriver = Box<dyn FnOnce(&Layout) -> Box<dyn Driver>>;

/// By default a host has the three standard streams, the disk and a simulated railway.
pub struct Host {
    pub(crate) output: Box<dyn Write>,
    pub(crate) tell: Tell,
    pub(crate) note: Note,
    pub(crate) input: Input,
    pub(crate) files: Rc<dyn Files>,
    pub(crate) driver: Option<MakeDriver>,
    pub(crate) items: Vec<(String, Item)>,
}

impl Default for Host {
    fn default() -> Self {
        let tell = |problem: &Problem| {
            let _ = writeln!(io::stderr(), "{}", problem.render(MessageFormat::Human));
        };
        Self {
            output: Box::new(io::stdout()),
            tell: Arc::new(tell),
            note: Rc::new(|line| _ = io::stderr().write_all(format!("{line}\n").as_bytes())),
            input: Rc::new(|| Box::new(BufReader::new(io::stdin()))),
            files: Rc::new(Disk),
            driver: None,
            items: Vec::new(),
        }
    }
}

impl Host {
    /// Lets Relay say `from host import NAME`, and RailScript `CALL "host.NAME"`. It is also the
    /// body of TrainzScript's `native` methods of that name.
    #[must_use]
    pub fn function<Params, F: Function<Params>>(mut self, name: &str, function: F) -> Self {
        let callback = Callback::new(F::ARITY, move |ctx, args| function.call(ctx, args));
        self.items.push((name.to_owned(), Item::Function(callback)));
        self
    }

    /// Lets Relay say `from host import NAME`. Its members are also the bodies of the `native`
    /// methods of TrainzScript's class of that name.
    #[must_use]
    pub fn object<State>(mut self, name: &str, object: Object<State>) -> Self {
        self.items.push((name.to_owned(), Item::Object(object.members)));
        self
    }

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

    /// Hears PROMPT's questions, TrainzScript's log, the debug log and the plain monitor, a line
    /// at a time.
    #[must_use]
    pub fn on_note(self, note: impl Fn(&str) + 'static) -> Self {
        Self { note: Rc::new(note), ..self }
    }

    /// Opens the lines that answer PROMPT, when a run without a scenario first wants one.
    #[must_use]
    pub fn input<R: BufRead + Send + 'static>(self, open: impl Fn() -> R + 'static) -> Self {
        Self { input: Rc::new(move || Box::new(open())), ..self }
    }

    /// Lets `tap` hear all that the host is given to show, just before it is shown.
    pub(crate) fn tapped(self, tap: impl Fn(Said) + Send + Sync + 'static) -> Self {
        let Self { output, tell, note, .. } = self;
        let tap: Tap = Arc::new(tap);
        let (for_problems, for_notes) = (tap.clone(), tap.clone());
        let tell = move |problem: &Problem| {
            for_problems(Said::Problem(problem));
            tell(problem);
        };
        let note = move |line: &str| {
            for_notes(Said::Note(line));
            note(line);
        };
        Self {
            output: Box::new(TappedOutput { output, tap }),
            tell: Arc::new(tell),
            note: Rc::new(note),
            ..self
        }
    }

    /// Where the files that the options name, such as a layout, are read from. A Relay script
    /// that was just compiled may also load JSON from its own folder there.
    #[must_use]
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Rc::new(files), ..self }
    }

    /// Puts a driver of the host's own in place of the simulator, once the layout has been read.
    #[must_use]
    pub fn driver<D: Driver + 'static>(self, make: impl FnOnce(&Layout) -> D + 'static) -> Self {
        Self { driver: Some(Box::new(|layout| Box::new(make(layout)))), ..self }
    }
}

pub(crate) enum Said<'a> {
    Output(&'a [u8]),
    Problem(&'a Problem),
    Note(&'a str),
}

type Tap = Arc<dyn Fn(Said) + Send + Sync>;

struct TappedOutput {
    output: Box<dyn Write>,
    tap: Tap,
}

impl Write for TappedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.tap)(Said::Output(bytes));
        self.output.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// An output that keeps what scripts print. Its clones share one buffer.
#[derive(Clone, Default)]
pub struct Capture(Rc<RefCell<Vec<u8>>>);

impl Capture {
    /// All that was printed since the last time. Bytes that are not UTF-8 are replaced.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&self.0.take()).into_owned()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
