//! Programs from source to track, through the compiler and the VM.

mod formats;
mod limits;
mod properties;
mod warnings;

use std::path::Path;

use railyard_bytecode::{Verified, verify};
use railyard_ir::{Module, Passes};
use railyard_source::{Goal, MemoryFiles, Session};
use railyard_stdlib_syntrax::{Dialect, Format, Setup, Track, install, take_run};
use railyard_vm::{Failure, Options, Vm};

fn compile(text: &str, front_end: impl FnOnce(&mut Session) -> Option<Module>) -> Verified {
    let files = MemoryFiles::default().with("demo.syntrax", text);
    let mut session = Session::new(&files, Goal::Build);
    let module = front_end(&mut session).unwrap_or_else(|| panic!("{:?}", session.diagnostics));
    verify(railyard_ir::compile(module, &session.sources, Passes::On).unwrap()).unwrap()
}

fn program(text: &str) -> Verified {
    compile(text, |session| railyard_syntrax::compile(session, Some(Path::new("demo.syntrax"))))
}

fn fragment(text: &str) -> Result<Verified, String> {
    Ok(compile("", |session| railyard_syntrax::compile_fragment(session, text)))
}

fn run_within(options: Options, program: Verified, setup: Setup) -> Result<Track, Failure> {
    let mut vm = Vm::new(options);
    vm.enter(|ctx| {
        install(ctx, setup, fragment);
        let entry = ctx.load(program).unwrap().entry.unwrap().get(ctx);
        ctx.spawn(entry, &[]).unwrap();
    });
    vm.run(None)?;
    Ok(vm.enter(take_run).unwrap().finish().unwrap().track)
}

fn run(text: &str, setup: Setup) -> Track {
    run_within(Options::default(), program(text), setup).unwrap()
}

fn shipped(text: &str) -> Track {
    run(text, Setup { dialect: Some(Dialect::Shipped), ..Setup::default() })
}

fn written(format: Format, track: &Track, file_name: &str) -> String {
    let mut out = Vec::new();
    format.write(track, file_name, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}
