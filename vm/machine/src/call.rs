//! From "call this" to a function that is ready to be entered, or to a native's result.

use railyard_bytecode::{Declarations, FaultKind, FuncId, Type};

use crate::error::Pending;
use crate::heap::Kind;
use crate::native::NativeId;
use crate::shape::{Shape, ShapeId};
use crate::{Ctx, Interrupt, Outcome, Value};

/// A function that needs no closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callable {
    Function(FuncId),
    Native(NativeId),
}

impl Callable {
    /// As a bound method holds it, after its receiver.
    pub fn encode(self) -> u32 {
        match self {
            Callable::Function(id) => id.0 << 1,
            Callable::Native(id) => id.0 << 1 | 1,
        }
    }

    pub(crate) fn decode(code: u32) -> Self {
        if code & 1 == 0 {
            Callable::Function(FuncId(code >> 1))
        } else {
            Callable::Native(NativeId(code >> 1))
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Callee<'h> {
    Value(Value<'h>),
    /// Its first argument is a receiver, which messages about counts leave out.
    Method(Callable),
    /// The arguments are known to fit. The closure is null or has just been read from a root.
    Verified(FuncId, Value<'h>),
}

/// How an operation has turned out, once natives have had their say.
pub(crate) enum Settled<'h> {
    Value(Value<'h>),
    /// With its closure. Every parameter has a value of its type in `Ctx::arguments`.
    Enter(FuncId, Value<'h>),
    /// By an error or a suspension.
    Interrupted,
}

impl<'h> Ctx<'h> {
    /// Ends the running native by calling `callee`, whose result becomes the native's.
    #[inline]
    pub fn tail_call(&mut self, callee: Value<'h>, args: &[Value<'h>]) -> Interrupt {
        self.request_call(Callee::Value(callee), args)
    }

    /// As [`tail_call`](Self::tail_call), for the export or native of this name.
    pub fn tail_call_export(&mut self, name: &str, args: &[Value<'h>]) -> Interrupt {
        match self.callable_named(name) {
            Some(callable) => self.request_call(Callee::Method(callable), args),
            None => self.fault(
                FaultKind::Misuse,
                format!("This needs '{name}', which no library provides"),
            ),
        }
    }

    #[inline]
    pub(crate) fn request_call(&mut self, callee: Callee<'h>, args: &[Value<'h>]) -> Interrupt {
        self.arguments.clear();
        self.arguments.extend_from_slice(args);
        self.interrupt(Pending::Call(callee))
    }

    pub(crate) fn bind_method(&mut self, receiver: Value<'h>, method: Callable) -> Outcome<'h> {
        let slots = [receiver, Value::int(method.encode() as i32)];
        Ok(self.heap.object_of(Kind::Function, ShapeId::BOUND, &slots)?.value())
    }

    /// The declared name of a closure, bound method, native or generator.
    pub fn function_name(&self, function: Value<'h>) -> Option<&str> {
        let callable = match self.shapes[function.shape()] {
            Shape::Closure(id) | Shape::Generator(id) => Callable::Function(id),
            Shape::Native(id) => Callable::Native(id),
            _ => bound_parts(function)?.1,
        };
        Some(self.callable_name(callable))
    }

    /// How many arguments a function must and can be given. A variadic one has no most.
    pub fn arity(&self, function: Value<'h>) -> Option<(usize, Option<usize>)> {
        Some(match self.shapes[function.shape()] {
            Shape::Closure(id) => self.callable_arity(Callable::Function(id), 0),
            Shape::Native(id) => self.callable_arity(Callable::Native(id), 0),
            _ => self.callable_arity(bound_parts(function)?.1, 1),
        })
    }

    /// Whether a generator has ended, and what it returned if so.
    pub fn generator_result(&self, generator: Value<'h>) -> Option<Value<'h>> {
        use railyard_bytecode::generator::{DONE, RESULT_SLOT, STATE_SLOT};
        let generator = generator.object_of(Kind::Generator)?;
        (generator.get(STATE_SLOT as usize) == Value::int(DONE))
            .then(|| generator.get(RESULT_SLOT as usize))
    }

    /// As [`generator_result`](Self::generator_result), but leaves null as the result.
    pub fn take_generator_result(&mut self, generator: Value<'h>) -> Option<Value<'h>> {
        let result = self.generator_result(generator)?;
        let slot = railyard_bytecode::generator::RESULT_SLOT as usize;
        self.heap.set(generator.as_object()?, slot, Value::NULL);
        Some(result)
    }

    /// Follows calls that were asked for until one needs a frame. What comes back in the end
    /// goes to a register of type `wanted`.
    #[inline]
    pub(crate) fn settle(&mut self, mut outcome: Outcome<'h>, wanted: Type) -> Settled<'h> {
        loop {
            if let Ok(value) = outcome.and_then(|value| self.expect_type(value, wanted)) {
                return Settled::Value(value);
            }
            self.notice_exhaustion();
            let callee = match self.pending {
                Pending::Call(callee) => callee,
                Pending::Nothing => {
                    outcome = Err(self.error("A native function gave up without saying why"));
                    continue;
                }
                _ => return Settled::Interrupted,
            };
            self.pending = Pending::Nothing;
            outcome = match self.resolve_callee(callee, wanted) {
                Ok(Settled::Value(value)) => Ok(value),
                Ok(entry) => return entry,
                Err(interrupt) => Err(interrupt),
            };
        }
    }

    #[inline]
    fn resolve_callee(
        &mut self,
        callee: Callee<'h>,
        wanted: Type,
    ) -> Result<Settled<'h>, Interrupt> {
        let (callable, closure, hidden) = match callee {
            Callee::Verified(id, closure) => return Ok(Settled::Enter(id, closure)),
            Callee::Method(callable) => (callable, Value::NULL, 1),
            Callee::Value(value) => match (self.shapes[value.shape()], bound_parts(value)) {
                (Shape::Closure(id), _) => (Callable::Function(id), value, 0),
                (Shape::Native(id), _) => (Callable::Native(id), value, 0),
                (Shape::Class(class), _) if let Some(init) = self.constructor(class) => {
                    self.arguments.insert(0, value);
                    (Callable::Function(init), Value::NULL, 1)
                }
                (_, Some((receiver, method))) => {
                    self.arguments.insert(0, receiver);
                    (method, Value::NULL, 1)
                }
                _ => {
                    return Err(self.fault(
                        FaultKind::Misuse,
                        format!("Cannot call {}", self.describe(value)),
                    ));
                }
            },
        };
        let count = self.arguments.len();
        match callable {
            Callable::Native(id) if self.natives[id].accepts(count) => {
                let arguments = std::mem::take(&mut self.arguments);
                let outcome = self.run_native(id, &arguments);
                if self.arguments.capacity() == 0 {
                    self.arguments = arguments;
                    self.arguments.clear();
                }
                outcome.map(Settled::Value)
            }
            Callable::Function(id) if self.image.routines[id.index()].allows_count(count) => {
                let routine = &self.image.routines[id.index()];
                self.arguments.resize(routine.params.into(), Value::ABSENT);
                if !routine.takes_any || wanted != Type::Any {
                    self.check_types(id, wanted)?;
                }
                Ok(Settled::Enter(id, closure))
            }
            _ => Err(self.wrong_count(callable, hidden)),
        }
    }

    pub(crate) fn constructor(&self, class: crate::open_class::OpenClassId) -> Option<FuncId> {
        let class = self.open_class(class);
        class.init.filter(|_| class.kind != railyard_bytecode::TemplateKind::Enum)
    }

    fn check_types(&mut self, id: FuncId, wanted: Type) -> Result<(), Interrupt> {
        let routine = self.image.routines[id.index()].clone();
        let signature = &routine.function.signature;
        for (index, &ty) in signature.params.iter().enumerate() {
            self.expect_type(self.arguments[index], ty)?;
        }
        // Nothing trusts a register to hold text, so a hook need not be declared to give it.
        if wanted == Type::Text || self.image.is_subtype(signature.result, wanted) {
            return Ok(());
        }
        let name = self.callable_name(Callable::Function(id));
        Err(self
            .fault(FaultKind::Misuse, format!("'{name}' gives {}, not {wanted}", signature.result)))
    }

    #[cold]
    fn wrong_count(&mut self, callable: Callable, hidden: usize) -> Interrupt {
        let plural =
            |count| if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
        let wanted = match self.callable_arity(callable, hidden) {
            (least, None) => format!("at least {}", plural(least)),
            (least, Some(most)) if least == most => plural(least),
            (least, Some(most)) => format!("{least} to {most} arguments"),
        };
        let (name, given) =
            (self.callable_name(callable), self.arguments.len().saturating_sub(hidden));
        self.fault(FaultKind::Misuse, format!("'{name}' takes {wanted}, but was given {given}"))
    }

    fn callable_name(&self, callable: Callable) -> &str {
        match callable {
            Callable::Function(id) => self.image.name(self.image.function(id).name),
            Callable::Native(id) => {
                self.natives[id].name.rsplit(['.', ' ']).next().unwrap_or_default()
            }
        }
    }

    fn callable_arity(&self, callable: Callable, hidden: usize) -> (usize, Option<usize>) {
        let (least, most) = match callable {
            Callable::Function(id) => {
                let function = self.image.function(id);
                (function.required as usize, Some(function.signature.params.len()))
            }
            Callable::Native(id) => {
                let native = &self.natives[id];
                (native.params, (!native.variadic).then_some(native.params))
            }
        };
        (least.saturating_sub(hidden), most.map(|most| most.saturating_sub(hidden)))
    }
}

#[inline]
pub(crate) fn bound_parts(value: Value<'_>) -> Option<(Value<'_>, Callable)> {
    let bound = value.as_object().filter(|object| object.shape() == ShapeId::BOUND)?;
    Some((bound.get(0), Callable::decode(bound.get(1).known_int() as u32)))
}
