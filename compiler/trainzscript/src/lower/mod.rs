//! Typed bodies to IR.
//!
//! Classes, fields and functions enter the module when code first refers to them, so a program
//! holds only what it can use.

mod entry;
mod expressions;
mod foreign;
mod functions;
mod intrinsics;
mod reach;
mod statements;

use ahash::AHashMap;
use railyard_bytecode::{self as code, Element, FaultKind, FuncId, Signature};
use railyard_ir::Module;

use self::entry::Entry;
use self::intrinsics::Intrinsic;
pub(crate) use self::intrinsics::scripted_classes;
use self::reach::Reach;
use crate::check::{Model, Origin};
use crate::load::FileId;
use crate::typed::{Base, ClassId, FieldId, MethodId, Type, Use};

const FAULT_LABELS: [(FaultKind, &str); 4] = [
    (FaultKind::NullReference, "ER_NullReference"),
    (FaultKind::OutOfBounds, "ER_ArrayOutOfBounds"),
    (FaultKind::DivideByZero, "ER_DivideByZero"),
    (FaultKind::StackOverflow, "ER_StackOverflow"),
];

pub(crate) fn lower(
    model: &mut Model,
    entry: Option<FileId>,
    offered: &[FileId],
) -> Option<Module> {
    let mut reach = Reach::default();
    let offers = foreign::offers(model, offered, &mut reach);
    let kept = if model.session.keeps_unreached { users_methods(model) } else { Vec::new() };
    reach.extend(model, kept.iter().copied().map(Use::Direct));
    let entry = Entry::plan(model, entry, &mut reach)?;
    let (module, classes, fields, slots, functions, pending) = Default::default();
    let mut lowering = Lowering {
        model,
        reach,
        module,
        classes,
        fields,
        slots,
        functions,
        pending,
        wait_sites: 0,
    };
    lowering.write_entry(&entry);
    offers.iter().for_each(|offer| lowering.write_offer(offer));
    kept.into_iter().for_each(|method| _ = lowering.function(Function::Method(method)));
    while let Some((function, id)) = lowering.pending.pop() {
        lowering.write(function, id);
    }
    Some(lowering.finish())
}

fn users_methods(model: &mut Model) -> Vec<MethodId> {
    let all = (0..model.methods.len() as u32).map(MethodId);
    all.filter(|&id| model.is_users(model[id].origin) && model.body(id).is_some()).collect()
}

struct Lowering<'l, 'a, 'session, 'files> {
    model: &'l mut Model<'a, 'session, 'files>,
    reach: Reach,
    module: Module,
    classes: AHashMap<ClassId, code::ClassId>,
    fields: AHashMap<FieldId, u32>,
    slots: AHashMap<MethodId, u32>,
    functions: AHashMap<Function, FuncId>,
    /// Declared, but not yet written.
    pending: Vec<(Function, FuncId)>,
    wait_sites: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Function {
    Method(MethodId),
    /// Gives a new instance its initial values.
    Initializer(ClassId),
    /// Gives the instance of a static class, or the one that other languages share.
    Instance(ClassId),
}

impl Lowering<'_, '_, '_, '_> {
    fn finish(mut self) -> Module {
        self.module.require_library("trainzscript");
        self.module.fault_labels = FAULT_LABELS.map(|(kind, label)| (kind, label.into())).into();
        for (number, asset) in self.model.project.assets.iter().enumerate() {
            if number > 0 || !asset.text.is_empty() {
                self.module.add_resource(&format!("trainz/asset/{number}"), asset.text.to_vec());
            }
        }
        self.module
    }

    fn ty(&mut self, ty: Type) -> code::Type {
        match ty {
            Type::VOID | Type::NULL => code::Type::Null,
            _ if ty.is_array => code::Type::List(self.element(ty)),
            _ => self.element(ty).into(),
        }
    }

    fn element(&mut self, ty: Type) -> Element {
        match ty.base {
            Base::Bool => Element::Bool,
            Base::Int => Element::Int,
            Base::Float => Element::Single,
            Base::String => Element::Bytes,
            Base::Class(class) => Element::Object(self.class(class)),
            Base::Object | Base::Unknown | Base::Void | Base::Null => Element::Any,
        }
    }

