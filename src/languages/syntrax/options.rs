//! The options that only a Syntrax program has.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use railyard_source::decode_text;
use railyard_stdlib_syntrax::gap::Target;
use railyard_stdlib_syntrax::{
    Cursor, Dialect, Format, Named, Pole, Refs, Setup, is_name, read_refs,
};

use crate::{Error, Files, Place, Problem};

/// How a Syntrax program is run, and how its result is written.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Syntrax")]
#[non_exhaustive]
pub struct SyntraxOptions {
    /// What the turns mean: l is 22.5 degrees in shipped, as in the mod, and 45 in proposal
    #[arg(long, value_parser = named::<Dialect>())]
    pub dialect: Option<Dialect>,
    /// The start rail. PIECE is straight, left or right [default: 1,1,north]
    #[arg(long, value_name = "X,Y,HEADING[,PIECE]", allow_hyphen_values = true)]
    pub start: Option<Cursor>,
    /// Swap left and right in every word
    #[arg(long)]
    pub mirror: bool,
    /// Set $NAME to a number, or to a fragment of Syntrax
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// What powerleft and powerright place
    #[arg(long, value_name = "KIND", default_value = "medium", value_parser = named::<Pole>())]
    pub pole: Pole,
    /// Set the refs in this file before the run
    #[arg(long, value_name = "FILE")]
    pub load_refs: Vec<PathBuf>,
    /// Write every ref to this file after a successful run
    #[arg(long, value_name = "FILE")]
    pub save_refs: Option<PathBuf>,
    /// How to write the track
    #[arg(long, default_value = "text", value_parser = named::<Format>())]
    pub format: Format,
    /// Print only the words that join the finish to a ref, an open end's number, a rail, or start
    #[arg(long, value_name = "TARGET", allow_hyphen_values = true, conflicts_with = "format")]
    pub close_gap: Option<Target>,
}

impl SyntraxOptions {
    pub(crate) fn setup(&self, files: &dyn Files) -> Result<Setup, Error> {
        let mut refs = Refs::new();
        for path in &self.load_refs {
            refs.extend(load_refs(files, path)?);
        }
        let Self { dialect, mirror, pole, .. } = *self;
        let start = self.start.unwrap_or_default();
        Ok(Setup {
            dialect,
            start,
            mirror,
            pole,
            refs,
            variables: self.variables.iter().cloned().collect(),
        })
    }
}

fn load_refs(files: &dyn Files, path: &Path) -> Result<Refs, Error> {
    let bytes = files.read(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let refusal = |why: String| {
        Problem::error(format!("cannot load the refs in '{}': {why}", path.display()))
    };
    let text = decode_text(&bytes).map_err(|why| Error::input(refusal(why.to_string())))?;
    read_refs(&text).map_err(|why| {
        let place = Place::new(path, why.line().max(1) as u32, why.column().max(1) as u32);
        Error::input(refusal(why.to_string()).at(place).help("--save-refs writes such a file"))
    })
}

fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|choice| choice.name()))
        .map(|name| T::named(&name).expect("clap allows only these names"))
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if is_name(name) => Ok((name.to_owned(), value.to_owned())),
        _ => Err("give a name without its dollar sign, an equals sign and a value, as in lanes=4"),
    }
}
