//! Runs every conformance case in this one process, interpreted and with the eager JIT. It is for
//! valgrind, which takes seconds to start a process.

use std::path::{Path, PathBuf};

use clap::Parser;
use railyard::{Capture, Compiler, Disk, Host, Jit, Machine, RunOptions};
use railyard_conformance::Case;

/// What a case may give `railyard run`.
#[derive(Parser)]
struct Arguments {
    #[arg(short = 'I')]
    include: Vec<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases").canonicalize()?;
    let mut count = 0;
    for path in Compiler::new(&Disk).scripts(&folder)? {
        let Some(case) = Case::read(&path)? else { continue };
        std::env::set_current_dir(path.parent().unwrap_or(&folder))?;
        let words = ["run".to_owned()].into_iter().chain(case.arguments()?);
        let Arguments { include, options } = Arguments::try_parse_from(words)?;
        let compiler = Compiler::new(&Disk).include(include).for_arming(options.railway.arm);
        let built = compiler.build(&[&path]);
        let [interpreted, compiled] = [Jit::Off, Jit::Eager].map(|jit| {
            let (output, mut options) = (Capture::default(), options.clone());
            options.jit = jit;
            let host = Host::default().output(output.clone()).input(std::io::empty);
            let host = host.on_note(|_| {}).on_problem(|_| {});
            let ended = built.clone().and_then(|it| Machine::new(it, options, host)?.run());
            (ended.map_or_else(|error| error.kind as i32, |()| 0), output.take())
        });
        assert_eq!(interpreted.0, case.status(), "{}", path.display());
        assert_eq!(interpreted, compiled, "{}", path.display());
        count += 1;
    }
    println!("{count} cases ended as they say, and alike in both tiers");
    Ok(())
}
