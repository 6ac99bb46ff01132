//! What a script's author is told. The snapshots show each message under its line.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use railyard_source::{Goal, MemoryFiles, Session};

/// Checks the first `roots` of `files`, or compiles the first if `roots` is 0.
fn problems_of(files: &[(&str, &[u8])], roots: usize) -> String {
    let disk =
        files.iter().fold(MemoryFiles::default(), |disk, (path, text)| disk.with(path, *text));
    let mut session = Session::new(&disk, if roots == 0 { Goal::Build } else { Goal::Check });
    if roots == 0 {
        railyard_trainzscript::compile(&mut session, Some(Path::new(files[0].0)), &[]);
    } else {
        let paths: Vec<PathBuf> = files[..roots].iter().map(|(path, _)| path.into()).collect();
        railyard_trainzscript::check(&mut session, &paths);
    }
    session.diagnostics.sort_by_key(|problem| problem.span);
    let mut report = String::new();
    for problem in &session.diagnostics {
        if let Some(span) = problem.span {
            let (source, place) =
                (&session.sources[span.source], session.sources.line_column(span));
            let text = String::from_utf8_lossy(&source.bytes);
            let line = text.lines().nth(place.line as usize - 1).unwrap_or_default();
            let line = line.trim().replace(char::is_control, "");
            writeln!(
                report,
                "{}:{}:{}: {line:.80}",
                source.path.display(),
                place.line,
                place.column
            )
            .unwrap();
        }
        let help = problem.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        writeln!(report, "    {:?}: {}{help}", problem.severity, problem.message).unwrap();
    }
    report
}

fn problems(script: &str) -> String {
    problems_of(&[("a.gs", script.as_bytes())], 1)
}

fn in_method(statements: &str) -> String {
    problems(&format!("class A isclass GameObject {{ int x; void f() {{ {statements} }} }};"))
}

#[test]
fn habits_from_other_languages() {
    insta::assert_snapshot!(problems(
        r#"#include "gs.gs"
        int Twice(int n) { return 2 * n; }
        enum Aspect { RED, GREEN };
        class Wagon : GSObject
        {
          Wagon() { }
          static int count;
          int[][] grid;
          int loads[4];
          void Logic(bool a) { if (a && a || a) a = false; }
          void Choice(int a) { a = a > 0 ? 1 : 2; }
          void Loops() { do { } while (true); for (int i = 0; i < 3; i++) { } }
          void Guard() { try { } catch (e) { } }
          void List() { int[] a = { 1, 2 }; Wagon w = new Wagon(4); }
          void Quotes() { string s = 'ab'; s = “hi”; }
          void Words() { double d; this.count = 4294967296; }
          void Keyword() { int on = 1; }
          void Ends() { int a = 1
            string s = "open;
          }
        };"#
    ));
}

#[test]
fn mistakes_in_classes() {
    insta::assert_snapshot!(problems(
        "final class Sealed { final void Fixed() { } };
        static class One { };
        class Base { final void Fixed() { } int Mass() { return 1; } public int tare; int secret; };
        class A isclass Sealed { };
        class B isclass One { };
        class C isclass C { };
        class D isclass Bse { };
        class One { };
        class E isclass Base
        {
          void Fixed() { }
          float Mass() { return 1.0; }
          void Promised();
          thread int Runs() { return 1; }
          int twice, twice;
          void Again() { } void Again() { }
          define int LOOP = LOOP + 1;
          define int LIVE = tare;
          define int BARE;
          void nothing;
        };
        class F { int Use(Base b) { new One(); return b.secret + Base.tare + b.Mas(); } };"
    ));
}

#[test]
fn mistakes_in_methods() {
    insta::assert_snapshot!(in_method(
        r#"
        int speed, speed;
        sped = Math.Sin(1);
        x = 1.5 % 2;
        x = (int)"5";
        string s = "a" + me;
        s.length();
        x[0] = f() + 1;
        1 = x;
        s++;
        Sleep("long");
        Message m; m.src.GetName();
        switch (s) { case 1: case 1: case x: }
        break;
        continue;
        case 2:
        goto inside; goto insde;
        wait() { on "A", "B", x: inside: }
        return 1;
        "#
    ));
}

