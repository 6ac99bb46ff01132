//! Runs one fuzzer for as long as is wanted.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use railyard_fuzz::{Corpus, Fuzzer, GeneratedPrograms, MutatedBytecode, MutatedSources};

/// Try seeded inputs on Railyard. The input of each finding is kept, and so is that of a crash
#[derive(Parser)]
struct Arguments {
    target: Target,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many inputs
    #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
    count: u64,
    /// Stop after this long
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Where inputs are kept, each named after its seed
    #[arg(long, default_value = "target/findings")]
    findings: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// Generated Relay, compared across tiers
    Relay,
    /// Generated TrainzScript, compared across tiers
    Trainzscript,
    /// Mutated .rbc files of every language
    Bytecode,
    /// Mutated scripts of every language
    Sources,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    let fuzzer: Box<dyn Fuzzer> = match arguments.target {
        Target::Relay => Box::new(GeneratedPrograms::relay()),
        Target::Trainzscript => Box::new(GeneratedPrograms::trainzscript()),
        Target::Bytecode => Box::new(MutatedBytecode::new(Corpus::of_repository()?)),
        Target::Sources => Box::new(MutatedSources(Corpus::of_repository()?)),
    };
    fs::create_dir_all(&arguments.findings)?;
    let (started, time) = (Instant::now(), Duration::from_secs(arguments.seconds));
    let seeds = arguments.seed..arguments.seed.saturating_add(arguments.count);
    let (mut reaches, mut findings) = (BTreeMap::<_, u64>::new(), 0);
    for seed in seeds.take_while(|_| started.elapsed() < time) {
        let input = fuzzer.input(seed);
        let kept = arguments.findings.join(format!("{seed}-{}", input.path.display()));
        fs::write(&kept, &input.bytes)?;
        match fuzzer.judge(&input) {
            Ok(reach) => {
                *reaches.entry(reach).or_default() += 1;
                fs::remove_file(kept)?;
            }
            Err(fault) => {
                println!("{}: {fault}", kept.display());
                findings += 1;
            }
        }
    }
    let tried = reaches.values().sum::<u64>() + findings;
    println!("{tried} inputs, {findings} findings; the rest: {reaches:?}");
    Ok(if findings == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
