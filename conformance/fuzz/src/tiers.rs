//! Valid programs, which must do the same however they are compiled and run.

use railyard::{Compiler, DebugTables, MemoryFiles, Program};

use crate::grammar::Grammar;
use crate::run::{Setup, Tier};
use crate::{Fuzzer, Input, Reach};

pub struct GeneratedPrograms {
    grammar: Grammar,
    file_name: &'static str,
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
}

impl Fuzzer for GeneratedPrograms {
    fn input(&self, seed: u64) -> Input {
        Input { path: self.file_name.into(), bytes: self.grammar.program(seed).into(), seed }
    }

    fn judge(&self, input: &Input) -> Result<Reach, String> {
        let files = MemoryFiles::default().with(&input.path, input.bytes.clone());
        let build = |compiler: Compiler| compiler.build(&[&input.path]).map_err(|e| e.to_string());
        let program = build(Compiler::new(&files))?;
        let unoptimised = build(Compiler::new(&files).optimise(false))?;
        let stored = Program::from_rbc(&program.to_rbc(DebugTables::Keep));
        let stored = stored.map_err(|error| error.to_string())?;

        let interpreter = Setup::new(Tier::Interpreter);
        let expected = Setup { max_steps: Some(MOST_STEPS), ..interpreter }.run(&program);
        if !matches!(expected.reach, Reach::Finished | Reach::Failed) {
            return Err(format!("it did not run to its end: {:?}", expected.text.lines().last()));
        }
        interpreter.compare(&unoptimised, &expected).map_err(|how| format!("no passes: {how}"))?;
        interpreter.compare(&stored, &expected).map_err(|how| format!("from .rbc: {how}"))?;

        // Stress is slow, so each program has it in one tier.
        let mut rng = fastrand::Rng::with_seed(input.seed);
        let tier = *rng.choice(Tier::COMPILED).filter(|_| rng.bool()).unwrap_or(&Tier::Interpreter);
        Setup { stress_collector: true, ..Setup::new(tier) }.compare(&program, &expected)?;

        // Every tier counts steps alike, so a limit stops them all at one place.
        let max_steps = Some(rng.u64(1..3_000));
        let cut_short = Setup { max_steps, ..interpreter }.run(&program);
        for &tier in Tier::COMPILED {
            Setup::new(tier).compare(&program, &expected)?;
            Setup { max_steps, ..Setup::new(tier) }.compare(&program, &cut_short)?;
        }
        Ok(expected.reach)
    }
}
