//! `json.load`. It reads only what the compiler put in the program, so it cannot reach the disk.

use railyard_relay::library::{json_path, json_resource};
use railyard_source::decode_text;
use railyard_vm::{Ctx, Native, Outcome, Value};
use serde_json::Value as Json;

use crate::arguments::{TWO, string};

pub const NATIVES: &[Native] = &[Native::new("relay.json.load", TWO, load)];

/// About how many bytes a parsed document takes, at worst, for each of its own.
const PARSED_SIZE: usize = 16;

fn load<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (root, written) = (args[0].as_int().unwrap_or_default() as u32, string(ctx, args[1])?);
    let refuse = |ctx: &mut Ctx<'h>, cause: &dyn std::fmt::Display| {
        ctx.error(format!("Cannot load '{written}': {cause}"))
    };
    let Some(path) = json_path(written) else {
        return Err(refuse(ctx, &"the path must stay inside the pack, or the script's folder"));
    };
    let Some(bytes) = ctx.resource(&json_resource(root, &path)) else {
        let cause =
            "there is no such .json file in the pack, or named in full by a script outside one";
        return Err(refuse(ctx, &cause));
    };
    ctx.pay_for_work(bytes.len())?;
    ctx.check_memory(bytes.len().saturating_mul(PARSED_SIZE))?;
    let text = decode_text(&bytes).map_err(|cause| refuse(ctx, &cause))?;
    let document = serde_json::from_str(&text).map_err(|cause| refuse(ctx, &cause))?;
    from_json(ctx, &document)
}

/// The parser refuses deep nesting, so this may recurse.
pub fn from_json<'h>(ctx: &mut Ctx<'h>, json: &Json) -> Outcome<'h> {
    Ok(match json {
        Json::Null => Value::NULL,
        Json::Bool(flag) => Value::bool(*flag),
        Json::Number(number) => match number.as_i64().map(i32::try_from) {
            Some(Ok(integer)) => Value::int(integer),
            _ => number.as_f64().map_or(Value::NULL, Value::float),
        },
        Json::String(text) => ctx.new_text(text)?,
        Json::Array(items) => {
            let items =
                items.iter().map(|item| from_json(ctx, item)).collect::<Result<Vec<_>, _>>()?;
            ctx.new_array(&items)?.value()
        }
        Json::Object(members) => {
            let dictionary = ctx.new_dict(members.len())?;
            for (key, value) in members {
                let (key, value) = (ctx.new_text(key)?, from_json(ctx, value)?);
                dictionary.set(ctx, key, value)?;
            }
            dictionary.value()
        }
    })
}
