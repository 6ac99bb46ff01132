//! The module `host`: a host's functions and objects, as a small program of their own.
//!
//! An object is an instance of an open class whose methods call natives. So scripts reach it
//! through the same inline caches as any other, and the JIT can call the natives directly.

use railyard_bytecode::{
    FuncId, ImportId, MemberKind, Op, Signature, Template, TemplateKind, Type,
};
use railyard_ir::{FunctionBuilder, Module, Passes, Value};
use railyard_source::{HOST_MODULE, Sources, foreign_name, host_native};
use railyard_vm::{Ctx, FailureKind, Interrupt, Outcome, Value as Raw};

pub(crate) enum Item {
    Function(Callback),
    Object(Vec<(String, Member)>),
}

pub(crate) enum Member {
    Method(Callback),
    Property { get: Callback, set: Option<Callback> },
}

/// A native that has yet to be given its name and its machine.
pub(crate) struct Callback {
    arity: usize,
    install: Box<Install>,
}

type Install = dyn FnOnce(&mut Ctx, &str, String);

impl Callback {
    pub(super) fn new(
        arity: usize,
        run: impl for<'h> Fn(&mut Ctx<'h>, &[Raw<'h>]) -> Outcome<'h> + 'static,
    ) -> Self {
        let install = |ctx: &mut Ctx, name: &str, sig| ctx.install_closure(name, sig, run);
        Self { arity, install: Box::new(install) }
    }
}

pub(crate) fn install(ctx: &mut Ctx, items: Vec<(String, Item)>) -> Result<(), Interrupt> {
    // A later item hides an earlier one of its name.
    for (name, item) in items {
        let mut glue = Glue { ctx, module: Module::default() };
        let path = host_native(&name);
        let getter = match item {
            Item::Function(callback) => {
                let native = glue.native(&path, callback);
                function(&mut glue.module, &name, 0, |f| f.op(Op::ImportValue(native), &[]))
            }
            Item::Object(members) => glue.object(&name, &path, members),
        };
        let module = glue.module;
        load(ctx, module, &foreign_name(HOST_MODULE.as_ref(), &name), getter)?;
    }
    Ok(())
}

struct Glue<'a, 'h> {
    ctx: &'a mut Ctx<'h>,
    module: Module,
}

impl Glue<'_, '_> {
    fn native(&mut self, name: &str, callback: Callback) -> ImportId {
        let signature = any_signature(callback.arity);
        (callback.install)(self.ctx, name, signature.to_string());
        self.module.import(name, signature)
    }

    /// The native has its state already, so the receiver is dropped.
    fn method(&mut self, name: &str, callback: Callback) -> FuncId {
        let arity = callback.arity;
        let native = self.native(name, callback);
        function(&mut self.module, name, 1 + arity, |f| {
            let args: Vec<_> = (1..=arity).map(|index| f.param(index)).collect();
            f.op(Op::CallImport(native), &args)
        })
    }

    /// Gives a function that makes the object at its first call.
    fn object(&mut self, name: &str, path: &str, members: Vec<(String, Member)>) -> FuncId {
        let member = |(name, member): (String, Member)| {
            let path = format!("{path}.{name}");
            let kind = match member {
                Member::Method(method) => MemberKind::Method(self.method(&path, method)),
                Member::Property { get, set } => MemberKind::Property {
                    get: self.method(&path, get),
                    set: set.map(|set| self.method(&format!("{path}="), set)),
                },
            };
            railyard_bytecode::Member { name: self.module.string(&name), kind }
        };
        let template = Template {
            members: members.into_iter().map(member).collect(),
            name: self.module.string(name),
            kind: TemplateKind::Builtin,
            init: None,
            initializer: None,
            expected_fields: 0,
        };
        let (template, object) =
            (self.module.add_template(template), self.module.add_global(name, true));
        function(&mut self.module, name, 0, |f| {
            let (make, made) = (f.block(), f.block());
            let exists = f.op(Op::HasGlobal(object), &[]);
            f.branch(exists, made, make);
            f.switch_to(make);
            let class = f.op(Op::DefineClass(template), &[]);
            let instance = f.op(Op::Instantiate, &[class]);
            f.op(Op::InitGlobal(object), &[instance]);
            f.enter(made);
            f.op(Op::GetGlobal(object), &[])
        })
    }
}

fn any_signature(arity: usize) -> Signature {
    Signature::new(vec![Type::Any; arity], Type::Any)
}

fn function(
    module: &mut Module,
    name: &str,
    arity: usize,
    result: impl FnOnce(&mut FunctionBuilder) -> Value,
) -> FuncId {
    let id = module.declare_function(name, any_signature(arity));
    module.declaration_mut(id).is_library = true;
    let mut builder = module.build(id);
    let value = result(&mut builder);
    builder.ret(value);
    module.define(builder)
}

fn load(ctx: &mut Ctx, mut module: Module, name: &str, export: FuncId) -> Result<(), Interrupt> {
    module.export(name, export);
    let compiled = railyard_ir::compile(module, &Sources::default(), Passes::Off);
    let loaded = compiled.map_err(|refusal| refusal.message).and_then(|program| {
        let program = railyard_bytecode::verify(program).map_err(|cause| cause.to_string())?;
        ctx.load(program).map_err(|cause| cause.to_string())
    });
    loaded.map(drop).map_err(|cause| ctx.halt(FailureKind::Fatal, format!("'{name}': {cause}")))
}
