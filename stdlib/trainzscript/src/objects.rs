//! The ids and names of game objects. An id is above 0, and 0 stands for no object.

use std::cell::{Cell, RefCell};

use ahash::AHashMap;
use railyard_vm::{Ctx, Interrupt, Native, Root, Value};

use crate::args::{int, new_string, refuse};
use crate::{Settings, natives};

/// About what a registered object costs outside the heap.
const ENTRY_BYTES: usize = 80;

pub(crate) const NATIVES: &[Native] = natives![
    "Objects.NextId" "() -> int" => |ctx, _| {
        let objects = ctx.service_or_default::<Objects>();
        let id = objects.last_id.get().checked_add(1);
        objects.last_id.set(id.ok_or_else(|| refuse(ctx, "every object id has been used"))?);
        Ok(Value::int(objects.last_id.get()))
    },
    "Objects.ClassName" "(any) -> bytes" => |ctx, args| {
        new_string(ctx, class_name(ctx, args[0]).to_owned().as_bytes())
    },
    "Objects.Register" "(any, int) -> null" => |ctx, args| {
        if ctx.service_or_default::<Settings>().finds_objects {
            register(ctx, args[0], int(args[1]), "")?;
        }
        Ok(Value::NULL)
    },
    "Objects.Find" "(int) -> any" => |ctx, args| Ok(find(ctx, int(args[0]))),
    "Objects.Name" "(int) -> bytes" => |ctx, args| new_string(ctx, name(ctx, int(args[0])).as_bytes()),
    "Objects.DebugName" "(any, int) -> bytes" => |ctx, args| {
        new_string(ctx, debug_name(ctx, args[0], int(args[1])).as_bytes())
    },
];

#[derive(Default)]
struct Objects {
    last_id: Cell<i32>,
    /// Those whose id a script may look up, and those of the layout, each with its name.
    registered: RefCell<AHashMap<i32, (Root, String)>>,
}

pub(crate) fn register<'h>(
    ctx: &mut Ctx<'h>,
    object: Value<'h>,
    id: i32,
    name: &str,
) -> Result<(), Interrupt> {
    let objects = ctx.service_or_default::<Objects>();
    let mut registered = objects.registered.borrow_mut();
    if !registered.contains_key(&id) {
        ctx.charge_memory(ENTRY_BYTES + name.len())?;
        registered.insert(id, (ctx.root(object), String::new()));
    }
    if let Some((_, known)) = registered.get_mut(&id).filter(|_| !name.is_empty()) {
        name.clone_into(known);
    }
    Ok(())
}

pub(crate) fn find<'h>(ctx: &Ctx<'h>, id: i32) -> Value<'h> {
    with_entry(ctx, id, |(root, _)| root.get(ctx)).unwrap_or(Value::NULL)
}

fn name(ctx: &Ctx, id: i32) -> String {
    with_entry(ctx, id, |(_, name)| name.clone()).unwrap_or_default()
}

fn with_entry<T>(ctx: &Ctx, id: i32, read: impl FnOnce(&(Root, String)) -> T) -> Option<T> {
    ctx.service::<Objects>()?.registered.borrow().get(&id).map(read)
}

fn class_name<'a, 'h>(ctx: &'a Ctx<'h>, object: Value<'h>) -> &'a str {
    ctx.class_of(object).map_or("", |class| ctx.class_name(class))
}

/// The name on the layout, or else the class and the id.
pub(crate) fn debug_name<'h>(ctx: &Ctx<'h>, object: Value<'h>, id: i32) -> String {
    let name = name(ctx, id);
    if name.is_empty() { format!("{}#{id}", class_name(ctx, object)) } else { name }
}
