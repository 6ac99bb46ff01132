//! Calls that cross to or from another language.
//!
//! The other languages of a bundle see, for each class `C`, an open class `C` around an instance
//! of it, and for each public method a function `C.Method` on a shared one. A `native` method that
//! the library lacks is the embedding host's.

use ahash::AHashSet;
use railyard_bytecode::Type::{Any, Int, Null, Text};
use railyard_bytecode::{FuncId, Member, MemberKind, Op, Signature, Template, TemplateKind};
use railyard_ir::Value;
use railyard_source::{foreign_name, host_native};

use super::functions::Writer;
use super::reach::{Reach, library_method};
use super::{Function, Lowering};
use crate::check::{Model, Origin};
use crate::load::FileId;
use crate::tree::Modifier;
use crate::typed::{ClassId, MethodId, Type, Use};

/// The field of the open class that holds the instance. No script can spell it.
const INSTANCE: &str = "the instance";

pub(super) struct Offer {
    file: FileId,
    class: ClassId,
    /// The scripts' own public methods. Of overloads, the first declared.
    methods: Vec<MethodId>,
}

pub(super) fn offers(model: &mut Model, files: &[FileId], reach: &mut Reach) -> Vec<Offer> {
    let mut offers = Vec::new();
    for class in (0..model.classes.len() as u32).map(ClassId) {
        let Some(&file) = files.iter().find(|&&file| model[class].origin == Origin::File(file))
        else {
            continue;
        };
        let mut names = AHashSet::new();
        let methods: Vec<_> = (model.complete(class).iter())
            .flat_map(|&ancestor| model[ancestor].methods.iter().copied())
            .filter(|&id| model.is_users(model[id].origin) && model[id].is(Modifier::Public))
            .filter(|&id| names.insert(model[id].name()))
            .collect();
        let methods: Vec<_> = methods.into_iter().map(|id| model.dispatch(class, id)).collect();
        let called = methods.iter().copied().chain([library_method(model, "$Threads", "IdOf")]);
        reach.extend(model, called.map(Use::Direct).chain([Use::New(class)]));
        offers.push(Offer { file, class, methods });
    }
    offers
}

impl<'l, 'a, 'session, 'files> Lowering<'l, 'a, 'session, 'files> {
    pub(super) fn write_offer(&mut self, offer: &Offer) {
        let (class, name) = (offer.class, self.model[offer.class].name());
        let mut members = Vec::new();
        for &method in &offer.methods {
            let (member, count) = (self.model[method].name(), self.model[method].params.len());
            let full_name = format!("{name}.{member}");
            let on_shared = self.visit(&full_name, count, |writer, args| {
                let instance = writer.call(Function::Instance(class), &[]);
                writer.call_across(method, instance, args)
            });
            self.export_value(offer.file, &full_name, |writer| {
                writer.f.op(Op::NewClosure(on_shared), &[])
            });
            let on_own = self.visit(&full_name, count + 1, |writer, args| {
                let (field, id) = (writer.to.module.string(INSTANCE), writer.to.class(class));
                let held = writer.f.op(Op::GetMember(field), &args[..1]);
                let instance = writer.f.op(Op::AsObject(id), &[held]);
                writer.call_across(method, instance, &args[1..])
            });
            members.push(Member {
                name: self.module.string(member),
                kind: MemberKind::Method(on_own),
            });
        }
        let init = self.visit(name, 1, |writer, args| {
            let (wrapper, instance) =
                (writer.f.op(Op::Instantiate, args), writer.instance_of(class));
            let field = writer.to.module.string(INSTANCE);
            writer.f.op(Op::InitMember(field), &[wrapper, instance]);
            wrapper
        });
        let template = Template {
            name: self.module.string(name),
            kind: TemplateKind::Class,
            members,
            init: Some(init),
            initializer: None,
            expected_fields: 1,
        };
        let template = self.module.add_template(template);
        self.export_value(offer.file, name, |writer| writer.f.op(Op::DefineClass(template), &[]));
    }

