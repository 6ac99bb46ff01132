use railyard_bytecode::{DebugTables, decode, encode, verify};
use railyard_stdlib_syntrax::{Format, Setup};
use railyard_vm::{FailureKind, Options};

use crate::{program, run_within, shipped, written};

fn stops(options: Options, text: &str) -> String {
    let failure = run_within(options, program(text), Setup::default()).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Limit);
    failure.message
}

#[test]
fn entities_and_stacks_count_as_memory() {
    for text in ["s x 4294967295", "rpush x 4294967295"] {
        assert!(
            stops(Options { max_memory: 8 << 20, ..Options::default() }, text).contains("memory")
        );
    }
}

#[test]
fn moves_count_as_steps_even_when_they_lay_nothing_new() {
    let limited = || Options { max_steps: Some(1000), ..Options::default() };
    assert!(stops(limited(), "[r90 x 4294967295] x 4294967295").contains("steps"));
    assert!(stops(limited(), "parallel(1000) l90 x 100").contains("steps"));
}

#[test]
fn a_count_does_not_lengthen_the_bytecode() {
    let length = |text| program(text).functions.iter().map(|it| it.code.len()).sum::<usize>();
    assert_eq!(length("[s x 9 l] x 9"), length("[s x 4294967295 l] x 4294967295"));
}

#[test]
fn positions_survive_stripping() {
    let stripped = decode(&encode(&program("s x 1\n  sig"), DebugTables::Strip)).unwrap();
    let track =
        run_within(Options::default(), verify(stripped).unwrap(), Setup::default()).unwrap();
    assert_eq!(
        written(Format::Json, &track, ""),
        written(Format::Json, &shipped("s x 1\n  sig"), "")
    );
}

#[test]
fn groups_and_fragments_share_one_nesting_limit() {
    let run = |groups: usize| {
        let inner = format!("{}s{}", "[".repeat(groups), "]".repeat(groups));
        let variables = [("outer".to_owned(), "[$inner]".to_owned()), ("inner".to_owned(), inner)];
        let setup = Setup { variables: variables.into(), ..Setup::default() };
        run_within(Options::default(), program("[$outer]"), setup)
    };
    assert_eq!(run(996).unwrap().len(), 1);
    assert!(run(997).unwrap_err().message.contains("nested too deeply"));
}
