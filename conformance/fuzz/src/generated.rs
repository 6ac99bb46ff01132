//! Valid programs, which must do the same however they are compiled and run.

use railyard::{Compiler, DebugTables, MemoryFiles, Program};

use crate::Reach;
use crate::grammar::Grammar;
use crate::run::{Setup, Tier};

pub struct GeneratedPrograms {
    grammar: Grammar,
    pub file_name: &'static str,
}

/// Far more than a generated program takes.
const MOST_STEPS: u64 = 20_000_000;

impl GeneratedPrograms {
    pub fn relay() -> Self {
        let grammar = Grammar::parse(include_str!("../grammars/relay.txt"));
        Self { grammar, file_name: "generated.relay" }
    }

    pub fn trainzscript() -> Self {
        let grammar = Grammar::parse(include_str!("../grammars/trainzscript.txt"));
        Self { grammar, file_name: "generated.gs" }
    }

    pub fn program(&self, seed: u64) -> String {
        self.grammar.program(seed)
    }

    /// An error describes a fault in Railyard. `seed` chooses the threshold and the step limit.
    pub fn judge(&self, source: &str, seed: u64) -> Result<Reach, String> {
        let files = MemoryFiles::default().with(self.file_name, source);
        let build =
            |compiler: Compiler| compiler.build(&[self.file_name]).map_err(|e| e.to_string());
        let program = build(Compiler::new(&files))?;
        let unoptimised = build(Compiler::new(&files).optimise(false))?;
        let stored = Program::from_rbc(&program.to_rbc(DebugTables::Keep));
        let stored = stored.map_err(|error| error.to_string())?;

        let mut rng = fastrand::Rng::with_seed(seed);
        let interpreter = Setup { threshold: rng.u32(8..28), ..Setup::new(Tier::Interpreter) };
        let expected = Setup { max_steps: Some(MOST_STEPS), ..interpreter }.run(&program);
        if !matches!(expected.reach, Reach::Finished | Reach::Failed) {
            return Err(format!("it did not run to its end: {:?}", expected.text.lines().last()));
        }
        interpreter.compare(&unoptimised, &expected).map_err(|how| format!("no passes: {how}"))?;
        interpreter.compare(&stored, &expected).map_err(|how| format!("from .rbc: {how}"))?;
        for &tier in Tier::COMPILED {
            Setup { tier, ..interpreter }.compare(&program, &expected)?;
        }

        Setup { stress_collector: true, ..interpreter }.compare(&program, &expected)?;

        // Compiling takes most of the time, so one more run has stress, a step limit, or both.
        // Every tier counts steps alike, so a limit stops them all at one place, or not at all.
        let limit = Some(rng.u64(1..=expected.steps.unwrap_or(0) * 3 / 2 + 1));
        let (stress_collector, max_steps) =
            [(true, None), (true, limit), (false, limit)][rng.usize(..3)];
        let limited = Setup { max_steps, ..interpreter };
        let tier = *rng.choice(Tier::COMPILED).unwrap_or(&Tier::Interpreter);
        Setup { tier, stress_collector, ..limited }.compare(&program, &limited.run(&program))?;
        Ok(expected.reach)
    }
}
