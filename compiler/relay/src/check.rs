//! Binds every name to its declaration, and reports the faults that stop compilation.
//!
//! The result, [`Names`], lies beside the trees: lowering, the warnings and editors all read it.

mod members;
mod scopes;
mod walk;

use ahash::{AHashMap, RandomState};
use indexmap::IndexMap;
use railyard_source::{Diagnostic, Session, Span};

pub(crate) use self::members::lineage;
use self::scopes::Checker;
use crate::library::{self, Builtin, BuiltinType};
use crate::project::{Origin, Project, ScriptId, report_missing};
use crate::tree::{Expr, Function, Name, TypeDeclaration, TypeName, Word};

pub struct Names<'a> {
    /// In the order of their scripts.
    pub variables: Vec<Variable<'a>>,
    pub scripts: Vec<ScriptNames<'a>>,
}

#[derive(Default)]
pub struct ScriptNames<'a> {
    /// By [`Name::id`].
    pub bindings: Vec<Binding>,
    pub top_level: IndexMap<&'a str, VariableId, RandomState>,
    pub exports: IndexMap<&'a str, VariableId, RandomState>,
    /// The `self` of each instance member, by [`Function::id`].
    pub receivers: AHashMap<u32, VariableId>,
    /// Whether it has syntax errors, and so may declare more than we saw.
    pub is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Variable(VariableId),
    Global(&'static Builtin),
    Type(BuiltinType),
    /// In library source, `native.group.name(...)` calls the import `relay.group.name`.
    Natives,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub u32);

pub struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    pub script: ScriptId,
    pub declared: Declared<'a>,
    pub is_top_level: bool,
    pub is_exported: bool,
    pub is_read: bool,
    /// Whether anything but its declaration gives it a value.
    pub is_assigned: bool,
    /// Whether a function inside its own uses it.
    pub is_captured: bool,
    /// Whether it may change once a closure has it. If not, closures can hold copies.
    changes_late: bool,
    /// Whether top-level code uses it above its declaration.
    pub is_used_early: bool,
    is_declared_yet: bool,
    place: Depth,
}

/// How deep in a script something stands.
#[derive(Clone, Copy, Default)]
struct Depth {
    scopes: u32,
    functions: u32,
    loops: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Declared<'a> {
    Var(Option<&'a Expr<'a>>),
    Let(Option<&'a Expr<'a>>),
    /// A parameter, or the variable of a `for` or a `catch`.
    Given,
    /// `self`, in a member of this type.
    Receiver(VariableId),
    Function(&'a Function<'a>),
    Type(&'a TypeDeclaration<'a>),
    Module(Origin),
    /// By `from ... import`.
    Imported(Origin, Word<'a>),
}

/// What a name or a module's member is known to be before anything runs.
#[derive(Clone, Copy, Debug)]
pub enum Known<'a> {
    Function(VariableId, &'a Function<'a>),
    Type(VariableId, &'a TypeDeclaration<'a>),
    /// With the script that imported it.
    Module(Origin, ScriptId),
    Builtin(&'static Builtin, ScriptId),
}

/// Whose source is being compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Script,
    /// The standard library's own. It can call natives. Its classes are sealed, only it can write
    /// their fields, and scripts cannot name its members that start with an underscore.
    Library,
}

pub fn check<'a>(session: &mut Session, project: &Project<'a>, dialect: Dialect) -> Names<'a> {
    let mut names = Names { variables: Vec::new(), scripts: Vec::new() };
    for script in project.ids() {
        let found = Checker::new(session, project, script, dialect, &mut names.variables).run();
        names.scripts.push(found);
    }
    for variable in &names.variables {
        if let Declared::Imported(origin, export) = variable.declared {
            names.check_export(session, project, variable.script, origin, export);
        }
    }
    names
}

impl<'a> Names<'a> {
    pub fn binding(&self, script: ScriptId, name: Name) -> Binding {
        self.scripts[script.0].bindings[name.id as usize]
    }

    pub fn variable_of(&self, script: ScriptId, name: Name) -> Option<VariableId> {
        match self.binding(script, name) {
            Binding::Variable(id) => Some(id),
            _ => None,
        }
    }

