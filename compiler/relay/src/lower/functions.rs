//! Functions, closures and generators.

use ahash::{AHashMap, RandomState};
use indexmap::IndexSet;
use railyard_bytecode::{FuncId, Op, Type};
use railyard_ir::{FunctionBuilder, Value, Variable};

use super::exits::Enclosing;
use super::{Lowerer, any_signature};
use crate::check::{Dialect, VariableId};
use crate::library::ARROW;
use crate::project::ScriptId;
use crate::tree::{Body, Function, StatementKind};

/// A method of the library whose one parameter is named `ignored` takes up to this many arguments.
const MOST_IGNORED_ARGUMENTS: usize = 16;

/// A function that is being written.
pub(super) struct Frame {
    pub code: FunctionBuilder,
    pub locals: AHashMap<VariableId, Variable>,
    /// In the order of their slots.
    pub captures: IndexSet<VariableId, RandomState>,
    /// The variable that holds this very closure, for a local `func`.
    pub own_name: Option<VariableId>,
    pub uses_itself: bool,
    pub enclosing: Vec<Enclosing>,
    /// What a bare `return` gives: the instance in `init`, and otherwise null.
    pub default_result: Value,
}

impl Frame {
    pub fn new(code: FunctionBuilder) -> Self {
        Self {
            code,
            locals: AHashMap::new(),
            captures: IndexSet::default(),
            own_name: None,
            uses_itself: false,
            enclosing: Vec::new(),
            default_result: Value::NULL,
        }
    }
}

/// How a function is called.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    /// It takes a receiver first, as do the forms below.
    Method,
    Getter,
    Init,
}

