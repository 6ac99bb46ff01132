//! Declared classes: where their fields lie, and which body a virtual call reaches.
//!
//! An object holds each parent's fields, from the left, and then its class's own. A reference
//! always points at the start. So a class that is only ever a first parent has its fields at one
//! place in every descendant, and the others are found through the object's shape.

use railyard_bytecode::{Class, ClassId, Element, FaultKind, FuncId, Type};

use crate::heap::{Kind, Object};
use crate::shape::{Shape, ShapeId};
use crate::{Ctx, Interrupt, Outcome, Value, ValueKind};

pub(crate) struct Layout<'h> {
    pub(crate) class: Class,
    pub(crate) shape: ShapeId,
    /// The class and then its ancestors, depth first, each with the slot of its first own field.
    bases: Vec<(ClassId, u32)>,
    /// That slot for this class, if it is the same in every descendant.
    pub(crate) fixed_base: Option<u32>,
    pub(crate) zeros: Box<[Value<'h>]>,
}

/// A declared class, for natives that make or inspect instances. It belongs to one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredClass(pub(crate) ClassId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaredField(ClassId, u32);

impl DeclaredClass {
    /// The element type of a list of these.
    pub fn element(self) -> Element {
        Element::Object(self.0)
    }
}

impl<'h> Ctx<'h> {
    pub(crate) fn declare_class(&mut self, class: Class) {
        let classes = &mut self.image.classes;
        let id = ClassId(classes.len() as u32);
        let (mut bases, mut zeros) = (vec![(id, 0)], Vec::new());
        for parent in &class.parents {
            let (parent, start) = (&classes[parent.index()], zeros.len() as u32);
            bases.extend(parent.bases.iter().map(|&(ancestor, base)| (ancestor, start + base)));
            zeros.extend(&parent.zeros);
        }
        for &(ancestor, base) in &bases[1..] {
            classes[ancestor.index()].fixed_base.take_if(|fixed| *fixed != base);
        }
        bases[0].1 = zeros.len() as u32;
        zeros.extend(class.fields.iter().map(|field| Value::zero_of(field.ty)));
        let (shape, fixed_base) = (self.shapes.add(Shape::Object(id)), Some(bases[0].1));
        classes.push(Layout { class, shape, bases, fixed_base, zeros: zeros.into() });
    }

    /// The slot of the first field of `class` in objects of `shape`, if they descend from it.
    #[inline]
    pub(crate) fn base_of(&self, shape: ShapeId, class: ClassId) -> Option<u32> {
        let Shape::Object(actual) = self.shapes[shape] else { return None };
        let bases = &self.image.classes[actual.index()].bases;
        bases.iter().find(|(ancestor, _)| *ancestor == class).map(|&(_, base)| base)
    }

    /// The body that method `method` of `class` has in objects of `shape`, which descend from it.
    pub(crate) fn method_body(&self, shape: ShapeId, class: ClassId, method: u32) -> FuncId {
        let Shape::Object(actual) = self.shapes[shape] else {
            unreachable!("the verifier typed it")
        };
        let classes = &self.image.classes;
        (classes[actual.index()].bases.iter())
            .flat_map(|(ancestor, _)| &classes[ancestor.index()].class.overrides)
            .find(|found| (found.class, found.method) == (class, method))
            .map_or(classes[class.index()].class.methods[method as usize].body, |found| found.body)
    }

    /// Whether a register of type `ty` may hold `value`.
    #[inline(always)]
    pub fn has_type(&self, value: Value<'h>, ty: Type) -> bool {
        match ty {
            Type::Any => true,
            Type::Int => value.as_int().is_some(),
            Type::Bool => value.as_bool().is_some(),
            Type::Long => value.as_long().is_some(),
            Type::Single => value.as_single().is_some(),
            Type::Float => value.as_float().is_some(),
            Type::Text => value.shape() == ShapeId::TEXT,
            Type::Cell => value.shape() == ShapeId::CELL,
            Type::Null => value.is_null(),
            Type::Bytes => value.is_null() || value.shape() == ShapeId::BYTES,
            Type::Object(_) | Type::List(_) => value.is_null() || self.has_shape_for(value, ty),
        }
    }

    #[inline(never)]
    fn has_shape_for(&self, value: Value<'h>, ty: Type) -> bool {
        match ty {
            Type::Object(class) => self.base_of(value.shape(), class).is_some(),
            _ => matches!(self.shapes[value.shape()], Shape::List(it) if ty == Type::List(it)),
        }
    }

    pub fn class_of(&self, object: Value<'h>) -> Option<DeclaredClass> {
        match self.shapes[object.shape()] {
            Shape::Object(class) => Some(DeclaredClass(class)),
            _ => None,
        }
    }

