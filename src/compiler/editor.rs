//! The language server, joined to the toolchain: it checks a script as its bundle would.

use std::path::{Path, PathBuf};

use railyard_layout::Layout;
use railyard_namespace::ObjectType;
use railyard_source::{Goal, Session};

use super::project::{Project, enclosing_bundle, folder_of};
use super::{Compiler, on_deep_stack};
use crate::{Error, Files, languages};

impl Compiler<'_> {
    /// Serves one editor on standard input and output, until it says goodbye.
    pub fn serve_editor(&self) -> Result<(), Error> {
        on_deep_stack(|| railyard_lsp::serve(&Editor(self), self.files))
            .map_err(|cause| Error::failed(format!("the language server stopped: {cause}")))
    }
}

struct Editor<'a>(&'a Compiler<'a>);

impl Editor<'_> {
    fn compiler<'files>(&self, files: &'files dyn Files) -> Compiler<'files> {
        Compiler::new(files).include(&self.0.include_folders)
    }

    /// While its manifest is broken, a script is checked as if it stood alone.
    fn project(&self, files: &dyn Files, script: &Path) -> Project {
        let compiler = self.compiler(files);
        let bundle = enclosing_bundle(files, folder_of(script));
        let project = bundle.and_then(|root| compiler.project(&[root]).ok());
        project.unwrap_or_else(|| compiler.adjusted(Project::default()))
    }

    fn layout(&self, files: &dyn Files, script: &Path) -> Option<Layout> {
        self.compiler(files).read_layout(&self.project(files, script).layout?).ok()
    }
}

impl railyard_lsp::Host for Editor<'_> {
    fn language_of(&self, script: &Path) -> Option<railyard_lsp::Language> {
        Some(languages::of_file(script)?.for_tools())
    }

    fn session<'files>(&self, files: &'files dyn Files, script: &Path) -> Session<'files> {
        let Some(language) = languages::of_file(script) else {
            return Session::new(files, Goal::Check);
        };
        let folders = self.project(files, script).include_folders;
        self.compiler(files).session(Goal::Check, language, &folders)
    }

    fn check(&self, session: &mut Session, script: &Path) {
        match (languages::of_file(script), self.layout(session.files, script)) {
            (Some(language), Some(layout)) => language.check_against(session, script, &layout),
            (Some(language), None) => language.check(session, script),
            (None, _) => {}
        }
    }

    fn scripts(&self, files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
        self.compiler(files).scripts(folder).unwrap_or_default()
    }

    fn layout_objects(&self, files: &dyn Files, script: &Path) -> Vec<(ObjectType, String)> {
        let Some(layout) = &self.layout(files, script) else { return Vec::new() };
        let of_type = |ty: ObjectType| {
            let objects = layout.all(ty.domain()).filter(move |&object| layout.is_a(object, ty));
            objects.map(move |object| (ty, layout.name(object).to_owned()))
        };
        ObjectType::all().flat_map(of_type).collect()
    }
}
