//! Reading, writing and calling members, and making instances.

use railyard_bytecode::{FaultKind, StringId};

use crate::call::Callee;
use crate::members::{Read, Write};
use crate::shape::Shape;
use crate::{Ctx, Interrupt, Outcome, Value};

impl<'h> Ctx<'h> {
    pub(super) fn get_member(&mut self, receiver: Value<'h>, name: StringId) -> Outcome<'h> {
        let read = self.resolve_read(receiver.shape(), name);
        self.read(read, receiver, name)
    }

    /// `receiver.name`, which may end in a tail call.
    pub fn member(&mut self, receiver: Value<'h>, name: &str) -> Outcome<'h> {
        let name = self.image.intern(name);
        self.get_member(receiver, name)
    }

    pub(super) fn get_super(
        &mut self,
        class: Value<'h>,
        name: StringId,
        receiver: Value<'h>,
    ) -> Outcome<'h> {
        let class = self.expect_class(class)?;
        let read = self.resolve_super(class, name);
        self.read(read, receiver, name)
    }

    pub(super) fn invoke(&mut self, name: StringId, args: &[Value<'h>]) -> Outcome<'h> {
        let read = self.resolve_call(args[0].shape(), name);
        self.call_what_is_read(read, name, args)
    }

    pub(super) fn invoke_super(
        &mut self,
        class: Value<'h>,
        name: StringId,
        args: &[Value<'h>],
    ) -> Outcome<'h> {
        let class = self.expect_class(class)?;
        let read = self.resolve_super(class, name);
        self.call_what_is_read(read, name, args)
    }

    fn call_what_is_read(&mut self, read: Read, name: StringId, args: &[Value<'h>]) -> Outcome<'h> {
        match read {
            Read::Method(method) => Err(self.request_call(Callee::Method(method), args)),
            // That is two calls in one operation, so a library has to sequence them.
            Read::Getter(getter) => {
                let getter = self.bind_method(args[0], getter)?;
                let arguments = self.new_array(&args[1..])?.value();
                Err(self.tail_call_export("callGetter", &[getter, arguments]))
            }
            _ => {
                let callee = self.read(read, args[0], name)?;
                Err(self.tail_call(callee, &args[1..]))
            }
        }
    }

    fn read(&mut self, read: Read, receiver: Value<'h>, name: StringId) -> Outcome<'h> {
        match read {
            Read::Field(place) => {
                let (holder, slot) = place.locate(receiver.as_object().expect("it has a field"));
                Ok(holder.get(slot))
            }
            Read::Getter(getter) => Err(self.request_call(Callee::Method(getter), &[receiver])),
            Read::Method(method) => self.bind_method(receiver, method),
            Read::Static(global) => self.global(global),
            Read::Missing => Err(self.missing_member(receiver, name)),
        }
    }

    pub(super) fn set_member(
        &mut self,
        receiver: Value<'h>,
        name: StringId,
        value: Value<'h>,
        initializing: bool,
    ) -> Result<(), Interrupt> {
        let instance = || receiver.as_object().expect("it has fields");
        match self.resolve_write(receiver.shape(), name, initializing) {
            Write::Field(place) => {
                let (holder, slot) = place.locate(instance());
                self.heap.set(holder, slot, value);
                Ok(())
            }
            Write::Add(shape, place) => self.add_field(instance(), (shape, place), value),
            Write::Setter(setter) => Err(self.call_method(setter, &[receiver, value])),
            Write::Static(global) => self.set_global(global, value),
            Write::Refused(_) if receiver.is_null() => Err(self.missing_member(receiver, name)),
            Write::Refused(reason) => {
                let message =
                    format!("Cannot assign to property '{}': {reason}", self.image.name(name));
                Err(self.fault(FaultKind::Misuse, message))
            }
        }
    }

    pub(super) fn instantiate(&mut self, receiver: Value<'h>) -> Outcome<'h> {
        let Shape::Class(class) = self.shapes[receiver.shape()] else { return Ok(receiver) };
        let instance = self.new_instance(class)?;
        match self.open_class(class).initializer {
            Some(initializer) => Err(self.call_method(initializer, &[instance])),
            None => Ok(instance),
        }
    }

    pub(super) fn init_parent(&mut self, class: Value<'h>, instance: Value<'h>) -> Outcome<'h> {
        let class = self.expect_class(class)?;
        match self.open_class(class).parent.and_then(|parent| self.open_class(parent).initializer) {
            Some(initializer) => Err(self.call_method(initializer, &[instance])),
            None => Ok(Value::NULL),
        }
    }

    #[cold]
    fn missing_member(&mut self, receiver: Value<'h>, name: StringId) -> Interrupt {
        let name = self.image.name(name);
        if receiver.is_null() {
            return self.null_reference(&format!("the member '{name}'"));
        }
        let mut message = format!("There is no member '{name}' on {}", self.describe(receiver));
        let names = self.member_names(receiver.shape()).into_iter().filter(|&known| known != name);
        let nearest = names.map(|known| (strsim::osa_distance(known, name), known)).min();
        if let Some((_, near)) = nearest.filter(|&(distance, _)| distance <= name.len() / 3) {
            message += &format!(". Did you mean '{near}'?");
        }
        self.fault(FaultKind::Misuse, message)
    }
}
