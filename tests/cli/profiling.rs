//! `railyard run --profile`

use crate::{TIERS, Yard};

#[test]
fn the_table_names_functions_and_lines_in_every_tier() {
    let script = "func shunt(n) {
            var moves = 0
            while moves < n { moves += 1 }
            return moves
        }
        func unused() { }
        var total = 0
        for i in 0..<300 { total += shunt(1000) }
        print(total)";
    let yard = Yard::with(&[("a.rl", script)]);
    for tier in TIERS.into_iter().chain([""]) {
        let ran = yard.railyard(&format!("run a.rl --profile {tier}"));
        for wanted in [
            "with its calls: shunt in a.rl",
            "at a.rl:3 in shunt",
            "100.0% with its calls: <top level>",
        ] {
            assert!(ran.stderr.contains(wanted), "{ran:#?}");
        }
        assert!(!ran.stderr.contains("unused"), "{ran:#?}");
        assert_eq!(ran.succeeds(), "300000\n");
    }
}

#[test]
fn sampling_does_not_move_the_step_limit() {
    let yard =
        Yard::with(&[("a.rl", "var i = 0\nwhile true { i += 1; if i > 9990 { print(i) } }")]);
    let run = |options: &str| {
        yard.railyard(&format!("run a.rl --max-steps 10000 {options}")).fails(4, "steps").stdout
    };
    let plain = run("--jit off");
    assert!(plain.starts_with("9991\n"), "{plain}");
    assert_eq!(run("--jit eager --profile"), plain);
}

#[test]
fn names_in_a_flame_graph_stay_text() {
    let yard = Yard::with(&[("R&D.rl", "for i in 0..<1000 { print(i) }")]);
    yard.railyard("run 'R&D.rl' --flame-graph time.svg").succeeds();
    let graph = yard.text("time.svg");
    assert!(graph.contains("<title>&lt;top level&gt; in R&amp;D.rl: 100.0%</title>"), "{graph}");
}
