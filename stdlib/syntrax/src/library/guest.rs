//! A program that another language calls, and whose entities go back as an array.

use railyard_vm::{Ctx, Interrupt, Outcome, Value};

use super::{Setup, Yard, take_run};
use crate::{Entity, Named, Origin, Placement};

/// Takes a dictionary of variables, and a start as `--start` has it. Either may be left out.
pub fn begin<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let yard = Yard::of(ctx);
    let mut setup = yard.setup.clone();
    let [variables, start] =
        [args[0], args[1]].map(|arg| Some(arg).filter(|arg| !arg.is_absent() && !arg.is_null()));
    if let Some(variables) = variables {
        add_variables(ctx, &mut setup, variables)?;
    }
    if let Some(start) = start {
        let start = start.as_str().unwrap_or_default().parse();
        setup.start = start.map_err(|why| ctx.error(format!("the start is wrong: {why}")))?;
    }
    yard.guest_setup.replace(Some(setup));
    Ok(Value::NULL)
}

fn add_variables<'h>(
    ctx: &mut Ctx<'h>,
    setup: &mut Setup,
    given: Value<'h>,
) -> Result<(), Interrupt> {
    let rule = "a Syntrax program takes a dictionary from names to whole numbers or text";
    for (name, value) in given.as_dict().ok_or_else(|| ctx.error(rule))?.iter() {
        let text = value.as_str().map(str::to_owned).or(value.as_long().map(|n| n.to_string()));
        let (name, text) = name.as_str().zip(text).ok_or_else(|| ctx.error(rule))?;
        ctx.pay_for_work(name.len() + text.len())?;
        setup.variables.insert(name.to_owned(), text);
    }
    Ok(())
}

/// One dictionary for each entity of the run that has just ended, with the keys of the JSON format.
pub fn entities<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let run = take_run(ctx).ok_or_else(|| ctx.error("no Syntrax program has ended"))?;
    let finished = run.finish();
    let on_line = |(at, why): (Origin, String)| format!("on line {} of the track: {why}", at.line);
    let track = finished.map_err(|breach| ctx.error(on_line(breach)))?.track;
    ctx.pay_for_work(track.len())?;
    let mut keys = [Value::NULL; 6];
    for (key, name) in keys.iter_mut().zip(["name", "x", "y", "direction", "line", "column"]) {
        *key = ctx.new_text(name)?;
    }
    let array = ctx.array_with_capacity(track.len())?;
    for (entity, origin) in track.listing() {
        let dict = ctx.new_dict(keys.len())?;
        for (key, value) in keys.into_iter().zip(fields(ctx, entity, origin)?) {
            dict.set(ctx, key, value)?;
        }
        array.push(ctx, dict.value())?;
    }
    Ok(array.value())
}

fn fields<'h>(
    ctx: &mut Ctx<'h>,
    entity: Entity,
    origin: Origin,
) -> Result<[Value<'h>; 6], Interrupt> {
    let Placement { position, prototype, direction } = entity.placement;
    // As a JSON reader would have them: an int where the number is one.
    let number = |value: f64| match value as i32 {
        whole if f64::from(whole) == value => Value::int(whole),
        _ => Value::float(value),
    };
    let [x, y] = position.tiles().map(number);
    let [direction, line, column] =
        [direction.into(), origin.line, origin.column].map(|whole: u32| number(whole.into()));
    Ok([ctx.new_text(prototype.name())?, x, y, direction, line, column])
}
