//! PLAY, SWITCH, DRIVE, RESERVE and RELEASE.

use railyard_layout::{Object, Position, Protocol, Railway, RailwayError, TrainId, Word};
use railyard_namespace::{Domain, Symbol};
use railyard_vm::{Ctx, Native, Outcome, Value};

use crate::{Scripts, damaged, long, numbered};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("railscript.play", "(int) -> null", play),
    Native::new("railscript.switch", "(any, int, long, int) -> null", switch),
    Native::new("railscript.driveVia", "(int, int, bool) -> null", drive_via),
    Native::new("railscript.driveTo", "(int, int, any) -> null", drive_to),
    Native::new("railscript.reserve", "(int, int[]) -> bool", |ctx, args| {
        book(ctx, args, Railway::reserve)
    }),
    Native::new("railscript.release", "(int, int[]) -> bool", |ctx, args| {
        book(ctx, args, Railway::release)
    }),
];

/// Roughly what the layout keeps for a route that is saved under a new name, beside the name.
const SAVED_ROUTE_BYTES: usize = 512;

/// `(sound)`
fn play<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let sound = scripts.id_in(ctx, args[0])?;
    scripts.command(ctx, |railway| {
        railway.play(sound);
        Ok(())
    })
}

/// `(station or null, protocol, address, position)`
fn switch<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let station = (!args[0].is_null()).then(|| scripts.id_in(ctx, args[0])).transpose()?;
    let (protocol, position) = (
        numbered(ctx, args[1], Symbol::from_number)?,
        numbered(ctx, args[3], Symbol::from_number)?,
    );
    let protocol = Protocol::parse(protocol.name())
        .ok_or_else(|| ctx.error(format!("a protocol is DCC or MM, not {protocol}")))?;
    let position = Position::parse(position.name())
        .ok_or_else(|| ctx.error(format!("{position} is not a position")))?;
    scripts.command(ctx, |railway| railway.switch(station, protocol, long(args[2]), position))
}

/// `(train, route, whether it may queue)`
fn drive_via<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (train, route) = (scripts.id_in(ctx, args[0])?, scripts.id_in(ctx, args[1])?);
    scripts.command(ctx, |railway| railway.drive_via(train, route, args[2].is_truthy()))
}

/// `(train, block, name to save the route under or null)`
fn drive_to<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (train, block) = (scripts.id_in(ctx, args[0])?, scripts.id_in(ctx, args[1])?);
    let save_as = args[2].as_str();
    if let Some(name) = save_as
        .filter(|name| scripts.railway.railway(ctx).layout.find_in(Domain::Route, name).is_none())
    {
        ctx.charge_memory(SAVED_ROUTE_BYTES + 3 * name.len())?;
    }
    scripts.command(ctx, |railway| railway.drive_to(train, block, save_as))
}

/// `(train, targets) -> whether it worked`
fn book<'h>(
    ctx: &mut Ctx<'h>,
    args: &[Value<'h>],
    book: fn(&mut Railway, &[Object], TrainId) -> Result<bool, RailwayError>,
) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (train, targets) =
        (scripts.id_in(ctx, args[0])?, args[1].as_list().ok_or_else(|| damaged(ctx))?);
    ctx.pay_for_work(targets.len())?;
    let target = |value| match scripts.object_in(ctx, value)? {
        Object { domain: Domain::Script, .. } => Err(damaged(ctx)),
        object => Ok(object),
    };
    let targets: Vec<_> = targets.iter().map(target).collect::<Result<_, _>>()?;
    scripts.change(ctx, |railway| book(railway, &targets, train).map(Value::bool))
}
