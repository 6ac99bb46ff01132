//! Classes by name, and their parents.

use ahash::AHashSet;
use railyard_source::{Diagnostic, Goal};

use super::{Class, Gap, Model, Origin, Progress};
use crate::load::FileId;
use crate::tree::{self, Modifier, Name, TypeName};
use crate::typed::{Base, ClassId, Type};

/// Keeps each look-up short, and the search for parents shallow.
const MAX_ANCESTORS: usize = 256;

impl<'a> Model<'a, '_, '_> {
    /// Gives each class of each file its number, and reports those declared twice.
    pub(super) fn name_classes(&mut self) {
        for index in 0..self.project.files.len() {
            for tree in self.project.files[index].tree.classes {
                let class = self.add_class(tree, Origin::File(FileId(index)));
                self.declared.entry(tree.name.text).or_default().push(class);
            }
        }
        let mut clashes = Vec::new();
        for namesakes in self.declared.values().filter(|namesakes| namesakes.len() > 1) {
            for root in &self.project.roots {
                let mut seen = namesakes.iter().filter(|&&class| root.sees(self.file_of(class)));
                let first = seen.next();
                clashes.extend(seen.zip(first.into_iter().cycle()).map(|(&a, &b)| (a, b)));
            }
        }
        clashes.sort();
        clashes.dedup_by_key(|clash| clash.0);
        for (mut later, mut first) in clashes {
            if !self.is_users(self[later].origin) {
                (later, first) = (first, later);
            }
            let name = self[later].tree.name;
            let message = format!("the class '{}' is declared twice", name.text);
            let problem = Diagnostic::error(name.span, message)
                .label(self[first].tree.name.span, "the other declaration is here");
            self.report(self[later].origin, problem);
        }
    }

    fn add_class(&mut self, tree: &'a tree::Class<'a>, origin: Origin) -> ClassId {
        let id = ClassId(self.classes.len() as u32);
        let gap = match tree.modifiers.has(Modifier::Open) {
            _ if tree.is_damaged => Gap::Damaged,
            true if tree.members.is_empty() => Gap::Opaque,
            true => Gap::Open,
            false => Gap::None,
        };
        self.classes.push(Class {
            tree,
            origin,
            parents: &[],
            lineage: self.arena.alloc_slice_copy(&[id]),
            fields: Vec::new(),
            methods: Vec::new(),
            progress: Progress::Named,
            gap,
            members: Default::default(),
            initializer: None,
        });
        id
    }

    fn file_of(&self, class: ClassId) -> FileId {
        match self[class].origin {
            Origin::File(file) => file,
            Origin::Library => unreachable!("built-in classes are not among the declared"),
        }
    }

    /// What `name` means in code from `origin`: a class of its namespace, or else the game's, or
    /// else a built-in one.
    pub fn class_named(&mut self, origin: Origin, name: &str) -> Option<ClassId> {
        if let Some(namesakes) = self.declared.get(name) {
            let find = |is_wanted: &dyn Fn(FileId) -> bool| {
                namesakes.iter().copied().find(|&class| is_wanted(self.file_of(class)))
            };
            let in_namespace = match origin {
                Origin::File(file) if self.project.is_users(file) => {
                    let root = &self.project.roots[self.project.files[file.0].root];
                    find(&|other| other == file).or_else(|| find(&|other| root.sees(other)))
                }
                _ => None,
            };
            if let Some(class) =
                in_namespace.or_else(|| find(&|file| self.project.files[file.0].is_game))
            {
                return Some(class);
            }
        }
        if let Some(&known) = self.built_in.get(name) {
            return Some(known);
        }
        let tree = self.library_tree(name)?;
        let class = self.add_class(tree, Origin::Library);
        self.built_in.insert(tree.name.text, class);
        Some(class)
    }

    /// A class that the library is sure to have, or the game's of that name.
    pub fn core_class(&mut self, name: &str) -> ClassId {
        self.class_named(Origin::Library, name).expect("the library declares this class")
    }

    pub(super) fn library_tree(&mut self, name: &str) -> Option<&'a tree::Class<'a>> {
        self.project.library.parse(name, self.arena, &mut self.session.sources)
    }

    /// As [`Model::class_named`], for a name that must be a class.
    pub(super) fn resolve_class(
        &mut self,
        origin: Origin,
        name: Name<'a>,
        is_legacy: bool,
    ) -> Option<ClassId> {
        let found = self.class_named(origin, name.text);
        found.into_iter().for_each(|class| self.mention(name.span, super::Meaning::Class(class)));
        match found {
            Some(class) if self[class].is(Modifier::Obsolete) && !is_legacy => {
                self.report(origin, obsolete(name));
            }
            None if !self.lacks_classes(origin) => {
                let problem = self.no_such_class(origin, name);
                self.report(origin, problem);
            }
            _ => {}
        }
        found
    }

