//! Scripts that try to take all time or all memory. Each says on its first line how it must end.

use railyard::{Compiler, Disk};
use railyard_fuzz::{Reach, Setup, Tier};

#[test]
fn every_greedy_script_ends_as_it_says_in_every_tier() {
    let compiler = Compiler::new(&Disk);
    let scripts = compiler.scripts("../limits").unwrap();
    assert!(!scripts.is_empty());
    for path in scripts {
        let source = std::fs::read_to_string(&path).unwrap();
        let (how, words) = source.lines().next().unwrap().split_once(": ").unwrap();
        let program = compiler.build(&[&path]).unwrap();
        for &tier in [Tier::Interpreter].iter().chain(Tier::COMPILED) {
            let max_steps = (words == "steps").then_some(100_000);
            let outcome =
                Setup { max_steps, max_memory: 16 << 20, ..Setup::new(tier) }.run(&program);
            let is_stopped = outcome.reach == Reach::Stopped;
            assert!(
                is_stopped == how.ends_with("stopped by") && outcome.text.contains(words),
                "{} in {tier:?}: {:?}",
                path.display(),
                outcome.reach
            );
        }
    }
}
