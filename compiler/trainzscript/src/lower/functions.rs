//! Whole functions: methods, the stubs that start threads, initializers and static instances.

use railyard_bytecode::{self as code, FuncId, Op, Signature};
use railyard_ir::{Block, FunctionBuilder, Value, Variable};

use super::intrinsics::Intrinsic;
use super::reach::{initializes_with_effects, library_method};
use super::{Function, Lowering};
use crate::check::Origin;
use crate::tree::Modifier;
use crate::typed::{Body, ClassId, Expr, ExprKind, MethodId, Statement, Type};

/// Writes one function.
pub(super) struct Writer<'w, 'l, 'a, 'session, 'files> {
    pub to: &'w mut Lowering<'l, 'a, 'session, 'files>,
    pub f: FunctionBuilder,
    pub me: Value,
    pub body: Body<'a>,
    pub locals: Vec<Variable>,
    pub labels: Vec<Block>,
    /// How many of the first locals are parameters whose strings may be text constants.
    pub borrowed: usize,
}

impl<'l, 'a, 'session, 'files> Lowering<'l, 'a, 'session, 'files> {
    pub(super) fn write(&mut self, function: Function, id: FuncId) {
        match function {
            Function::Method(method) => self.write_method(method, id),
            Function::Initializer(class) => {
                let steps = self.initial_values(class);
                let is_library = !self.model.is_users(self.model[class].origin);
                self.define(id, is_library, |writer| writer.initializer(class, steps));
            }
            Function::Instance(class) => self.define(id, true, |writer| writer.instance(class)),
        }
    }

    pub(super) fn define(
        &mut self,
        id: FuncId,
        is_library: bool,
        write: impl FnOnce(&mut Writer<'_, 'l, 'a, 'session, 'files>),
    ) {
        self.module.declaration_mut(id).is_library = is_library;
        let (f, (body, locals, labels, borrowed)) = (self.module.build(id), Default::default());
        let mut writer = Writer { to: self, f, me: Value::NULL, body, locals, labels, borrowed };
        write(&mut writer);
        let finished = writer.f;
        self.module.define(finished);
    }

    fn write_method(&mut self, method: MethodId, id: FuncId) {
        let is_library = !self.model.is_users(self.model[method].origin);
        let mut body = id;
        if self.model[method].is(Modifier::Thread) {
            let declared = self.module.declaration(id).clone();
            let name = self.module.string_at(declared.name).to_owned();
            body = self.module.declare_function(&name, declared.signature);
            self.define(id, true, |writer| writer.start_thread(body, &writer.params()));
        }
        self.define(body, is_library, |writer| writer.method(method, &writer.params()));
    }

    /// The initial values of `class` and its ancestors, parents first, without needless zeros.
    pub(super) fn initial_values(&mut self, class: ClassId) -> Vec<(Body<'a>, Vec<Statement<'a>>)> {
        let keeps_zeros = initializes_with_effects(self.model, class);
        let (mut order, mut pending) = (Vec::new(), vec![class]);
        while let Some(next) = pending.pop() {
            order.push(self.model.initializer(next));
            pending.extend(self.model[next].parents);
        }
        let needed = |body: Body<'a>| {
            let steps = body.statements.iter().filter(|step| keeps_zeros || !assigns_zero(step));
            (body, steps.cloned().collect::<Vec<_>>())
        };
        order.into_iter().rev().map(needed).filter(|(_, steps)| !steps.is_empty()).collect()
    }
}

fn assigns_zero(step: &Statement) -> bool {
    let Statement::Evaluate(Expr { kind: ExprKind::Assign(_, value), .. }) = step else {
        return false;
    };
    match value.constant() {
        Some(crate::tree::Literal::Float(float)) => float.to_bits() == 0,
        constant => constant == Some(value.ty.zero()),
    }
}

impl<'a> Writer<'_, '_, 'a, '_, '_> {
    pub fn params(&self) -> Vec<Value> {
        let count = self.to.module.declaration(self.f.id()).signature.params.len();
        (0..count).map(|index| self.f.param(index)).collect()
    }

    /// `args` starts with `me`.
    fn method(&mut self, id: MethodId, args: &[Value]) {
        let method = &self.to.model[id];
        let (tree, origin) = (method.tree, method.origin);
        let name = format!("'{}.{}'", self.to.model[method.class].name(), method.name());
        self.me = args[0];
        self.f.set_span(tree.name.span);
        match self.to.model.body(id) {
            Some(body) if body.is_sound => {
                self.borrowed = if self.to.borrows_strings(id) { args.len() - 1 } else { 0 };
                self.begin(body);
                for (index, &arg) in args[1..].iter().enumerate() {
                    self.f.set(self.locals[index], arg);
                }
                self.statements(body.statements);
            }
            Some(_) => self.raise(&format!("{name} does not compile against these game scripts")),
            None if tree.modifiers.has(Modifier::Recorded) => self.record(id, args),
            None if origin == Origin::Library => {
                let result = match Intrinsic::of(self.to.model, id) {
                    Some(intrinsic) => self.intrinsic(intrinsic, &args[1..]),
                    None => self.call_native(id, &args[1..]),
                };
                self.f.ret(result);
            }
            None => {
                self.to.module.declaration_mut(self.f.id()).is_library = true;
                self.call_host(id, &args[1..]);
            }
        }
    }

