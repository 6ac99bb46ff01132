//! `railyard disasm` and `railyard info`

use std::fmt::Write;
use std::path::PathBuf;

use railyard::{Attachment, Error, Program};
use serde_json::json;

use super::{Includes, print};

/// Print the bytecode of a script, a bundle or a .rbc file
#[derive(clap::Args)]
pub struct Disasm {
    path: PathBuf,
    /// Print a source's typed IR instead
    #[arg(long)]
    ir: bool,
    #[command(flatten)]
    includes: Includes,
}

impl Disasm {
    pub fn run(&self) -> Result<(), Error> {
        let compiler = self.includes.compiler();
        match self.ir {
            false => print(compiler.load(&self.path)?.disassemble()),
            true if Program::is_rbc(&self.path) => {
                Err(Error::usage("--ir needs a source, because a .rbc file holds only bytecode"))
            }
            true => print(compiler.ir(&self.path)?),
        }
    }
}

/// Say what a .rbc file holds, or what building a script or a bundle would put in one
#[derive(clap::Args)]
pub struct Info {
    path: PathBuf,
    /// Print one JSON object, which also lists the natives that are called
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    includes: Includes,
}

impl Info {
    pub fn run(&self) -> Result<(), Error> {
        let program = self.includes.compiler().load(&self.path)?;
        print(if self.json { as_json(&program) } else { as_text(&program) })
    }
}

fn entry(program: &Program) -> Option<String> {
    program.summary()[0].sources.first().filter(|_| program.has_entry()).cloned()
}

fn as_json(program: &Program) -> String {
    let file = |file: &Attachment| json!({"name": file.name, "bytes": file.bytes.len()});
    let object = json!({
        "format": Program::FORMAT_VERSION,
        "entry": entry(program),
        "layout": program.layout().map(file),
        "assets": program.assets().iter().map(file).collect::<Vec<_>>(),
        "parts": program.summary(),
    });
    format!("{object}\n")
}

fn as_text(program: &Program) -> String {
    let mut text = String::new();
    let mut line = |label: &str, value: &str| {
        let _ = writeln!(text, "{label}: {}", value.replace(char::is_control, "\u{fffd}"));
    };
    let file = |file: &Attachment| format!("{}, {} bytes", file.name, file.bytes.len());
    line("format", &Program::FORMAT_VERSION.to_string());
    line("entry", entry(program).as_deref().unwrap_or("none"));
    program.layout().into_iter().for_each(|layout| line("layout", &file(layout)));
    program.assets().iter().for_each(|asset| line("asset", &file(asset)));
    for part in program.summary() {
        line("part", &part.libraries.join(", "));
        line("  functions", &part.functions.to_string());
        line("  instructions", &part.instructions.to_string());
        line("  debug tables", if part.has_debug_tables { "kept" } else { "stripped" });
        part.sources.iter().for_each(|source| line("  source", source));
        part.exports.iter().for_each(|export| line("  export", export.trim_end_matches(':')));
    }
    text
}
