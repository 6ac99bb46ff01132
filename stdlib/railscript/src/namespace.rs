//! Selecting objects, and reading and writing their properties.

use railyard_layout::{Layout, Named, Object, Railway, RailwayError, Reading, Write};
use railyard_namespace::{Domain, ObjectType, Outline, Owner, Property, Symbol, Type};
use railyard_vm::{Ctx, Element, FaultKind, Interrupt, Native, Outcome, Value};

use crate::conditions::ROUTE_NAMES;
use crate::handle::{self, Bounds, Cause, Origin};
use crate::operators::{reading, value_of};
use crate::{Scripts, damaged, find_object, long, numbered, text};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("railscript.select", "(int, text) -> int", select),
    Native::new("railscript.all", "(int) -> int[]", all),
    Native::new("railscript.narrow", "(int, int) -> int", narrow),
    Native::new("railscript.function", "(int, long) -> long", function),
    Native::new("railscript.read", "(long, int) -> any", read),
    Native::new("railscript.readOptional", "(long, int) -> any", read_optional),
    Native::new("railscript.nameOrNull", "(any) -> any", |ctx, args| match args[0].is_null() {
        true => Ok(Value::NULL),
        false => read(ctx, &[args[0], Value::int(Property::Name as i32)]),
    }),
    Native::new("railscript.write", "(long, int, any) -> null", write),
];

/// `(type, name or GUID) -> object`
fn select<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, ty) = (Scripts::of(ctx)?, numbered(ctx, args[0], ObjectType::from_number)?);
    let name = text(args[1]);
    ctx.pay_for_bytes(name.len())?;
    let found = match ty.domain() {
        Domain::Script => find_script(&scripts.outline, name).map(handle::script),
        _ => find_object(&scripts.railway.railway(ctx).layout, ty, name),
    };
    if ty.domain() == Domain::Route {
        scripts.conditions.borrow_mut().note_read(ROUTE_NAMES.0, ROUTE_NAMES.1);
    }
    found.map(|object| Value::int(handle::of_object(object))).map_err(|cause| ctx.error(cause))
}

pub(crate) fn find_script(outline: &Outline, name: &str) -> Result<usize, String> {
    outline.scripts.binary_search_by(|script| script.name.as_str().cmp(name)).map_err(|_| {
        let missing = format!("no loaded script is named '{name}'");
        match railyard_source::closest(name, outline.scripts.iter().map(|script| &*script.name)) {
            Some(near) => format!("{missing}; did you mean '{near}'?"),
            None => missing,
        }
    })
}

/// `(type) -> objects`
fn all<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, ty) = (Scripts::of(ctx)?, numbered(ctx, args[0], ObjectType::from_number)?);
    let layout = &scripts.railway.railway(ctx).layout;
    ctx.pay_for_work(layout.all(ty.domain()).len())?;
    let objects: Vec<_> = match ty.domain() {
        Domain::Script => (0..scripts.outline.scripts.len()).map(handle::script).collect(),
        domain => layout.all(domain).filter(|&object| layout.is_a(object, ty)).collect(),
    };
    let list = ctx.new_list(Element::Int, objects.len())?;
    for (index, object) in objects.into_iter().enumerate() {
        list.set(ctx, index, Value::int(handle::of_object(object)))?;
    }
    Ok(list.value())
}

/// `(accessory, kind) -> accessory`
fn narrow<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, kind) = (Scripts::of(ctx)?, numbered(ctx, args[1], ObjectType::from_number)?);
    let (object, railway) = (scripts.object_in(ctx, args[0])?, scripts.railway.railway(ctx));
    if railway.layout.is_a(object, kind) {
        return Ok(args[0]);
    }
    Err(ctx.error(format!(
        "{} '{}' is not a {}",
        object.domain.noun(),
        scripts.name_of(&railway, object),
        kind.noun()
    )))
}

/// `(train or locomotive, number) -> function`
fn function<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let owner = Scripts::of(ctx)?.object_in(ctx, args[0])?;
    let number =
        Layout::function_number(long(args[1])).map_err(|cause| ctx.error(cause.to_string()))?;
    ctx.new_long(handle::of_function(owner, number))
}

/// `(object, function or event; property) -> value`. Null is an error.
fn read<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let value = read_optional(ctx, args)?;
    if !value.is_null() {
        return Ok(value);
    }
    let (scripts, property) = (Scripts::of(ctx)?, numbered(ctx, args[1], Property::from_number)?);
    let owner = match property.info().owner {
        Owner::Event => "this event".to_owned(),
        _ => {
            let object = scripts.object_in(ctx, args[0])?;
            format!(
                "{} '{}'",
                object.domain.noun(),
                scripts.name_of(&scripts.railway.railway(ctx), object)
            )
        }
    };
    let message =
        format!("'{}' of {owner} is NULL; compare it with NULL before using it", property.name());
    Err(ctx.fault(FaultKind::NullReference, message))
}

fn read_optional<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, property) = (Scripts::of(ctx)?, numbered(ctx, args[1], Property::from_number)?);
    let (railway, handle) = (scripts.railway.railway(ctx), long(args[0]));
    let (bounds, mut spelt) = (scripts.bounds(&railway), String::new());
    let reading = match property.info().owner {
        Owner::Every | Owner::Object(_) => bounds
            .object(handle)
            .and_then(|object| scripts.read_watched(&railway, object, property)),
        Owner::Function => bounds.function(handle).and_then(|(owner, number)| {
            scripts.read_function(&railway, owner, number, property, &mut spelt)
        }),
        Owner::Event => bounds
            .origin(handle)
            .map(|origin| scripts.read_origin(&railway, origin, property, &mut spelt)),
    };
    let reading = reading.ok_or_else(|| damaged(ctx))?;
    value_of(ctx, reading)
}