    pub fn class_name(&self, class: DeclaredClass) -> &str {
        self.image.name(self.image.classes[class.0.index()].class.name)
    }

    /// The class and then its ancestors, depth first from the left.
    pub fn ancestry(&self, class: DeclaredClass) -> impl Iterator<Item = DeclaredClass> {
        self.image.classes[class.0.index()]
            .bases
            .iter()
            .map(|&(ancestor, _)| DeclaredClass(ancestor))
    }

    /// Whether `value` is of `class` or a descendant. Null is not.
    pub fn is_instance(&self, value: Value<'h>, class: DeclaredClass) -> bool {
        self.base_of(value.shape(), class.0).is_some()
    }

    /// The first field of this name in the ancestry of `class`.
    pub fn find_field(&self, class: DeclaredClass, name: &str) -> Option<DeclaredField> {
        let symbol = self.image.find_symbol(name)?;
        self.ancestry(class).find_map(|DeclaredClass(owner)| {
            let fields = &self.image.classes[owner.index()].class.fields;
            Some(DeclaredField(owner, fields.iter().position(|it| it.name == symbol)? as u32))
        })
    }

    /// An instance with every field at zero.
    pub fn new_object(&mut self, class: DeclaredClass) -> Outcome<'h> {
        let layout = &self.image.classes[class.0.index()];
        Ok(self.heap.object_of(Kind::Object, layout.shape, &layout.zeros)?.value())
    }

    #[inline]
    pub fn set_field(
        &mut self,
        object: Value<'h>,
        field: DeclaredField,
        value: Value<'h>,
    ) -> Result<(), Interrupt> {
        let (object, slot) = self.locate_field(object, field.0, field.1)?;
        self.expect_type(
            value,
            self.image.classes[field.0.index()].class.fields[field.1 as usize].ty,
        )?;
        self.heap.set(object, slot, value);
        Ok(())
    }

    #[inline]
    pub(crate) fn locate_field(
        &mut self,
        object: Value<'h>,
        class: ClassId,
        index: u32,
    ) -> Result<(Object<'h>, usize), Interrupt> {
        match object.as_object().zip(self.base_of(object.shape(), class)) {
            Some((object, base)) => Ok((object, (base + index) as usize)),
            None if object.is_null() => {
                let name = self.image.classes[class.index()].class.fields[index as usize].name;
                Err(self.null_reference(&format!("the field '{}'", self.image.name(name))))
            }
            None => Err(self.wrong_type(object, Type::Object(class))),
        }
    }

    #[cold]
    pub(crate) fn null_reference(&mut self, wanted: &str) -> Interrupt {
        self.fault(FaultKind::NullReference, format!("Cannot use {wanted} of null"))
    }

    /// Faults unless `value` has type `ty`.
    #[inline]
    pub fn expect_type(&mut self, value: Value<'h>, ty: Type) -> Outcome<'h> {
        if self.has_type(value, ty) { Ok(value) } else { Err(self.wrong_type(value, ty)) }
    }

    #[cold]
    pub fn wrong_type(&mut self, value: Value<'h>, ty: Type) -> Interrupt {
        let wanted = match ty {
            Type::Int | Type::Long => "an Integer".to_owned(),
            Type::Single | Type::Float => "a Float".to_owned(),
            Type::Text | Type::Bytes => "a String".to_owned(),
            Type::Bool => "a Bool".to_owned(),
            Type::Object(class) => {
                format!("an instance of {}", self.class_name(DeclaredClass(class)))
            }
            _ => format!("a value of type {ty}"),
        };
        self.fault(
            FaultKind::Misuse,
            format!("Expected {wanted}, but got {}", self.describe(value)),
        )
    }

    /// What kind of thing `value` is, for a message: `an Integer`, `an instance of Wagon`.
    pub fn describe(&self, value: Value<'h>) -> String {
        let open_class = || self.class_info(value).map_or("", |info| info.name);
        match value.kind() {
            ValueKind::Null => "null",
            ValueKind::Absent => "no value",
            ValueKind::Bool => "a Bool",
            ValueKind::Int | ValueKind::Long => "an Integer",
            ValueKind::Single | ValueKind::Float => "a Float",
            ValueKind::Text | ValueKind::Bytes => "a String",
            ValueKind::Array | ValueKind::List => "an Array",
            ValueKind::Dict => "a Dictionary",
            ValueKind::Function => "a Closure",
            ValueKind::Generator => "a Generator",
            ValueKind::Internal => "an internal value",
            ValueKind::Class => return format!("'{}'", open_class()),
            ValueKind::Instance => return format!("an instance of {}", open_class()),
            ValueKind::Object => {
                let name = self.class_of(value).map_or("", |class| self.class_name(class));
                return format!("an instance of {name}");
            }
        }
        .to_owned()
    }
}
