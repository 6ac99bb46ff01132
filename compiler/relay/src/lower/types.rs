//! Classes and enums.

use ahash::{AHashMap, AHashSet, RandomState};
use indexmap::IndexSet;
use railyard_bytecode::{FuncId, GlobalId, Member, MemberKind as Kind, Op, Template, TemplateKind};
use railyard_ir::Value;

use super::Lowerer;
use super::functions::Form;
use crate::check::{Dialect, Known, VariableId, lineage};
use crate::tree::{self, ExprKind, Function, ITEM_FIELDS, Item, MemberKind, TypeDeclaration};

#[derive(Default)]
pub(super) struct TypeTables<'a> {
    statics: AHashMap<VariableId, AHashMap<&'a str, Static<'a>>>,
    /// The fields that the code of each type gives its instances.
    fields: AHashMap<VariableId, AHashSet<&'a str>>,
    /// Those of the type being lowered, so far.
    assigned: IndexSet<&'a str, RandomState>,
    default_init: Option<FuncId>,
}

/// An enum item, or a static member that has storage.
#[derive(Clone, Copy)]
pub(super) struct Static<'a> {
    pub global: GlobalId,
    pub function: Option<&'a Function<'a>>,
}

impl<'a> TypeTables<'a> {
    pub fn note_field(&mut self, name: &'a str) {
        self.assigned.insert(name);
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn type_declaration(&mut self, declaration: &'a TypeDeclaration<'a>) {
        let id = self.variable(declaration.name);
        let parent = declaration.parent.map(|parent| self.type_value(&parent));
        let initializer = self.initializer(id, declaration);
        let template = self.template(id, declaration, initializer);
        let template = self.module.add_template(template);
        let place = declaration.parent.map_or(declaration.name.span, |parent| parent.root.span);
        let class = self.op_at(place, Op::DefineClass(template), parent.as_slice());
        self.declare(id, class);

        for member in declaration.members {
            if let (true, MemberKind::Method(function)) = (member.is_static, member.kind) {
                let code = self.function_id(self.script, member.name.text, function);
                let closure = self.op(Op::NewClosure(code), &[]);
                self.init_static(id, member.name.text, closure);
            }
        }
        // Stored properties may use `name`, `value` and the other items, so they come after all.
        let items = declaration.items.unwrap_or_default();
        self.make_items(id, class, items);
        for (item, initializer) in items.iter().flat_map(|item| Some((item, initializer?))) {
            let global = self.types.statics[&id][item.name.text].global;
            let item = self.op_at(item.name.span, Op::GetGlobal(global), &[]);
            self.op(Op::Call(initializer), &[item]);
        }
        for (name, value) in declaration.stored(true) {
            let value = self.value_or_null(value);
            self.init_static(id, name.text, value);
        }
    }

    fn template(
        &mut self,
        id: VariableId,
        declaration: &'a TypeDeclaration<'a>,
        initializer: Option<FuncId>,
    ) -> Template {
        let is_enum = declaration.is_enum();
        let is_library = self.dialect == Dialect::Library;
        let mut members: Vec<_> = (declaration.members.iter())
            .filter_map(|member| Some((member.name.text, self.member_kind(member)?)))
            .collect();
        let init = match declaration.init() {
            Some(init) => Some(self.member_function(declaration.name.text, init, Form::Init)),
            None => (declaration.parent.is_none() && !is_enum).then(|| self.default_init()),
        };

        let mut fields = std::mem::take(&mut self.types.assigned);
        let computed = members.iter().filter(|(_, kind)| matches!(kind, Kind::Property { .. }));
        let computed: AHashSet<_> = computed.map(|(name, _)| *name).collect();
        fields.retain(|name| !computed.contains(name));
        fields.extend(declaration.stored(false).map(|(name, _)| name.text));
        fields.extend(ITEM_FIELDS.iter().filter(|_| is_enum));
        let constants =
            fields.iter().filter(|name| is_library || is_enum && ITEM_FIELDS.contains(name));
        // Of two members with one name the later counts, and a static may be called `value`.
        members.splice(..0, constants.map(|&name| (name, Kind::Field { constant: true })));
        let statics = self.statics(id, declaration);
        let items = declaration.items.unwrap_or_default().iter().map(|item| item.name.text);
        let stored = declaration.members.iter().filter(|m| m.is_static).map(|m| m.name.text);
        let statics =
            items.chain(stored).filter_map(|name| Some((name, statics.get(name)?.global)));
        members.extend(statics.map(|(name, global)| (name, Kind::Static(global))));

        Template {
            name: self.module.string(declaration.name.text),
            kind: match (is_enum, is_library) {
                (true, _) => TemplateKind::Enum,
                (_, true) => TemplateKind::Builtin,
                _ => TemplateKind::Class,
            },
            members: (members.into_iter())
                .map(|(name, kind)| Member { name: self.member_name(name), kind })
                .collect(),
            init,
            initializer: initializer.filter(|_| !is_enum),
            expected_fields: self.count_new_fields(id, declaration, fields.into_iter().collect()),
        }
    }

    /// Lowers a member's code. Gives nothing for what the template lists in another way.
    fn member_kind(&mut self, member: &tree::Member<'a>) -> Option<Kind> {
        let name = member.name.text;
        match member.kind {
            MemberKind::Init(_) => None,
            MemberKind::Stored { is_constant, .. } => {
                let is_listed = !member.is_static && self.dialect == Dialect::Script;
                is_listed.then_some(Kind::Field { constant: is_constant })
            }
            MemberKind::Method(function) if member.is_static => {
                let code = self.function_id(self.script, name, function);
                self.define_function(code, function, Form::Plain);
                None
            }
            MemberKind::Method(function) | MemberKind::Operator(function) => {
                Some(Kind::Method(self.member_function(name, function, Form::Method)))
            }
            MemberKind::Computed { get, set } => {
                let get = self.member_function(name, get, Form::Getter);
                let set = set.map(|set| self.member_function(name, set, Form::Method));
                Some(match member.is_static {
                    true => Kind::StaticProperty { get, set },
                    false => Kind::Property { get, set },
                })
            }
        }
    }

    fn count_new_fields(
        &mut self,
        id: VariableId,
        declaration: &'a TypeDeclaration<'a>,
        fields: AHashSet<&'a str>,
    ) -> u32 {
        let ancestors =
            lineage((id, declaration), |&(id, child)| match self.names.parent(id, child) {
                Some(Known::Type(id, parent)) => Some((id, parent)),
                _ => None,
            });
        let inherited: Vec<_> =
            ancestors.filter_map(|(id, _)| self.types.fields.get(&id)).collect();
        let count =
            fields.iter().filter(|name| !inherited.iter().any(|all| all.contains(*name))).count();
        self.types.fields.insert(id, fields);
        count as u32
    }

    /// The function that gives an instance its stored properties, if the type declares any.
    fn initializer(&mut self, id: VariableId, declaration: &TypeDeclaration<'a>) -> Option<FuncId> {
        declaration.stored(false).next()?;
        let function = self.declare_code(declaration.name.text, 1);
        self.define(function, |this| {
            let instance = this.frame.code.param(0);
            this.at(declaration.name.span);
            this.declare_self(declaration.initializer_id, instance);
            if declaration.parent.is_some() {
                let class = this.read(id);
                this.op(Op::InitParent, &[class, instance]);
            }
            for (name, value) in declaration.stored(false) {
                let (value, member) = (this.value_or_null(value), this.member_name(name.text));
                this.op_at(name.span, Op::InitMember(member), &[instance, value]);
            }
            this.frame.code.ret(instance);
        });
        Some(function)
    }

    fn default_init(&mut self) -> FuncId {
        let instantiate = |this: &mut Self| this.op(Op::Instantiate, &[this.frame.code.param(0)]);
        let id = self.types.default_init.unwrap_or_else(|| self.glue("init", 1, instantiate));
        *self.types.default_init.insert(id)
    }

    fn make_items(&mut self, id: VariableId, class: Value, items: &[Item<'a>]) {
        let mut next = 0_i32;
        for item in items {
            let value = match item.value.map(|value| value.kind) {
                Some(ExprKind::Text(text)) => self.module.text(text),
                given => {
                    let number =
                        if let Some(ExprKind::Integer(number)) = given { number } else { next };
                    next = number.wrapping_add(1);
                    Value::int(number)
                }
            };
            let instance = self.op_at(item.name.span, Op::Instantiate, &[class]);
            for (field, value) in
                ITEM_FIELDS.into_iter().zip([self.module.text(item.name.text), value])
            {
                let field = self.member_name(field);
                self.op(Op::InitMember(field), &[instance, value]);
            }
            self.init_static(id, item.name.text, instance);
        }
    }

    fn init_static(&mut self, id: VariableId, name: &str, value: Value) {
        self.op(Op::InitGlobal(self.types.statics[&id][name].global), &[value]);
    }

    /// A static that the type itself declares, and that has storage.
    pub(super) fn static_member(
        &mut self,
        id: VariableId,
        declaration: &TypeDeclaration<'a>,
        name: &str,
    ) -> Option<Static<'a>> {
        self.statics(id, declaration).get(name).copied()
    }

    /// The storage of a `static var`.
    pub(super) fn static_variable(
        &mut self,
        id: VariableId,
        declaration: &TypeDeclaration<'a>,
        name: &str,
    ) -> Option<GlobalId> {
        let global = self.static_member(id, declaration, name)?.global;
        (!self.module.globals[global.index()].constant).then_some(global)
    }

    fn statics(
        &mut self,
        id: VariableId,
        declaration: &TypeDeclaration<'a>,
    ) -> &AHashMap<&'a str, Static<'a>> {
        self.types.statics.entry(id).or_insert_with(|| {
            let items =
                declaration.items.unwrap_or_default().iter().map(|item| (item.name, true, None));
            let members = declaration.members.iter().filter(|member| member.is_static);
            let members = members.filter_map(|member| match member.kind {
                MemberKind::Stored { is_constant, .. } => Some((member.name, is_constant, None)),
                MemberKind::Method(function) => Some((member.name, true, Some(function))),
                _ => None,
            });
            let with_storage = |(name, is_constant, function): (tree::Word<'a>, _, _)| {
                let full_name = format!("{}.{}", declaration.name.text, name.text);
                (
                    name.text,
                    Static { global: self.module.add_global(&full_name, is_constant), function },
                )
            };
            items.chain(members).map(with_storage).collect()
        })
    }
}
