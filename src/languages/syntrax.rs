//! Syntrax's front end and library, joined to the toolchain.

mod options;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use railyard_bytecode::{Program, Verified};
use railyard_ir::{Module, Passes};
use railyard_source::{Goal, MemoryFiles, Session};
use railyard_stdlib_syntrax::{Finished, Origin, Warnings, gap, take_run, write_refs};
use railyard_vm::Vm;

pub use self::options::SyntraxOptions;
use super::{Language, Run};
use crate::compiler::on_deep_stack;
use crate::disk::write_atomically_after;
use crate::{Error, Place, Problem};

pub(super) struct Syntrax;

impl Language for Syntrax {
    fn name(&self) -> &'static str {
        "syntrax"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["syntrax"]
    }

    fn for_tools(&self) -> railyard_format::Language {
        railyard_format::Language::Syntrax
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_syntrax::check_file(session, path);
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        _: &[PathBuf],
    ) -> Option<Module> {
        railyard_syntrax::compile(session, entry)
    }

    fn install(&self, vm: &mut Vm, run: &Run, _: &Program) -> Result<(), Error> {
        let setup = run.options.syntrax.setup(&**run.files)?;
        vm.enter(|ctx| railyard_stdlib_syntrax::install(ctx, setup, compile_fragment));
        Ok(())
    }

    /// Nothing is written until the whole program has run, so a failure leaves no half a track.
    fn finish(&self, vm: &mut Vm, run: &Run, has_failed: bool) -> Result<(), Error> {
        let Some(ended) = vm.enter(take_run).filter(|_| run.is_entry && !has_failed) else {
            return Ok(());
        };
        let path = run.cargo.path_of(ended.file_name()).to_owned();
        let place = |origin: Origin| Place::new(&path, origin.line, origin.column);
        let finished = ended.finish();
        let finished =
            finished.map_err(|(at, why)| Error::failed(Problem::error(why).at(place(at))))?;

        let mut deliver = || vm.enter(|ctx| write_result(&finished, run, ctx.output()));
        match &run.options.syntrax.save_refs {
            Some(file) => {
                write_atomically_after(file, write_refs(&finished.track.refs).as_bytes(), deliver)
            }
            None => deliver(),
        }?;

        // After the output, so that a screen reader ends on them.
        let Warnings { first, left_out, .. } = Warnings::about(&finished.track);
        let warnings =
            first.into_iter().map(|it| Problem::warning(it.message).at(place(it.origin)));
        let rest = (left_out > 0).then(|| format!("further warnings left out: {left_out}"));
        let notes = rest.into_iter().chain(finished.dialect_note).map(Problem::note);
        warnings.chain(notes).for_each(|problem| (run.tell)(&problem));
        Ok(())
    }
}

fn write_result(finished: &Finished, run: &Run, output: &mut dyn Write) -> Result<(), Error> {
    let (options, Finished { track, file_name, .. }) = (&run.options.syntrax, finished);
    let mut output = BufWriter::with_capacity(64 << 10, output);
    let note = match &options.close_gap {
        Some(target) => {
            let words = gap::close(track, target).map_err(|why| Error::failed(why.to_string()))?;
            let note = words.is_empty().then(|| "there is no gap: the two are joined".to_owned());
            writeln!(output, "{words}").map(|()| note)
        }
        None => (options.format.write(track, file_name, &mut output)).map(|left_out| {
            (!left_out.is_nothing()).then(|| format!("the line leaves out {left_out}"))
        }),
    };
    let note = note.and_then(|note| output.flush().map(|()| note));
    let note = note.map_err(|cause| Error::failed(format!("cannot write the output: {cause}")))?;
    note.into_iter().for_each(|note| (run.tell)(&Problem::note(note)));
    Ok(())
}

fn compile_fragment(text: &str) -> Result<Verified, String> {
    let files = MemoryFiles::default();
    let mut session = Session::new(&files, Goal::Build);
    let Some(module) = on_deep_stack(|| railyard_syntrax::compile_fragment(&mut session, text))
    else {
        let Problem { place, message, help, .. } = Error::of_session(session).problems.remove(0);
        let at = place.map(|place| match place.line {
            1 => format!("at column {}: ", place.column),
            line => format!("at line {line}, column {}: ", place.column),
        });
        let help = help.map(|help| format!("; {help}"));
        return Err([at, Some(message), help].into_iter().flatten().collect());
    };
    let program =
        railyard_ir::compile(module, &session.sources, Passes::On).map_err(|it| it.message)?;
    railyard_bytecode::verify(program).map_err(|fault| fault.to_string())
}
