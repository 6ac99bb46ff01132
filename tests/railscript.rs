//! RailScript against what its rules say, over more programs than anyone would write as cases.

use std::collections::VecDeque;
use std::fmt::Write;

use proptest::prelude::*;
use railyard::{
    Capture, Compiler, Error, ErrorKind, Host, Machine, MemoryFiles, Program, RunOptions,
};
use railyard_bytecode::{Constant, DebugTables, Operand, decode, encode, verify};

const LAYOUT: &str = "
counter = [{ name = '0' }, { name = '1' }, { name = '2' }]
feedback = [{ name = 'full', address = 1, guid = 'g' }, { name = 'bare' }]
block = [{ name = 'A', length = 500, feedbacks = ['full'] }]
locomotive = [{ name = 'L', address = 3 }]
train = [{ name = 'T', locomotive = 'L', block = 'A' }]
variable = [{ name = 'i', value = 2 }, { name = 'd', value = 0.5 }, { name = 's', value = 'x' }, { name = 'b', value = true }]
";

fn run(files: MemoryFiles, arm: bool) -> Result<String, Error> {
    run_program(Compiler::new(&files).for_arming(arm).build(&["main.rail"])?, arm)
}

fn run_program(program: Program, arm: bool) -> Result<String, Error> {
    let (mut options, output) = (RunOptions::default(), Capture::default());
    (options.railway.arm, options.railway.layout) = (arm, Some("layout.toml".into()));
    options.max_steps = Some(5_000);
    let host = Host::default()
        .files(MemoryFiles::default().with("layout.toml", LAYOUT))
        .input(std::io::empty)
        .on_note(|_| {})
        .output(output.clone())
        .on_problem(|_| {});
    Machine::new(program, options, host)?.run()?;
    Ok(output.take())
}

/// Each operand is beside the plain value that it holds. Hiding a type from the compiler may put
/// an error off until the run, but must not change any result.
#[test]
fn an_operator_means_the_same_however_its_operands_are_typed() {
    let operands = [
        ("variable[\"i\"].value", "2"),
        ("variable[\"d\"].value", "0.5"),
        ("variable[\"s\"].value", "\"x\""),
        ("variable[\"b\"].value", "TRUE"),
        ("feedback[\"full\"].address", "1"),
        ("feedback[\"full\"].guid", "\"g\""),
        ("feedback[\"full\"].block", "block[\"A\"]"),
        ("feedback[\"bare\"].address", "NULL"),
        ("feedback[\"bare\"].guid", "NULL"),
        ("feedback[\"bare\"].block", "NULL"),
        ("9223372036854775807", "9223372036854775807"),
        ("0.0", "0.0"),
        ("\"y\"", "\"y\""),
        ("RED", "RED"),
        ("event", "event"),
        ("NULL", "NULL"),
    ];
    let evaluate = |a, operator, b| {
        run(MemoryFiles::default().with("main.rail", format!("LOG {a} {operator} {b}")), false)
    };
    for operator in ["+", "*", "/", "=", "<", "AND"] {
        for ((a, plain_a), (b, plain_b)) in operands.iter().flat_map(|a| operands.map(|b| (*a, b)))
        {
            match (evaluate(a, operator, b), evaluate(plain_a, operator, plain_b)) {
                (Ok(found), Ok(wanted)) => assert_eq!(found, wanted, "{a} {operator} {b}"),
                (Ok(found), Err(error)) => panic!("{a} {operator} {b} gave {found}, not {error}"),
                (Err(error), plain) => {
                    let is_typed_apart =
                        error.kind == ErrorKind::Input && [plain_a, plain_b].contains(&"NULL");
                    assert!(plain.is_err() || is_typed_apart, "{a} {operator} {b} gave {error}");
                    assert!(
                        !error.to_string().contains("bug")
                            && !error.to_string().contains("damaged"),
                        "{error}"
                    );
                }
            }
        }
    }
}

/// `counter = value`, twice, joined by AND or OR.
#[derive(Clone, Copy, Debug)]
struct Condition([(usize, u8); 2], bool);

