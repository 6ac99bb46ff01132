//! What a prompt's program runs against: a file that is only in memory, and an output that shows
//! only what the newest entry prints.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{Disk, Error, Files, Host, Problem};

/// The program prints this line before its newest entry.
pub const START_CUE: &str = "[railyard prompt: start]";
/// And this after it. The run is stopped there, so the clock stands still between entries.
pub const END_CUE: &str = "[railyard prompt: end]";

#[derive(Clone)]
pub struct Audience(Rc<Seats>);

struct Seats {
    output: RefCell<Box<dyn Write>>,
    tell: Box<dyn Fn(&Problem)>,
    act: Cell<Act>,
    /// The start of a line that may turn out to be a cue.
    line: RefCell<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Act {
    Earlier,
    Newest,
    Over,
}

impl Audience {
    pub fn new(output: impl Write + 'static, tell: impl Fn(&Problem) + 'static) -> Self {
        let (output, tell) = (RefCell::new(Box::new(output) as Box<dyn Write>), Box::new(tell));
        Audience(Rc::new(Seats {
            output,
            tell,
            act: Cell::new(Act::Earlier),
            line: RefCell::default(),
        }))
    }

    /// A host for one run. A script's own warnings would come again at every entry, and its
    /// questions would take the user's next lines, so it has neither.
    pub fn host(&self) -> Host {
        self.0.act.set(Act::Earlier);
        Host::default().output(self.clone()).on_problem(|_| {}).on_note(|_| {}).input(io::empty)
    }

    pub fn has_seen_the_end(&self) -> bool {
        self.0.act.get() == Act::Over
    }

    pub fn tell(&self, problem: &Problem) {
        (self.0.tell)(problem);
    }

    /// Writes past the cues.
    pub fn show(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let mut output = self.0.output.borrow_mut();
        let written = write(&mut *output).and_then(|()| output.flush());
        written.map_err(|cause| Error::failed(format!("cannot write the output: {cause}")))
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.show(|_| Ok(()))
    }

    fn hear(&self, line: &[u8]) -> io::Result<()> {
        match (line.trim_ascii_end(), self.0.act.get()) {
            (text, _) if text == END_CUE.as_bytes() => {
                self.0.act.set(Act::Over);
                return Err(io::Error::other("the entry has ended"));
            }
            (text, Act::Earlier) if text == START_CUE.as_bytes() => self.0.act.set(Act::Newest),
            (_, Act::Newest) => self.0.output.borrow_mut().write_all(line)?,
            _ => {}
        }
        Ok(())
    }
}

impl Write for Audience {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.0.line.borrow_mut().extend(piece);
            if piece.ends_with(b"\n") {
                self.hear(&self.0.line.take())?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The disk, with one more script in the current folder.
pub struct WithScript {
    pub path: PathBuf,
    pub text: String,
}

impl WithScript {
    fn is_script(&self, path: &Path) -> bool {
        path.file_name() == self.path.file_name()
    }
}

impl Files for WithScript {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.is_script(path) { Ok(self.text.clone().into_bytes()) } else { Disk.read(path) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        if self.is_script(path) {
            return Ok(Disk.canonical(Path::new(""))?.join(&self.path));
        }
        Disk.canonical(path)
    }
}
