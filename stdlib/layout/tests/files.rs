//! Layout and scenario files, and what is said about bad ones.

use railyard_layout::*;
use railyard_source::{Goal, MemoryFiles, Session};

const YARD: &str = r#"
feedback = [{ name = "F", guid = "AB-12" }]
accessory = [{ name = "T", address = 1 }]
block = [{ name = "A", length = 500, feedbacks = ["F"] }, { name = "B", length = 500 }]
locomotive = [{ name = "L", address = 3 }]
variable = [{ name = "gauge", value = 16, readOnly = true }]
"#;

fn load(layout: &str, scenario: &str) -> Result<(Layout, Scenario), Vec<String>> {
    let files = MemoryFiles::default().with("l.toml", layout).with("s.toml", scenario);
    let mut session = Session::new(&files, Goal::Build);
    let loaded = Layout::load(&mut session, "l.toml".as_ref()).and_then(|layout| {
        let scenario = Scenario::load(&mut session, "s.toml".as_ref(), &layout)?;
        Some((layout, scenario))
    });
    let tell = |problem: &railyard_source::Diagnostic| {
        let line = session.sources.line_column(problem.span.unwrap()).line;
        let help = problem.help.as_ref().filter(|help| help.starts_with("did"));
        format!(
            "{line}: {}{}",
            problem.message,
            help.map_or(String::new(), |help| format!("; {help}"))
        )
    };
    loaded.ok_or_else(|| session.diagnostics.iter().map(tell).collect())
}

fn problems(layout: &str, scenario: &str) -> Vec<String> {
    load(layout, scenario).err().unwrap_or_default()
}

#[test]
fn each_broken_rule_names_its_line_and_key() {
    for (addition, message) in [
        ("blocks = []", "the layout has an unknown key, 'blocks'; did you mean 'block'?"),
        (
            "[timer]",
            "'timer' of the layout must be a list of tables: write [[timer]], with two brackets",
        ),
        ("counter = [{ value = 1 }]", "this counter needs the key 'name'"),
        (
            "counter = [{ name = 'c', value = '1' }]",
            "'value' of counter 'c' must be a whole number, not text",
        ),
        (
            "counter = [{ name = 'c' }, { name = 'c' }]",
            "'name' of this counter is also that of an earlier counter, 'c'",
        ),
        (
            "trainType = [{ name = 't', maximumSpeed = 127 }]",
            "'maximumSpeed' of trainType 't' is 127, outside its range of 0 to 126",
        ),
        ("link = [{ from = 'A', to = 'A' }]", "'to' of this link joins block 'A' to itself"),
        (
            "link = [{ from = 'A', to = 'B' }, { from = 'A', to = 'B' }]",
            "'to' of this link repeats the link from 'A' to 'B'",
        ),
        (
            "link = [{ from = 'A', to = 'b' }]",
            "'to' of this link names 'b', but no block has that name; did you mean 'B'?",
        ),
        (
            "link = [{ from = 'A', to = 'B', set.T = 'RED' }]",
            "'T' of 'set' of this link is 'RED', but that accessory can only be STRAIGHT or DIVERGING",
        ),
        (
            "link = [{ from = 'A', to = 'B', signal = 'T' }]",
            "'signal' of this link names 'T', which cannot show both RED and GREEN",
        ),
        (
            "route = [{ name = 'r', blocks = ['A'] }]",
            "'blocks' of route 'r' must name two blocks or more",
        ),
        (
            "route = [{ name = 'r', blocks = ['A', 'B'] }]",
            "'blocks' of route 'r' goes from 'A' to 'B', but no link leads there in the route's direction",
        ),
        (
            "train = [{ name = 't', locomotive = 'L' }, { name = 'u', locomotive = 'L' }]",
            "'locomotive' of train 'u' names 'L', which train 't' already has",
        ),
        (
            "commandStation = [{ name = 's', url = 'z21://' }]",
            "'url' of commandStation 's' must name a host, by its name or its address",
        ),
        (
            "commandStation = [{ name = 's', accessoryOffset = -4 }]",
            "'address' of accessory 'T' cannot be used: the accessoryOffset of 's' puts address 1 outside the station's range",
        ),
        (
            "sound = [{ name = \u{201c}s\u{201d} }]",
            "this is a curly quote (U+201C); type a straight double quote instead",
        ),
        (
            "sound = 'l\u{2019}Est' x",
            "the value of 'sound' is not valid TOML: unexpected key or value, expected newline, `#`",
        ),
        ("block = []", "the key 'block' is given twice"),
    ] {
        let line = if addition.contains("Offset") { 3 } else { 7 };
        assert_eq!(problems(&format!("{YARD}{addition}"), ""), [format!("{line}: {message}")]);
    }
}