    fn class(&mut self, class: ClassId) -> code::ClassId {
        if let Some(&known) = self.classes.get(&class) {
            return known;
        }
        self.model.lineage(class);
        let parents = self.model[class].parents.iter().map(|&parent| self.class(parent)).collect();
        let name = self.module.string(self.model[class].name());
        let (fields, methods, overrides) = Default::default();
        let id = self.module.add_class(code::Class { name, parents, fields, methods, overrides });
        self.classes.insert(class, id);
        id
    }

    fn field(&mut self, field: FieldId) -> (code::ClassId, u32) {
        let class = self.class(self.model[field].class);
        if let Some(&index) = self.fields.get(&field) {
            return (class, index);
        }
        let name = self.module.string(self.model[field].name.text);
        let ty = self.ty(self.model[field].ty);
        let fields = &mut self.module.classes[class.index()].fields;
        let index = fields.len() as u32;
        fields.push(code::Field { name, ty });
        self.fields.insert(field, index);
        (class, index)
    }

    /// Makes `method` virtual, with an override in each class of instance that runs another body.
    fn slot(&mut self, method: MethodId) -> (code::ClassId, u32) {
        let owner = self.model[method].class;
        let class = self.class(owner);
        if let Some(&index) = self.slots.get(&method) {
            return (class, index);
        }
        let name = self.module.string(self.model[method].name());
        let (signature, body) = (self.signature(method), self.function(Function::Method(method)));
        let methods = &mut self.module.classes[class.index()].methods;
        let index = methods.len() as u32;
        methods.push(code::Method { name, signature, body });
        self.slots.insert(method, index);
        for actual in self.reach.instances_of(owner).to_vec() {
            let target = self.model.dispatch(actual, method);
            // Any other body is one that no call on this class can reach.
            if target != method && self.reach.dispatched.contains(&target) {
                let (actual, body) = (self.class(actual), self.function(Function::Method(target)));
                let overrides = &mut self.module.classes[actual.index()].overrides;
                overrides.push(code::Override { class, method: index, body });
            }
        }
        (class, index)
    }

    fn function(&mut self, function: Function) -> FuncId {
        if let Some(&known) = self.functions.get(&function) {
            return known;
        }
        let (class, member, signature) = match function {
            Function::Method(method) => {
                (self.model[method].class, self.model[method].name(), self.signature(method))
            }
            Function::Initializer(class) => {
                let instance = self.ty(Type::instance(class));
                (class, "new", Signature::new([instance], code::Type::Null))
            }
            Function::Instance(class) => {
                (class, "instance", Signature::new([], self.ty(Type::instance(class))))
            }
        };
        let name = format!("{}.{member}", self.model[class].name());
        let id = self.module.declare_function(&name, signature);
        self.functions.insert(function, id);
        self.pending.push((function, id));
        id
    }

    fn signature(&mut self, method: MethodId) -> Signature {
        let mut params = vec![self.ty(Type::instance(self.model[method].class))];
        params.extend(self.params(method, self.borrows_strings(method)));
        Signature::new(params, self.ty(self.model[method].result))
    }

    fn params(&mut self, method: MethodId, borrows_strings: bool) -> Vec<code::Type> {
        let params = self.model[method].params;
        let param = |&ty| match ty {
            Type::STRING if borrows_strings => code::Type::Any,
            _ => self.ty(ty),
        };
        params.iter().map(param).collect()
    }

    /// The library never keeps a string that it is given, so it takes a literal as a text
    /// constant, which costs no allocation. A virtual method must keep the common signature.
    fn borrows_strings(&self, method: MethodId) -> bool {
        self.model[method].origin == Origin::Library && !self.reach.dispatched.contains(&method)
    }

    /// Whether a call of `method` is a call of an import, or an operation.
    fn is_native(&self, method: MethodId) -> bool {
        let is_generated = Intrinsic::of(self.model, method).is_some_and(Intrinsic::is_generated);
        self.model[method].origin == Origin::Library
            && self.model[method].tree.modifiers.has(crate::tree::Modifier::Native)
            && !is_generated
    }
}
