//! What TrainzScript does that a case cannot show: standard error, limits and flags.

use crate::{TIERS, Yard};

fn with_main(members: &str, main: &str) -> Yard {
    let script =
        format!("class T isclass GameObject {{\n{members}\nthread void main() {{ {main} }} }};");
    Yard::with(&[("t.gs", &script)])
}

#[test]
fn the_longest_stretch_comes_first_with_its_place() {
    let yard = with_main(
        "void Count(int turns) { int i; for (i = 0; i < turns; i++) ; }
         thread void Busy() { Count(10); Sleep(1); Count(5000);
           Sleep(1); Count(20); }
         void OnTick(Message msg) { Count(700); }",
        r#"Busy(); AddHandler(me, "Tick", "", "OnTick"); PostMessage(me, "Tick", "", 5);"#,
    );
    for tier in TIERS {
        let report =
            yard.railyard(&format!("run t.gs --stretches --message-format short {tier}")).stderr;
        let lines: Vec<_> = report.lines().collect();
        assert!(
            lines[0].starts_with("t.gs:4:12: warning: longest stretch of thread T.Busy: 500"),
            "{report}"
        );
        assert!(lines[1].contains("handlers of \"Tick\": 70"), "{report}");
    }
}

#[test]
fn a_failed_thread_leaves_the_others_their_messages() {
    let yard = with_main(
        r#"thread void Hear(int n) { wait() { on "Go", "": Interface.Print(6 / n); continue; } }"#,
        r#"Hear(0); Hear(2); PostMessage(me, "Go", "", 1); Sleep(2); Hear(3); PostMessage(me, "Go", "", 1);"#,
    );
    assert_eq!(
        yard.railyard("run t.gs --keep-going").fails(1, "ER_DivideByZero").stdout,
        "3\n3\n2\n"
    );
}

#[test]
fn a_failing_handler_keeps_the_message_from_nobody_else() {
    let script = r#"class Box isclass GameObject {
      void Fail(Message msg) { Exception("jammed"); }
      void Tell(Message msg) { Interface.Print("handler " + msg.minor); }
      thread void Hear(void) {
        Message msg;
        wait() { on "Bell", "", msg: Interface.Print("thread " + msg.minor); continue; }
      }
      thread void main(void) {
        AddHandler(me, "Bell", "", "Fail");
        AddHandler(me, "Bell", "", "Tell");
        Hear();
        PostMessage(me, "Bell", "posted", 1);
        Sleep(2);
        SendMessage(me, "Bell", "sent");
        Interface.Print("the sender has ended with its handler");
      }
    };"#;
    let ran = Yard::with(&[("t.gs", script)]).railyard("run t.gs --keep-going").fails(1, "jammed");
    assert_eq!(ran.stdout, "handler posted\nthread posted\nhandler sent\nthread sent\n");
}

#[test]
fn what_the_library_keeps_counts_against_the_memory_limit() {
    let deaf = r#"thread void Deaf() { wait() { on "A", "": Sleep(1000); continue; } }"#;
    for endless in [
        r#"PostMessage(me, "A", "b", 100);"#,
        r#"SendMessage(me, "A", "b");"#,
        r#"Sniff(me, "A", "" + n++, true);"#,
        "Deaf();",
        "s = s + s;",
    ] {
        let main = format!(r#"int n; string s = "x"; Deaf(); Sleep(0); while (true) {endless}"#);
        with_main(deaf, &main).railyard("run t.gs --max-memory 8MiB").fails(4, "more memory");
    }
}

#[test]
fn objects_that_have_had_threads_and_messages_are_reclaimed() {
    let yard = with_main(
        r#"int[] load; thread void Hear() { load = new int[2000]; on "Go", "": }"#,
        r#"int i; for (i = 0; i < 3000; i++) { T t = new T(); t.Hear(); PostMessage(t, "Go", "", 0); Sleep(1); }"#,
    );
    yard.railyard("run t.gs --max-memory 8MiB").succeeds();
}

#[test]
fn a_log_goes_to_standard_error() {
    let ran = with_main("", r#"World.Log("a"); Interface.LogCallStack("b");"#).railyard("run t.gs");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("", "a\nb\n"));
}

#[test]
fn a_layout_must_name_a_class_that_fits() {
    let yard = Yard::with(&[("t.gs", "class Lamp isclass Signal { void main() { } };")]);
    for (class, cause) in
        [("Lmap", "no class of that name"), ("Lamp", "does not inherit from Trigger")]
    {
        yard.write("l.toml", format!(r#"feedback = [{{ name = "F", class = "{class}" }}]"#));
        yard.railyard("run t.gs --layout l.toml").fails(1, cause);
        yard.railyard("check t.gs --layout l.toml")
            .fails(3, "inherits from Trigger\n at l.toml:1:");
    }
}

#[test]
fn check_finds_a_layouts_class_in_any_script_that_could_run() {
    let signal = |class| {
        format!("accessory = [{{ name = 'S', kind = 'signal', address = 1, class = '{class}' }}]")
    };
    let yard = Yard::with(&[
        ("b/main.gs", "class Main { void main() { } };"),
        ("b/lamp.gs", "class Lamp isclass Signal { };"),
        ("b/l.toml", &signal("Lamp")),
    ]);
    yard.railyard("check b/main.gs b/lamp.gs --layout b/l.toml").succeeds();
    yard.railyard("check b/main.gs --layout b/l.toml").fails(3, "the class 'Lamp'");
    yard.write("b/railyard.toml", "entry = 'main.gs'\nsources = ['lamp.gs']\nlayout = 'l.toml'");
    yard.railyard("check b/main.gs").succeeds();
    yard.write("b/l.toml", signal("Lampp"));
    yard.railyard("check b").fails(3, "did you mean 'Lamp'?");
}
