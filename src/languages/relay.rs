//! Relay's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_relay::json::folder_roots;
use railyard_relay::library::{LIBRARY, UNLOAD_EXPORT};
use railyard_relay::project::{SCRIPTS, manifest_name};
use railyard_source::{Files, Session};
use railyard_stdlib_relay::allow_json_folder;
use railyard_vm::Vm;

use super::{Language, Run};
use crate::Error;

pub(super) struct Relay;

impl Language for Relay {
    fn name(&self) -> &'static str {
        LIBRARY
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["relay", "rl"]
    }

    fn declares_exports(&self) -> bool {
        true
    }

    fn for_tools(&self) -> railyard_format::Language {
        railyard_format::Language::Relay
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_relay::check(session, path);
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_relay::compile(session, entry, sources)
    }

    fn install(&self, vm: &mut Vm, run: &Run, part: &Program) -> Result<(), Error> {
        for (root, script) in folder_roots(part) {
            if let Some(folder) = run.cargo.source_path(script).and_then(Path::parent) {
                vm.enter(|ctx| allow_json_folder(ctx, root, run.files.clone(), folder.to_owned()));
            }
        }
        railyard_stdlib_relay::install(vm, part).map_err(|failure| run.cargo.error(failure))
    }

    fn finish(&self, vm: &mut Vm, run: &Run, has_failed: bool) -> Result<(), Error> {
        if has_failed || !run.is_entry {
            return Ok(());
        }
        let unloaded = vm.call(|ctx| Err(ctx.tail_call_export(UNLOAD_EXPORT, &[])), |_, _| ());
        unloaded.map_err(|failure| run.cargo.error(failure))
    }

    fn entry_of_folder(&self, files: &dyn Files, folder: &Path) -> Option<PathBuf> {
        manifest_name(files, folder)?;
        self.pack_script(files, folder, "Main")
    }
}

impl Relay {
    /// One of the scripts that the game knows by name.
    fn pack_script(&self, files: &dyn Files, pack: &Path, name: &str) -> Option<PathBuf> {
        let scripts = files.in_any_case(pack, SCRIPTS)?;
        let script = |extension| files.in_any_case(&scripts, &format!("{name}.{extension}"));
        self.extensions().iter().find_map(script)
    }
}
