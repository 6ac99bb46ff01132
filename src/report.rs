//! `--report`: records a run, and saves it as a page.

mod page;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use railyard_bytecode::Verified;
use railyard_layout::{BlockId, History, Millis, RailwayService, State, Table, TrainId, Turn};
use railyard_vm::Ctx;

use self::page::Page;
use crate::host::Said;
use crate::program::Cargo;
use crate::{Error, Host, Problem, write_atomically};

/// The log keeps its latest lines, and the start of each, so that a run of days stays small.
const MAX_LINES: usize = 20_000;
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Clone)]
pub(crate) struct Report(Arc<Mutex<Recording>>);

/// All that the page shows. It borrows nothing from the machine, so any thread can save it.
#[derive(Default)]
struct Recording {
    path: PathBuf,
    title: String,
    blocks: Table<BlockId, String>,
    trains: Table<TrainId, String>,
    history: History,
    now: Millis,
    log: VecDeque<Line>,
    dropped: usize,
    /// How many lines at the end of the log have yet to be given their time.
    untimed: usize,
    unfinished_line: Vec<u8>,
}

struct Line {
    time: Millis,
    kind: Kind,
    text: String,
}

#[derive(Clone, Copy)]
enum Kind {
    Output,
    Note,
    Command,
    Warning,
    Error,
}

impl Report {
    pub fn new(path: PathBuf, parts: &[Verified], cargo: &Cargo) -> Self {
        let entry =
            parts.first().and_then(|part| part.sources.first()).filter(|_| cargo.has_entry());
        let title =
            entry.map_or("Run of armed scripts".to_owned(), |file| format!("Run of {file}"));
        Self(Arc::new(Mutex::new(Recording { path, title, ..Recording::default() })))
    }

    pub fn listen_to(&self, host: Host) -> Host {
        let (report, machine_thread, tell) =
            (self.clone(), thread::current().id(), host.tell.clone());
        host.tapped(move |said| match said {
            Said::Output(bytes) => report.lock().add_output(bytes),
            Said::Note(text) => report.lock().add(Kind::Note, text),
            // Another thread tells of an error only when it is about to end the process.
            Said::Problem(problem)
                if problem.is_error() && thread::current().id() != machine_thread =>
            {
                if let Err(error) = report.save(std::slice::from_ref(problem)) {
                    error.problems.iter().for_each(|problem| tell(problem));
                }
            }
            Said::Problem(problem) => report.lock().add_problem(problem),
        })
    }

    pub fn attach(&self, ctx: &mut Ctx) {
        let service = RailwayService::of(ctx);
        self.lock().begin(&service.railway(ctx));
        let report = self.clone();
        service.subscribe(Turn::Recorders, move |ctx, change| {
            let (service, mut recording) = (RailwayService::of(ctx), report.lock());
            let railway = service.railway(ctx);
            recording.history.record(change, &railway);
            recording.learn_names(&railway);
            // A trace is in the output already.
            for command in change.commands.iter().filter(|_| !service.options.traces) {
                let line = command.trace(&railway);
                recording
                    .add(Kind::Command, line.split_once(' ').map_or(&line, |(_time, what)| what));
            }
            recording.set_time(railway.now);
            Ok(())
        });
        // The clock moves only after this hook, so each line gets the time at which it was said.
        let report = self.clone();
        ctx.on_idle(move |ctx| {
            report.set_time(ctx);
            Ok(())
        });
    }

    pub fn set_time(&self, ctx: &mut Ctx) {
        self.lock().set_time(RailwayService::of(ctx).railway(ctx).now);
    }

    /// `failure` is what ended the run, if it did not end well.
    pub fn save(&self, failure: &[Problem]) -> Result<(), Error> {
        let mut recording = self.lock();
        failure.iter().for_each(|problem| recording.add_problem(problem));
        let failure = failure.first().map(|problem| problem.message.as_str());
        write_atomically(
            &recording.path,
            Page { recording: &recording, failure }.to_string().as_bytes(),
        )
    }

    fn lock(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recording {
    fn begin(&mut self, railway: &State) {
        self.history = History::starting_from(railway);
        self.learn_names(railway);
    }

    /// A script can add blocks as it runs.
    fn learn_names(&mut self, railway: &State) {
        let layout = &railway.layout;
        if (self.blocks.len(), self.trains.len()) != (layout.blocks.len(), layout.trains.len()) {
            self.blocks = layout.blocks.ids().map(|block| layout.name(block).to_owned()).collect();
            self.trains = layout.trains.ids().map(|train| layout.name(train).to_owned()).collect();
        }
    }

    fn set_time(&mut self, now: Millis) {
        self.now = now;
        let untimed = std::mem::take(&mut self.untimed);
        self.log.iter_mut().rev().take(untimed).for_each(|line| line.time = now);
    }

    fn add_output(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let room = (MAX_LINE_BYTES + 1).saturating_sub(self.unfinished_line.len());
            self.unfinished_line.extend(piece.iter().take(room).filter(|&&byte| byte != b'\n'));
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished_line);
                self.add(Kind::Output, &String::from_utf8_lossy(&line));
            }
        }
    }

    fn add_problem(&mut self, problem: &Problem) {
        let kind = if problem.is_error() { Kind::Error } else { Kind::Warning };
        match &problem.place {
            Some(place) => self.add(
                kind,
                &format!("{}:{}: {}", place.path.display(), place.line, problem.message),
            ),
            None => self.add(kind, &problem.message),
        }
    }

    fn add(&mut self, kind: Kind, text: &str) {
        if self.log.len() == MAX_LINES {
            self.log.pop_front();
            self.dropped += 1;
        }
        let (kept, cut) = text.split_at(text.floor_char_boundary(MAX_LINE_BYTES));
        let text = if cut.is_empty() { kept.to_owned() } else { format!("{kept}...") };
        self.log.push_back(Line { time: self.now, kind, text });
        self.untimed += 1;
    }
}
