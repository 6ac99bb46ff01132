//! What a script's author is told, beside the script.

use std::fmt::Write;

use railyard_railscript::parser::MAX_NESTING;
use railyard_source::{Goal, MemoryFiles, Session};

fn messages(script: &str) -> String {
    let files = MemoryFiles::default()
        .with("main.rail", script)
        .with("depart.rail", "PARAMS TRAIN t, INT delay")
        .with("choose.rail", "RETURNS BLOCK RETURN block[\"A\"]");
    let mut session = Session::new(&files, Goal::Check);
    railyard_railscript::check(&mut session, &["main.rail"]);
    session.diagnostics.sort_by_key(|found| found.span);
    let mut report = String::new();
    for found in &session.diagnostics {
        let at = session.sources.line_column(found.span.unwrap());
        let line = script.lines().nth(at.line as usize - 1).unwrap();
        let shown: String = line.chars().take(80).collect();
        writeln!(
            report,
            "{shown}\n  {}:{} {:?}: {}",
            at.line, at.column, found.severity, found.message
        )
        .unwrap();
        for label in &found.labels {
            let line = session.sources.line_column(label.span).line;
            writeln!(report, "    on line {line}: {}", label.message).unwrap();
        }
        found.help.iter().for_each(|help| writeln!(report, "    help: {help}").unwrap());
    }
    report
}

#[test]
fn each_slip_of_syntax_gives_one_message() {
    insta::assert_snapshot!(messages(
        "INT a = 1;\n\
         ALS a == 1 DAN LOG a EINDE\n\
         ALS a = 1 && a = 2 DAN LOG a EINDE\n\
         ALS 1 < a < 3 DAN LOG a EINDE\n\
         ALS a = 1\n  LOG a\nEINDE\n\
         ZOLANG a < 3 DAN a = a + 1 EINDE\n\
         WANEER a = 1 DOE LOG a ANDERS LOG 2 EINDE\n\
         WACT 500\n\
         LOG \u{201c}pasted\u{201d}\n\
         LOG\u{a0}a\n\
         LOG \"open\n\
         LOG \"C:\\sounds\"\n\
         LOG 9223372036854775808\n\
         LOG (a + 1\n\
         LOG blok[\"A\"].occupied\n\
         INT en = 2\n\
         INT b\n\
         DECIMAL c = 1.5\n\
         BLOK d = block[\"A\"]\n\
         d.maximumSpeed = b + c\n\
         LOG CALL \"choose\"\n\
         RUN depart\n\
         RIJD t\n\
         PARAMS INT late\n\
         VOOR x IN block[] DOE LOG 1 EINDE\n\
         ZOLANG WAAR DOE ANDERS EINDE\n\
         EINDE\n\
         SOLANGE WAHR TUE"
    ));
}

#[test]
fn names_and_types_are_explained() {
    insta::assert_snapshot!(messages(
        "INT speed = 2.5\n\
         LOG sped\n\
         STRING speed = 4\n\
         IF TRUE THEN INT inner = 1 END\n\
         inner = 2\n\
         BLOCK b = \"A\"\n\
         LOG b.ocupied\n\
         LOG b.onFree\n\
         LOG b.colour\n\
         LOG b.function[1].active\n\
         LOG NULL.name\n\
         SET b.length = 1\n\
         SET speed = 1\n\
         SET signal[\"S\"].position = \"RED\"\n\
         SET signal[\"S\"].position = GREN\n\
         SIGNAL s = switch[\"W\"]\n\
         LOG b = \"A\"\n\
         LOG TRUE < FALSE\n\
         LOG b + 1\n\
         LOG -b\n\
         WAIT NULL\n\
         IF speed THEN END\n\
         PROMPT \"Which?\", b\n\
         RESERVE train[\"T\"] FOR b"
    ));
}

#[test]
fn calls_are_checked_across_scripts() {
    insta::assert_snapshot!(messages(
        "RUN \"deprat\"\n\
         RUN \"depart.rail\"\n\
         RUN \"../depart\"\n\
         RUN \"depart\" WITH train[\"T\"]\n\
         CALL \"depart\" WITH 5, 0.5\n\
         INT n = CALL \"depart\" WITH train[\"T\"], 1\n\
         n = CALL \"choose\"\n\
         RETURN n\n\
         LOG n"
    ));
}

#[test]
fn arming_and_waiting_have_their_rules() {
    insta::assert_snapshot!(messages(
        "PARAMS INT n\n\
         RETURNS INT\n\
         TRIGGER block[\"A\"].onOcupied, sound[\"S\"].onPlayed, block[\"A\" + 1].onFree\n\
         LISTEN counter[\"c\"].value > n\n\
         LISTEN script[\"main\"].running\n\
         WHEN timer[\"t\"].elapsedMillis > 5 DO LISTEN TRUE ELSE RETURN 1 END\n\
         RUN THIS"
    ));
}

#[test]
fn nesting_past_the_limit_gives_one_message() {
    let deep = |open: &str, middle: &str, close: &str, levels: u32| {
        [open.repeat(levels as usize), middle.to_owned(), close.repeat(levels as usize)].concat()
    };
    let scripts = |levels| {
        [
            deep("IF TRUE THEN ", "", " END", levels),
            format!("LOG {}", deep("(", "1", ")", levels - 1)),
            format!("LOG {}", deep("NOT ", "TRUE", "", levels - 1)),
            format!("LOG {}", deep("- ", "1", "", levels - 1)),
            format!("LOG {}", deep("", "train[\"T\"]", ".locomotive.train", (levels - 1) / 2)),
        ]
    };
    for script in scripts(MAX_NESTING) {
        assert_eq!(messages(&script), "");
    }
    for script in scripts(MAX_NESTING + 2).into_iter().chain(scripts(100_000)) {
        let report = messages(&script);
        assert_eq!(report.lines().count(), 2, "{report}");
        assert!(report.contains("nested more than 256"), "{report}");
    }
}

#[test]
fn a_long_run_of_operators_is_not_nesting() {
    assert_eq!(messages(&format!("LOG 0{}", " + 1".repeat(100_000))), "");
    assert_eq!(messages(&format!("LOG TRUE{}", " OR FALSE".repeat(100_000))), "");
}
