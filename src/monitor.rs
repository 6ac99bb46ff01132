//! The Script Monitor: what each execution and each train is doing, on standard error.
//!
//! It looks whenever the ready queue has emptied, so every execution that it shows is waiting.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use console::{Term, truncate_str};
use indexmap::IndexMap;
use railyard_layout::{ClockTime, Railway, RailwayService, TrainId};
use railyard_stdlib_railscript::{Activity, ExecutionStatus, Scripts};
use railyard_vm::{Clock, Ctx, Interrupt};

use crate::Host;
use crate::host::Note;

/// Ways to see what a run does.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct WatchOptions {
    /// Show what each RailScript execution and each train waits for, on standard error
    #[arg(long, value_enum, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "auto")]
    pub monitor: Option<MonitorForm>,
    /// Save a web page with the log, and a chart of which train held which block when
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MonitorForm {
    /// A live view on a terminal with the real clock, and otherwise plain
    Auto,
    /// One line for each thing that changes, for a file or a screen reader
    Plain,
}

pub(crate) enum Monitor {
    Live(Arc<Mutex<Panel>>),
    Plain(Note),
}

impl Monitor {
    /// A live view must get out of the way of all else that the host shows.
    pub fn new(form: MonitorForm, clock: Clock, host: Host) -> (Self, Host) {
        let terminal = Term::buffered_stderr();
        if form == MonitorForm::Plain
            || clock == Clock::Virtual
            || !terminal.is_term()
            || console::is_dumb()
        {
            return (Self::Plain(host.note.clone()), host);
        }
        let panel = Arc::new(Mutex::new(Panel { terminal, shown: Vec::new() }));
        let monitor = Self::Live(panel.clone());
        (
            monitor,
            host.tapped(move |_| {
                panel.lock().unwrap_or_else(PoisonError::into_inner).show(Vec::new())
            }),
        )
    }

    pub fn attach(self, ctx: &mut Ctx) {
        let before = RefCell::default();
        ctx.on_idle(move |ctx| {
            let view = View::of(ctx);
            ctx.flush_output()?;
            match &self {
                Self::Live(panel) => {
                    panel.lock().unwrap_or_else(PoisonError::into_inner).draw(&view)
                }
                Self::Plain(note) => view.news_since(&before.borrow()).for_each(|line| note(&line)),
            }
            before.replace(view);
            Ok::<(), Interrupt>(())
        });
    }
}

#[derive(Default)]
struct View {
    now: u64,
    armed: usize,
    /// The user is about to type.
    is_asking: bool,
    /// By number: its name, and what it is doing.
    executions: IndexMap<u64, (String, String)>,
    trains: Vec<String>,
}

impl View {
    fn of(ctx: &mut Ctx) -> Self {
        let scripts = ctx.service::<Scripts>();
        let executions =
            scripts.as_ref().map(|scripts| scripts.executions(ctx)).unwrap_or_default();
        let describe = |status: &ExecutionStatus| {
            let line =
                status.quote.map(|quote| format!(" line {}", quote.site.line)).unwrap_or_default();
            let name = format!("#{} {}", status.number, status.chain[0]);
            (
                status.number,
                (name, format!("#{} {}{line} {status}", status.number, status.chain.join(" > "))),
            )
        };
        let service = RailwayService::of(ctx);
        let railway = service.railway(ctx);
        Self {
            now: ctx.now(),
            armed: scripts.as_ref().map_or(0, |scripts| scripts.armed()),
            is_asking: executions.iter().any(|status| matches!(status.activity, Activity::Asking)),
            executions: executions.iter().map(describe).collect(),
            trains: railway
                .trains
                .ids()
                .filter_map(|train| describe_train(&railway, train))
                .collect(),
        }
    }

