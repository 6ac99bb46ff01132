//! The methods of arrays that call no script.

use railyard_vm::{Array, Ctx, FaultKind, Interrupt, Intrinsic, Native, Outcome, Value, ValueKind};

use crate::arguments::{ONE, THREE, TWO, TWO_OR_MORE, array, optional_second, up_to};
use crate::dictionary::deep_copy;

pub const NATIVES: &[Native] = &[
    Native::new("Array.add", TWO, add).intrinsic(Intrinsic::Push),
    Native::new("Array.insertAt", THREE, insert_at),
    Native::new("Array.removeAt", TWO, remove_at).intrinsic(Intrinsic::RemoveAt),
    Native::new("Array.clear", ONE, clear),
    Native::new("Array.contains", TWO, contains),
    Native::new("Array.indexOf", TWO, index_of),
    Native::new("Array.first", ONE, |ctx, args| {
        Ok(array(ctx, args[0])?.get(0).unwrap_or(Value::NULL))
    })
    .intrinsic(Intrinsic::First),
    Native::new("Array.last", ONE, |ctx, args| {
        Ok(array(ctx, args[0])?.iter().next_back().unwrap_or(Value::NULL))
    })
    .intrinsic(Intrinsic::Last),
    Native::new("Array.slice", TWO_OR_MORE, slice),
    Native::new("Array.copy", ONE, copy),
    Native::new("Array.deepCopy", ONE, deep_copy),
    Native::new("Array.reversed", ONE, reversed),
    Native::new("relay.array.addAll", TWO, add_all),
    Native::new("relay.array.sortedByKeys", TWO, sorted_by_keys),
];

fn add<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    array(ctx, args[0])?.push(ctx, args[1])?;
    Ok(Value::NULL)
}

fn add_all<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (items, more) = (array(ctx, args[0])?, array(ctx, args[1])?);
    items.extend(ctx, &more.iter().collect::<Vec<_>>())?;
    Ok(Value::NULL)
}

fn insert_at<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    let index = up_to(ctx, "Index", args[1], items.len())?;
    items.splice(ctx, index..index, &args[2..])?;
    Ok(Value::NULL)
}

fn remove_at<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    let index = ctx.checked_index(args[1], items.len())?;
    let removed = items.get(index).unwrap_or(Value::NULL);
    items.splice(ctx, index..index + 1, &[])?;
    Ok(removed)
}

fn clear<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    items.splice(ctx, 0..items.len(), &[])?;
    Ok(Value::NULL)
}

fn contains<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(Value::bool(position(ctx, args, "relay.search.contains")?.is_some()))
}

fn index_of<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(Value::int(position(ctx, args, "relay.search.indexOf")?.map_or(-1, |index| index as i32)))
}

/// Hands over to the export `with_operator` if the sought item has its own `==`.
fn position<'h>(
    ctx: &mut Ctx<'h>,
    args: &[Value<'h>],
    with_operator: &str,
) -> Result<Option<usize>, Interrupt> {
    let (items, sought) = (array(ctx, args[0])?, args[1]);
    let found = match sought.kind() {
        ValueKind::Instance if ctx.has_method(sought, "==") => {
            return Err(ctx.tail_call_export(with_operator, args));
        }
        _ if let Some(text) = sought.as_text() => items.iter().position(|item| {
            item == sought || item.as_text().is_some_and(|it| it.is_same_as(text))
        }),
        ValueKind::Int => {
            let number = sought.as_number();
            items.iter().position(|item| item == sought || item.as_float() == number)
        }
        ValueKind::Long | ValueKind::Float => items.iter().position(|item| sought.equals(item)),
        _ => items.iter().position(|item| item == sought),
    };
    ctx.pay_for_work(found.unwrap_or(items.len()))?;
    Ok(found)
}

fn slice<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    let end = match optional_second(ctx, "slice", args)? {
        Some(end) => up_to(ctx, "The end", end, items.len())?,
        None => items.len(),
    };
    let start = up_to(ctx, "The start", args[1], end)?;
    Ok(items.slice(ctx, start..end)?.value())
}

fn copy<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    Ok(items.slice(ctx, 0..items.len())?.value())
}

fn reversed<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let items = array(ctx, args[0])?;
    Ok(ctx.collect_array(items.len(), items.iter().rev())?.value())
}

/// The items of one array, in the natural order of the keys in another.
fn sorted_by_keys<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (items, keys) = (array(ctx, args[0])?, array(ctx, args[1])?);
    let count = keys.len();
    if count < 2 {
        return copy(ctx, args);
    }
    ctx.pay_for_work(count.saturating_mul(count.ilog2() as usize))?;
    match keys.get(0).and_then(Value::as_str) {
        Some(_) => sorted_as(ctx, items, keys, Value::as_str),
        None => sorted_as(ctx, items, keys, |key| key.as_number().map(rank)),
    }
}

fn sorted_as<'h, Key: Ord + Copy>(
    ctx: &mut Ctx<'h>,
    items: Array<'h>,
    keys: Array<'h>,
    convert: impl Fn(Value<'h>) -> Option<Key>,
) -> Outcome<'h> {
    ctx.check_memory(keys.len() * 2 * size_of::<(Key, Value)>())?;
    let mut pairs = Vec::with_capacity(keys.len());
    for (key, item) in keys.iter().zip(items.iter()) {
        pairs.push((convert(key).ok_or_else(|| unsortable(ctx, key, pairs.is_empty()))?, item));
    }
    pairs.sort_by_key(|&(key, _)| key);
    Ok(ctx.collect_array(pairs.len(), pairs.into_iter().map(|(_, item)| item))?.value())
}

/// An integer that orders as the number does. The two zeros are equal, and NaN has a place.
fn rank(number: f64) -> i64 {
    let magnitude = number.abs().to_bits() as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}

#[cold]
fn unsortable<'h>(ctx: &mut Ctx<'h>, key: Value<'h>, is_first: bool) -> Interrupt {
    let among = if is_first { "" } else { " among the others" };
    let found = ctx.describe(key);
    let message = format!("Sorting takes all numbers or all strings, but found {found}{among}");
    ctx.fault(FaultKind::Misuse, message)
}
