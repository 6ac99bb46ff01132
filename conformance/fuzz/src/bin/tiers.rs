//! Compares the tiers on as many generated programs as are wanted.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use cpu_time::ProcessTime;
use railyard_fuzz::GeneratedPrograms;

/// Compare the tiers on generated programs: Relay for an even seed, and TrainzScript for an odd
#[derive(Parser)]
struct Arguments {
    /// How many programs
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop early after this much processor time
    #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
    seconds: u64,
    /// Stop early after this many findings
    #[arg(long, default_value_t = 20)]
    most_findings: u64,
    /// Where the program of each finding or crash is kept, named after its seed
    #[arg(long, default_value = "target/findings")]
    findings: PathBuf,
}

fn main() -> std::io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let languages = [GeneratedPrograms::relay(), GeneratedPrograms::trainzscript()];
    fs::create_dir_all(&arguments.findings)?;
    let started = ProcessTime::now();
    let (mut reaches, mut findings, mut lines) = (BTreeMap::<_, u64>::new(), 0, 0);
    for seed in arguments.seed..arguments.seed.saturating_add(arguments.count) {
        if started.elapsed().as_secs() >= arguments.seconds || findings >= arguments.most_findings {
            break;
        }
        let language = &languages[usize::from(seed % 2 == 1)];
        let source = language.program(seed);
        lines += source.lines().count();
        // Written first, because a crash leaves no later chance.
        let kept = arguments.findings.join(format!("{seed}-{}", language.file_name));
        fs::write(&kept, &source)?;
        match language.judge(&source, seed) {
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
    let (tried, time) = (reaches.values().sum::<u64>() + findings, started.elapsed());
    println!("{tried} programs of {lines} lines in {time:.0?} of processor time");
    println!("{findings} findings; the rest: {reaches:?}");
    Ok(if findings == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