    fn news_since<'v>(&'v self, before: &'v Self) -> impl Iterator<Item = String> {
        let ended =
            before.executions.iter().filter(|(number, _)| !self.executions.contains_key(*number));
        let executions = self
            .executions
            .iter()
            .filter(|(number, now)| before.executions.get(*number) != Some(now));
        let trains = self
            .trains
            .iter()
            .enumerate()
            .filter(|&(index, now)| before.trains.get(index) != Some(now));
        (ended.map(|(_, (name, _))| format!("{name} has ended")))
            .chain(executions.map(|(_, (_, line))| line.clone()))
            .chain(trains.map(|(_, line)| line.clone()))
            .map(|line| format!("{} {}", ClockTime(self.now), printable(&line)))
    }

    /// At most `height` rows. If need be, trains and scripts share what there is.
    fn rows(&self, height: usize) -> Vec<String> {
        let room = height.saturating_sub(1);
        let for_trains =
            self.trains.len().min(room.saturating_sub(self.executions.len()).max(room / 2));
        let heading = format!(
            "--- {:#}: {} waiting, {} armed ---",
            ClockTime(self.now),
            self.executions.len(),
            self.armed
        );
        let mut rows = vec![heading];
        fit(
            &mut rows,
            self.executions.values().map(|(_, line)| line),
            room - for_trains,
            "executions",
        );
        fit(&mut rows, self.trains.iter(), for_trains, "trains");
        rows
    }
}

fn fit<'l>(
    rows: &mut Vec<String>,
    lines: impl ExactSizeIterator<Item = &'l String>,
    room: usize,
    what: &str,
) {
    let (count, shown) =
        (lines.len(), if lines.len() > room { room.saturating_sub(1) } else { room });
    rows.extend(lines.take(shown).map(|line| printable(line)));
    if count > room && room > 0 {
        rows.push(format!("and {} more {what}", count - shown));
    }
}

fn describe_train(railway: &Railway, train: TrainId) -> Option<String> {
    let (layout, block) = (&railway.layout, railway.trains[train].block()?);
    railway.why_waiting(train).or_else(|| {
        let (name, block) = (layout.name(train), layout.name(block));
        let goal =
            railway.destination(train).map(|goal| format!(", bound for '{}'", layout.name(goal)));
        Some(match railway.locomotive_of(train).step {
            0 => format!("train '{name}' stands in block '{block}'"),
            step => format!(
                "train '{name}' drives in block '{block}' at step {step}{}",
                goal.unwrap_or_default()
            ),
        })
    })
}

/// Names and values come from users, and must not steer the terminal.
fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}

/// The last rows of the terminal. All else that is written scrolls by above them.
pub(crate) struct Panel {
    terminal: Term,
    shown: Vec<String>,
}

impl Panel {
    fn draw(&mut self, view: &View) {
        let (height, width) = self.terminal.size();
        let rows = if view.is_asking { Vec::new() } else { view.rows(usize::from(height) * 2 / 3) };
        // A row that wrapped would spoil the count of rows to erase.
        let cut = |row: &String| {
            truncate_str(row, usize::from(width).saturating_sub(1), "...").into_owned()
        };
        self.show(rows.iter().map(cut).collect());
    }

    /// A terminal that has gone is no reason to stop a railway.
    fn show(&mut self, rows: Vec<String>) {
        if rows != self.shown {
            let _ = self.terminal.clear_last_lines(self.shown.len());
            let _ = rows.iter().try_for_each(|row| self.terminal.write_line(row));
            let _ = self.terminal.flush();
            self.shown = rows;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(executions: u64, trains: usize) -> View {
        let executions =
            (1..=executions).map(|n| (n, (String::new(), format!("script\x1b{n}")))).collect();
        View { executions, trains: vec!["train".to_owned(); trains], ..View::default() }
    }

    #[test]
    fn a_crowded_view_shares_its_rows() {
        let heading = "--- 0:00:00: 9 waiting, 0 armed ---";
        assert_eq!(
            view(9, 5).rows(6),
            [
                heading,
                "script 1",
                "script 2",
                "and 7 more executions",
                "train",
                "and 4 more trains"
            ]
        );
    }

    #[test]
    fn a_view_never_outgrows_its_room() {
        for (executions, trains, height) in (0..216).map(|n| (n % 6, n / 6 % 6, n / 36 + 1)) {
            let rows = view(executions as u64, trains).rows(height).len();
            assert_eq!(rows, height.min(1 + executions + trains));
        }
    }
}
