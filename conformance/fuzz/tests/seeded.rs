//! A quick run of each fuzzer, on the same seeds each time.

use railyard_fuzz::{Corpus, Fuzzer, GeneratedPrograms, MutatedBytecode, MutatedSources, Reach};

/// At least one input in `share` must run to its end, or the fuzzer has lost its reach.
fn fuzz(fuzzer: &dyn Fuzzer, count: u64, share: u64) {
    let judge = |&seed: &u64| match fuzzer.judge(&fuzzer.input(seed)) {
        Ok(reach) => reach == Reach::Finished,
        Err(fault) => panic!("seed {seed}: {fault}"),
    };
    let finished = (0..count).filter(judge).count() as u64;
    assert!(finished * share >= count, "only {finished} of {count} inputs ran to their end");
}

#[test]
fn the_tiers_agree_on_relay() {
    fuzz(&GeneratedPrograms::relay(), 12, 2);
}

#[test]
fn the_tiers_agree_on_trainzscript() {
    fuzz(&GeneratedPrograms::trainzscript(), 12, 2);
}

#[test]
fn verified_bytecode_is_safe_to_run() {
    fuzz(&MutatedBytecode::new(Corpus::of_repository().unwrap()), 300, 10);
}

#[test]
fn a_damaged_script_gets_a_plain_error_or_runs() {
    fuzz(&MutatedSources(Corpus::of_repository().unwrap()), 500, 20);
}
