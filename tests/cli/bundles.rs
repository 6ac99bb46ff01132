//! Folders with a `railyard.toml`.

use std::fs;

use crate::Yard;

const LAYOUT: &str = "variable = [{ name = \"v\", value = 1 }]";

const BUNDLE: [(&str, &str); 5] = [
    (
        "b/railyard.toml",
        "entry = 'src\\main.rl'\ninclude = ['../lib']\nlayout = 'l.toml'\nassets = ['data']",
    ),
    (
        "b/src/main.rl",
        "import words\nfrom bundle import asset\nprint(words.greeting, asset(\"data/stop.txt\"))",
    ),
    ("lib/words.rl", "export let greeting = \"next stop\""),
    ("b/l.toml", LAYOUT),
    ("b/data/stop.txt", "\u{feff}Zürich"),
];

#[test]
fn a_new_bundle_checks_tests_builds_and_runs() {
    let yard = Yard::with(&[]);
    for language in ["relay", "trainzscript", "railscript", "syntrax"] {
        yard.railyard(&format!("new {language} --language {language}")).succeeds();
        yard.railyard(&format!("fmt --check {language}")).succeeds();
        let checked = yard.railyard(&format!("check {language}"));
        assert_eq!((checked.status, checked.stderr.as_str()), (Some(0), ""));
        assert_eq!(yard.railyard(&format!("test {language}")).succeeds(), "1 passed, 0 failed\n");
        let output = yard.railyard(&format!("run {language}")).succeeds();
        yard.railyard(&format!("build {language}")).succeeds();
        fs::remove_dir_all(yard.path(language)).unwrap();
        assert_eq!(yard.railyard(&format!("run {language}.rbc")).succeeds(), output);
    }
}

#[test]
fn new_leaves_existing_work_alone() {
    let yard = Yard::with(&[("b/main.relay", "mine")]);
    yard.railyard("new b").fails(2, "not empty");
    assert_eq!(yard.text("b/main.relay"), "mine");
}

#[test]
fn a_built_bundle_carries_its_includes_and_assets() {
    let yard = Yard::with(&BUNDLE);
    yard.railyard("build b").succeeds();
    ["b", "lib"].iter().for_each(|folder| fs::remove_dir_all(yard.path(folder)).unwrap());
    assert_eq!(yard.railyard("run b.rbc").succeeds(), "next stop Zürich\n");
    let info = yard.railyard("info b.rbc").succeeds();
    for line in ["entry: src/main.rl", "layout: l.toml", "asset: data/stop.txt, 10", "lib/words.rl"]
    {
        assert!(info.contains(line), "no {line:?} in {info}");
    }
}

#[test]
fn a_script_within_a_bundle_has_its_includes_and_assets() {
    let yard = Yard::with(&BUNDLE);
    yard.write("b/tests/a.rl", format!("{} // expect: next stop Zürich", BUNDLE[1].1));
    assert_eq!(yard.railyard("run b/tests/a.rl").succeeds(), "next stop Zürich\n");
    assert_eq!(yard.railyard("test b --all-tiers").succeeds(), "1 passed, 0 failed\n");
    yard.railyard("check .").succeeds();
}

#[test]
fn a_build_is_the_same_from_anywhere_and_holds_no_absolute_path() {
    let (here, there) = (Yard::with(&BUNDLE), Yard::with(&BUNDLE));
    here.railyard("build b -o b/data/out.rbc").succeeds();
    let bytes = here.read("b/data/out.rbc");
    assert!(!bytes.windows(7).any(|word| word == b"gare du"));

    let absolute = there.command("build -o out.rbc").arg(there.path("b/railyard.toml")).status();
    assert!(absolute.unwrap().success());
    assert_eq!(there.read("out.rbc"), bytes);

    let within = here.command("build .. -o out.rbc").current_dir(here.path("b/src")).status();
    assert!(within.unwrap().success());
    assert_eq!(here.read("b/src/out.rbc"), bytes);
}

