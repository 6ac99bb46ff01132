//! RailScript's front end and library, joined to the toolchain.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_layout::{Domain, Layout};
use railyard_namespace::{Outline, Site};
use railyard_railscript::Needed;
use railyard_source::{Diagnostic, Goal, Session};
use railyard_stdlib_railscript::{Finding, Options, Scripts, Where, find_object, preflight};
use railyard_vm::Vm;

use super::{Language, Run};
use crate::railway::Plan;
use crate::{Error, ErrorKind, Place, Problem};

pub(super) struct RailScript;

impl Language for RailScript {
    fn name(&self) -> &'static str {
        "railscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rail"]
    }

    fn for_tools(&self) -> railyard_format::Language {
        railyard_format::Language::RailScript
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_railscript::check(session, &[path]);
    }

    fn check_against(&self, session: &mut Session, path: &Path, layout: &Layout) {
        let missing = |needed: Needed| {
            find_object(layout, needed.ty, &needed.name).err().map(|cause| (needed, cause))
        };
        let mut all: Vec<_> =
            railyard_railscript::check(session, &[path]).into_iter().filter_map(missing).collect();
        if all.iter().any(|(needed, _)| needed.ty.domain() == Domain::Route) {
            let unsaved = routes_that_no_sibling_saves(session, path);
            all.retain(|(needed, _)| {
                needed.ty.domain() != Domain::Route || unsaved.contains(&needed.name)
            });
        }
        all.into_iter()
            .for_each(|(needed, cause)| session.report(Diagnostic::error(needed.span, cause)));
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_railscript::compile(session, entry, sources)
    }

    fn check_plan(&self, run: &Run, part: &Program, plan: &Plan) -> Result<(), Error> {
        let resource = part.resources.iter().find(|resource| resource.name == Outline::RESOURCE);
        let outline = resource.and_then(|resource| Outline::from_bytes(&resource.bytes));
        let outline =
            outline.ok_or(Error::input("this RailScript program is damaged; build it again"))?;
        let (railway, files) = (&run.options.railway, SourceNames::of(part));
        let problem = |Finding { at, message }| {
            Problem::error(message).at(match at {
                Where::Script(site) => files.place(run, &outline, site),
                Where::Scenario(path, at) => Place::new(path, at.line, at.column),
            })
        };
        let findings =
            preflight(&outline, &plan.layout, plan.scenario.as_ref(), railway.arm, railway.connect);
        let problems: Vec<_> = findings.into_iter().map(problem).collect();
        if problems.is_empty() { Ok(()) } else { Err(Error { kind: ErrorKind::Input, problems }) }
    }

    fn install(&self, vm: &mut Vm, run: &Run, part: &Program) -> Result<(), Error> {
        let options = Options {
            is_armed: run.options.railway.arm,
            note: run.note.clone(),
            input: run.input.clone(),
        };
        vm.enter(|ctx| {
            ctx.provide(SourceNames::of(part));
            railyard_stdlib_railscript::install(ctx, options);
        });
        Ok(())
    }

    fn finish(&self, vm: &mut Vm, run: &Run, has_failed: bool) -> Result<(), Error> {
        vm.enter(|ctx| {
            let services = ctx.service::<Scripts>().zip(ctx.service::<SourceNames>());
            let Some((scripts, files)) = services.filter(|_| !has_failed) else { return };
            for status in scripts.executions(ctx) {
                let script = status.chain.last().unwrap_or(&"");
                let place =
                    status.quote.map(|quote| files.place(run, &scripts.outline, quote.site));
                (run.tell)(
                    &Problem::warning(format!(
                        "the run ends, but the script '{script}' still {status}"
                    ))
                    .at(place),
                );
            }
        });
        Ok(())
    }

    fn is_armable(&self) -> bool {
        true
    }
}

/// An armed script may rely on a route that another saves, though neither names the other.
fn routes_that_no_sibling_saves(session: &Session, path: &Path) -> HashSet<String> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let entries =
        session.files.list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name));
    let scripts: Vec<_> = entries
        .filter(|path| super::of_file(path).is_some_and(|it| it.name() == RailScript.name()))
        .collect();
    let needed =
        railyard_railscript::check(&mut Session::new(session.files, Goal::Check), &scripts);
    needed
        .into_iter()
        .filter(|needed| needed.ty.domain() == Domain::Route)
        .map(|needed| needed.name)
        .collect()
}

/// What the program calls each of its source files.
struct SourceNames(Vec<String>);

impl SourceNames {
    fn of(part: &Program) -> Self {
        Self(part.sources.clone())
    }

    fn place(&self, run: &Run, outline: &Outline, site: Site) -> Place {
        let script = &outline.scripts[site.script as usize];
        let name = self.0.get(script.source as usize).filter(|name| !name.is_empty());
        Place::new(run.cargo.path_of(name.unwrap_or(&script.name)), site.line, site.column)
    }
}
