//! Bytecode that an earlier release wrote, which every later one must run.
//!
//! The files are never rebuilt. A new format version adds a folder.

use std::fs;

use railyard::Program;
use railyard_fuzz::{Outcome, Reach, Setup, Tier};

#[test]
fn bytecode_of_format_1_prints_what_it_always_has() {
    let mut libraries = Vec::new();
    for entry in fs::read_dir("../golden/1").unwrap() {
        let path = entry.unwrap().path();
        if !Program::is_rbc(&path) {
            continue;
        }
        let program = Program::from_rbc(&fs::read(&path).unwrap()).unwrap();
        let text = fs::read_to_string(path.with_extension("out")).unwrap();
        let expected = Outcome { reach: Reach::Finished, text, steps: None };
        for &tier in [Tier::Interpreter].iter().chain(Tier::COMPILED) {
            let compared = Setup::new(tier).compare(&program, &expected);
            compared.unwrap_or_else(|how| panic!("{}: {how}", path.display()));
        }
        libraries.extend(program.summary().into_iter().flat_map(|part| part.libraries));
    }
    for language in ["relay", "trainzscript", "railscript", "syntrax"] {
        assert!(libraries.iter().any(|library| library == language), "none is in {language}");
    }
}
