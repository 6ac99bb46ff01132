//! Files as people save them give the clean file's result, or a message that names the cause.

use railyard::{Compiler, MemoryFiles};
use railyard_fuzz::{Setup, Tier};

/// A bundle with a file of each kind that is read as text.
const BUNDLE: [(&str, &str); 6] = [
    ("railyard.toml", "entry = \"main.relay\"\nlayout = \"layout.toml\"\n"),
    ("layout.toml", "# Größe\nblock = [{ name = \"Zürich\", length = 900 }]\n"),
    ("Info.json", "{\n\"identifier\": \"a/b\",\n\"exports\": { \"./Größe\": \"main.relay\" }\n}\n"),
    ("list.rail", "-- Größe\nFOR EACH b IN block[] DO\nLOG b\nEND\n"),
    ("spur.syntrax", "-- Größe\ns x 2\n"),
    (
        "main.relay",
        "import \"./list.rail\" as list\nimport \"./spur.syntrax\" as spur\nlist()\nprint(spur().count)\n",
    ),
];

/// What the folder prints, or why it cannot be built.
fn run<'a>(files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> String {
    let add = |all: MemoryFiles, (name, bytes)| all.with(format!("gare du métro/{name}"), bytes);
    let files = files.into_iter().fold(MemoryFiles::default(), add);
    match Compiler::new(&files).build(&["gare du métro"]) {
        Ok(program) => Setup::new(Tier::Interpreter).run(&program).text,
        Err(error) => error.to_string(),
    }
}

fn run_with_each_file_saved(save: impl Fn(&str) -> Vec<u8>, is_right: impl Fn(&str) -> bool) {
    for (changed, _) in BUNDLE {
        let bytes = |name, text: &str| if name == changed { save(text) } else { text.into() };
        let outcome = run(BUNDLE.map(|(name, text)| (name, bytes(name, text))));
        assert!(is_right(&outcome), "{changed}: {outcome}");
    }
}

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn line_ends_and_marked_encodings_change_nothing() {
    let is_clean = |outcome: &str| outcome == "Zürich\n2\n";
    let marked = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    run_with_each_file_saved(|text| marked(text).into(), is_clean);
    run_with_each_file_saved(|text| utf_16(&marked(text), u16::to_le_bytes), is_clean);
    run_with_each_file_saved(|text| utf_16(&marked(text), u16::to_be_bytes), is_clean);
}

#[test]
fn any_other_encoding_is_named_as_the_cause() {
    let names_cause = |outcome: &str| outcome.contains("save it as UTF-8");
    let utf_32 = |text: &str| {
        "\u{feff}".chars().chain(text.chars()).flat_map(|c| u32::from(c).to_le_bytes()).collect()
    };
    run_with_each_file_saved(|text| utf_16(text, u16::to_le_bytes), names_cause);
    run_with_each_file_saved(|text| utf_16(text, u16::to_be_bytes), names_cause);
    run_with_each_file_saved(utf_32, names_cause);
}

#[test]
fn a_pack_from_windows_may_have_any_letter_case() {
    let pack = [("info.json", "{}"), ("scripts/main.RL", "print(\"loaded\")")];
    assert_eq!(run(pack.map(|(name, text)| (name, text.into()))), "loaded\n");
}

#[test]
fn a_manifest_in_capitals_is_not_passed_over() {
    let outcome = run([("Railyard.toml", Vec::new()), ("main.relay", Vec::new())]);
    assert!(outcome.contains("must be named railyard.toml"), "{outcome}");
}