/// `(object or function, property, value)`
fn write<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (scripts, property) = (Scripts::of(ctx)?, numbered(ctx, args[1], Property::from_number)?);
    let value = match property.info().ty {
        Type::Enum => Reading::Symbol(numbered(ctx, args[2], Symbol::from_number)?),
        _ => reading(args[2]).ok_or_else(|| damaged(ctx))?,
    };
    if let Reading::Text(text) = value {
        ctx.pay_for_bytes(text.len())?;
    }
    match (property, value) {
        (Property::FunctionActive, Reading::Boolean(active)) => {
            let (locomotive, number) = {
                let railway = scripts.railway.railway(ctx);
                let (owner, number) =
                    scripts.bounds(&railway).function(long(args[0])).ok_or_else(|| damaged(ctx))?;
                (railway.layout.locomotive(owner).ok_or_else(|| damaged(ctx))?, number)
            };
            scripts.command(ctx, |railway| {
                railway.write(Write::Function(locomotive, number.into(), active))
            })
        }
        _ => match (scripts.object_in(ctx, args[0])?, value) {
            (Object { domain: Domain::Script, index }, Reading::Boolean(enabled)) => {
                scripts.enable(index as usize, enabled);
                scripts.command(ctx, |railway| -> Result<(), RailwayError> {
                    railway.change_nothing();
                    Ok(())
                })
            }
            (Object { domain: Domain::Script, .. }, _) => Err(damaged(ctx)),
            (object, _) => scripts.command(ctx, |railway| railway.set(object, property, value)),
        },
    }
}

impl Scripts {
    /// Reads an argument that is an object's handle.
    pub(crate) fn object_in(&self, ctx: &mut Ctx, value: Value) -> Result<Object, Interrupt> {
        let railway = self.railway.railway(ctx);
        numbered(ctx, value, |handle| self.bounds(&railway).object(handle.into()))
    }

    pub(crate) fn id_in<I: Named>(&self, ctx: &mut Ctx, value: Value) -> Result<I, Interrupt> {
        self.object_in(ctx, value)?.id().ok_or_else(|| damaged(ctx))
    }

    fn bounds<'r>(&self, railway: &'r Railway) -> Bounds<'r> {
        Bounds { layout: &railway.layout, scripts: self.outline.scripts.len() }
    }

    pub(crate) fn name_of<'r>(&'r self, railway: &'r Railway, object: Object) -> &'r str {
        match object.domain {
            Domain::Script => &self.outline.scripts[object.index as usize].name,
            _ => railway.layout.name(object),
        }
    }

    /// Tells the condition that is being evaluated, if any, what it depends on.
    fn read_watched<'r>(
        &'r self,
        railway: &'r Railway,
        object: Object,
        property: Property,
    ) -> Option<Reading<'r>> {
        let reading = self.read_at_rest(railway, object, property)?;
        let is_constant = property.info().owner == Owner::Every;
        let pulses = !is_constant && self.conditions.borrow_mut().note_read(object, property);
        Some(if pulses { Reading::Boolean(true) } else { reading })
    }

    /// As between changes, when no pulse is TRUE.
    pub(crate) fn read_at_rest<'r>(
        &'r self,
        railway: &'r Railway,
        object: Object,
        property: Property,
    ) -> Option<Reading<'r>> {
        if object.domain != Domain::Script {
            return railway.read(object, property, None);
        }
        let script = &self.executions.borrow().scripts[object.index as usize];
        Some(match property {
            Property::Name => Reading::Text(self.name_of(railway, object)),
            Property::Guid => Reading::Null,
            Property::ScriptEnabled => Reading::Boolean(script.is_enabled),
            Property::ScriptRunning => Reading::Boolean(script.alive > 0),
            _ => return None,
        })
    }

    fn read_function<'r>(
        &self,
        railway: &Railway,
        owner: Object,
        number: u8,
        property: Property,
        spelt: &'r mut String,
    ) -> Option<Reading<'r>> {
        let locomotive = railway.layout.locomotive(owner)?;
        if property == Property::FunctionActive {
            self.conditions.borrow_mut().note_read(locomotive.into(), property);
            return Some(Reading::Boolean(railway.locomotives[locomotive].is_active(number)));
        }
        *spelt = railway.layout.locomotives[locomotive].function_name(number);
        Some(Reading::Text(spelt))
    }

    fn read_origin<'r>(
        &'r self,
        railway: &'r Railway,
        origin: Origin,
        property: Property,
        spelt: &'r mut String,
    ) -> Reading<'r> {
        Reading::Text(match (property, origin.cause) {
            (Property::EventType, Cause::Trigger(event)) => event.name(),
            (Property::EventType, Cause::Listen) => "listen",
            (Property::EventType, Cause::Manual) => "manual",
            (Property::EventObjectType, _) => {
                *spelt = ObjectType::Of(origin.object.domain).to_string();
                spelt
            }
            (Property::EventObjectName, _) => self.name_of(railway, origin.object),
            _ => {
                return origin
                    .train
                    .map_or(Reading::Null, |train| Reading::Text(railway.layout.name(train)));
            }
        })
    }
}
