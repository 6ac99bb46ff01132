//! Damaged files of data, which must get a plain error or else serve a script that uses them.

use std::path::Path;

use fastrand::Rng;
use railyard::{Compiler, MemoryFiles, RunOptions};

use crate::damage::damage;
use crate::run::{Setup, plainly};
use crate::{Fuzzer, Reach, corpus};

/// An input's first byte chooses its kind, and the rest is the file.
pub struct DataFiles {
    kinds: &'static [Kind],
    examples: Vec<Vec<u8>>,
}

pub struct Kind {
    /// Where the input goes, among `NEIGHBOURS`.
    path: &'static str,
    /// What is built.
    entry: &'static str,
    is_example: fn(name: &str, text: &str) -> bool,
}

pub const CONFIG: &[Kind] = &[Kind {
    path: "asset/config.txt",
    entry: "asset/reader.gs",
    is_example: |name, _| name == "config.txt",
}];

pub const OTHERS: &[Kind] = &[
    Kind {
        path: "layout.toml",
        entry: "drive.rail",
        is_example: |_, text| text.contains("\nblock = ["),
    },
    Kind {
        path: "scenario.toml",
        entry: "drive.rail",
        is_example: |_, text| text.contains("step = ["),
    },
    Kind { path: "railyard.toml", entry: "", is_example: |name, _| name == "railyard.toml" },
    Kind {
        path: "pack/Info.json",
        entry: "pack/main.relay",
        is_example: |name, _| name == "Info.json",
    },
    Kind { path: "data.json", entry: "main.relay", is_example: |name, _| name.ends_with(".json") },
    Kind {
        path: "refs.json",
        entry: "go.syntrax",
        is_example: |name, _| name.ends_with("refs.json"),
    },
];

const NEIGHBOURS: [(&str, &str); 12] = [
    ("layout.toml", corpus::LAYOUT),
    ("scenario.toml", ""),
    ("drive.rail", include_str!("../scripts/drive.rail")),
    ("asset/reader.gs", include_str!("../scripts/reader.gs")),
    ("docket.txt", "gravel"),
    ("data.json", "{}"),
    ("main.relay", "import json\nprint(json.load(\"data.json\"))"),
    ("pack/main.relay", "import \"example/Fares\" as Fares\nprint(Fares)"),
    ("pack/Scripts/FareTable.rl", ""),
    ("pack/Scripts/Lamp.rl", ""),
    ("refs.json", "{}"),
    ("go.syntrax", "s @exit l s r"),
];

impl DataFiles {
    pub fn of(kinds: &'static [Kind]) -> Self {
        let mut examples = Vec::new();
        let is_data = |path: &Path| {
            path.extension().is_some_and(|it| it == "toml" || it == "json" || it == "txt")
        };
        for (name, bytes) in corpus::files(is_data) {
            let (name, text) = (name.to_string_lossy(), String::from_utf8_lossy(&bytes));
            let akin = kinds.iter().zip(0..).filter(|(kind, _)| (kind.is_example)(&name, &text));
            examples.extend(akin.map(|(_, first)| [&[first], &bytes[..]].concat()));
        }
        Self { kinds, examples }
    }
}

impl Fuzzer for DataFiles {
    fn examples(&self) -> &[Vec<u8>] {
        &self.examples
    }

    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng) {
        let mut file = input.split_off(input.len().min(1));
        damage(&mut file, &self.examples, rng);
        input.append(&mut file);
    }

    fn judge(&self, input: &[u8]) -> Result<Reach, String> {
        let Some((&first, file)) = input.split_first() else { return Ok(Reach::Refused) };
        let kind = &self.kinds[usize::from(first) % self.kinds.len()];
        let add = |files: MemoryFiles, (path, text)| files.with(path, text);
        let files = NEIGHBOURS.into_iter().fold(MemoryFiles::default(), add).with(kind.path, file);
        let compiler = Compiler::new(&files).include(["pack"]);
        plainly(&compiler.check(&[kind.entry]))?;
        let program = match compiler.build(&[kind.entry]) {
            Ok(program) => program,
            Err(error) => return plainly(&error.problems).map(|()| Reach::Refused),
        };
        let mut options = RunOptions::default();
        match kind.entry {
            "drive.rail" => {
                options.railway.layout = Some("layout.toml".into());
                options.railway.scenario = Some("scenario.toml".into());
            }
            "go.syntrax" => options.syntrax.load_refs.push("refs.json".into()),
            _ => {}
        }
        Ok(Setup::UNTRUSTED.run_with(&program, options, files).reach)
    }
}
