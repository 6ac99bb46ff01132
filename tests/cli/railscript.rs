//! What no RailScript case can show: standard error, standard input, reports and statuses.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Ran, Yard};

const LAYOUT: &str = r#"
feedback = [{ name = "K1" }]
accessory = [{ name = "W1", address = 1 }]
block = [{ name = "Quay", length = 1000 }, { name = "<b>Yard\"", length = 1000 }]
link = [{ from = "Quay", to = "<b>Yard\"" }]
locomotive = [{ name = "V 60", address = 3 }]
train = [{ name = "<i>Local", locomotive = "V 60", block = "Quay" }]
counter = [{ name = "a" }, { name = "b" }]
"#;

const DRIVE: &str = r#"DRIVE "<i>Local" TO "<b>Yard\"""#;

fn yard(scripts: &[(&str, &str)]) -> Yard {
    let yard = Yard::with(scripts);
    yard.write("l.toml", LAYOUT);
    yard
}

fn answering(yard: &Yard, line: &str, answers: &[u8]) -> Ran {
    let mut child = yard.command(line).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(answers).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn check_finds_the_objects_that_a_layout_lacks() {
    let script = "LOG block[\"Quai\"]\nLOG signal[\"W1\"]\nDRIVE Lokal TO Quay\nLOG script[\"gone\"]\n\
                  LOG route[\"Saved\"]\nLOG route[\"Unsaved\"]\nLOG block[\"Qu\" + \"ai\"]";
    let yard = yard(&[("a.rail", script), ("b.rail", &format!("{DRIVE} SAVEAS Saved"))]);
    yard.railyard("check a.rail").succeeds();
    let ran = yard.railyard("check a.rail --layout l.toml --message-format short");
    assert_eq!(
        ran.fails(3, "").stderr,
        "a.rail:1:11: error: no block is named 'Quai'; did you mean 'Quay'?\n\
         a.rail:2:12: error: no signal is named 'W1': that accessory is of another kind\n\
         a.rail:3:7: error: no train is named 'Lokal'\n\
         a.rail:4:12: error: no script is named 'gone'\n\
         a.rail:6:11: error: no route is named 'Unsaved'\n"
    );
}

#[test]
fn a_script_with_parameters_cannot_be_started_by_hand() {
    let steps = "step = [\n{ at = 5, run = 'b' },\n{ at = 9, run = 'c' }]";
    let yard = yard(&[
        ("a.rail", "LOG 1 RUN \"b\" WITH 1"),
        ("b.rail", "\nPARAMS INT n"),
        ("s.toml", steps),
    ]);
    yard.railyard("run b.rail --message-format short")
        .fails(3, "b.rail:2:8: error: the script 'b' has PARAMS");
    let ran = yard.railyard("run a.rail --scenario s.toml --message-format short");
    assert_eq!(ran.fails(3, "s.toml:2:").fails(3, "no loaded script is named 'c'").stdout, "");
}

#[test]
fn answers_come_from_standard_input_on_either_clock() {
    let script = "INT n = 0 STRING s = \"\" PROMPT \"Laps?\", n PROMPT \"Who?\", s LOG n + s + \".\" PROMPT \"More?\" LOG 0";
    let yard = yard(&[("a.rail", script)]);
    for clock in ["virtual", "real"] {
        let ran = answering(
            &yard,
            &format!("run a.rail --clock {clock}"),
            "many\r\n +7 \r\n Zoë\r\n".as_bytes(),
        );
        assert_eq!(
            ran.stderr,
            "Laps? (a whole number)\nLaps? (a whole number)\nWho? (any text)\nMore? (press Enter)\n"
        );
        assert_eq!(ran.succeeds(), "7 Zoë.\n");
    }
    answering(&yard, "run a.rail", b"1\nZo\xeb\n").fails(1, "not UTF-8");
}

#[test]
fn other_scripts_run_on_while_the_user_thinks() {
    let yard = yard(&[
        ("a.rail", "RUN \"b\" PROMPT \"Go?\" LOG \"answered\""),
        ("b.rail", "WAIT 20 LOG \"meanwhile\""),
    ]);
    let mut child = yard.command("run a.rail --clock real").stdin(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "meanwhile");
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["answered"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn ten_thousand_executions_may_be_alive() {
    for (others, status) in [(9_999, 0), (10_000, 4)] {
        let script = format!("INT n = 0 WHILE n < {others} DO RUN \"b\" n = n + 1 END");
        let ran = yard(&[("a.rail", &script), ("b.rail", "WAIT 1")]).railyard("run a.rail");
        ran.fails(status, if status == 0 { "" } else { "10000 executions" });
    }
}

#[test]
fn a_condition_is_not_evaluated_for_changes_that_it_did_not_read() {
    let script = "INT n = 0 WHILE n < 100 DO RUN \"b\" n = n + 1 END WAIT 0\n\
                  WHILE n < 2000 DO SET counter[\"a\"].value = n SET counter[\"b\"].value = 0 n = n + 1 END\n\
                  SET counter[\"b\"].value = 1";
    let yard =
        yard(&[("a.rail", script), ("b.rail", "WHEN counter[\"b\"].value = 1 DO LOG 1 END")]);
    // Each evaluation after the first is a step.
    let output = yard.railyard("run a.rail --layout l.toml --max-steps 2500").succeeds();
    assert_eq!(output, "1\n".repeat(100));
}

#[test]
fn the_monitor_and_the_last_warnings_say_what_is_waited_for() {
    let script = format!("{DRIVE}\nWAIT 1500\nCALL \"b\"");
    let waiter =
        "\nWHEN feedback[\"K1\"].occupied -- soon\n  UNTIL counter[\"a\"].value > 2 DO END";
    let yard = yard(&[("a.rail", &script), ("b.rail", waiter)]);
    let ran = yard.railyard("run a.rail --layout l.toml --monitor --message-format short");
    let why = r#"waits in WHEN feedback["K1"].occupied UNTIL counter["a"].value > 2, while feedback["K1"].occupied is FALSE and counter["a"].value is 0"#;
    let wanted = [
        "0:00:00.000 #1 a line 2 waits until 0:00:01.500",
        r#"0:00:00.000 train '<i>Local' drives in block 'Quay' at step 50, bound for '<b>Yard"'"#,
        r#"0:00:00.000 train '<i>Local' drives in block '<b>Yard"' at step 50, bound for '<b>Yard"'"#,
        &format!("0:00:01.500 #1 a > b line 2 {why}"),
        r#"0:00:10.000 train '<i>Local' stands in block '<b>Yard"'"#,
        &format!("b.rail:2:1: warning: the run ends, but the script 'b' still {why}"),
    ];
    assert_eq!(ran.stderr.lines().collect::<Vec<_>>(), wanted);
    assert_eq!(ran.succeeds(), "");
}

#[test]
fn the_debug_log_has_each_statement() {
    let yard =
        yard(&[("a.rail", "RUN \"b\"\nALS WAAR DAN\n  WACHT 5\nEINDE LOG 1"), ("b.rail", "LOG 2")]);
    let ran = yard.railyard("run a.rail --debug-log");
    assert_eq!(
        ran.stderr,
        "0:00:00.000 #1 a line 1: RUN \"b\"\n0:00:00.000 #1 a line 2: ALS WAAR\n\
         0:00:00.000 #1 a line 3: WACHT 5\n0:00:00.000 #2 b line 1: LOG 2\n\
         0:00:00.005 #1 a line 4: LOG 1\n"
    );
    assert_eq!(ran.succeeds(), "2\n1\n");
    yard.railyard("build a.rail -o a.rbc").succeeds();
    yard.railyard("run a.rbc --debug-log").fails(2, "needs their sources");
}

#[test]
fn the_report_of_a_failed_run_keeps_users_text_as_text() {
    let yard =
        yard(&[("a.rail", &format!("{DRIVE} WAIT 1000 LOG \"<script>&\" WAIT 3000 LOG 1 / 0"))]);
    yard.railyard("run a.rail --layout l.toml --report r.html").fails(1, "zero");
    let page = yard.text("r.html");
    for wanted in [
        "The run failed at 0:00:04.000",
        r#"left:0.0000%;width:50.0000%" title="&lt;i&gt;Local: inside, 0:00:00.000 to 0:00:02.000""#,
        r#"<b title="&lt;b&gt;Yard&quot;">&lt;b&gt;Yard"</b>"#,
        "<td>0:00:00.000<td>command<td>speed \"V 60\" 50 FORWARD",
        "<td>0:00:01.000<td>output<td>&lt;script&gt;&amp;",
        "<td>0:00:04.000<td>error<td>a.rail:1:",
    ] {
        assert!(page.contains(wanted), "no {wanted:?} in {page}");
    }
    assert!(!page.contains("<script") && !page.contains("<i>Local"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_still_gets_its_report() {
    let yard = yard(&[("a.rail", "LOG \"begun\" WAIT 60000")]);
    let mut child = yard.command("run a.rail --clock real --report r.html").spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    Ran::from(child.wait_with_output().unwrap()).fails(1, "interrupted");
    let page = yard.text("r.html");
    assert!(page.contains("<td>begun") && page.contains("the run was interrupted"), "{page}");
}
