//! Checked trees to IR.
//!
//! Top-level names are globals, and locals are SSA variables. What is known before anything runs
//! is used at once: a call of a top-level function is direct, and `module.name` and `Enum.item`
//! read their globals. Closures and module objects are made only for what is used as a value.
//!
//! Invariant: checking found no error, so every name is bound and every jump has a target.

mod chains;
mod exits;
mod expressions;
mod functions;
mod json;
mod modules;
mod operators;
mod statements;
mod types;
mod variables;

use ahash::{AHashMap, AHashSet};
use railyard_bytecode::{FuncId, GlobalId, ImportId, Op, Program, Signature, StringId, Type};
use railyard_ir::{Module, Value};
use railyard_source::{Session, Span, foreign_name};

use self::functions::Frame;
use self::json::JsonFiles;
use self::modules::ModuleObjects;
use self::types::TypeTables;
use crate::check::{Declared, Dialect, Known, Names, VariableId};
use crate::library::{LIBRARY, UNLOAD_EXPORT};
use crate::project::{Project, ScriptId};

/// With `has_entry`, the project's first root is the entry. The session's offered files are its
/// last roots.
pub(crate) fn lower<'a>(
    session: &mut Session,
    project: &Project<'a>,
    names: &Names<'a>,
    dialect: Dialect,
    has_entry: bool,
) -> Module {
    let mut module = Module::default();
    let main = module.declare_function(Program::ENTRY, any_signature(0));
    module.declaration_mut(main).is_library = true;
    module.export(Program::ENTRY, main);
    let entry = project.roots.first().copied().filter(|_| has_entry);
    let offered = &project.roots[project.roots.len() - session.offered.len()..];
    let mut lowerer = Lowerer {
        frame: Frame::new(module.build(main)),
        module,
        project,
        names,
        dialect,
        has_coroutines: names.uses_global("Coroutine"),
        is_in_init: false,
        script: ScriptId(0),
        top_levels: Vec::new(),
        globals: vec![None; names.variables.len()],
        functions: AHashMap::new(),
        closures: Vec::new(),
        in_registers: AHashSet::new(),
        always_ready: AHashSet::new(),
        module_objects: ModuleObjects::new(project),
        types: TypeTables::default(),
        json: JsonFiles::default(),
    };
    if let Some(entry) = entry.filter(|&id| !project[id].is_imported) {
        lowerer.keep_in_registers(entry);
    }
    lowerer.top_levels();
    offered.iter().for_each(|&script| lowerer.offer(script));
    match dialect {
        Dialect::Script => lowerer.finish_program(entry),
        Dialect::Library => lowerer.finish_library(),
    }
    lowerer.embed_json(session);
    lowerer.module.define(lowerer.frame.code);
    lowerer.module
}

struct Lowerer<'a, 'l> {
    module: Module,
    project: &'l Project<'a>,
    names: &'l Names<'a>,
    dialect: Dialect,
    has_coroutines: bool,
    /// Whether this is the text of an `init`, its closures included.
    is_in_init: bool,
    /// The script being lowered.
    script: ScriptId,
    /// The function being written. At rest it is `main`.
    frame: Frame,
    /// For each script, the function that runs its top level once.
    top_levels: Vec<FuncId>,
    /// By variable, once it is needed.
    globals: Vec<Option<GlobalId>>,
    /// By script and tree id, for functions that can be called before they are lowered.
    functions: AHashMap<(ScriptId, u32), FuncId>,
    /// The top-level functions that are used as values. `main` makes their closures first of all.
    closures: Vec<(GlobalId, FuncId)>,
    /// Top-level variables that only top-level code can see.
    in_registers: AHashSet<VariableId>,
    /// Imports that no code can reach before they have their values.
    always_ready: AHashSet<VariableId>,
    module_objects: ModuleObjects,
    types: TypeTables<'a>,
    json: JsonFiles<'a>,
}

