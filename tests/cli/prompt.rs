//! `railyard repl`, from a pipe.

use std::fs::File;

use crate::{Ran, Yard};

impl Yard {
    fn typing(&self, arguments: &str, lines: &str) -> Ran {
        self.write("typed", lines);
        let mut command = self.command(&format!("repl {arguments} --message-format short"));
        command.stdin(File::open(self.path("typed")).unwrap()).output().unwrap().into()
    }
}

#[test]
fn relay_keeps_its_state_through_an_error() {
    let lines = "var cars = [1]\nfunc add(n) {\n  cars.add(n)\n  return cars.count\n}\nadd(2)\n\
                 add(3); throw \"derailed\"\nprint(carz)\ncars\n";
    let ran = Yard::with(&[]).typing("relay", lines).fails(1, "entry 4:1:9: error: derailed");
    assert_eq!(ran.fails(1, "entry 4:1:7: error: 'carz'").stdout, "2\n[1, 2]\n");
}

#[test]
fn a_function_can_be_declared_again_and_an_entry_undone() {
    let lines = "func f() { return 1 }\nf()\nfunc f() { return 2 }\nf()\n:undo\n:undo\nf()\n";
    assert_eq!(Yard::with(&[]).typing("relay", lines).succeeds(), "1\n2\n1\n");
}

#[test]
fn an_entry_that_never_ends_is_dropped() {
    let ran = Yard::with(&[]).typing("relay --max-steps 9999", "let a = 7\nwhile true {}\na");
    assert_eq!(ran.fails(1, "9999 steps").stdout, "7\n");
    let ran = Yard::with(&[]).typing("railscript", "INT a = 7\nWHEN a = 8 DO LOG 1 END\na");
    assert_eq!(ran.fails(1, "error").stdout, "7\n");
}

#[test]
fn trainzscript_takes_classes_methods_statements_and_expressions() {
    let lines = "class Lamp\n{\n  public int watts;\n};\nint Twice(int n) { return 2 * n; }\n\
                 Lamp lamp = new Lamp();\nlamp.watts = 30\nSleep(5)\nlamp.wats\nTwice(lamp.watts)\n";
    let yard = Yard::with(&[]);
    let ran = yard.typing("trainzscript", &format!("{lines}:save lamp.gs\n"));
    assert_eq!(ran.fails(1, "entry 6:1:6: error: 'Lamp' has no field 'wats'").stdout, "60\n");
    assert_eq!(yard.railyard("run lamp.gs").succeeds(), "60\n");
}

#[test]
fn railscript_drives_a_layout_and_time_passes_only_in_a_wait() {
    let layout = r#"
        block = [{ name = "A", length = 1000 }, { name = "B", length = 1000 }]
        link = [{ from = "A", to = "B" }]
        locomotive = [{ name = "L", address = 3 }]
        train = [{ name = "T", locomotive = "L", block = "A" }]
    "#;
    let lines = "TRAIN t = train[\"T\"]\nDRIVE t TO \"B\"\nt.currentBlock\n\
                 WHEN t.currentBlock = block[\"B\"] DO\n LOG \"arrived\"\nEND\nt.currentBlock\n";
    let ran =
        Yard::with(&[("layout.toml", layout)]).typing("railscript --layout layout.toml", lines);
    assert_eq!(ran.succeeds(), "A\narrived\nB\n");
}

#[test]
fn real_trains_are_refused() {
    Yard::with(&[]).typing("railscript --connect", "").fails(2, "only the simulated railway");
}

#[test]
fn syntrax_says_where_the_train_stands() {
    let yard = Yard::with(&[]);
    let ran = yard.typing(
        "syntrax",
        "s sig chain\n[r90\n] x 3\npop\nl\n:undo\n:close start\n:save loop.syntrax\n",
    );
    let heard = [
        "straight at 1, -1 heading north",
        "right curve at 16, 11 heading west",
        "left curve at 12, 11 heading west-southwest",
        "right curve at 16, 11 heading west",
    ];
    assert_eq!(ran.stdout.lines().take(4).collect::<Vec<_>>(), heard);
    assert_eq!(
        ran.fails(1, "entry 3:1:1: error: empty stack").stderr.matches("overlaps").count(),
        2
    );
    let summary = yard.railyard("run loop.syntrax --format summary").succeeds();
    assert!(
        summary.starts_with("dialect: shipped") && summary.contains("open ends: 0"),
        "{summary}"
    );
}

#[test]
fn saving_never_replaces_a_file() {
    let yard = Yard::with(&[("mine.relay", "precious")]);
    yard.typing("relay", "1\n:save mine.relay").fails(1, "exists already");
    assert_eq!(yard.text("mine.relay"), "precious");
}

#[test]
fn the_entries_are_shown_as_a_tidy_script() {
    let ran =
        Yard::with(&[]).typing("relay", "func f(){\nreturn 1}\nf()\n:show\n{\"a\": 1}[\"a\"]");
    assert_eq!(ran.succeeds(), "1\nfunc f() {\n    return 1\n}\nf()\n1\n");
}
