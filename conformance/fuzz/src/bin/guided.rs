//! One target under libFuzzer, which keeps each input that reaches new code. `../../run` builds
//! and starts it.

#![no_main]

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use cpu_time::ProcessTime;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use railyard_fuzz::{Fuzzer, Reach, Target};

/// Every input is small and runs under a small limit, so one that takes longer is a finding.
const SLOWEST: Duration = Duration::from_secs(5);

/// libFuzzer reads the same command line, and passes over what starts with two dashes.
#[derive(Parser)]
struct Arguments {
    #[arg(long, require_equals = true)]
    target: Target,
    /// Stop after this much processor time
    #[arg(long, require_equals = true)]
    seconds: u64,
    /// Where the target's examples are written, for libFuzzer to start from
    #[arg(long, require_equals = true)]
    examples: PathBuf,
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    for_libfuzzer: Vec<String>,
}

struct Campaign {
    fuzzer: Box<dyn Fuzzer>,
    seconds: u64,
    started: ProcessTime,
    reaches: RefCell<BTreeMap<Reach, u64>>,
}

thread_local!(static CAMPAIGN: LazyCell<Campaign> = const { LazyCell::new(start) });

fn start() -> Campaign {
    let Arguments { target, seconds, examples, .. } = Arguments::parse();
    let fuzzer = target.fuzzer();
    for (number, example) in fuzzer.examples().iter().enumerate() {
        std::fs::write(examples.join(format!("example-{number}")), example)
            .expect("it is writable");
    }
    Campaign { fuzzer, seconds, started: ProcessTime::now(), reaches: RefCell::default() }
}

fuzz_target!(init: CAMPAIGN.with(|campaign| _ = LazyCell::force(campaign)), |input: &[u8]| {
    CAMPAIGN.with(|campaign| campaign.judge(input));
});

fuzz_mutator!(|buffer: &mut [u8], length: usize, most: usize, seed: u32| {
    CAMPAIGN.with(|campaign| {
        // libFuzzer's own limit counts time on the wall, and it takes an exit while judging for a crash.
        campaign.end_if_due();
        let mut rng = fastrand::Rng::with_seed(seed.into());
        let is_blind = rng.u8(..3) == 0;
        let length = if is_blind { fuzzer_mutate(buffer, length, most) } else { length };
        let mut input = buffer[..length].to_vec();
        if !is_blind {
            campaign.fuzzer.mutate(&mut input, &mut rng);
        }
        input.truncate(most);
        campaign.fuzzer.mend(&mut input);
        buffer[..input.len()].copy_from_slice(&input);
        input.len()
    })
});

impl Campaign {
    fn judge(&self, input: &[u8]) {
        let started = ProcessTime::now();
        let reach = self.fuzzer.judge(input).unwrap_or_else(|fault| panic!("{fault}"));
        assert!(started.elapsed() < SLOWEST, "it took {:?}", started.elapsed());
        *self.reaches.borrow_mut().entry(reach).or_default() += 1;
    }

    fn end_if_due(&self) {
        let time = self.started.elapsed();
        if time.as_secs() >= self.seconds {
            let reaches = self.reaches.borrow();
            let tried: u64 = reaches.values().sum();
            println!("{tried} inputs in {time:.0?} of processor time, no finding: {reaches:?}");
            std::process::exit(0);
        }
    }
}
