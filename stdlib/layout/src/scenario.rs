//! What the outside world does during a run.

use std::path::PathBuf;

use railyard_source::LineColumn;

use crate::{Millis, Write};

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub path: PathBuf,
    pub end: Option<Millis>,
    /// For PROMPT, in order.
    pub answers: Vec<Answer>,
    /// By time, then in file order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub text: String,
    pub after: Millis,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub at: Millis,
    pub action: Action,
    pub place: LineColumn,
}

#[derive(Clone, Debug)]
pub enum Action {
    Write(Write),
    Script(ScriptStep),
}

/// The railway knows no scripts, so it hands these on in a [`Change`](crate::Change).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScriptStep {
    Run { script: String },
    Enable { script: String, enabled: bool },
}

impl ScriptStep {
    pub fn script(&self) -> &str {
        match self {
            Self::Run { script } | Self::Enable { script, .. } => script,
        }
    }
}