#[test]
fn one_pass_finds_every_problem_once() {
    let layout = r#"feedback = [{ name = "F" }, { name = "G" }]
        accessory = [{ name = "S", addresses = [1, 2], aspects = { STRAIGHT = "G", LEFT = "GX" } }]
        block = [{ name = "A", lenght = 500, feedbacks = ["F"] },
                 { name = "B", length = 200, feedbacks = ["F", "G"], sections = [100, 50] }]
        locomotive = [{ name = "L", address = 3 }, { name = "M", address = 4 }]
        train = [{ name = "t", locomotive = "L", block = "A" }, { name = "u", locomotive = "M", block = "B" }]"#;
    assert_eq!(
        problems(layout, ""),
        [
            "2: 'STRAIGHT' of 'aspects' of accessory 'S' must have one letter for each address, so 2",
            "2: 'LEFT' of 'aspects' of accessory 'S' has the letter 'X', but each must be G, R or -",
            "3: block 'A' needs the key 'length'",
            "3: block 'A' has an unknown key, 'lenght'; did you mean 'length'?",
            "4: 'feedbacks' of block 'B' names 'F', which is already in block 'A'",
            "4: 'sections' of block 'B' add up to 150, but the block's length is 200",
            "6: 'block' of train 'u' names 'B', which is 200 long; to fit, it must be longer than the train's 200",
        ]
    );
}

#[test]
fn a_bad_step_names_its_line_and_key() {
    for (step, message) in [
        ("feedback = 'F', occupied = true", "this step needs the key 'at'"),
        (
            "at = 1, feedback = 'G', occupied = true",
            "'feedback' of this step names 'G', but no feedback has that name; did you mean 'F'?",
        ),
        (
            "at = 1, block = 'A', occupied = true",
            "this step must set one writable property, with one of the keys maximumSpeed; its keys are 'at', 'block', 'occupied'",
        ),
        (
            "at = 1, signal = 'T', position = 'RED'",
            "'signal' of this step names 'T', which is not a signal",
        ),
        (
            "at = 1, switch = 'T', position = 'RED'",
            "'position' of this step cannot be set: accessory 'T' has no position RED: it can be STRAIGHT or DIVERGING",
        ),
        (
            "at = 1, locomotive = 'L', speed = 127",
            "'speed' of this step cannot be set: 127 is outside the range of a speed, which is 0 to 126",
        ),
        (
            "at = 1, variable = 'gauge', value = 9",
            "'value' of this step cannot be set: variable 'gauge' is read-only",
        ),
    ] {
        assert_eq!(problems(YARD, &format!("\nstep = [{{ {step} }}]")), [format!("2: {message}")]);
    }
}

#[test]
fn steps_go_by_time_and_then_by_file_order() {
    let text = "answers = ['3', { text = 'no', after = 25 }]
        step = [{ at = 9, run = 'c' }, { at = 1, run = 'a' }, { at = 1, script = 'b', enabled = false }]";
    let (_, scenario) = load(YARD, text).unwrap();
    let scripts = scenario.steps.iter().map(|step| match &step.action {
        Action::Script(step) => step.script(),
        Action::Write(_) => "",
    });
    assert_eq!(scripts.collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(scenario.answers[1], Answer { text: "no".into(), after: 25 });
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let (layout, _) =
        load(&format!("\u{feff}{}", YARD.trim_end().replace('\n', "\r\n")), "").unwrap();
    assert_eq!(layout.find("ab-12"), Some(FeedbackId(0)));
    assert_eq!(layout.name(StationId(0)), "Simulator");
}

#[test]
fn urls_have_usual_ports() {
    for (url, whole) in [
        ("dccex://shed", "dccex://shed:2560"),
        ("z21://[::1]", "z21://[::1]:21105"),
        ("lbserver://shed:99/", "lbserver://shed:99"),
        ("dccex+serial://COM3", "dccex+serial://COM3"),
    ] {
        assert_eq!(url.parse::<Endpoint>().unwrap().to_string(), whole);
    }
    for url in ["shed", "z21://shed:0", "z21://shed:70000", "http://shed"] {
        assert!(url.parse::<Endpoint>().is_err(), "{url}");
    }
}
