//! What follows a dot in Relay. Values have no declared types, so this is a best effort.

use ahash::AHashMap;
use railyard_relay::check::{Declared, Known, Names, Variable, VariableId};
use railyard_relay::library::{self, Builtin, Shape};
use railyard_relay::project::{Origin, Project, ScriptId};
use railyard_relay::tree::{
    Expr, ExprKind, Function, Member, MemberKind, Name, StepKind, TypeDeclaration,
};
use railyard_source::Span;

use super::relay::is_alias;
use crate::index::{Found, Kind, Symbol};

const BUILT_IN_TYPES: [&[Builtin]; 8] = [
    library::ARRAY_MEMBERS,
    library::STRING_MEMBERS,
    library::DICTIONARY_MEMBERS,
    library::NUMBER_MEMBERS,
    library::GENERATOR_MEMBERS,
    library::RANGE_MEMBERS,
    library::VECTOR_MEMBERS,
    library::VALUE_MEMBERS,
];

/// Broken code can have a class that descends from itself, and `let a = a`.
const LONGEST_SEARCH: usize = 64;

/// What stands before a dot.
#[derive(Clone, Copy)]
pub enum Owner {
    Module(Origin),
    Type(VariableId),
    Instance(VariableId),
    BuiltIn(&'static [Builtin]),
    Unknown,
}

pub struct Members<'a, 'w> {
    pub project: &'w Project<'a>,
    pub names: &'w Names<'a>,
    /// Where each name is declared as a member or an item, with the type that has it.
    declarations: AHashMap<&'a str, Vec<(VariableId, Span)>>,
}

impl Owner {
    pub fn called(self) -> Owner {
        if let Owner::Type(class) = self { Owner::Instance(class) } else { Owner::Unknown }
    }
}

impl<'a, 'w> Members<'a, 'w> {
    pub fn of_project(project: &'w Project<'a>, names: &'w Names<'a>) -> Self {
        let mut declarations: AHashMap<_, Vec<_>> = AHashMap::new();
        for (id, variable) in (0..).map(VariableId).zip(&names.variables) {
            let Declared::Type(declaration) = variable.declared else { continue };
            let items = declaration.items.unwrap_or_default().iter().map(|item| item.name);
            for word in items.chain(declaration.members.iter().map(|member| member.name)) {
                declarations.entry(word.text).or_default().push((id, word.span));
            }
        }
        Members { project, names, declarations }
    }

    /// Declares the members of `variable`, if it is a type.
    pub fn declare(&self, found: &mut Found, variable: &Variable<'a>) {
        let Declared::Type(declaration) = variable.declared else { return };
        let fixed = Some("members are found as the script runs, so a use could be missed");
        for item in declaration.items.unwrap_or_default() {
            let (name, span) = (item.name.text, item.name.span);
            let symbol =
                Symbol::declared(name, span, Kind::Item, format!("{}.{name}", variable.name));
            found.declare(Symbol { fixed, ..symbol.in_outline(span) });
        }
        let text = self.project[variable.script].tree.text;
        for member in declaration.members {
            found.declare(Symbol { fixed, ..member_symbol(variable.name, member, text) });
        }
    }

    pub fn of(&self, script: ScriptId, expression: &Expr<'a>) -> Owner {
        self.infer(script, expression, LONGEST_SEARCH)
    }

    pub fn of_name(&self, script: ScriptId, name: Name<'a>) -> Owner {
        self.names.variable_of(script, name).map_or(Owner::Unknown, |id| self.of_variable(id))
    }

    pub fn of_variable(&self, id: VariableId) -> Owner {
        self.infer_variable(id, LONGEST_SEARCH)
    }

