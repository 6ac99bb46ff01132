//! Each mistake beside what its author would hear.

use std::fmt::Write;
use std::path::Path;

use railyard_source::{Goal, MemoryFiles, Session};

fn heard(program: &str) -> String {
    let files = MemoryFiles::default().with("a.syntrax", program);
    let mut session = Session::new(&files, Goal::Check);
    railyard_syntrax::check_file(&mut session, Path::new("a.syntrax"));
    let mut heard = String::new();
    for problem in &session.diagnostics {
        let at = session.sources.line_column(problem.span.unwrap());
        writeln!(heard, "  {}:{}: {}", at.line, at.column, problem.message).unwrap();
        heard.extend(problem.help.iter().map(|help| format!("    help: {help}\n")));
    }
    heard
}

#[test]
fn every_mistake_is_put_into_words() {
    let programs = [
        "l sigrihgt x 2",
        "L90 SSR",
        "sx 5",
        "s x 5l",
        "ssigright",
        "up",
        "{s}",
        "s\u{a0}s “l” é",
        "– a comment",
        "s x -1",
        "[s (l",
        "s /* l",
        "s] x 2",
        "[s) x 2",
        "s x",
        "s x 0 s * 4294967296",
        "s x 2 x 3",
        "s 4",
        "regular",
        "s&chain",
        "chain&",
        "&none",
        "reglar&chain",
        "$ @ s x $1",
        "ref exit sref",
        "powerleft powerright 3",
        "powerleft() powerleft(1.5)",
        "powerleft(1001) parallel(3)",
        "[powerleft(3 s]",
        "powerleft(3]",
        "-- dialect: shiped",
        "s -- dialect: shipped",
    ];
    let all: String = programs.map(|program| format!("{program}\n{}", heard(program))).concat();
    insta::assert_snapshot!(all);
}

#[test]
fn groups_nest_a_thousand_deep_and_no_further() {
    let nested = |depth| format!("{}s{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(heard(&nested(1000)), "");
    for depth in [1001, 200_000] {
        let heard = heard(&nested(depth));
        assert!(heard.starts_with("  1:1001: groups are nested too deeply"), "{heard}");
        assert_eq!(heard.lines().count(), 2);
    }
}
