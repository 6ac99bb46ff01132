//! What each execution is doing, for the monitor and for the warnings at the end of a run.

use std::fmt;

use railyard_layout::{ClockTime, Millis, Object, Railway, Reading};
use railyard_namespace::{Property, Quote};
use railyard_vm::Ctx;

use crate::Scripts;
use crate::executions::Task;
use crate::operators::printed;

/// A condition may read hundreds of properties. The first few say the most.
const MAX_FACTS: usize = 6;

pub struct ExecutionStatus<'s> {
    /// Executions count from 1, in the order in which they began.
    pub number: u64,
    /// The script that was started, then each one that it is calling.
    pub chain: Vec<&'s str>,
    /// The statement that it waits in.
    pub quote: Option<&'s Quote>,
    pub activity: Activity,
}

pub enum Activity {
    /// Or in the ready queue, or within another language.
    Running,
    Sleeping {
        until: Millis,
    },
    Asking,
    /// With the values that its condition read, each as a clause.
    Watching {
        facts: Vec<String>,
    },
}

impl Scripts {
    /// Oldest first.
    pub fn executions(&self, ctx: &mut Ctx) -> Vec<ExecutionStatus<'_>> {
        let mut all: Vec<_> =
            self.executions.borrow().alive().map(|task| self.status(ctx, task)).collect();
        all.sort_by_key(|status| status.number);
        all
    }

    /// How many scripts an event can start now.
    pub fn armed(&self) -> usize {
        let states = &self.executions.borrow().scripts;
        let is_armed = |(outline, state): &(
            &railyard_namespace::ScriptOutline,
            &crate::executions::Script,
        )| outline.can_be_armed && state.is_enabled;
        if self.options.is_armed {
            self.outline.scripts.iter().zip(states).filter(is_armed).count()
        } else {
            0
        }
    }

    fn status(&self, ctx: &mut Ctx, task: &Task) -> ExecutionStatus<'_> {
        let (quote, activity) =
            if let Some((quote, reads)) = self.conditions.borrow().awaited_by(task.fiber) {
                let railway = self.railway.railway(ctx);
                let facts =
                    reads.filter_map(|(object, property)| self.fact(&railway, object, property));
                (Some(quote), Activity::Watching { facts: facts.take(MAX_FACTS).collect() })
            } else if self.answers.borrow().is_awaited_by(task.fiber) {
                (task.paused_at, Activity::Asking)
            } else if let Some(until) = ctx.wake_time(task.fiber) {
                (task.paused_at, Activity::Sleeping { until })
            } else {
                (None, Activity::Running)
            };
        let chain =
            task.chain.iter().map(|&script| &*self.outline.scripts[script as usize].name).collect();
        ExecutionStatus {
            number: task.number,
            chain,
            quote: quote.map(|quote| &self.outline.quotes[quote]),
            activity,
        }
    }

    fn fact(&self, railway: &Railway, object: Object, property: Property) -> Option<String> {
        let value = match self.read_at_rest(railway, object, property)? {
            Reading::Object(other) => format!("\"{}\"", self.name_of(railway, other)).into(),
            Reading::Text(text) => format!("\"{text:.40}\"").into(),
            reading => printed(reading),
        };
        Some(format!(
            "{}[\"{}\"].{} is {value}",
            object.domain.name(),
            self.name_of(railway, object),
            property.name()
        ))
    }
}

/// A predicate, as in "waits until 0:01:30.000".
impl fmt::Display for ExecutionStatus<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statement = self.quote.map_or("", |quote| &quote.text);
        match &self.activity {
            Activity::Running => f.write_str("runs"),
            Activity::Sleeping { until } => write!(f, "waits until {}", ClockTime(*until)),
            Activity::Asking => write!(f, "waits for the answer to {statement}"),
            Activity::Watching { facts } if facts.is_empty() => write!(f, "waits in {statement}"),
            Activity::Watching { facts } => {
                write!(f, "waits in {statement}, while {}", facts.join(" and "))
            }
        }
    }
}
