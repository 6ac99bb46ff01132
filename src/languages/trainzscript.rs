//! TrainzScript's front end and library, joined to the toolchain.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_layout::{Label, Layout};
use railyard_source::{Diagnostic, Files, Session};

use railyard_stdlib_trainzscript::{
    CLEAR_MESSAGES, FIND_OBJECT, Log, Settings, Stretch, resume_deliveries, wanted_classes,
};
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

    fn check_layout(
        &self,
        session: &mut Session,
        scripts: &[PathBuf],
        layout: &Layout,
    ) -> Vec<Diagnostic> {
        let classes = LazyCell::new(|| {
            let classes = railyard_trainzscript::classes_for_layouts(session, scripts);
            // A mistake in a script may hide a class.
            (!session.has_errors()).then_some(classes)
        });
        let check = |(label, needed): (&Label, &str)| {
            let (class, classes) = (label.class.as_ref()?, classes.as_ref()?);
            let fits = |lineage: &&Vec<String>| lineage.iter().any(|name| name == needed);
            let fitting = classes.iter().filter(fits).map(|lineage| lineage[0].as_str());
            let message = format!(
                "'{}' is given the class '{class}', but the scripts have none of that name that inherits from {needed}",
                label.name
            );
            let is_missing = fitting.clone().all(|name| name != class);
            is_missing.then(|| Diagnostic::error(label.span, message).suggest(class, fitting))
        };
        wanted_classes(layout).filter_map(check).collect()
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
        let imports = |name| part.imports.iter().any(|import| import.name == name);
        let settings = Settings {
            traces: run.options.railway.trace,
            measures_stretches: run.options.stretches,
            clears_messages: imports(CLEAR_MESSAGES),
            finds_objects: imports(FIND_OBJECT),
        };
        vm.enter(|ctx| railyard_stdlib_trainzscript::install(ctx, settings, Log(run.note.clone())));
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
