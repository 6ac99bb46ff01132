//! What Relay's cases cannot show: warnings, dry runs, links, and the manual's examples.

use std::path::Path;

use crate::Yard;

const MANIFEST: (&str, &str) = ("pack/Info.json", r#"{"identifier": "example/pack"}"#);

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn manual(page: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(page)).unwrap()
}

#[test]
fn the_manuals_examples_do_what_they_say() {
    let yard = Yard::with(&[]);
    let mut count = 0;
    for page in ["relay.md", "relay-library.md", "relay-mods.md"] {
        for block in manual(page).split("```relay").skip(1) {
            count += 1;
            yard.write(&format!("{page}-{count}.relay"), block.split("```").next().unwrap());
        }
    }
    let report = yard.railyard("test .").succeeds();
    assert!(count > 10 && report.contains(&format!("{count} passed")), "{report}");
}

#[test]
fn the_example_pack_is_quiet_and_its_dry_run_is_the_manuals() {
    let (yard, pack) = (Yard::with(&[]), repository().join("examples/relay/hotbox"));
    let pack = shlex::try_quote(pack.to_str().unwrap()).unwrap();
    let checked = yard.railyard(&format!("check {pack}"));
    assert_eq!((checked.status, &*checked.stderr), (Some(0), ""));

    let line = format!("dry-run {pack} --definitions {pack}/Tests/Definitions.json");
    let changes = yard.railyard(&line).succeeds();
    assert!(manual("relay-mods.md").replace('\r', "").contains(&format!("```text\n{changes}```")));
}

#[test]
fn only_check_warns_and_it_still_succeeds() {
    let yard = Yard::with(&[("a.rl", "import log\nprint(1)")]);
    let checked = yard.railyard("check a.rl --message-format short");
    assert!(checked.stderr.starts_with("a.rl:1:8: warning: the import 'log' is unused"));
    checked.succeeds();
    assert_eq!(yard.railyard("run a.rl").stderr, "");
}

#[test]
fn a_built_pack_needs_none_of_its_files() {
    let main = r#"import json
func onWorldLoad() { for name in ["east", "west"] { print(json.load("Data/\(name).json")) } }"#;
    let yard = Yard::with(&[
        MANIFEST,
        ("pack/Scripts/Main.rl", main),
        ("pack/Data/east.json", "1"),
        ("pack/Data/west.json", "[2.0]"),
    ]);
    yard.railyard("build pack -o pack.rbc").succeeds();
    std::fs::remove_dir_all(yard.path("pack")).unwrap();
    assert_eq!(yard.railyard("run pack.rbc").succeeds(), "1\n[2.0]\n");
}

#[test]
fn outside_a_pack_only_the_source_can_load_a_computed_path() {
    let script = "import json\nprint(json.load(\"east\" + \".json\"))";
    let yard = Yard::with(&[("yard/a.rl", script), ("yard/east.json", "7")]);
    assert_eq!(yard.railyard("run yard/a.rl").succeeds(), "7\n");
    yard.railyard("build yard/a.rl -o yard/a.rbc").succeeds();
    yard.railyard("run yard/a.rbc").fails(1, "Cannot load 'east.json'");
}

#[cfg(unix)]
#[test]
fn no_link_leads_out() {
    let loads = r#"import json
for name in ["own", "alias", "file", "folder/secret"] { print(pcall(json.load, name + ".json")[0]) }"#;
    let yard = Yard::with(&[MANIFEST, ("private/secret.json", "1"), ("private/secret.rl", "")]);
    for root in ["pack", "loose"] {
        yard.write(&format!("{root}/own.json"), "1");
        yard.write(&format!("{root}/loads.rl"), loads);
        for (link, target) in [
            ("alias.json", "own.json"),
            ("file.json", "../private/secret.json"),
            ("folder", "../private"),
            ("circle", "."),
        ] {
            std::os::unix::fs::symlink(target, yard.path(root).join(link)).unwrap();
        }
        let loaded = yard.railyard(&format!("run {root}/loads.rl")).succeeds();
        assert_eq!(loaded, "true\ntrue\nfalse\nfalse\n", "{root}");
    }
    yard.write("pack/imports.rl", "import \"./folder/secret\"");
    yard.railyard("run pack/imports.rl").fails(3, "leads out of its pack");
}

