//! Scripts that try to take all time or all memory. Each says on its first line how it must end.

use railyard::{Compiler, Disk, MemoryFiles};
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

/// Builds the first of `length` files. `file` is told whether another follows.
fn build_chain(
    length: usize,
    file: impl Fn(usize, bool) -> (String, String),
) -> Result<(), String> {
    let add = |files: MemoryFiles, (name, text)| files.with(name, text);
    let files = (0..length).map(|at| file(at, at + 1 < length)).fold(MemoryFiles::default(), add);
    Compiler::new(&files).build(&[file(0, true).0]).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_chain_of_a_thousand_files_is_the_longest() {
    let relay = |at, goes_on: bool| {
        (format!("{at}.relay"), format!("import \"./{}\" as next", at + 1).repeat(goes_on.into()))
    };
    let trainzscript = |at, goes_on: bool| {
        let include = format!("include \"{}.gs\"\n", at + 1).repeat(goes_on.into());
        (format!("{at}.gs"), format!("{include}class C{at} {{ void main() {{ }} }};"))
    };
    for file in [relay, trainzscript] {
        assert_eq!(build_chain(1000, file), Ok(()));
        let refusal = build_chain(1001, file).unwrap_err();
        assert!(refusal.contains("limit of 1000") && refusal.contains("at 999."), "{refusal}");
    }
}

#[test]
fn a_chain_may_change_language_only_so_often() {
    let file = |at, goes_on: bool| match at % 2 {
        0 => {
            let import = format!("import \"./s{}.rail\" as next\n", at + 1).repeat(goes_on.into());
            (format!("s{at}.relay"), import + "export func f() { }")
        }
        _ => (format!("s{at}.rail"), format!("CALL \"s{}.f\"", at + 1).repeat(goes_on.into())),
    };
    assert_eq!(build_chain(100, file), Ok(()));
    assert!(build_chain(101, file).unwrap_err().contains("limit of 100"));
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    for (name, junk) in
        [("a.relay", "}\n"), ("a.relay", "x;"), ("a.syntrax", "["), ("a.syntrax", "$ ")]
    {
        let files = MemoryFiles::default().with(name, junk.repeat(30_000));
        let problems = Compiler::new(&files).check(&[name]);
        assert!(problems.len() < 10_010, "{} for {junk:?}", problems.len());
        assert!(problems.iter().any(|problem| problem.message.contains("the rest are left out")));
    }
}
