//! `railyard dry-run`

use std::io;
use std::path::{Path, PathBuf};

use railyard::decode_text;
use railyard::{Compiler, Disk, Error, Files, Host, Machine, Place, Problem, RunOptions};
use serde_json::{Map, Value, json};

use super::Includes;
use super::console::Output;

/// Show what a Railroader pack's Data.rl changes in the game's data
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("input").required(true).multiple(true)))]
pub struct DryRun {
    /// The folder that holds Info.json
    pack: PathBuf,
    /// Definitions for modifyDefinitions: a Definitions.json, or an object by id. May be repeated
    #[arg(long, value_name = "FILE", group = "input")]
    definitions: Vec<PathBuf>,
    /// A map for modifyMap
    #[arg(long, value_name = "FILE", group = "input")]
    map: Option<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    #[command(flatten, next_help_heading = "As for run")]
    options: RunOptions,
}

/// The script that calls the hooks and compares the data, and the file that it loads.
const DRIVER: &str = "<dry run>.relay";
const INPUT: &str = "<dry run>.json";

impl DryRun {
    pub fn run(self) -> Result<(), Error> {
        let has = |path| self.pack.join(path).is_file();
        if !has("Info.json") || !has("Scripts/Data.rl") && !has("Scripts/Data.relay") {
            let pack = self.pack.display();
            return Err(Error::input(format!("'{pack}' needs an Info.json and a Scripts/Data.rl")));
        }
        let mut definitions = None::<Map<_, _>>;
        for path in &self.definitions {
            definitions.get_or_insert_default().extend(by_id(read_object(path)?, path)?);
        }
        let map = self.map.as_deref().map(read_object).transpose()?;
        let input = json!({ "definitions": definitions, "map": map }).to_string();

        let files = WithDriver { pack: &self.pack, input };
        let program =
            Compiler::new(&files).include(&self.includes.folders).load(self.pack.join(DRIVER))?;
        Machine::new(program, self.options, Host::default().output(Output))?
            .run()
            .map_err(hide_driver)
    }
}

/// The driver's lines mean nothing to the pack's author.
fn hide_driver(mut error: Error) -> Error {
    let is_driver = |place: &Place| place.path.ends_with(DRIVER);
    for problem in &mut error.problems {
        problem.place.take_if(|place| is_driver(place));
        problem.trace.retain(|frame| !frame.place.as_ref().is_some_and(is_driver));
    }
    error
}

fn read_object(path: &Path) -> Result<Map<String, Value>, Error> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Problem::error(format!("cannot read '{}': {cause}", path.display()))
    };
    let bytes = Disk.read(path).map_err(|cause| Error::input(refuse(&cause)))?;
    let text = decode_text(&bytes).map_err(|cause| Error::input(refuse(&cause)))?;
    serde_json::from_str(&text).map_err(|cause| {
        let place = Place::new(path, cause.line() as u32, cause.column().max(1) as u32);
        Error::input(refuse(&cause).at(place))
    })
}

/// The game lists a pack's definitions under `objects`, each with its `identifier`.
fn by_id(mut file: Map<String, Value>, path: &Path) -> Result<Map<String, Value>, Error> {
    let Some(Value::Array(objects)) = file.get_mut("objects") else { return Ok(file) };
    let with_id = |(index, object): (usize, Value)| match object["identifier"].as_str() {
        Some(id) => Ok((id.to_owned(), object)),
        None => {
            let (number, path) = (index + 1, path.display());
            Err(Error::input(format!("object {number} of '{path}' has no \"identifier\"")))
        }
    };
    objects.drain(..).enumerate().map(with_id).collect()
}

/// The disk, with the driver and its input added to the pack's root.
struct WithDriver<'a> {
    pack: &'a Path,
    input: String,
}

impl Files for WithDriver<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path.file_name().and_then(|name| name.to_str()) {
            Some(DRIVER) => Ok(include_bytes!("dry_run.relay").into()),
            Some(INPUT) => Ok(self.input.clone().into()),
            _ => Disk.read(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Disk.list(folder)?;
        if Disk.canonical(folder)? == Disk.canonical(self.pack)? {
            names.push(INPUT.to_owned());
            names.sort_unstable();
        }
        Ok(names)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match path.file_name().filter(|name| *name == DRIVER || *name == INPUT) {
            Some(name) => Ok(Disk.canonical(self.pack)?.join(name)),
            None => Disk.canonical(path),
        }
    }
}
