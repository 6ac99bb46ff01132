//! `json.load`. It reads what the compiler put in the program. Only a host can let it read more.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_relay::json::{file_inside, normal_path, resource_name};
use railyard_source::{Files, decode_text};
use railyard_vm::{Ctx, Native, Outcome, Value};
use serde_json::Value as Json;

use crate::arguments::{TWO, string};

pub const NATIVES: &[Native] = &[Native::new("relay.json.load", TWO, load)];

/// About how many bytes a parsed document takes, at worst, for each of its own.
const PARSED_SIZE: usize = 16;

/// The folders that may be read as the program runs, by the number of their root.
#[derive(Default)]
struct Folders(RefCell<AHashMap<u32, Folder>>);

type Folder = (Rc<dyn Files>, PathBuf);

impl Folders {
    fn read(&self, root: u32, path: &str) -> Option<Rc<[u8]>> {
        let (files, folder) = self.0.borrow().get(&root)?.clone();
        Some(files.read(&file_inside(&*files, &folder, path)?).ok()?.into())
    }
}

/// Lets `json.load` fall back on the files in `folder`, for paths that the compiler could not see.
pub fn allow_json_folder(ctx: &mut Ctx, root: u32, files: Rc<dyn Files>, folder: PathBuf) {
    ctx.service_or_default::<Folders>().0.borrow_mut().insert(root, (files, folder));
}

fn load<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (root, written) = (args[0].as_int().unwrap_or_default() as u32, string(ctx, args[1])?);
    let refuse = |ctx: &mut Ctx<'h>, cause: &dyn std::fmt::Display| {
        ctx.error(format!("Cannot load '{written}': {cause}"))
    };
    let Some(path) = normal_path(written) else {
        return Err(refuse(ctx, &"the path must stay inside the pack, or the script's folder"));
    };
    let embedded = ctx.resource(&resource_name(root, &path));
    let Some(bytes) = embedded.or_else(|| ctx.service::<Folders>()?.read(root, &path)) else {
        return Err(refuse(ctx, &"there is no such file among those that the program can read"));
    };
    ctx.pay_for_work(bytes.len())?;
    ctx.check_memory(bytes.len().saturating_mul(PARSED_SIZE))?;
    let text = decode_text(&bytes).map_err(|cause| refuse(ctx, &cause))?;
    let document = serde_json::from_str(&text).map_err(|cause| refuse(ctx, &cause))?;
    from_json(ctx, &document)
}

/// The parser refuses deep nesting, so this may recurse.
fn from_json<'h>(ctx: &mut Ctx<'h>, json: &Json) -> Outcome<'h> {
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
