//! One run in one tier, and all that can be seen of it.

use std::time::Duration;

use railyard::{Capture, ErrorKind, Host, Jit, Machine, MemoryFiles, Program, RunOptions};

use crate::Reach;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Interpreter,
    EagerJit,
    /// With feedback to speculate on, and compiled soon enough for a small program.
    WarmJit,
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub tier: Tier,
    pub stress_collector: bool,
    pub max_steps: Option<u64>,
    pub max_memory: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub reach: Reach,
    /// The output, and then any error with its place and its trace.
    pub text: String,
}

impl Tier {
    /// Those that compile, if this build can.
    pub const COMPILED: &[Tier] =
        if cfg!(feature = "jit") { &[Tier::EagerJit, Tier::WarmJit] } else { &[] };
}

impl Setup {
    pub fn new(tier: Tier) -> Self {
        Self { tier, stress_collector: false, max_steps: None, max_memory: 64 << 20 }
    }

    pub fn run(self, program: &Program) -> Outcome {
        let mut options = RunOptions::default();
        options.jit = match self.tier {
            Tier::Interpreter => Jit::Off,
            Tier::EagerJit => Jit::Eager,
            Tier::WarmJit => Jit::Auto,
        };
        options.jit_threshold = Some(20);
        options.stress_collector = self.stress_collector;
        options.max_steps = self.max_steps;
        options.max_memory = self.max_memory;
        options.until = Some(Duration::from_secs(60));

        let output = Capture::default();
        let host = Host::default().output(output.clone()).files(MemoryFiles::default());
        let host = host.input(std::io::empty).on_note(|_| {}).on_problem(|_| {});
        let machine = Machine::new(program.clone(), options, host);
        let ended = machine.and_then(|mut machine| machine.run());
        let mut text = output.take();
        let Err(error) = ended else { return Outcome { reach: Reach::Finished, text } };
        text += &error.to_string();
        let reach = match error.kind {
            ErrorKind::Failed => Reach::Failed,
            ErrorKind::Limit => Reach::Stopped,
            ErrorKind::Usage | ErrorKind::Input => Reach::Refused,
        };
        Outcome { reach, text }
    }

    /// Runs `program`, and describes how that differs from `expected`.
    pub fn compare(self, program: &Program, expected: &Outcome) -> Result<(), String> {
        let actual = self.run(program);
        if actual == *expected {
            return Ok(());
        }
        let pairs = expected.text.lines().zip(actual.text.lines());
        let same = pairs.take_while(|(a, b)| a == b).count();
        let [wanted, found] = [expected, &actual].map(|outcome| {
            format!("{:?} {:?}", outcome.reach, outcome.text.lines().nth(same).unwrap_or_default())
        });
        Err(format!("{self:?} differs at line {}: {found} in place of {wanted}", same + 1))
    }
}

/// Runs what may never end, in every tier. The tiers may run out of memory at different points,
/// and must agree in all else.
pub fn run_untrusted(program: &Program) -> Result<Reach, String> {
    let limited = |tier| Setup { max_steps: Some(20_000), ..Setup::new(tier) };
    let expected = limited(Tier::Interpreter).run(program);
    for &tier in Tier::COMPILED {
        let compared = limited(tier).compare(program, &expected);
        if expected.reach != Reach::Stopped || !expected.text.contains("memory") {
            compared?;
        }
    }
    Ok(expected.reach)
}