#[test]
fn a_dry_run_lists_every_kind_of_change() {
    let data = r#"func modifyDefinitions(context) { context.remove("a"); context.remove("b") }
func modifyMap(map) {
    map.merge({"spurs": [1, "two"], "short": [], "gone": null, "same": 2.0, "a\"b": {"c": [null]}})
}"#;
    let yard = Yard::with(&[
        MANIFEST,
        ("pack/Scripts/Data.rl", data),
        ("first.json", r#"{"objects": [{"identifier": "a"}]}"#),
        ("second.json", r#"{"b": 1}"#),
        ("map.json", r#"{"spurs": [0], "short": [5], "gone": "x", "same": 2}"#),
    ]);
    let line = "dry-run pack --definitions first.json --definitions second.json --map map.json";
    assert_eq!(
        yard.railyard(line).succeeds(),
        r#"- definitions["a"]: {"identifier": "a"}
- definitions["b"]: 1
~ map["spurs"][0]: 0 -> 1
+ map["spurs"][1]: "two"
- map["short"][0]: 5
- map["gone"]: "x"
+ map["a\"b"]: {"c": [null]}
7 changes
"#
    );
}

#[test]
fn a_dry_run_says_what_is_wrong_and_where() {
    let yard = Yard::with(&[
        MANIFEST,
        ("pack/Scripts/Data.rl", "func modifyDefinitions(all) {\n    all.remove(\"a\")\n}"),
        ("empty.json", "{}"),
        ("broken.json", "{\n  \"a\": 1,\n}"),
        ("nameless.json", r#"{"objects": [{}]}"#),
    ]);
    let failed = yard.railyard("dry-run pack --definitions empty.json").fails(1, "'a' not found");
    assert!(failed.stderr.contains("Data.rl:2:9") && !failed.stderr.contains("<dry run>"));
    yard.railyard("dry-run pack --map empty.json").fails(1, "no function 'modifyMap'");
    yard.railyard("dry-run pack --map broken.json").fails(3, "broken.json:3:1");
    yard.railyard("dry-run pack --definitions nameless.json").fails(3, "no \"identifier\"");
    yard.railyard("dry-run . --map empty.json").fails(3, "needs an Info.json");
    yard.railyard("dry-run pack").fails(2, "--definitions");
}

#[test]
fn an_error_ends_only_its_coroutine_under_keep_going() {
    let script = r#"let failed = Coroutine(() => { throw "first" })
Coroutine(() => { yield 1; print(failed.isRunning) })
func onWorldUnload() { print("unloaded") }"#;
    let ran = Yard::with(&[("a.rl", script)]).railyard("run a.rl --keep-going").fails(1, "first");
    assert_eq!(ran.stdout, "false\nunloaded\n");
}

#[test]
fn library_work_cannot_outgrow_the_limits() {
    let yard = Yard::with(&[
        ("text.rl", "var a = [1]\nfor i in 0..<60 { a = [a, a] }\nprint(a)"),
        ("replace.rl", "var s = \"a\"\nfor i in 0..<20 { s += s }\ns.replace(\"a\", s)"),
        ("join.rl", "var s = \"a\"\nfor i in 0..<20 { s += s }\ns.split(\"\").join(s)"),
        ("merge.rl", "var d = {}\nfor i in 0..<60 { d = {1: d, 2: d} }\nd.merge(d)"),
    ]);
    for script in ["text.rl", "replace.rl", "join.rl"] {
        yard.railyard(&format!("run {script} --max-memory 16MiB")).fails(4, "memory");
    }
    for script in ["text.rl", "merge.rl"] {
        yard.railyard(&format!("run {script} --max-steps 100000")).fails(4, "steps");
    }
}