#[derive(Clone, Debug)]
enum Step {
    Set(usize, u8),
    When(Condition, Condition),
    Yield,
}

#[derive(Clone, Debug)]
struct Script {
    trigger: Option<usize>,
    listen: Option<Condition>,
}

impl Condition {
    fn holds(self, counters: [u8; 3]) -> bool {
        let [a, b] = self.0.map(|(counter, value)| counters[counter] == value);
        if self.1 { a && b } else { a || b }
    }

    fn source(self) -> String {
        let sides =
            self.0.map(|(counter, value)| format!("counter[\"{counter}\"].value = {value}"));
        sides.join(if self.1 { " AND " } else { " OR " })
    }
}

fn condition() -> impl Strategy<Value = Condition> {
    (prop::array::uniform2((0..3usize, 0..3u8)), any::<bool>())
        .prop_map(|(sides, and)| Condition(sides, and))
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => (0..3usize, 0..3u8).prop_map(|(counter, value)| Step::Set(counter, value)),
        2 => (condition(), condition()).prop_map(|(condition, until)| Step::When(condition, until)),
        1 => Just(Step::Yield),
    ]
}

fn sources(workers: &[Vec<Step>], armed: &[Script]) -> MemoryFiles {
    let (mut files, mut main) =
        (MemoryFiles::default(), "TRIGGER commandStation[\"Simulator\"].onConnected\n".to_owned());
    for (n, steps) in workers.iter().enumerate() {
        let line = |step: &Step| match step {
            Step::Set(counter, value) => {
                format!("SET counter[\"{counter}\"].value = {value} LOG \"w{n} set\"\n")
            }
            Step::When(condition, until) => format!(
                "WHEN {} UNTIL {} DO LOG \"w{n} do\" ELSE LOG \"w{n} else\" END\n",
                condition.source(),
                until.source()
            ),
            Step::Yield => "WAIT 0\n".to_owned(),
        };
        files = files.with(format!("w{n}.rail"), steps.iter().map(line).collect::<String>());
        writeln!(main, "RUN \"w{n}\"").unwrap();
    }
    for (n, Script { trigger, listen }) in armed.iter().enumerate() {
        let trigger = trigger
            .map(|counter| format!("TRIGGER counter[\"{counter}\"].onChanged"))
            .unwrap_or_default();
        let listen =
            listen.map(|condition| format!("LISTEN {}", condition.source())).unwrap_or_default();
        files =
            files.with(format!("a{n}.rail"), format!("{trigger} {listen} LOG \"a{n} \" + event"));
    }
    files.with("main.rail", main)
}

