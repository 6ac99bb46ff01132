//! Moving a program's indexes to where its tables land in the image.

use railyard_bytecode::{
    BlobId, Class, ClassId, Constant, Element, FuncId, Function, GlobalId, ImportId, MemberKind,
    Op, Operand, Signature, StringId, Template, TemplateId, Type,
};

use super::Image;
use crate::call::Callable;

pub(super) struct Link {
    symbols: Vec<StringId>,
    pub(super) imports: Vec<Callable>,
    pub(super) first_function: u32,
    first_global: u32,
    first_class: u32,
    first_template: u32,
    first_blob: u32,
    first_source: u32,
}

impl Link {
    pub(super) fn new(image: &Image<'_>, symbols: Vec<StringId>) -> Self {
        Self {
            symbols,
            imports: Vec::new(),
            first_function: image.routines.len() as u32,
            first_global: image.globals.len() as u32,
            first_class: image.classes.len() as u32,
            first_template: image.templates.len() as u32,
            first_blob: image.blobs.len() as u32,
            first_source: image.sources.len() as u32,
        }
    }

    pub(super) fn symbol(&self, id: StringId) -> StringId {
        self.symbols[id.index()]
    }

    pub(super) fn func(&self, id: FuncId) -> FuncId {
        FuncId(self.first_function + id.0)
    }

    fn global(&self, GlobalId(id): &mut GlobalId) {
        *id += self.first_global;
    }

    fn class_id(&self, ClassId(id): &mut ClassId) {
        *id += self.first_class;
    }

    fn element(&self, element: &mut Element) {
        if let Element::Object(class) = element {
            self.class_id(class);
        }
    }

    fn ty(&self, ty: &mut Type) {
        match ty {
            Type::Object(class) => self.class_id(class),
            Type::List(element) => self.element(element),
            _ => {}
        }
    }

    pub(super) fn signature(&self, signature: &mut Signature) {
        signature.params.iter_mut().chain([&mut signature.result]).for_each(|ty| self.ty(ty));
    }

    pub(super) fn function(&self, function: &mut Function) {
        function.name = self.symbol(function.name);
        self.signature(&mut function.signature);
        function.captures.iter_mut().chain(&mut function.registers).for_each(|ty| self.ty(ty));
        function.positions.iter_mut().for_each(|position| position.source += self.first_source);
        function.local_names.iter_mut().for_each(|local| local.name = self.symbol(local.name));
        for instr in &mut function.code {
            self.op(&mut instr.op);
            for arg in &mut instr.args {
                if let Operand::Const(Constant::Text(text)) = arg {
                    *text = self.symbol(*text);
                }
            }
        }
    }

    fn op(&self, op: &mut Op) {
        use Op::*;
        match op {
            Cast(ty) => self.ty(ty),
            GetGlobal(id) | SetGlobal(id) | InitGlobal(id) | HasGlobal(id) => self.global(id),
            Call(id) | NewClosure(id) | NewGenerator(id) => *id = self.func(*id),
            CallImport(id) => {
                *op = match self.imports[id.index()] {
                    Callable::Function(function) => Call(function),
                    Callable::Native(native) => CallImport(ImportId(native.0)),
                }
            }
            ImportValue(id) => *id = ImportId(self.imports[id.index()].encode()),
            NewObject(id)
            | GetField(id, _)
            | SetField(id, _)
            | CallMethod(id, _)
            | AsObject(id) => {
                self.class_id(id);
            }
            NewList(it) | ListLength(it) | ListGet(it) | ListSet(it) => self.element(it),
            NewBytes(BlobId(id)) => *id += self.first_blob,
            GetMember(name) | SetMember(name) | InitMember(name) | Invoke(name)
            | InvokeSuper(name) | GetSuper(name) => *name = self.symbol(*name),
            DefineClass(TemplateId(id)) => *id += self.first_template,
            // No wildcard: a new operation with an index must not slip through unmoved.
            Move
            | Jump(_)
            | JumpIf(_)
            | JumpUnless(_)
            | Switch(_)
            | Return
            | Throw
            | Thrown
            | Arith(..)
            | DivideNonZero(_)
            | Negate(_)
            | Sqrt(_)
            | Bits(_)
            | Compare(..)
            | Convert { .. }
            | BoolToInt
            | Not
            | Same
            | Is(_)
            | NewCell
            | GetCell
            | SetCell
            | GetCapture(_)
            | SetCapture(_)
            | CallValue
            | CurrentClosure
            | CheckNotNull
            | BytesLength
            | BytesGet
            | BytesSet
            | DynamicArith(_)
            | DynamicCompare(_)
            | DynamicNegate
            | Concat
            | NewArray
            | NewDict
            | GetIndex
            | SetIndex
            | Iterate
            | Next
            | Instantiate
            | InitParent
            | InstanceOf => {}
        }
    }

    pub(super) fn class(&self, mut class: Class) -> Class {
        class.name = self.symbol(class.name);
        class.parents.iter_mut().for_each(|parent| self.class_id(parent));
        for field in &mut class.fields {
            field.name = self.symbol(field.name);
            self.ty(&mut field.ty);
        }
        for method in &mut class.methods {
            (method.name, method.body) = (self.symbol(method.name), self.func(method.body));
            self.signature(&mut method.signature);
        }
        for replacement in &mut class.overrides {
            self.class_id(&mut replacement.class);
            replacement.body = self.func(replacement.body);
        }
        class
    }

    pub(super) fn template(&self, mut template: Template) -> Template {
        template.name = self.symbol(template.name);
        template.init = template.init.map(|id| self.func(id));
        template.initializer = template.initializer.map(|id| self.func(id));
        for member in &mut template.members {
            member.name = self.symbol(member.name);
            match &mut member.kind {
                MemberKind::Field { .. } => {}
                MemberKind::Method(id) => *id = self.func(*id),
                MemberKind::Static(global) => self.global(global),
                MemberKind::Property { get, set } | MemberKind::StaticProperty { get, set } => {
                    (*get, *set) = (self.func(*get), set.map(|id| self.func(id)));
                }
            }
        }
        template
    }
}