    fn no_such_class(&self, origin: Origin, name: Name) -> Diagnostic {
        let problem = Diagnostic::error(name.span, format!("no class is named '{}'", name.text));
        if let Some(namesakes) = self.declared.get(name.text) {
            let path = &self.project.files[self.file_of(namesakes[0]).0].path;
            let file = path.file_name().unwrap_or_default().display();
            return problem.help(format!("add: include \"{file}\""));
        }
        match name.text {
            "double" => problem.help("write 'float'"),
            "char" | "long" | "short" | "byte" => problem.help("write 'int'"),
            "boolean" => problem.help("write 'bool'"),
            _ if !self.wants_suggestions(origin) => problem,
            typed => {
                let types = ["bool", "int", "float", "string", "object", "void"];
                problem.suggest(typed, self.class_names().chain(types))
            }
        }
    }

    /// Each suggestion costs a pass over the names in scope, so only the first problems get one.
    pub(super) fn wants_suggestions(&self, origin: Origin) -> bool {
        self.is_users(origin) && self.session.diagnostics.len() < 1000
    }

    pub(super) fn wants_warnings(&self, origin: Origin) -> bool {
        self.session.goal != Goal::Build && self.is_users(origin)
    }

    pub fn class_names(&self) -> impl Iterator<Item = &'a str> {
        let built_in = self.project.library.names().filter(|name| !name.starts_with('$'));
        self.declared.keys().copied().chain(built_in.map(|name| name as &str))
    }

    /// Whether an unknown name may belong to a file that was reported as missing or damaged.
    pub(super) fn lacks_classes(&self, origin: Origin) -> bool {
        let Origin::File(file) = origin else { return false };
        self.project.roots[self.project.files[file.0].root].is_incomplete
    }

    pub(super) fn resolve_type(&mut self, origin: Origin, ty: TypeName<'a>, legacy: bool) -> Type {
        let base = match ty.base.text {
            "void" if ty.is_array => return self.refuse_void(origin, ty.base),
            "void" => Base::Void,
            "bool" => Base::Bool,
            "int" => Base::Int,
            "float" => Base::Float,
            "string" => Base::String,
            "object" => Base::Object,
            _ => match self.resolve_class(origin, ty.base, legacy) {
                Some(class) => Base::Class(class),
                None => return Type::UNKNOWN,
            },
        };
        Type { base, is_array: ty.is_array }
    }

    /// The type of a variable, which cannot be `void`.
    pub(super) fn value_type(&mut self, origin: Origin, ty: TypeName<'a>, legacy: bool) -> Type {
        match self.resolve_type(origin, ty, legacy) {
            Type::VOID => self.refuse_void(origin, ty.base),
            resolved => resolved,
        }
    }

    fn refuse_void(&mut self, origin: Origin, name: Name) -> Type {
        self.report(origin, Diagnostic::error(name.span, "only a method's result can be 'void'"));
        Type::UNKNOWN
    }

    /// See [`Class::lineage`].
    pub fn lineage(&mut self, class: ClassId) -> &'a [ClassId] {
        self.find_parents(class, 0);
        self[class].lineage
    }

    /// Whether `class` is `ancestor` or descends from it.
    pub fn descends(&mut self, class: ClassId, ancestor: ClassId) -> bool {
        self.lineage(class).contains(&ancestor)
    }

    fn find_parents(&mut self, class: ClassId, depth: usize) {
        if self[class].progress != Progress::Named {
            return;
        }
        self[class].progress = Progress::FindingParents;
        let (origin, mut parents, mut lineage) = (self[class].origin, Vec::new(), vec![class]);
        for &name in self[class].tree.parents {
            let Some(parent) = self.resolve_class(origin, name, false) else {
                self[class].gap = Gap::Damaged;
                continue;
            };
            if depth < MAX_ANCESTORS {
                self.find_parents(parent, depth + 1);
            }
            if let Some(message) = self.objection(&lineage, parent) {
                self.report(origin, Diagnostic::error(name.span, message));
                self[class].gap = Gap::Damaged;
            } else {
                parents.push(parent);
                lineage.extend(self[parent].lineage);
            }
        }
        self[class].parents = self.arena.alloc_slice_copy(&parents);
        self[class].lineage = self.arena.alloc_slice_copy(&lineage);
        self[class].progress = Progress::HasParents;
    }

    /// Why `parent` cannot join a class's lineage so far.
    fn objection(&self, lineage: &[ClassId], parent: ClassId) -> Option<String> {
        let (own, parent) = (self[lineage[0]].name(), &self[parent]);
        let name = parent.name();
        let known: AHashSet<_> = lineage[1..].iter().collect();
        Some(if parent.progress == Progress::FindingParents {
            format!("'{own}' would descend from itself")
        } else if parent.progress == Progress::Named
            || known.len() + parent.lineage.len() > MAX_ANCESTORS
        {
            format!("a class can have at most {MAX_ANCESTORS} ancestors")
        } else if parent.is(Modifier::Static) {
            format!("'{name}' is a static class, so nothing can inherit from it")
        } else if parent.is(Modifier::Final) {
            format!("'{name}' is a final class, so nothing can inherit from it")
        } else {
            let twice = parent.lineage.iter().find(|ancestor| known.contains(ancestor))?;
            format!("'{own}' would inherit from '{}' twice, by two paths", self[*twice].name())
        })
    }
}

pub(super) fn obsolete(name: Name) -> Diagnostic {
    Diagnostic::warning(name.span, format!("'{}' is obsolete", name.text))
}