    pub fn uses_global(&self, name: &str) -> bool {
        let mut bindings = self.scripts.iter().flat_map(|script| &script.bindings);
        bindings.any(|binding| matches!(binding, Binding::Global(global) if global.name == name))
    }

    pub fn of_script(&self, script: ScriptId) -> &[Variable<'a>] {
        let before = |script| self.variables.partition_point(|variable| variable.script.0 < script);
        &self.variables[before(script.0)..before(script.0 + 1)]
    }

    /// What a constant is bound to, through any number of imports.
    pub fn known(&self, mut id: VariableId) -> Option<Known<'a>> {
        // Modules can pass a name round in a circle.
        for _ in 0..=self.scripts.len() {
            let variable = &self[id];
            return Some(match variable.declared {
                Declared::Function(function) => Known::Function(id, function),
                Declared::Type(declaration) => Known::Type(id, declaration),
                Declared::Module(origin) => Known::Module(origin, variable.script),
                Declared::Imported(Origin::Native(module), export) => {
                    Known::Builtin(library::find(module.members, export.text)?, variable.script)
                }
                Declared::Imported(Origin::Script(exporter), export) => {
                    id = self.export(exporter, export.text)?;
                    continue;
                }
                _ => return None,
            });
        }
        None
    }

    /// What the parent of the class `id` is known to be.
    pub fn parent(&self, id: VariableId, class: &TypeDeclaration<'a>) -> Option<Known<'a>> {
        self.known_type(self[id].script, &class.parent?)
    }

    pub fn known_type(&self, script: ScriptId, ty: &TypeName) -> Option<Known<'a>> {
        let root = self.known(self.variable_of(script, ty.root)?)?;
        ty.members.iter().try_fold(root, |owner, member| match owner {
            Known::Module(Origin::Script(id), _) => self.known(self.export(id, member.text)?),
            _ => None,
        })
    }

    pub fn export(&self, script: ScriptId, name: &str) -> Option<VariableId> {
        self.scripts[script.0].exports.get(name).copied()
    }

    /// The problem with using `export` from a module, if it has no such member.
    pub(crate) fn missing_export(
        &self,
        project: &Project,
        origin: Origin,
        export: Word,
    ) -> Option<Diagnostic> {
        let missing = |module: &str| {
            let message = format!("the module '{module}' does not export '{}'", export.text);
            Diagnostic::error(export.span, message)
        };
        match origin {
            Origin::Script(id) => {
                let script = &self.scripts[id.0];
                if script.is_partial || script.exports.contains_key(export.text) {
                    return None;
                }
                let missing = missing(&project[id].name());
                Some(match script.top_level.get(export.text) {
                    Some(&private) => missing.label(self[private].span, "it has no 'export' here"),
                    None => missing.suggest(export.text, script.exports.keys().copied()),
                })
            }
            Origin::Native(module) if *module != library::REGEX => {
                let members = module.members.iter().map(|member| member.name);
                (library::find(module.members, export.text).is_none())
                    .then(|| missing(module.name).suggest(export.text, members))
            }
            _ => None,
        }
    }

    fn check_export(
        &self,
        session: &mut Session,
        project: &Project,
        importer: ScriptId,
        origin: Origin,
        export: Word,
    ) {
        if let Some(missing) = self.missing_export(project, origin, export) {
            let is_game = origin == Origin::Native(&library::RAILROADER);
            report_missing(session, is_game && project[importer].has_unseen_parts, missing);
        }
    }
}

impl<'a> std::ops::Index<VariableId> for Names<'a> {
    type Output = Variable<'a>;

    fn index(&self, id: VariableId) -> &Variable<'a> {
        &self.variables[id.0 as usize]
    }
}

impl Variable<'_> {
    pub fn is_constant(&self) -> bool {
        !matches!(self.declared, Declared::Var(_) | Declared::Given)
    }

    /// Whether its function and the closures inside must share one storage for it.
    pub fn needs_cell(&self) -> bool {
        self.is_captured && self.changes_late
    }
}

pub(crate) fn nested_type_message(is_enum: bool) -> String {
    let kind = if is_enum { "An enum" } else { "A class" };
    format!("{kind} can only be declared at the top level of a script or module")
}