    fn begin(&mut self, body: Body<'a>) {
        self.body = body;
        self.labels = body.labels.iter().map(|_| self.f.block()).collect();
        self.locals.clear();
        for (index, local) in body.locals.iter().enumerate() {
            let is_borrowed = index < self.borrowed && local.ty == Type::STRING;
            let ty = if is_borrowed { code::Type::Any } else { self.to.ty(local.ty) };
            let name = (!local.name.is_empty()).then(|| self.to.module.string(local.name));
            self.locals.push(self.f.named_variable(ty, name));
        }
    }

    /// `args` starts with the thread's owner.
    pub fn start_thread(&mut self, body: FuncId, args: &[Value]) {
        let id = self.call_library("$Threads", "IdOf", &args[..1]);
        let body = self.f.op(Op::NewClosure(body), &[]);
        self.variadic("Threads.Start", code::Type::Null, &[&[body, id], args].concat());
    }

    fn initializer(&mut self, class: ClassId, steps: Vec<(Body<'a>, Vec<Statement<'a>>)>) {
        let may_block = initializes_with_effects(self.to.model, class);
        self.me = self.f.param(0);
        self.f.set_span(self.to.model[class].tree.name.span);
        if may_block {
            self.native("Threads.ForbidBlocking", &[], code::Type::Null, &[]);
        }
        for (body, statements) in steps {
            if !body.is_sound {
                let name = self.to.model[class].name();
                return self
                    .raise(&format!("'{name}' does not compile against these game scripts"));
            }
            self.begin(body);
            self.statements(&statements);
        }
        if may_block {
            self.native("Threads.AllowBlocking", &[], code::Type::Null, &[]);
        }
    }

    /// The global is set before the initial values run, since they may name the class.
    fn instance(&mut self, class: ClassId) {
        let id = self.to.class(class);
        let global = self.to.module.add_global(self.to.model[class].name(), true);
        let (known, first_use) = (self.f.block(), self.f.block());
        let is_made = self.f.op(Op::HasGlobal(global), &[]);
        self.f.branch(is_made, known, first_use);

        self.f.switch_to(known);
        let instance = self.f.op(Op::GetGlobal(global), &[]);
        let instance = self.f.op(Op::AsObject(id), &[instance]);
        self.f.ret(instance);

        self.f.switch_to(first_use);
        let instance = self.f.op(Op::NewObject(id), &[]);
        self.f.op(Op::InitGlobal(global), &[instance]);
        self.initialize(class, instance);
        self.f.ret(instance);
    }

    pub fn new_instance(&mut self, class: ClassId) -> Value {
        let id = self.to.class(class);
        let instance = self.f.op(Op::NewObject(id), &[]);
        self.initialize(class, instance);
        instance
    }

    fn initialize(&mut self, class: ClassId, instance: Value) {
        let initializer = Function::Initializer(class);
        if self.to.functions.contains_key(&initializer) || !self.to.initial_values(class).is_empty()
        {
            self.call(initializer, &[instance]);
        }
    }

    /// The body of a `$recorded` method.
    fn record(&mut self, method: MethodId, args: &[Value]) {
        let (tracing, done) = (self.f.block(), self.f.block());
        let is_on = self.native("Trace.IsOn", &[], code::Type::Bool, &[]);
        self.f.branch(is_on, tracing, done);

        self.f.switch_to(tracing);
        let (name, params) = (self.to.model[method].name(), self.to.model[method].params);
        let mut shown = vec![self.to.module.text(name.trim_start_matches('$'))];
        for (&arg, ty) in args.iter().zip([Type::OBJECT].iter().chain(params)) {
            let describe =
                ty.is_instance().then(|| self.call_library("$Trace", "Describe", &[arg]));
            shown.push(describe.unwrap_or(arg));
        }
        self.variadic("Trace.Record", code::Type::Null, &shown);

        self.f.enter(done);
        if self.to.model[method].result == Type::STRING {
            let empty = self.new_string(b"");
            self.f.ret(empty);
        }
    }

    pub fn call(&mut self, function: Function, args: &[Value]) -> Value {
        let id = self.to.function(function);
        self.f.op(Op::Call(id), args)
    }

    /// Calls a method, which does not use `me`, of one of the library's static classes.
    pub fn call_library(&mut self, class: &str, name: &str, args: &[Value]) -> Value {
        let method = library_method(self.to.model, class, name);
        self.call(Function::Method(method), &[&[Value::NULL], args].concat())
    }

    pub fn call_native(&mut self, id: MethodId, args: &[Value]) -> Value {
        let method = &self.to.model[id];
        let name = format!("{}.{}", method.library_class.trim_start_matches('$'), method.name());
        let result = self.to.ty(method.result);
        let params = self.to.params(id, true);
        self.native(&name, &params, result, args)
    }

    pub fn native(
        &mut self,
        name: &str,
        params: &[code::Type],
        result: code::Type,
        args: &[Value],
    ) -> Value {
        self.import(name, Signature::new(params, result), args)
    }

    pub fn variadic(&mut self, name: &str, result: code::Type, args: &[Value]) -> Value {
        self.import(name, Signature { variadic: true, ..Signature::new([], result) }, args)
    }

    pub fn import(&mut self, name: &str, signature: Signature, args: &[Value]) -> Value {
        let import = self.to.module.import(&format!("trainz.{name}"), signature);
        self.f.op(Op::CallImport(import), args)
    }

    pub fn raise(&mut self, message: &str) {
        let message = self.to.module.text(message);
        self.native("Core.Refuse", &[code::Type::Any], code::Type::Null, &[message]);
    }
}