impl Form {
    fn receivers(self) -> usize {
        match self {
            Form::Plain => 0,
            Form::Method | Form::Getter | Form::Init => 1,
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn top_level_function(&mut self, id: VariableId, function: &Function) -> FuncId {
        let variable = &self.names[id];
        self.function_id(variable.script, variable.name, function)
    }

    /// The same id each time, for a plain function that calls can name directly.
    pub(super) fn function_id(
        &mut self,
        script: ScriptId,
        name: &str,
        function: &Function,
    ) -> FuncId {
        if let Some(&known) = self.functions.get(&(script, function.id)) {
            return known;
        }
        let id = self.declare_function(name, function, Form::Plain);
        self.functions.insert((script, function.id), id);
        id
    }

    fn declare_function(&mut self, name: &str, function: &Function, form: Form) -> FuncId {
        let receivers = form.receivers();
        let (required, params) = match (function.params, form, self.dialect) {
            ([only], Form::Method, Dialect::Library) if only.name.text == "ignored" => {
                (0, MOST_IGNORED_ARGUMENTS)
            }
            _ => (function.required(), function.params.len()),
        };
        let id = self.declare_code(name, receivers + params);
        self.module.declaration_mut(id).required = (receivers + required) as u32;
        id
    }

    pub(super) fn declare_code(&mut self, name: &str, params: usize) -> FuncId {
        let id = self.module.declare_function(name, any_signature(params));
        self.module.declaration_mut(id).is_library = self.dialect == Dialect::Library;
        id
    }

    /// Defines a function that has no source, and whose errors belong to its caller.
    pub(super) fn glue(
        &mut self,
        name: &str,
        params: usize,
        result: impl FnOnce(&mut Self) -> Value,
    ) -> FuncId {
        let id = self.declare_code(name, params);
        self.module.declaration_mut(id).is_library = true;
        self.define(id, |this| {
            let result = result(this);
            this.frame.code.ret(result);
        });
        id
    }

    /// Writes the code of `id`. Gives the operands that fill its slots, in the present function.
    pub(super) fn define(&mut self, id: FuncId, body: impl FnOnce(&mut Self)) -> Vec<Value> {
        let outer = std::mem::replace(&mut self.frame, Frame::new(self.module.build(id)));
        body(self);
        let mut inner = std::mem::replace(&mut self.frame, outer);
        let mut slots: Vec<_> = inner.captures.iter().map(|&id| self.storage(id)).collect();
        // Only a function with slots is sure to be called through its closure.
        if inner.uses_itself && slots.is_empty() {
            inner.code.add_capture(Type::Any);
            slots.push(Value::NULL);
        }
        self.module.define(inner.code);
        slots
    }

    pub(super) fn member_function(
        &mut self,
        name: &str,
        function: &Function<'a>,
        form: Form,
    ) -> FuncId {
        let id = self.declare_function(name, function, form);
        self.is_in_init = form == Form::Init;
        self.define_function(id, function, form);
        self.is_in_init = false;
        id
    }

    /// For a function that captures nothing.
    pub(super) fn define_function(&mut self, id: FuncId, function: &Function<'a>, form: Form) {
        self.define(id, |this| this.function_code(function, form));
    }

    /// `own_name` is the variable of a local `func`.
    pub(super) fn closure(
        &mut self,
        function: &Function<'a>,
        own_name: Option<VariableId>,
    ) -> Value {
        let name = own_name.map_or(ARROW, |id| self.names[id].name);
        let id = self.declare_function(name, function, Form::Plain);
        let slots = self.define(id, |this| {
            this.frame.own_name = own_name;
            this.function_code(function, Form::Plain);
        });
        self.op_at(function.span, Op::NewClosure(id), &slots)
    }

    /// Calls `op` with the absent value for each argument that is left out.
    pub(super) fn call_padded(&mut self, op: Op, arguments: &[Value], params: usize) -> Value {
        let mut padded = arguments.to_vec();
        padded.resize(params, Value::ABSENT);
        self.op(op, &padded)
    }

    pub(super) fn declare_self(&mut self, function: u32, value: Value) {
        if let Some(&receiver) = self.names.scripts[self.script.0].receivers.get(&function) {
            self.declare(receiver, value);
        }
    }

    fn function_code(&mut self, function: &Function<'a>, form: Form) {
        self.at(function.span);
        if form != Form::Plain {
            let mut receiver = self.frame.code.param(0);
            if form == Form::Init {
                receiver = self.op(Op::Instantiate, &[receiver]);
                self.frame.default_result = receiver;
            }
            self.declare_self(function.id, receiver);
        }
        for (index, param) in function.params.iter().enumerate() {
            let mut value = self.frame.code.param(form.receivers() + index);
            if let Some(default) = param.default {
                let is_absent = self.op(Op::Same, &[value, Value::ABSENT]);
                value = self.choose(is_absent, |this| this.expression(default), |_| value);
            }
            self.declare(self.variable(param.name), value);
        }
        if function.is_generator {
            self.start_generator(function);
        } else {
            self.body(function, form);
        }
    }

    /// The body is a function of its own, which captures the parameters.
    fn start_generator(&mut self, function: &Function<'a>) {
        let starter = self.module.declaration(self.frame.code.id()).clone();
        let name = self.module.string_at(starter.name).to_owned();
        let id = self.module.declare_generator(&name);
        self.module.declaration_mut(id).is_library = starter.is_library;
        let slots = self.define(id, |this| {
            this.at(function.span);
            for param in function.params {
                let id = this.variable(param.name);
                if this.names[id].is_assigned {
                    let stored = this.storage(id);
                    this.add_local(id, stored);
                }
            }
            this.body(function, Form::Plain);
        });
        let generator = self.op_at(function.span, Op::NewGenerator(id), &slots);
        self.frame.code.ret(generator);
    }

    fn body(&mut self, function: &Function<'a>, form: Form) {
        let (statements, result) = match function.body {
            Body::Expression(result) => (&[][..], Some(result)),
            Body::Block(block) => match block.statements.split_last() {
                Some((last, rest))
                    if form == Form::Getter
                        && let StatementKind::Expression(result) = last.kind =>
                {
                    (rest, Some(result))
                }
                _ => (block.statements, None),
            },
        };
        self.statements(statements);
        let result = result.map_or(self.frame.default_result, |result| self.expression(result));
        self.frame.code.ret(result);
    }
}
