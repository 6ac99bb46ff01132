//! Compiles each language of a project to a part of its own, and checks what they ask of each other.

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_source::{Diagnostic, ForeignUse, Goal, Session, foreign_name};

use super::Compiler;
use super::project::Project;
use super::scripts::language_of;
use crate::languages::Language;
use crate::{Error, ErrorKind, Problem};

/// A language is compiled anew each time that a chain of uses comes back to it.
const MAX_ROUNDS: usize = 100;

/// One language's share of a project, as IR.
pub(super) struct Part<'files> {
    pub module: Module,
    pub session: Session<'files>,
}

/// One language's share of a project, as files.
struct Share<'files> {
    language: &'static dyn Language,
    entry: Option<PathBuf>,
    sources: Vec<PathBuf>,
    offered: Vec<PathBuf>,
    /// Dropped when another file is offered, because that changes the module.
    compiled: Option<(Option<Module>, Session<'files>)>,
}

struct Linker<'a, 'files> {
    compiler: &'a Compiler<'files>,
    shares: Vec<Share<'files>>,
}

/// The entry's part comes first.
pub(super) fn lower<'files>(
    compiler: &Compiler<'files>,
    project: &Project,
) -> Result<Vec<Part<'files>>, Error> {
    let mut linker = Linker { compiler, shares: Vec::new() };
    linker.divide(project)?;
    let mut rounds = 0..MAX_ROUNDS;
    while let Some(share) = linker.shares.iter_mut().find(|share| share.compiled.is_none()) {
        rounds.next().ok_or_else(|| {
            let problem = Problem::error(format!(
                "a chain of scripts changes language more often than the limit of {MAX_ROUNDS}"
            ));
            Error::input(problem.help("list those scripts under 'exports' in railyard.toml"))
        })?;
        let mut session = compiler.session(Goal::Build, share.language, &project.include_folders);
        session.offered = share.offered.clone();
        let module = share.language.compile(&mut session, share.entry.as_deref(), &share.sources);
        let wanted = session.foreign_uses.clone();
        share.compiled = Some((module, session));
        wanted.iter().try_for_each(|used| linker.offer(&used.path))?;
    }
    linker.finish()
}

impl<'files> Linker<'_, 'files> {
    fn divide(&mut self, project: &Project) -> Result<(), Error> {
        if let Some(entry) = &project.entry {
            let share = self.share_of(entry)?;
            share.entry = Some(entry.clone());
            if share.language.declares_exports() {
                share.offered.push(entry.clone());
            }
        }
        let identity = |path: &PathBuf| self.compiler.files.canonical(path).ok();
        let mut seen: std::collections::HashSet<_> = project.entry.iter().map(identity).collect();
        let sources: Vec<_> = project.sources.iter().filter(|s| seen.insert(identity(s))).collect();
        for source in sources {
            self.share_of(source)?.sources.push(source.clone());
        }
        project.exports.iter().try_for_each(|path| self.offer(path))
    }

    fn share_of(&mut self, path: &Path) -> Result<&mut Share<'files>, Error> {
        let language = language_of(path)?;
        let known = self.shares.iter().position(|share| share.language.name() == language.name());
        Ok(match known {
            Some(index) => &mut self.shares[index],
            None => {
                let (entry, sources, offered, compiled) = Default::default();
                self.shares.push_mut(Share { language, entry, sources, offered, compiled })
            }
        })
    }

    fn offer(&mut self, path: &Path) -> Result<(), Error> {
        let files = self.compiler.files;
        let share = self.share_of(path)?;
        match share.offered.iter().find(|other| other.file_name() == path.file_name()) {
            None => {
                share.offered.push(path.to_owned());
                share.compiled = None;
                Ok(())
            }
            Some(other) if files.canonical(other).ok() == files.canonical(path).ok() => Ok(()),
            Some(other) => {
                let (first, second) = (other.display(), path.display());
                let message = format!("'{first}' and '{second}' have the same name");
                let help = "rename one: other languages and hosts know a script by its name alone";
                Err(Error::input(Problem::error(message).help(help)))
            }
        }
    }

    fn finish(self) -> Result<Vec<Part<'files>>, Error> {
        let compiled: Vec<_> = self.shares.into_iter().filter_map(|share| share.compiled).collect();
        let is_whole = compiled.iter().all(|(module, _)| module.is_some());
        let modules = compiled.iter().flat_map(|(module, _)| module);
        let exports: Vec<_> =
            modules.flat_map(|m| &m.exports).map(|(name, _)| name.clone()).collect();

        let (mut parts, mut problems) = (Vec::new(), Vec::new());
        for (module, mut session) in compiled {
            let mut diagnostics = std::mem::take(&mut session.diagnostics);
            if is_whole {
                let uses = session.foreign_uses.iter();
                diagnostics.extend(uses.filter_map(|used| missing_member(used, &exports)));
            }
            problems.extend(Problem::locate(diagnostics, &session.sources));
            parts.extend(module.map(|module| Part { module, session }));
        }
        if is_whole && problems.is_empty() {
            Ok(parts)
        } else {
            Err(Error { kind: ErrorKind::Input, problems })
        }
    }
}

fn missing_member(used: &ForeignUse, exports: &[String]) -> Option<Diagnostic> {
    let prefix = foreign_name(&used.path, "");
    let members: Vec<_> = exports.iter().filter_map(|name| name.strip_prefix(&prefix)).collect();
    if members.contains(&used.member.as_str()) {
        return None;
    }
    let (file, member) = (used.path.display(), &used.member);
    let message = match member.as_str() {
        "" => format!("'{file}' cannot be used as a whole; name one of its members"),
        _ => format!("'{file}' has nothing named '{member}' for other languages"),
    };
    let offer = match members.as_slice() {
        [] => "it exports nothing".to_owned(),
        [""] => "it has no members, and is used as a whole".to_owned(),
        members => format!("it has {}", members[..members.len().min(8)].join(", ")),
    };
    Some(Diagnostic::error(used.span, message).help(offer).suggest(member, members))
}
