//! `railyard new`

use std::fs;
use std::path::PathBuf;

use railyard::{Error, MANIFEST, Problem, write_atomically};

use super::print;

/// Start a bundle in a new or empty folder
#[derive(clap::Args)]
pub struct New {
    folder: PathBuf,
    /// The language of its entry
    #[arg(short, long, value_enum, default_value = "relay", ignore_case = true)]
    language: Language,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "lower")]
enum Language {
    Relay,
    TrainzScript,
    RailScript,
    Syntrax,
}

macro_rules! template {
    ($name:literal) => {
        ($name, include_str!(concat!("templates/", $name)))
    };
}

impl New {
    pub fn run(&self) -> Result<(), Error> {
        let folder = self.folder.display();
        if fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some()) {
            let problem = Problem::error(format!("'{folder}' is not empty"));
            return Err(Error::usage(problem.help("name a folder that does not exist yet")));
        }
        fs::create_dir_all(&self.folder).map_err(|cause| {
            Error::failed(format!("cannot make the folder '{folder}': {cause}"))
        })?;

        let (entry, layout) = match self.language {
            Language::Relay => (template!("main.relay"), None),
            Language::TrainzScript => (template!("main.gs"), None),
            Language::RailScript => (template!("main.rail"), Some(template!("layout.toml"))),
            Language::Syntrax => (template!("main.syntrax"), None),
        };
        let mut manifest = format!("entry = \"{}\"\n", entry.0);
        manifest.extend(layout.map(|(name, _)| format!("layout = \"{name}\"\n")));
        for (name, text) in [(MANIFEST, manifest.as_str()), entry].into_iter().chain(layout) {
            write_atomically(&self.folder.join(name), text.as_bytes())?;
        }
        print(format!("Made '{folder}'. In that folder, try: railyard run .\n"))
    }
}