#[test]
fn the_layout_option_overrides_the_embedded_layout() {
    let yard = Yard::with(&[
        ("b/railyard.toml", "entry = 'a.rail'\nlayout = 'l.toml'"),
        ("b/a.rail", "LOG variable[\"v\"].value"),
        ("b/l.toml", LAYOUT),
        ("other.toml", &LAYOUT.replace('1', "2")),
    ]);
    yard.railyard("build b").succeeds();
    assert_eq!(yard.railyard("run b.rbc").succeeds(), "1\n");
    assert_eq!(yard.railyard("run b.rbc --layout other.toml").succeeds(), "2\n");
}

#[test]
fn a_bad_layout_stops_a_build_and_a_check() {
    let yard = Yard::with(&BUNDLE);
    yard.write("b/l.toml", "\nblok = []");
    yard.railyard("build b").fails(3, "l.toml:2:1");
    yard.railyard("check b").fails(3, "l.toml:2:1");
    yard.railyard("check lib --layout b/l.toml").fails(3, "l.toml:2:1");
}

#[test]
fn a_manifests_faults_have_lines_and_suggestions() {
    let yard = Yard::with(&[
        ("main.rl", ""),
        ("railyard.toml", "entry = 'mian.rl'\ninclude = ['main.rl']"),
    ]);
    yard.railyard("run . --message-format short")
        .fails(3, "railyard.toml:1:9: error: there is no file or folder named 'mian.rl'; did you mean 'main.rl'?")
        .fails(3, "railyard.toml:2:12: error: 'main.rl' is not a folder");
    yard.write("../secret", "");
    for (line, cause) in [
        ("assets = ['..']", "outside the bundle"),
        ("layout = ''", "is empty"),
        ("layout = '.'", "is a folder"),
        ("layout = “a”", "curly quote"),
    ] {
        yard.write("railyard.toml", format!("entry = 'main.rl'\n{line}"));
        yard.railyard("run .").fails(3, cause).fails(3, "railyard.toml:2:");
    }
    yard.write("railyard.toml", "entry = 'main.rl'\nasets = []");
    yard.railyard("run . --message-format short").fails(3, ":2:1: error: unknown field `asets`");
}

#[test]
fn a_manifest_may_be_saved_as_windows_saves_it() {
    let yard = Yard::with(&[("é.rl", "print(1)")]);
    let text = "\u{feff}# one\r\nentry = \"é.rl\"\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        yard.write("railyard.toml", bytes);
        assert_eq!(yard.railyard("run .").succeeds(), "1\n");
    }
    yard.write("railyard.toml", b"entry = \"\xe9.rl\"");
    yard.railyard("run .").fails(3, "save it as UTF-8");
}

#[test]
fn a_folder_of_railscript_has_no_entry_but_can_be_armed() {
    let yard = Yard::with(&[
        ("s/hello.rail", "TRIGGER commandStation[\"Simulator\"].onConnected LOG \"armed\""),
        ("s/other.rail", "LOG \"by hand\""),
    ]);
    yard.railyard("build s").succeeds();
    for program in ["s", "s.rbc", "s/other.rail"] {
        assert_eq!(yard.railyard(&format!("run {program} --arm")).succeeds(), "armed\n");
    }
    yard.railyard("run s.rbc").fails(3, "--arm");
}

#[test]
fn a_built_in_source_has_the_same_name_from_any_folder() {
    let script = "class A isclass GameObject { thread void main() { Sleep(1); } };";
    let yard = Yard::with(&[("src/a.gs", script)]);
    yard.railyard("build src/a.gs -o outer.rbc").succeeds();
    let mut inner = yard.command("build a.gs -o ../inner.rbc");
    assert!(inner.current_dir(yard.path("src")).status().unwrap().success());
    assert_eq!(yard.read("outer.rbc"), yard.read("inner.rbc"));
}
