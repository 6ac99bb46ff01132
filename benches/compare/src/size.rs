//! The size of each workload as stripped bytecode, beside its Lua twin from `luac5.4 -s`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::files_below;
use crate::measure::Job;
use crate::runtime::Railyard;

#[derive(Args)]
pub struct Options {
    /// Folders of workloads
    #[arg(default_value = "benches/workloads")]
    folders: Vec<PathBuf>,
}

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [ours, theirs] = ["ours.rbc", "theirs.luac"].map(|name| scratch.path().join(name));
    println!("{:20}{:>10}{:>10}", "", "bytes", "luac -s");
    for language in ["relay", "gs"] {
        let mut totals = [0, 0];
        for workload in files_below(&options.folders, &[language])? {
            let (mut build, mut luac) = (railyard.build(&workload, &ours), Command::new("luac5.4"));
            build.arg("--strip");
            luac.args(["-s", "-o"]).arg(&theirs).arg(workload.with_extension("lua"));
            for command in [build, luac] {
                Job::printing(command, "").run()?;
            }
            let sizes = [ours.metadata()?.len(), theirs.metadata()?.len()];
            print_row(&workload.file_name().unwrap_or_default().to_string_lossy(), sizes);
            totals = [totals[0] + sizes[0], totals[1] + sizes[1]];
        }
        print_row("total", totals);
    }
    Ok(())
}

fn print_row(name: &str, [ours, theirs]: [u64; 2]) {
    println!("{name:20}{ours:10}{theirs:10}");
}