impl Lowerer<'_, '_> {
    fn finish_program(&mut self, entry: Option<ScriptId>) {
        self.module.require_library(LIBRARY);
        self.prologue();
        let Some(entry) = entry else { return };
        self.run_top_level(entry);
        self.call_hook(entry, "onWorldLoad");
        let unload = self.glue(UNLOAD_EXPORT, 0, |this| this.call_hook(entry, "onWorldUnload"));
        self.module.export(UNLOAD_EXPORT, unload);
    }

    fn finish_library(&mut self) {
        for &script in &self.project.roots {
            let group = self.project[script].name();
            for (name, &variable) in &self.names.scripts[script.0].exports {
                let function = match self.names.known(variable) {
                    Some(Known::Function(id, function)) => self.top_level_function(id, function),
                    _ => self.glue(name, 0, |this| this.read(variable)),
                };
                self.module.export(&format!("relay.{group}.{name}"), function);
            }
        }
        self.prologue();
        self.project.roots.iter().for_each(|&script| self.run_top_level(script));
    }

    /// Lets scripts in other languages reach the exports of `script`.
    fn offer(&mut self, script: ScriptId) {
        for (name, &variable) in &self.names.scripts[script.0].exports {
            let getter = self.glue(name, 0, |this| {
                this.run_top_level(script);
                this.read(variable)
            });
            self.module.export(&foreign_name(&self.project[script].path, name), getter);
        }
    }

    /// Makes what must exist before any script runs. All else has been lowered by now.
    fn prologue(&mut self) {
        self.define_module_objects();
        for (global, function) in std::mem::take(&mut self.closures) {
            let closure = self.op(Op::NewClosure(function), &[]);
            self.op(Op::InitGlobal(global), &[closure]);
        }
    }

    /// Passes null, unless the hook leaves its parameter out.
    fn call_hook(&mut self, script: ScriptId, name: &str) -> Value {
        let Some(&hook) = self.names.scripts[script.0].top_level.get(name) else {
            return Value::NULL;
        };
        let Declared::Function(function) = self.names[hook].declared else { return Value::NULL };
        let id = self.top_level_function(hook, function);
        let arguments = &[Value::NULL][..function.params.len().min(1)];
        let span = self.names[hook].span;
        self.at(span);
        if function.required() <= 1 {
            return self.call_padded(Op::Call(id), arguments, function.params.len());
        }
        // The call must fail. Glue has no lines, so it is made from a function that has the hook's.
        let caller = self.declare_code(name, 0);
        self.define(caller, |this| {
            let closure = this.op_at(span, Op::NewClosure(id), &[]);
            this.op(Op::CallValue, &[closure, Value::NULL]);
        });
        self.op(Op::Call(caller), &[])
    }

    fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        self.frame.code.op(op, operands)
    }

    fn op_at(&mut self, span: Span, op: Op, operands: &[Value]) -> Value {
        self.at(span);
        self.op(op, operands)
    }

    fn at(&mut self, span: Span) {
        self.frame.code.set_span(span);
    }

    fn import(&mut self, name: &str, params: usize) -> ImportId {
        self.module.import(name, any_signature(params))
    }

    fn call_import(&mut self, name: &str, arguments: &[Value]) -> Value {
        let import = self.import(name, arguments.len());
        self.op(Op::CallImport(import), arguments)
    }

    fn member_name(&mut self, name: &str) -> StringId {
        match name.strip_prefix('_').filter(|_| self.dialect == Dialect::Library) {
            Some(private) => self.module.string(&format!("#{private}")),
            None => self.module.string(name),
        }
    }

    /// Raises an error whose message is `parts`, joined.
    fn raise(&mut self, parts: &[Value]) {
        let message = self.op(Op::Concat, parts);
        self.frame.code.throw(message);
    }
}

fn any_signature(params: usize) -> Signature {
    Signature::new(vec![Type::Any; params], Type::Any)
}