    /// A function that runs script code on another language's fiber, and tidies up however it ends.
    fn visit(
        &mut self,
        name: &str,
        params: usize,
        result: impl FnOnce(&mut Writer<'_, 'l, 'a, 'session, 'files>, &[Value]) -> Value,
    ) -> FuncId {
        self.dynamic_function(name, params, |writer, args| {
            let failed = writer.f.block();
            writer.f.set_handler(Some(failed));
            let result = result(writer, args);
            writer.f.set_handler(None);
            let ended = writer.f.block();
            writer.f.jump(ended);

            writer.f.switch_to(failed);
            let error = writer.f.error_record(failed);
            writer.native("Threads.EndVisit", &[], Null, &[]);
            writer.f.throw(error);

            writer.f.switch_to(ended);
            writer.native("Threads.EndVisit", &[], Null, &[]);
            result
        })
    }

    fn dynamic_function(
        &mut self,
        name: &str,
        params: usize,
        result: impl FnOnce(&mut Writer<'_, 'l, 'a, 'session, 'files>, &[Value]) -> Value,
    ) -> FuncId {
        let id = self.module.declare_function(name, Signature::new(vec![Any; params], Any));
        self.define(id, true, |writer| {
            let result = result(writer, &writer.params());
            writer.f.ret(result);
        });
        id
    }

    /// Exports a function that gives the same value each time.
    fn export_value(
        &mut self,
        file: FileId,
        member: &str,
        make: impl FnOnce(&mut Writer) -> Value,
    ) {
        let name = foreign_name(&self.model.project.files[file.0].path, member);
        let getter = self.dynamic_function(&name, 0, |writer, _| writer.once(&name, make));
        self.module.export(&name, getter);
    }
}

impl Writer<'_, '_, '_, '_, '_> {
    fn call_across(&mut self, method: MethodId, instance: Value, given: &[Value]) -> Value {
        let mut args = vec![instance];
        for (&arg, &param) in given.iter().zip(self.to.model[method].params) {
            args.push(self.take(arg, param));
        }
        let id = self.call_library("$Threads", "IdOf", &[instance]);
        self.native("Threads.Visit", &[Any, Int], Null, &[instance, id]);
        let result = self.call(Function::Method(method), &args);
        self.native("Foreign.Give", &[Any], Any, &[result])
    }

    /// The body of a `native` method: a member of the host's object that is named after the
    /// class, or else a function of the host's.
    pub(super) fn call_host(&mut self, id: MethodId, args: &[Value]) {
        let method = &self.to.model[id];
        let (member, result) = (method.name(), method.result);
        let name = format!("{}.{member}", self.to.model[method.class].name());
        let setter = (args.len() == 1).then(|| host_native(&format!("{name}=")));
        let candidates = setter.into_iter().chain([&name, member].map(host_native));
        let names = [name.clone()].into_iter().chain(candidates);
        let names: Vec<_> = names.map(|name| self.to.module.text(&name)).collect();

        let variadic = |params: &[_]| Signature { variadic: true, ..Signature::new(params, Any) };
        let body = self.once(&name, |it| it.import("Foreign.FindBody", variadic(&[Text]), &names));
        let args = [&[names[0], body], args].concat();
        let given = self.import("Foreign.CallBody", variadic(&[Text, Any]), &args);
        let result = if result == Type::VOID { Value::NULL } else { self.take(given, result) };
        self.f.ret(result);
    }

    fn take(&mut self, value: Value, ty: Type) -> Value {
        let (spelled, ty) = (self.to.module.text(&self.to.model.spell(ty)), self.to.ty(ty));
        let converted = self.native("Foreign.Take", &[Any, Text], Any, &[value, spelled]);
        self.f.op(Op::Cast(ty), &[converted])
    }

    /// What `make` gave when this code first ran.
    fn once(&mut self, name: &str, make: impl FnOnce(&mut Writer) -> Value) -> Value {
        let global = self.to.module.add_global(name, true);
        let (first_use, made) = (self.f.block(), self.f.block());
        let is_made = self.f.op(Op::HasGlobal(global), &[]);
        self.f.branch(is_made, made, first_use);
        self.f.switch_to(first_use);
        let value = make(self);
        self.f.op(Op::InitGlobal(global), &[value]);
        self.f.enter(made);
        self.f.op(Op::GetGlobal(global), &[])
    }
}
