//! Compiles the parts of the library that are written in Relay: each file or folder in
//! `scripts/` to one `.rbc`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use railyard_bytecode::{DebugTables, decode, encode, verify};
use railyard_ir::Passes;
use railyard_source::{Goal, MemoryFiles, Session};

/// The machine finds its hooks, and the members of built-in types, under names of its own. These
/// are the files that hold them, each with the prefix that its exports get.
const RENAMED: [(&str, &str); 3] = [
    ("relay.hook.", ""),
    ("relay.arrayMembers.", "Array."),
    ("relay.generatorMembers.", "Generator."),
];

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this"));
    println!("cargo::rerun-if-changed=scripts");
    for part in entries(Path::new("scripts"))? {
        let paths = if part.is_dir() { entries(&part)? } else { vec![part.clone()] };
        let name = part.file_name().expect("an entry has a name");
        fs::write(out.join(name).with_extension("rbc"), compile(&paths)?)?;
    }
    Ok(())
}

/// The scripts and folders in `folder`, in name order.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir() || path.extension().is_some_and(|end| end == "relay"));
    paths.sort();
    Ok(paths)
}

fn compile(paths: &[PathBuf]) -> std::io::Result<Vec<u8>> {
    let mut files = MemoryFiles::default();
    for path in paths {
        files = files.with(path, fs::read(path)?);
    }

    let mut session = Session::new(&files, Goal::Build);
    let Some(mut module) = railyard_relay::compile_library(&mut session, paths) else {
        for problem in &session.diagnostics {
            let span = problem.span.expect("every file was read");
            let (path, at) =
                (&session.sources[span.source].path, session.sources.line_column(span));
            println!("cargo::error={}:{}: {}", path.display(), at.line, problem.message);
        }
        return Ok(Vec::new());
    };
    for (name, _) in &mut module.exports {
        *name =
            RENAMED.iter().fold(name.clone(), |name, (file, prefix)| name.replace(file, prefix));
    }
    let program =
        railyard_ir::compile(module, &session.sources, Passes::On).expect("the IR is valid");
    let write = |program, tables| encode(&verify(program).expect("the bytecode is valid"), tables);
    // A stripped file is deflated. Written once more, it costs no time to inflate at each start.
    let stripped = decode(&write(program, DebugTables::Strip)).expect("it was just written");
    Ok(write(stripped, DebugTables::Keep))
}
