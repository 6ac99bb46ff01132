//! The sandbox, in each language and tier.

use crate::{TIERS, Yard};

fn each_stops(scripts: &[(&str, &str)], limit: &str, message: &str) {
    let yard = Yard::with(scripts);
    for (name, _) in scripts {
        for tier in TIERS {
            let ran = yard.railyard(&format!("run {name} {limit} {tier}")).fails(4, message);
            assert!(ran.stderr.contains(&format!("at {name}:1:")), "{ran:#?}");
            assert_eq!(ran.stdout, "");
        }
    }
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    let scripts = [
        ("loop.rl", "try { while true { } } finally { print(1) }"),
        ("loop.gs", "class A { void main() { while (true) { } } };"),
        ("loop.rail", "WHILE TRUE DO END"),
        ("loop.syntrax", "[[f] x 4000000000] x 4000000000"),
    ];
    each_stops(&scripts, "--max-steps 100000", "steps");
}

#[test]
fn endless_allocation_runs_out_of_memory() {
    let scripts = [
        ("chain.rl", "var all = null; while true { all = [all, 1, 2, 3] }"),
        ("text.rl", "var text = \"ab\"; try { while true { text += text } } catch e { print(1) }"),
        (
            "chain.gs",
            "class A { A next; void main() { A a = me; while (true) { a.next = new A(); a = a.next; } } };",
        ),
        ("text.rail", "STRING s = \"ab\" WHILE TRUE DO s = s + s END"),
        ("stack.syntrax", "[push] x 4000000000"),
    ];
    each_stops(&scripts, "--max-memory 8MiB", "memory");
}

#[test]
fn a_limit_that_is_no_number_is_wrong_usage() {
    let yard = Yard::with(&[("a.rl", "")]);
    for option in ["--max-memory lots", "--max-steps 1.5", "--until soon", "--jit maybe"] {
        yard.railyard(&format!("run a.rl {option}")).fails(2, "invalid value");
    }
}