    fn infer_variable(&self, id: VariableId, patience: usize) -> Owner {
        let variable = &self.names[id];
        match (self.names.known(id), variable.declared) {
            (Some(Known::Type(class, _)), _) => Owner::Type(class),
            (Some(Known::Module(origin, _)), _) => Owner::Module(origin),
            (_, Declared::Receiver(class)) => Owner::Instance(class),
            (_, Declared::Var(Some(value)) | Declared::Let(Some(value)))
                if patience > 0 && !variable.is_assigned =>
            {
                self.infer(variable.script, value, patience - 1)
            }
            _ => Owner::Unknown,
        }
    }

    fn infer(&self, script: ScriptId, expression: &Expr<'a>, patience: usize) -> Owner {
        match expression.ungrouped().kind {
            ExprKind::Name(name) => (self.names.variable_of(script, name))
                .map_or(Owner::Unknown, |id| self.infer_variable(id, patience)),
            ExprKind::Chain(base, steps) => {
                steps.iter().fold(self.infer(script, base, patience), |owner, step| {
                    self.after(owner, step.kind)
                })
            }
            ExprKind::Text(_) | ExprKind::Interpolation(_) => {
                Owner::BuiltIn(library::STRING_MEMBERS)
            }
            ExprKind::Integer(_) | ExprKind::Float(_) => Owner::BuiltIn(library::NUMBER_MEMBERS),
            ExprKind::Array(_) => Owner::BuiltIn(library::ARRAY_MEMBERS),
            ExprKind::Dictionary(_) => Owner::BuiltIn(library::DICTIONARY_MEMBERS),
            _ => Owner::Unknown,
        }
    }

    pub fn after(&self, owner: Owner, step: StepKind<'a>) -> Owner {
        match step {
            StepKind::Member(word) => self.inside(owner, word.text),
            StepKind::Invoke(word, _) => self.inside(owner, word.text).called(),
            StepKind::Call(_) => owner.called(),
            StepKind::Index(_) => Owner::Unknown,
        }
    }

    /// What the member `name` is in its turn.
    pub fn inside(&self, owner: Owner, name: &str) -> Owner {
        match owner {
            Owner::Module(Origin::Script(script)) => self
                .names
                .export(script, name)
                .map_or(Owner::Unknown, |id| self.infer_variable(id, 0)),
            _ => Owner::Unknown,
        }
    }

    pub fn parent(&self, owner: Owner) -> Owner {
        self.lineage(owner).nth(1).map_or(Owner::Unknown, |(class, _)| Owner::Instance(class))
    }

    fn lineage(&self, owner: Owner) -> impl Iterator<Item = (VariableId, &'a TypeDeclaration<'a>)> {
        let as_type =
            |known| if let Known::Type(id, class) = known { Some((id, class)) } else { None };
        let first = match owner {
            Owner::Type(id) | Owner::Instance(id) => self.names.known(id).and_then(as_type),
            _ => None,
        };
        std::iter::successors(first, move |&(id, class)| {
            self.names.parent(id, class).and_then(as_type)
        })
        .take(LONGEST_SEARCH)
    }

    /// A variable's symbol, through any imports that keep its name.
    pub fn symbol_of(&self, mut id: VariableId, found: &Found) -> Option<Symbol> {
        for _ in 0..LONGEST_SEARCH {
            let variable = &self.names[id];
            match variable.declared {
                Declared::Receiver(_) => break,
                Declared::Imported(Origin::Script(script), export) if is_alias(variable) => {
                    id = self.names.export(script, export.text)?;
                }
                Declared::Imported(origin, export) if is_alias(variable) => {
                    return self.find(Owner::Module(origin), export.text, found);
                }
                _ => return found.declared_at(variable.span).cloned(),
            }
        }
        None
    }

