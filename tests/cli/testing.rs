//! `railyard test`, `railyard bench` and `--watch`.

use std::io::{BufRead, BufReader};

use crate::{Ran, Yard};

const CASES: [(&str, &str); 4] = [
    ("t/good.rl", "from \"./sign\" import sign\nprint(sign(1)) // expect: plus\n"),
    ("t/sign.rl", "export func sign(n) {\n  if n > 0 { return \"plus\" }\n  return \"minus\"\n}\n"),
    ("t/stale.rl", "\u{feff}print(\"<new>\") // expect: old\r\n"),
    ("t/typo.rail", "LOG sped // expect error: sped\n"),
];

#[test]
fn a_failure_shows_the_difference() {
    let ran = Yard::with(&CASES).railyard("test t --all-tiers --filter stale").fails(1, "");
    let modes = "(interpreted, eager, rbc, stress, eager-stress)";
    let difference =
        "  the output differs\n  --- expected\n  +++ printed\n  @@ -1 +1 @@\n  -old\n  +<new>\n";
    assert!(ran.stdout.ends_with(&format!("stale.rl {modes}\n{difference}\n0 passed, 1 failed\n")));
}

#[test]
fn finding_no_case_is_a_failure() {
    let yard = Yard::with(&CASES);
    yard.railyard("test t --filter nothing").fails(1, "no case has 'nothing'");
    yard.railyard("test t/sign.rl").fails(1, "no cases");
}

#[test]
fn a_case_is_stopped_at_its_time_limit() {
    let yard = Yard::with(&[("spin.rl", "while true { } // expect: never")]);
    let ran = yard.railyard("test . --timeout 200ms").fails(1, "");
    assert!(ran.stdout.contains("still running at the time limit of 200ms"), "{ran:#?}");
}

#[test]
fn junit_lists_every_case() {
    let yard = Yard::with(&CASES);
    yard.railyard("test t --junit out.xml").fails(1, "");
    let xml = yard.text("out.xml");
    assert!(xml.contains(r#"tests="3" failures="1""#) && xml.contains("+&lt;new&gt;"), "{xml}");
    assert_eq!(xml.matches("<testcase ").count(), 3);
}

#[test]
fn rewriting_changes_only_the_expectation() {
    let yard = Yard::with(&CASES);
    assert!(yard.railyard("test t --rewrite").succeeds().ends_with("3 passed, 0 failed\n"));
    assert_eq!(yard.text("t/stale.rl"), "\u{feff}print(\"<new>\") // expect: <new>\r\n");
    assert_eq!(yard.text("t/good.rl"), CASES[0].1);
}

#[test]
fn coverage_tells_lines_that_ran_from_lines_that_did_not() {
    let yard = Yard::with(&CASES);
    for tier in crate::TIERS {
        yard.railyard(&format!("test t/good.rl --lcov out.info {tier}")).succeeds();
        let lcov = yard.text("out.info");
        let (_, record) = lcov.split_once("sign.rl\n").unwrap();
        assert!(record.contains("DA:2,1\nDA:3,0\n"), "{lcov}");
    }
}

#[test]
fn coverage_has_a_method_that_nothing_calls_and_no_built_in_file() {
    let script = "class A isclass GameObject {\n int Idle(int n) { return n + 1; }\n thread void main() { Sleep(1); } };";
    let yard = Yard::with(&[("a.gs", script)]);
    yard.railyard("run a.gs --lcov out.info").succeeds();
    let lcov = yard.text("out.info");
    assert!(lcov.contains("DA:2,0\nDA:3,1\n") && lcov.matches("SF:").count() == 1, "{lcov}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_test_takes_its_cases_with_it() {
    let yard = Yard::with(&[("spin.rl", "while true { } // expect: never")]);
    let child = yard.command("test .").spawn().unwrap();
    let folder = yard.path("").canonicalize().unwrap();
    let running = || {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter(|it| it.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder))
            .count()
    };
    while running() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    crate::signal("-TERM", &child);
    Ran::from(child.wait_with_output().unwrap()).fails(1, "interrupted");
    assert_eq!(running(), 0);
}

#[test]
fn the_report_fails_on_a_section_without_a_case() {
    let yard = Yard::with(&CASES);
    yard.write("ref.md", "## Signs\n[a](t/good.rl), [b](t/stale.rl)\n## All\n[c](t)\n## Bare\n");
    yard.railyard("test t --report out.md --reference ref.md").fails(1, "no case covers 'Bare'");
    let report = yard.text("out.md");
    for words in ["Signs\n\n1 of 2 cases pass", "All\n\n2 of 3", "stale.rl`: **failed** (auto)"] {
        assert!(report.contains(words), "no {words:?} in {report}");
    }
}

#[test]
fn bench_fails_when_a_script_does_more_work_than_its_baseline() {
    let script =
        |count| format!("var all = []\nfor i in 1...{count} {{ all = [i, all] }}\nprint(1)");
    let yard = Yard::with(&[("a.rl", &script(1000))]);
    yard.railyard("bench a.rl --runs 1 --save base.json").succeeds();
    let compare = "bench a.rl --runs 1 --baseline base.json";
    assert!(yard.railyard(compare).succeeds().contains("no change"));
    yard.write("a.rl", script(2000));
    yard.railyard(compare).fails(1, "steps rose by").fails(1, "allocations rose by");
}

#[test]
fn watching_checks_again_after_a_save() {
    let yard = Yard::with(&[("a.rl", "print(1)")]);
    let mut child = yard.command("check a.rl --watch --message-format short").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next();
    railyard::write_atomically(&yard.path("a.rl"), b"print(sped)").unwrap();
    let second = lines.next();
    child.kill().unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).stdout, "");
    assert_eq!(first.unwrap(), "All is well. Waiting for a change.");
    assert!(second.unwrap().starts_with("a.rl:1:7: error:"));
}

#[test]
fn watching_a_bundles_test_sees_its_include_folders() {
    let yard = Yard::with(&[
        ("app/railyard.toml", "sources = ['tests']\ninclude = ['../lib']"),
        ("app/tests/a.rl", "from rules import limit\nprint(limit) // expect: 40"),
        ("lib/rules.rl", "export let limit = 40"),
    ]);
    let mut child = yard.command("test app/tests/a.rl --watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next();
    yard.write("lib/rules.rl", "export let limit = 60");
    let second = lines.next();
    child.kill().unwrap();
    assert!(Ran::from(child.wait_with_output().unwrap()).stdout.contains("+60"));
    assert_eq!(first.unwrap(), "All is well. Waiting for a change.");
    assert_eq!(second.unwrap(), "Something is wrong. Waiting for a change.");
}
