//! One run in one tier, and all that can be seen of it.

use std::time::Duration;

use railyard::{
    Capture, ErrorKind, Host, Jit, Machine, MemoryFiles, MessageFormat, Problem, Program,
    RunOptions,
};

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
    /// The steps after which `WarmJit` compiles.
    pub threshold: u32,
    pub stress_collector: bool,
    pub max_steps: Option<u64>,
    pub max_memory: usize,
}

#[derive(Debug)]
pub struct Outcome {
    pub reach: Reach,
    /// The output, and then any error with its place and its trace.
    pub text: String,
    /// Known only under a step limit.
    pub steps: Option<u64>,
}

impl Tier {
    /// Those that compile, if this build can.
    pub const COMPILED: &[Tier] =
        if cfg!(feature = "jit") { &[Tier::EagerJit, Tier::WarmJit] } else { &[] };
}

impl Setup {
    /// For what may never end.
    pub(crate) const UNTRUSTED: Self =
        Self { max_steps: Some(20_000), ..Self::new(Tier::Interpreter) };

    pub const fn new(tier: Tier) -> Self {
        Self { tier, threshold: 20, stress_collector: false, max_steps: None, max_memory: 64 << 20 }
    }

    pub fn run(self, program: &Program) -> Outcome {
        self.run_with(program, RunOptions::default(), MemoryFiles::default())
    }

    pub(crate) fn run_with(
        self,
        program: &Program,
        mut options: RunOptions,
        files: MemoryFiles,
    ) -> Outcome {
        options.jit = match self.tier {
            Tier::Interpreter => Jit::Off,
            Tier::EagerJit => Jit::Eager,
            Tier::WarmJit => Jit::Auto,
        };
        options.jit_threshold = Some(self.threshold);
        options.stress_collector = self.stress_collector;
        options.max_steps = self.max_steps;
        options.max_memory = self.max_memory;
        options.until = Some(Duration::from_secs(60));

        let output = Capture::default();
        let host = Host::default().output(output.clone()).files(files);
        let host = host.input(std::io::empty).on_note(|_| {}).on_problem(|_| {});
        let mut steps = None;
        let ended = Machine::new(program.clone(), options, host).and_then(|mut machine| {
            let ended = machine.run();
            steps = self.max_steps.map(|_| machine.usage().steps);
            ended
        });
        let mut text = output.take();
        let Err(error) = ended else { return Outcome { reach: Reach::Finished, text, steps } };
        text += &error.to_string();
        let reach = match error.kind {
            ErrorKind::Failed => Reach::Failed,
            ErrorKind::Limit => Reach::Stopped,
            ErrorKind::Usage | ErrorKind::Input => Reach::Refused,
        };
        Outcome { reach, text, steps }
    }

    /// Runs `program`, and describes how that differs from `expected`.
    pub fn compare(self, program: &Program, expected: &Outcome) -> Result<(), String> {
        let actual = self.run(program);
        if (actual.reach, &actual.text) == (expected.reach, &expected.text) {
            return match actual.steps.zip(expected.steps) {
                Some((found, wanted)) if found != wanted && actual.reach == Reach::Finished => {
                    Err(format!("{self:?} takes {found} steps in place of {wanted}"))
                }
                _ => Ok(()),
            };
        }
        let pairs = expected.text.lines().zip(actual.text.lines());
        let same = pairs.take_while(|(a, b)| a == b).count();
        let [wanted, found] = [expected, &actual].map(|outcome| {
            format!("{:?} {:?}", outcome.reach, outcome.text.lines().nth(same).unwrap_or_default())
        });
        Err(format!("{self:?} differs at line {}: {found} in place of {wanted}", same + 1))
    }
}

/// Runs what may never end, in the interpreter and in `tiers`. They may run out of memory at
/// different points, and must agree in all else.
pub fn run_untrusted(program: &Program, tiers: &[Tier]) -> Result<Reach, String> {
    let expected = Setup::UNTRUSTED.run(program);
    for &tier in tiers {
        let compared = Setup { tier, ..Setup::UNTRUSTED }.compare(program, &expected);
        if expected.reach != Reach::Stopped || !expected.text.contains("memory") {
            compared?;
        }
    }
    Ok(expected.reach)
}

/// Renders each problem, none of which may be Railyard's own fault.
pub fn plainly(problems: &[Problem]) -> Result<(), String> {
    let mut rendered = problems.iter().map(|problem| problem.render(MessageFormat::Human));
    rendered.find(|text| text.contains("bug in Railyard")).map_or(Ok(()), Err)
}
