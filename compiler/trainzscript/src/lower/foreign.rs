//! What the other languages of a bundle see of a script: for each class `C`, an open class `C`
//! around an instance of it, and for each public method a function `C.Method` on a shared one.

use ahash::AHashSet;
use railyard_bytecode::Type::{Any, Text};
use railyard_bytecode::{FuncId, Member, MemberKind, Op, Signature, Template, TemplateKind};
use railyard_ir::Value;
use railyard_source::foreign_name;

use super::functions::Writer;
use super::reach::Reach;
use super::{Function, Lowering};
use crate::check::{Model, Origin};
use crate::load::FileId;
use crate::tree::Modifier;
use crate::typed::{ClassId, MethodId, Use};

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
        reach.extend(model, methods.iter().copied().map(Use::Direct).chain([Use::New(class)]));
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
            let on_shared = self.dynamic_function(&full_name, count, |writer, args| {
                let instance = writer.call(Function::Instance(class), &[]);
                writer.call_across(method, instance, args)
            });
            self.export_value(offer.file, &full_name, |writer| {
                writer.f.op(Op::NewClosure(on_shared), &[])
            });
            let on_own = self.dynamic_function(&full_name, count + 1, |writer, args| {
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
        let init = self.dynamic_function(name, 1, |writer, args| {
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
        let global = self.module.add_global(&name, true);
        let getter = self.dynamic_function(&name, 0, |writer, _| {
            let is_made = writer.f.op(Op::HasGlobal(global), &[]);
            writer.return_if(is_made, |writer| writer.f.op(Op::GetGlobal(global), &[]));
            let value = make(writer);
            writer.f.op(Op::InitGlobal(global), &[value]);
            value
        });
        self.module.export(&name, getter);
    }
}

impl Writer<'_, '_, '_, '_, '_> {
    fn call_across(&mut self, method: MethodId, instance: Value, given: &[Value]) -> Value {
        let mut args = vec![instance];
        for (&arg, &param) in given.iter().zip(self.to.model[method].params) {
            let (spelled, ty) =
                (self.to.module.text(&self.to.model.spell(param)), self.to.ty(param));
            let converted = self.native("Foreign.Take", &[Any, Text], Any, &[arg, spelled]);
            args.push(self.f.op(Op::Cast(ty), &[converted]));
        }
        let result = self.call(Function::Method(method), &args);
        self.native("Foreign.Give", &[Any], Any, &[result])
    }
}
