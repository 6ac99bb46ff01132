//! The methods of dictionaries, and the deep copy that arrays share.

use ahash::AHashMap;
use railyard_vm::{Ctx, Dict, FaultKind, Interrupt, Intrinsic, Native, Outcome, Value};

use crate::arguments::{ONE, THREE, TWO, dictionary};

pub const NATIVES: &[Native] = &[
    Native::new("Dict.has", TWO, has).intrinsic(Intrinsic::Has),
    Native::new("Dict.keys", ONE, keys),
    Native::new("Dict.values", ONE, values),
    Native::new("Dict.add", THREE, add),
    Native::new("Dict.remove", TWO, remove),
    Native::new("Dict.clear", ONE, clear),
    Native::new("Dict.merge", TWO, merge),
    Native::new("Dict.merging", TWO, merging),
    Native::new("Dict.copy", ONE, |ctx, args| Ok(shallow_copy(ctx, args[0])?.unwrap_or(args[0]))),
    Native::new("Dict.deepCopy", ONE, deep_copy),
];

/// Two dictionaries that each hold themselves would merge for ever.
const DEEPEST_MERGE: usize = 10_000;

fn has<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(Value::bool(dictionary(ctx, args[0])?.get(ctx, args[1]).is_some()))
}

fn keys<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(dictionary(ctx, args[0])?.keys(ctx)?.value())
}

fn values<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let entries = dictionary(ctx, args[0])?;
    Ok(ctx.collect_array(entries.len(), entries.iter().map(|(_, value)| value))?.value())
}

fn add<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    dictionary(ctx, args[0])?.set(ctx, args[1], args[2])?;
    Ok(Value::NULL)
}

fn remove<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let entries = dictionary(ctx, args[0])?;
    let removed = entries.remove(ctx, args[1]);
    entries.shrink(ctx)?;
    Ok(removed.unwrap_or(Value::NULL))
}

fn clear<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    dictionary(ctx, args[0])?.clear();
    Ok(Value::NULL)
}

fn merging<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let copy = deep_copy(ctx, args)?;
    merge(ctx, &[copy, args[1]])?;
    Ok(copy)
}

fn merge<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (target, patch) = (dictionary(ctx, args[0])?, dictionary(ctx, args[1])?);
    // The entries are read ahead, because the patch may be part of what it changes.
    let entries_of = |ctx: &mut Ctx<'h>, patch: Dict<'h>, depth: usize| -> Result<_, Interrupt> {
        ctx.pay_steps(1)?;
        ctx.pay_for_work(patch.len())?;
        ctx.check_memory(depth.saturating_mul(patch.len() * size_of::<[Value; 2]>()))?;
        Ok(patch.iter().collect::<Vec<_>>().into_iter())
    };
    let mut open = vec![(target, entries_of(ctx, patch, 1)?)];
    while let Some((target, entries)) = open.last_mut() {
        let (target, Some((key, value))) = (*target, entries.next()) else {
            target.shrink(ctx)?;
            open.pop();
            continue;
        };
        match value.as_dict().zip(target.get(ctx, key).and_then(Value::as_dict)) {
            Some(_) if open.len() == DEEPEST_MERGE => {
                let message = "Stack overflow: these dictionaries are nested too deeply to merge";
                return Err(ctx.fault(FaultKind::StackOverflow, message));
            }
            Some((patch, target)) => open.push((target, entries_of(ctx, patch, open.len())?)),
            None if value.is_null() => drop(target.remove(ctx, key)),
            None => target.set(ctx, key, value)?,
        }
    }
    Ok(Value::NULL)
}

/// Nothing for what is neither an array nor a dictionary.
fn shallow_copy<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<Option<Value<'h>>, Interrupt> {
    if let Some(items) = value.as_array() {
        return Ok(Some(items.slice(ctx, 0..items.len())?.value()));
    }
    value.as_dict().map(|entries| Ok(entries.copy(ctx)?.value())).transpose()
}

pub fn deep_copy<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let mut copier = Copier::default();
    let root = copier.copy_of(ctx, args[0])?.unwrap_or(args[0]);
    while let Some(copy) = copier.shallow.pop() {
        if let Some(items) = copy.as_array() {
            for (index, item) in items.iter().enumerate() {
                copier.copy_of(ctx, item)?.map_or(Ok(()), |inner| items.set(ctx, index, inner))?;
            }
        } else if let Some(entries) = copy.as_dict() {
            for (key, value) in entries.iter() {
                copier.copy_of(ctx, value)?.map_or(Ok(()), |inner| entries.set(ctx, key, inner))?;
            }
        }
    }
    Ok(root)
}

#[derive(Default)]
struct Copier<'h> {
    /// By original, so that sharing and cycles survive.
    copies: AHashMap<Value<'h>, Value<'h>>,
    /// The copies that still hold originals.
    shallow: Vec<Value<'h>>,
}

impl<'h> Copier<'h> {
    fn copy_of(
        &mut self,
        ctx: &mut Ctx<'h>,
        original: Value<'h>,
    ) -> Result<Option<Value<'h>>, Interrupt> {
        if original.as_array().is_none() && original.as_dict().is_none() {
            return Ok(None);
        }
        if let Some(&copy) = self.copies.get(&original) {
            return Ok(Some(copy));
        }
        ctx.pay_steps(1)?;
        let copy = shallow_copy(ctx, original)?;
        self.copies.extend(copy.map(|copy| (original, copy)));
        self.shallow.extend(copy);
        Ok(copy)
    }
}