    pub fn find(&self, owner: Owner, name: &str, found: &Found) -> Option<Symbol> {
        let declarations = self.declarations.get(name).map_or(&[][..], Vec::as_slice);
        let (_, declared) = match owner {
            Owner::Module(Origin::Script(script)) => {
                return self.symbol_of(self.names.export(script, name)?, found);
            }
            Owner::Module(Origin::Native(&library::NativeModule { members, .. }))
            | Owner::BuiltIn(members) => {
                return library::find(members, name).map(builtin_symbol);
            }
            Owner::Module(_) => return None,
            Owner::Type(_) | Owner::Instance(_) => (self.lineage(owner))
                .find_map(|(class, _)| declarations.iter().find(|(owner, _)| *owner == class))?,
            // If only one type has a member of this name, it is very likely the one.
            Owner::Unknown => declarations.first().filter(|_| declarations.len() == 1)?,
        };
        found.declared_at(*declared).cloned()
    }

    pub fn all(&self, owner: Owner, found: &Found) -> Vec<Symbol> {
        let symbols = |spans: Vec<Span>| {
            spans.into_iter().filter_map(|span| found.declared_at(span).cloned())
        };
        let built_in = |members: &'static [Builtin]| members.iter().map(builtin_symbol);
        let mut all: Vec<_> = match owner {
            Owner::Module(Origin::Script(script)) => {
                let exports = self.names.scripts[script.0].exports.values();
                exports.filter_map(|&id| self.symbol_of(id, found)).collect()
            }
            Owner::Module(Origin::Native(module)) => built_in(module.members).collect(),
            Owner::Module(_) => Vec::new(),
            Owner::BuiltIn(members) => {
                built_in(members).chain(built_in(library::VALUE_MEMBERS)).collect()
            }
            Owner::Type(_) | Owner::Instance(_) => {
                let is_static = matches!(owner, Owner::Type(_));
                let spans = self.lineage(owner).flat_map(|(_, class)| {
                    let items = class.items.filter(|_| is_static).unwrap_or_default().iter();
                    let members =
                        class.members.iter().filter(move |member| member.is_static == is_static);
                    items.map(|item| item.name.span).chain(members.map(|member| member.name.span))
                });
                symbols(spans.collect()).collect()
            }
            Owner::Unknown => symbols(self.declarations.values().map(|all| all[0].1).collect())
                .chain(BUILT_IN_TYPES.into_iter().flat_map(built_in))
                .collect(),
        };
        // An operator is declared as a member, but never follows a dot.
        all.retain(|member| {
            member.name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        });
        all
    }
}

fn member_symbol(owner: &str, member: &Member<'_>, text: &str) -> Symbol {
    let name = member.name.text;
    let (kind, heading) = match member.kind {
        MemberKind::Init(function)
        | MemberKind::Method(function)
        | MemberKind::Operator(function) => {
            (Kind::Method, format!("func {owner}.{}", signature(name, function, text)))
        }
        MemberKind::Stored { is_constant: true, .. } => {
            (Kind::Property, format!("let {owner}.{name}"))
        }
        _ => (Kind::Property, format!("var {owner}.{name}")),
    };
    Symbol::declared(name, member.name.span, kind, heading).in_outline(member.span)
}

pub fn signature(name: &str, function: &Function<'_>, text: &str) -> String {
    let params = function.params.iter().map(|param| {
        &text[param.name.span.to(param.default.map_or(param.name.span, |value| value.span)).range()]
    });
    format!("{name}({})", params.collect::<Vec<_>>().join(", "))
}

pub fn builtin_symbol(builtin: &Builtin) -> Symbol {
    let owner = builtin.import.split('.').nth(1).filter(|owner| *owner != "global");
    let name = owner.into_iter().chain([builtin.name]).collect::<Vec<_>>().join(".");
    let arguments = match builtin.shape {
        Shape::Value | Shape::Constant(_) => {
            return Symbol::built_in(builtin.name, Kind::Property, name);
        }
        Shape::Variadic { required } => format!("{required} or more arguments"),
        Shape::Function { params: 1, required: 1 } => "1 argument".to_owned(),
        Shape::Function { params, required } if params == required => format!("{params} arguments"),
        Shape::Function { params, required } => format!("{required} to {params} arguments"),
    };
    Symbol::built_in(builtin.name, Kind::Function, format!("func {name}: {arguments}"))
}
