//! Top levels, imports, and modules as values.

use ahash::RandomState;
use indexmap::IndexMap;
use railyard_bytecode::{
    GlobalId, Member, MemberKind, Op, Signature, Template, TemplateKind, Type,
};
use railyard_ir::Value;
use railyard_source::FOREIGN_IMPORT;

use super::Lowerer;
use super::chains::Operand;
use crate::check::{Known, VariableId};
use crate::library::{self, JSON, NativeModule, REGEX, SIM};
use crate::project::{Origin, Project, ScriptId};
use crate::tree::{Import, Imported, Name, StatementKind, Word};

/// The modules that are used as values.
pub(super) struct ModuleObjects {
    scripts: IndexMap<ScriptId, GlobalId, RandomState>,
    /// By name and, for `json`, by root. The script is one that imports it.
    natives:
        IndexMap<(&'static str, u32), (GlobalId, &'static NativeModule, ScriptId), RandomState>,
    /// Whether `sim.open` may ask for every top-level name of a module.
    can_be_opened: bool,
}

impl ModuleObjects {
    pub fn new(project: &Project) -> Self {
        let can_be_opened = project.scripts.iter().any(|script| script.imports(&SIM));
        Self { scripts: IndexMap::default(), natives: IndexMap::default(), can_be_opened }
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn top_levels(&mut self) {
        for script in self.project.ids() {
            let id = self.declare_code("<top level>", 0);
            self.top_levels.push(id);
            self.find_ready_imports(script);
        }
        for script in self.project.ids() {
            self.script = script;
            self.define(self.top_levels[script.0], |this| {
                let started = this.module.add_global("<started>", true);
                let [again, first_time] = this.blocks();
                let has_started = this.op(Op::HasGlobal(started), &[]);
                this.frame.code.branch(has_started, again, first_time);
                this.frame.code.switch_to(again);
                this.frame.code.ret(Value::NULL);
                this.frame.code.switch_to(first_time);
                this.op(Op::InitGlobal(started), &[Value::NULL]);
                this.statements(this.project[script].tree.statements);
            });
        }
    }

    pub(super) fn run_top_level(&mut self, script: ScriptId) {
        self.op(Op::Call(self.top_levels[script.0]), &[]);
    }

    /// The imports at the head of a script have their values before any of its code can run,
    /// unless one of them starts a module that leads back here.
    fn find_ready_imports(&mut self, id: ScriptId) {
        let script = &self.project[id];
        for statement in script.tree.statements {
            match statement.declaration().kind {
                StatementKind::Function(..) => {}
                StatementKind::Import(import)
                    if !script.is_imported
                        || matches!(script.origin(import), Origin::Native(_)) =>
                {
                    let variables =
                        import.names().filter_map(|name| self.names.variable_of(id, name));
                    self.always_ready.extend(variables);
                }
                _ => return,
            }
        }
    }

    pub(super) fn import_statement(&mut self, import: &Import<'a>) {
        let origin = self.project[self.script].origin(import);
        if let Origin::Script(script) = origin {
            self.run_top_level(script);
        }
        let module = Operand::Known(Known::Module(origin, self.script));
        match import.binds {
            _ if origin == Origin::Foreign => {
                import.names().for_each(|name| self.import_foreign(name))
            }
            Imported::Module(name) => {
                let id = self.variable(name);
                // Uses in this script go straight to the module, and only ask whether this has run.
                let is_seen_outside =
                    self.names[id].is_exported || self.module_objects.can_be_opened;
                let value = if is_seen_outside { self.materialize(module) } else { Value::NULL };
                self.declare(id, value);
            }
            Imported::Names(names) => {
                for &(export, name) in names {
                    let member = self.member(module, export);
                    let value = self.materialize(member);
                    self.declare(self.variable(name), value);
                }
            }
        }
    }

    fn import_foreign(&mut self, name: Name) {
        let import = self.module.import(FOREIGN_IMPORT, Signature::new([Type::Text], Type::Any));
        let foreign_name = self.module.text(&self.project[self.script].foreign_names[&name.id]);
        let value = self.op_at(name.span, Op::CallImport(import), &[foreign_name]);
        self.declare(self.variable(name), value);
    }

    pub(super) fn module_member(
        &mut self,
        origin: Origin,
        importer: ScriptId,
        member: Word,
    ) -> Option<Operand<'a>> {
        match origin {
            Origin::Script(script) => {
                Some(self.variable_operand(self.names.export(script, member.text)?))
            }
            Origin::Native(module) if *module == REGEX => {
                let message = self.module.text(&library::unknown_regex_member(member.text));
                self.raise(&[message]);
                Some(Operand::Value(Value::NULL))
            }
            Origin::Native(module) => {
                let builtin = library::find(module.members, member.text)?;
                Some(Operand::Known(Known::Builtin(builtin, importer)))
            }
            Origin::Foreign | Origin::Missing => None,
        }
    }

    pub(super) fn module_object(&mut self, origin: Origin, importer: ScriptId) -> Value {
        let global = match origin {
            Origin::Script(script) => *(self.module_objects.scripts.entry(script))
                .or_insert_with(|| self.module.add_global("<module>", true)),
            Origin::Native(module) => {
                let root = if *module == JSON { self.json_root(importer) } else { 0 };
                let entry = self.module_objects.natives.entry((module.name, root));
                entry
                    .or_insert_with(|| (self.module.add_global("<module>", true), module, importer))
                    .0
            }
            Origin::Foreign | Origin::Missing => unreachable!("only a Relay module is known"),
        };
        self.op(Op::GetGlobal(global), &[])
    }

    pub(super) fn define_module_objects(&mut self) {
        for (script, global) in std::mem::take(&mut self.module_objects.scripts) {
            let names = &self.names.scripts[script.0];
            let object = self.script_view(script, &names.exports);
            self.op(Op::InitGlobal(global), &[object]);
            if self.module_objects.can_be_opened {
                let whole = self.script_view(script, &names.top_level);
                self.call_import("relay.sim.registerModule", &[object, whole]);
            }
        }
        for (global, module, importer) in
            std::mem::take(&mut self.module_objects.natives).into_values()
        {
            let members = module.members.iter().map(|builtin| {
                if *module == JSON {
                    return (builtin.name, self.json_loader(importer));
                }
                let storage = self.module.add_global(builtin.name, true);
                let value = self.builtin(builtin, importer);
                self.op(Op::InitGlobal(storage), &[value]);
                (builtin.name, storage)
            });
            let members = members.collect();
            let object = self.define_module(module.name, members);
            self.op(Op::InitGlobal(global), &[object]);
        }
    }

    fn script_view(
        &mut self,
        script: ScriptId,
        names: &IndexMap<&'a str, VariableId, RandomState>,
    ) -> Value {
        let members =
            names.iter().map(|(&name, &variable)| (name, self.global(variable))).collect();
        self.define_module(&self.project[script].name(), members)
    }

    fn define_module(&mut self, name: &str, members: Vec<(&str, GlobalId)>) -> Value {
        let as_member = |(name, global)| Member {
            name: self.module.string(name),
            kind: MemberKind::Static(global),
        };
        let template = Template {
            members: members.into_iter().map(as_member).collect(),
            name: self.module.string(name),
            kind: TemplateKind::Module,
            init: None,
            initializer: None,
            expected_fields: 0,
        };
        let template = self.module.add_template(template);
        self.op(Op::DefineClass(template), &[])
    }
}
