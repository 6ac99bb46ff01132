//! `railyard fmt`, and what it must never change.

use std::io;
use std::path::{Path, PathBuf};

use railyard::{Compiler, DebugTables, Disk, Files, Tongue};

use crate::Yard;

#[test]
fn check_names_the_files_that_would_change_and_changes_none() {
    let yard = Yard::with(&[("a.relay", "print( 1 )"), ("b.relay", "print(1)\n")]);
    assert!(!yard.railyard("fmt --check .").fails(1, "a.relay").stderr.contains("b.relay"));
    assert_eq!(yard.text("a.relay"), "print( 1 )");
    yard.railyard("fmt .").succeeds();
    assert_eq!(yard.text("a.relay"), "print(1)\n");
    yard.railyard("fmt --check .").succeeds();
}

#[test]
fn a_script_with_a_syntax_error_is_left_alone_and_the_rest_are_formatted() {
    let yard = Yard::with(&[("a.gs", "class  A {"), ("b.syntrax", "s  l")]);
    yard.railyard("fmt a.gs b.syntrax").fails(3, "a.gs:1:");
    assert_eq!([yard.text("a.gs"), yard.text("b.syntrax")], ["class  A {", "s l\n"]);
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_ends() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files: [(_, &[u8], &[u8]); 4] = [
        ("a.gs", b"class  A{ // \xC0\xFF\r\n};", b"class A { // \xC0\xFF\r\n};\r\n"),
        ("b.gs", b"\xEF\xBB\xBFclass  B{};", b"\xEF\xBB\xBFclass B {};\n"),
        ("c.rail", b"\xEF\xBB\xBFLOG  1\r\n", b"\xEF\xBB\xBFLOG 1\r\n"),
        ("d.relay", &utf16("\u{feff}print( \"é\" )\r\n"), &utf16("\u{feff}print(\"é\")\r\n")),
    ];
    let yard = Yard::with(&[]);
    for (name, before, after) in files {
        yard.write(name, before);
        yard.railyard(&format!("fmt {name}")).succeeds();
        assert_eq!(yard.read(name), after, "{name}");
    }
}

#[test]
fn only_what_is_a_keyword_where_it_stands_is_translated() {
    let yard =
        Yard::with(&[("a.rail", "INT tot = 1\nals waar dan LOG \"ALS\" + tot einde # EINDE\n")]);
    yard.railyard("fmt a.rail --keywords de").succeeds();
    assert_eq!(yard.text("a.rail"), "INT tot = 1\nWENN WAHR DANN LOG \"ALS\" + tot ENDE # EINDE\n");
}

/// The disk, with one file's contents replaced.
struct Edited<'a>(&'a Path, Vec<u8>);

impl Files for Edited<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == self.0 { Ok(self.1.clone()) } else { Disk.read(path) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.canonical(path)
    }
}

/// The instructions without what depends on positions: the debug tables, the lines and columns
/// that Syntrax passes to its natives, and the quotes that RailScript carries for its monitor.
fn instructions(files: &dyn Files, script: &Path) -> Option<String> {
    let program = Compiler::new(files).build(&[script]).ok()?;
    let stripped = railyard::Program::from_rbc(&program.to_rbc(DebugTables::Strip)).unwrap();
    let without_positions = |line: &str| match line.contains("CallImport(syntrax.") {
        true => line.rsplitn(3, ' ').last().unwrap().to_owned(),
        false => line.to_owned(),
    };
    let text = stripped.disassemble();
    let lines = text.lines().filter(|line| !line.starts_with("resource railscript.outline"));
    Some(lines.map(without_positions).collect::<Vec<_>>().join("\n"))
}

#[test]
fn formatting_every_script_here_is_idempotent_and_keeps_its_program() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["conformance/cases", "examples"].map(|folder| root.join(folder));
    let mut compared = 0;
    for script in folders.iter().flat_map(|folder| Compiler::new(&Disk).scripts(folder).unwrap()) {
        if !Compiler::new(&Disk).check_syntax(&[&script]).is_empty() {
            continue;
        }
        let is_railscript = script.extension().unwrap() == "rail";
        let tongues = [None, Some(Tongue::German), Some(Tongue::Dutch), Some(Tongue::English)];
        let (original, mut files) =
            (instructions(&Disk, &script), Edited(&script, Disk.read(&script).unwrap()));
        for tongue in tongues.into_iter().take(if is_railscript { 4 } else { 1 }) {
            let Some(formatted) = railyard::format(&files, &script, tongue).unwrap() else {
                continue;
            };
            files.1 = formatted;
            assert_eq!(railyard::format(&files, &script, tongue).unwrap(), None, "{script:?}");
            assert_eq!(instructions(&files, &script), original, "{script:?}");
            compared += usize::from(original.is_some());
        }
    }
    assert!(compared > 200, "only {compared} programs were compared");
}