#[test]
fn what_the_game_may_refuse() {
    insta::assert_snapshot!(problems(
        r#"class Old { public obsolete int gauge; public mandatory void Init() { } };
        class A isclass GameObject, Old
        {
          public void Init() { Later(); }
          void Later() { inherited(); }
          float Ratio() { return 1; }
          int Open(bool a) { if (a = true) return gauge; }
          legacy_compatibility int Quiet() { return gauge; }
          int Closed(int a) { switch (a) { case 1: return 1; default: while (true) { } } }
          void OnBell(Message msg) { int n; n += msg.minor[0] == "0"; AddHandler(me, "A", "\q", "OnBel"); }
        }"#
    ));
}

#[test]
fn the_game_is_not_the_scripts_fault() {
    insta::assert_snapshot!(problems(
        "include \"Permit.gs\"
        class Cab isclass Locomotive
        {
          Permit permit;
          void Run()
          {
            int n = GetEngineParam(\"x\") + permit.Count().size();
            SetMeshVisible(\"only one\");
            Interface.SetScore(MAXIMUM);
            Interface.Prnt(\"a slip all the same\");
          }
        };"
    ));
}

#[test]
fn a_missing_include_is_reported_once() {
    let shared = b"include \"absent.gs\"\nclass S isclass Absent { void f() { Other.g(own); } };";
    let user = b"include \"shared.gs\"\nclass U isclass S { Other o; void h() { k(); } };";
    let report = problems_of(&[("a.gs", user), ("b.gs", user), ("shared.gs", shared)], 2);
    assert_eq!(report.matches("Error").count(), 1, "{report}");
    assert!(report.contains("cannot find the included file 'absent.gs'"), "{report}");
}

#[test]
fn files_checked_together_keep_their_own_namespaces() {
    let files: [(&str, &[u8]); 3] = [
        ("x/a.gs", b"class Same { }; class Only { };"),
        ("x/b.gs", b"class Same { Only only; };"),
        ("y/c.gs", b"include \"A.gs\"\nclass C { Only only; };"),
    ];
    insta::assert_snapshot!(problems_of(&files, 3));
}

#[test]
fn files_that_cannot_be_read_or_started() {
    let class = &b"class A isclass Library { };"[..];
    let reports = [
        problems_of(&[("a.gs", b"\xFF\xFEc\0l\0")], 1),
        problems_of(&[("a.gs", b"include \"b.gs\""), ("B.gse", b"\x01\x02")], 1),
        problems_of(&[("a.gs", class)], 0),
        problems_of(&[("a.gs", class), ("config.txt", b"script a\nclass \"a\"")], 0),
        problems_of(&[("a.gs", class), ("Config.TXT", b"class \"A\"\ntable {")], 0),
        problems_of(&[("a.gs", b"class A { void main() { } };\nclass B { void main() { } };")], 0),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn nesting_has_a_limit() {
    // An unoptimised build needs more stack than a test's thread has, and less than the driver's.
    std::thread::Builder::new().stack_size(16 << 20).spawn(nest_deeply).unwrap().join().unwrap();
}

fn nest_deeply() {
    let nested = |open: &str, close: &str, depth| {
        in_method(&format!("{}x{};", open.repeat(depth), close.repeat(depth)))
    };
    for (open, close) in [("(", ")"), ("- ", ""), ("x = ", ""), ("if (x) ", ""), ("{", ";}")] {
        assert_eq!(nested(open, close, 190), "");
        let report = nested(open, close, 100_000);
        assert_eq!(report.matches("Error").count(), 1, "{report}");
        assert!(report.contains("nested more than 200 levels"), "{report}");
    }
}

#[test]
fn long_chains_are_not_nesting() {
    let long = |piece: &str| piece.repeat(20_000);
    let script = format!(
        "class A {{ int x; string s; void main() {{ x = x{}; s = s{}; if (x{}) ; {}; }} }};",
        long(" + x"),
        long(" + s"),
        long(" or x"),
        long("if (x) x = 0; else "),
    );
    assert_eq!(problems_of(&[("a.gs", script.as_bytes())], 0), "");
}

#[test]
fn every_prefix_of_a_script_gives_an_answer() {
    let script = include_bytes!("../../../examples/trainzscript/block_signal/block_signal.gs");
    let last_brace = script.iter().rposition(|&byte| byte == b'}').unwrap();
    let first_brace = script.iter().position(|&byte| byte == b'{').unwrap();
    for end in first_brace..last_brace {
        assert!(problems_of(&[("a.gs", &script[..end])], 1).contains("Error"), "cut at {end}");
    }
}
