//! `.rbc` files: whole, broken, stripped and replaced.

use crate::{TIERS, Yard};

fn built() -> (Yard, Vec<u8>) {
    let script = "func ratio(axles) {\n  let secret = 12 % axles\n  return secret\n}\nprint(ratio(5))\nratio(0)\n";
    let yard = Yard::with(&[("a.rl", script)]);
    yard.railyard("build a.rl").succeeds();
    let bytes = yard.read("a.rbc");
    (yard, bytes)
}

fn is_refused(yard: &Yard, bytes: &[u8], cause: &str) {
    yard.write("bad.rbc", bytes);
    yard.railyard("check bad.rbc").fails(3, cause);
    for tier in TIERS {
        let ran = yard.railyard(&format!("run bad.rbc {tier}")).fails(3, cause);
        assert!(ran.stderr.starts_with("error: cannot load 'bad.rbc'") && ran.stdout.is_empty());
    }
}

#[test]
fn a_truncated_file_is_refused() {
    let (yard, bytes) = built();
    for length in [3, 13, 14, bytes.len() / 2, bytes.len() - 1] {
        is_refused(&yard, &bytes[..length], "truncated");
    }
}

#[test]
fn a_damaged_file_is_refused() {
    let (yard, bytes) = built();
    for at in [10, 14, bytes.len() / 2, bytes.len() - 1] {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        is_refused(&yard, &damaged, "damaged");
    }
}

#[test]
fn a_newer_file_is_refused() {
    let (yard, mut bytes) = built();
    bytes[4] += 1;
    is_refused(&yard, &bytes, "newer");
}

#[test]
fn a_file_of_another_kind_is_refused() {
    let yard = Yard::with(&[]);
    is_refused(&yard, b"", "not Railyard bytecode");
    is_refused(&yard, b"print(1)\n", "not Railyard bytecode");
}

#[test]
fn an_error_keeps_its_line_with_the_source_gone() {
    let (yard, _) = built();
    std::fs::remove_file(yard.path("a.rl")).unwrap();
    let ran = yard.railyard("run a.rbc --message-format short").fails(1, "a.rl:2:");
    assert_eq!(ran.stdout, "2\n");
}

#[test]
fn stripping_drops_lines_and_the_names_of_locals() {
    let (yard, full) = built();
    yard.railyard("build a.rl --strip -o small.rbc").succeeds();
    let names_the_local = |bytes: &[u8]| bytes.windows(6).any(|word| word == b"secret");
    assert!(names_the_local(&full) && !names_the_local(&yard.read("small.rbc")));
    assert!(yard.railyard("info small.rbc").succeeds().contains("debug tables: stripped"));
    assert_eq!(yard.railyard("run small.rbc").fails(1, "\n  in ratio\n").stdout, "2\n");
}

#[test]
fn stripping_keeps_the_positions_that_syntrax_prints() {
    let yard = Yard::with(&[("a.syntrax", "\n  s")]);
    yard.railyard("build a.syntrax --strip").succeeds();
    let json = yard.railyard("run a.rbc --format json").succeeds();
    assert!(json.contains(r#""line":2,"column":3"#), "{json}");
}

#[test]
fn a_failed_build_leaves_the_last_one() {
    let (yard, bytes) = built();
    yard.write("a.rl", "print(");
    yard.railyard("build a.rl").fails(3, "a.rl:1:");
    assert_eq!(yard.read("a.rbc"), bytes);
    assert_eq!(std::fs::read_dir(yard.path("")).unwrap().count(), 2);
}

#[test]
fn a_build_does_not_replace_a_script() {
    let yard = Yard::with(&[("a.rl", "print(1)")]);
    yard.railyard("build a.rl -o a.rl").fails(2, "will not be replaced");
    assert_eq!(yard.text("a.rl"), "print(1)");
}

#[test]
fn a_write_that_fails_is_status_1() {
    let yard = Yard::with(&[("a.rl", "print(1)")]);
    yard.railyard("build a.rl -o nowhere/a.rbc").fails(1, "cannot write 'nowhere/a.rbc'");
}

#[test]
fn source_and_bytecode_disassemble_alike() {
    let (yard, _) = built();
    let listing = yard.railyard("disasm a.rbc").succeeds();
    assert!(listing.contains("function ratio"));
    assert_eq!(yard.railyard("disasm a.rl").succeeds(), listing);
    assert_ne!(yard.railyard("disasm a.rl --ir").succeeds(), listing);
    yard.railyard("disasm a.rbc --ir").fails(2, "needs a source");
}