/// The rules as the manual states them: every condition is evaluated after every change.
fn predict(workers: &[Vec<Step>], armed: &[Script]) -> String {
    enum Ready {
        Worker(usize),
        Line(String),
    }
    let (mut counters, mut output) = ([0; 3], String::new());
    let mut left: Vec<_> = workers.iter().map(|steps| steps.iter()).collect();
    let mut ready: VecDeque<_> = (0..workers.len()).map(Ready::Worker).collect();
    let (mut waiting, mut sleeping) = (Vec::new(), VecDeque::new());
    let listen = |script: &Script, counters| script.listen.is_some_and(|it| it.holds(counters));
    let pick = |n, condition: Condition, until: Condition, counters| {
        let branch = if condition.holds(counters) {
            Some("do")
        } else {
            until.holds(counters).then_some("else")
        };
        branch.map(|branch| format!("w{n} {branch}\n"))
    };
    while let Some(next) = ready.pop_front().or_else(|| sleeping.pop_front().map(Ready::Worker)) {
        let n = match next {
            Ready::Worker(n) => n,
            Ready::Line(line) => {
                output += &line;
                continue;
            }
        };
        for step in left[n].by_ref() {
            match *step {
                Step::Yield => {
                    sleeping.push_back(n);
                    break;
                }
                Step::When(condition, until) => {
                    let Some(line) = pick(n, condition, until, counters) else {
                        waiting.push((n, condition, until));
                        break;
                    };
                    output += &line;
                }
                Step::Set(counter, value) => {
                    let before = counters;
                    counters[counter] = value;
                    waiting.retain(|&(n, condition, until)| {
                        let line = pick(n, condition, until, counters);
                        line.map(|line| ready.extend([Ready::Line(line), Ready::Worker(n)]))
                            .is_none()
                    });
                    let scripts = || armed.iter().enumerate();
                    let triggered = scripts()
                        .filter(|(_, it)| it.trigger == Some(counter) && before != counters);
                    ready.extend(triggered.map(|(n, _)| Ready::Line(format!("a{n} onChanged\n"))));
                    let risen =
                        scripts().filter(|(_, it)| !listen(it, before) && listen(it, counters));
                    ready.extend(risen.map(|(n, _)| Ready::Line(format!("a{n} listen\n"))));
                    writeln!(output, "w{n} set").unwrap();
                }
            }
        }
    }
    output
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn waking_only_the_readers_gives_the_order_of_evaluating_everything(
        workers in prop::collection::vec(prop::collection::vec(step(), 0..10), 1..7),
        armed in prop::collection::vec(
            (prop::option::of(0..3usize), prop::option::of(condition())).prop_map(|(trigger, listen)| Script { trigger, listen }),
            0..5,
        ),
    ) {
        prop_assert_eq!(run(sources(&workers, &armed), true).unwrap(), predict(&workers, &armed));
    }

    /// The verifier knows the natives' types, but not which numbers mean something to them.
    #[test]
    fn natives_survive_any_numbers(edits in prop::collection::vec((any::<prop::sample::Index>(), -2..90i32), 0..4)) {
        let main = r#"TRIGGER commandStation["Simulator"].onConnected
            LISTEN counter["0"].value = 1 AND script["main"].enabled
            FOR EACH f IN feedback[] DO LOG "" + f.block + event.objectName + RED END
            RUN "other" WITH event
            SET counter["0"].value = variable["i"].value - 1
            SET train["T"].function[1].active = variable["s"].value < "y"
            RESERVE block["A"] FOR T
            SWITCH ADDRESS 5 POSITION RED
            DRIVE T TO A
            CALL "other" WITH event
            PROMPT "?", variable["i"].value"#;
        let other = r#"PARAMS EVENT e WHEN counter["0"].value = 1 DO WAIT 1 LOG e END"#;
        let files = MemoryFiles::default().with("main.rail", main).with("other.rail", other);
        let rbc = Compiler::new(&files).build(&["main.rail"]).unwrap().to_rbc(DebugTables::Keep);
        let mut code = decode(&rbc).unwrap();
        let operands = code.functions.iter_mut().flat_map(|it| &mut it.code).flat_map(|it| &mut it.args);
        let mut ints: Vec<_> = operands.filter(|it| matches!(it, Operand::Const(Constant::Int(_)))).collect();
        for &(place, number) in &edits {
            **place.get_mut(&mut ints) = Operand::Const(Constant::Int(number));
        }
        let program = Program::from_rbc(&encode(&verify(code).unwrap(), DebugTables::Keep)).unwrap();
        if let Err(error) = run_program(program, true) {
            prop_assert!(!edits.is_empty() && error.kind != ErrorKind::Input, "{error}");
        }
    }

    #[test]
    fn a_damaged_script_is_refused_or_compiled(edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4), deletes: bool) {
        let script = include_str!("../conformance/cases/railscript/keywords/dutch.rail");
        let mut words: Vec<_> = script.split_inclusive([' ', '\n', '[', ']', '.']).collect();
        for [from, to] in edits {
            let (from, to) = (from.index(words.len()), to.index(words.len()));
            words[to] = if deletes { "" } else { words[from] };
        }
        if let Err(error) = Compiler::new(&MemoryFiles::default().with("a.rail", words.concat())).build(&["a.rail"]) {
            prop_assert!(error.problems.iter().all(|problem| problem.place.is_some()), "{error}");
        }
    }
}
