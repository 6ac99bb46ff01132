//! TrainzScript's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_source::{Files, Session};

use railyard_stdlib_trainzscript::{CLEAR_MESSAGES, Settings, Stretch, resume_deliveries};
use railyard_vm::{FiberId, Vm};

use super::{Language, Run};
use crate::{Error, Place, Problem};

pub(super) struct TrainzScript;

impl Language for TrainzScript {
    fn name(&self) -> &'static str {
        "trainzscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["gs"]
    }

    fn why_unusable(&self, path: &Path) -> Option<String> {
        railyard_trainzscript::load::why_unusable(path)
    }

    fn for_tools(&self) -> railyard_format::Language {
        railyard_format::Language::TrainzScript
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_trainzscript::check(session, &[path.to_owned()]);
    }

    fn check_together(&self) -> Option<fn(&mut Session, &[PathBuf])> {
        Some(railyard_trainzscript::check)
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_trainzscript::compile(session, entry, sources)
    }

    fn entry_of_folder(&self, files: &dyn Files, folder: &Path) -> Option<PathBuf> {
        railyard_trainzscript::load::script_of_asset(files, folder)
    }

    fn install(&self, vm: &mut Vm, run: &Run, part: &Program) -> Result<(), Error> {
        let settings = Settings {
            traces: run.options.railway.trace,
            measures_stretches: run.options.stretches,
            clears_messages: part.imports.iter().any(|import| import.name == CLEAR_MESSAGES),
        };
        vm.enter(|ctx| railyard_stdlib_trainzscript::install(ctx, settings));
        Ok(())
    }

    fn go_on_without(&self, vm: &mut Vm, run: &Run, fiber: FiberId) -> Result<(), Error> {
        let outcome = vm.enter(|ctx| resume_deliveries(ctx, fiber).map_err(|it| ctx.failure(it)));
        outcome.map_err(|failure| run.cargo.error(failure))
    }

    fn finish(&self, vm: &mut Vm, run: &Run, _has_failed: bool) -> Result<(), Error> {
        for stretch in vm.enter(railyard_stdlib_trainzscript::longest_stretches) {
            (run.tell)(&describe(stretch, run));
        }
        Ok(())
    }
}

fn describe(Stretch { name, steps, blocked_at }: Stretch, run: &Run) -> Problem {
    let end = if blocked_at.is_some() { "it blocked here" } else { "the end" };
    let place =
        blocked_at.map(|(file, line, column)| Place::new(run.cargo.path_of(&file), line, column));
    Problem::warning(format!("longest stretch of {name}: {steps} steps before {end}")).at(place)
}
