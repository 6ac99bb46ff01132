//! The cases, for a host of LuaJIT.

use mlua::{Function, Lua, Table, UserData, UserDataFields, UserDataMethods};

use crate::{Calls, Case, ENGINE, Engine, PLACE, cars, each, increase, reversed, signal_at};

pub fn calls(case: Case, has_jit: bool) -> Calls {
    let lua = Lua::new();
    let exports = load(&lua, has_jit).unwrap();
    let get = |name| exports.get::<Function>(name).unwrap();
    let mut calls = match case {
        Case::Numbers => {
            let plus = get("plus");
            each(move || plus.call((0.25, 0.75)).unwrap())
        }
        Case::Text => {
            let choose = get("choose");
            each(move || (choose.call::<String>((true, PLACE)).unwrap() == PLACE).into())
        }
        Case::Method => {
            let wagon: Table = get("wagon").call(()).unwrap();
            let load: Function = wagon.get("load").unwrap();
            each(increase(move || load.call((&wagon, 1.0)).unwrap()))
        }
        Case::Array => {
            let couple = get("couple");
            each(move || couple.call::<Vec<f64>>(cars()).unwrap()[0])
        }
        Case::Generator => {
            let sleepers = lua.create_thread(get("sleepers")).unwrap();
            each(increase(move || sleepers.resume(()).unwrap()))
        }
        Case::FromScript(name) => {
            let run = get(name);
            Box::new(move |count| run.call(count).unwrap())
        }
    };
    Box::new(move |count| {
        // A function does not keep its state alive.
        let _state = &lua;
        calls(count)
    })
}

fn load(lua: &Lua, has_jit: bool) -> mlua::Result<Table> {
    lua.load(if has_jit { "jit.on()" } else { "jit.off()" }).exec()?;
    let add = lua.create_function(|_, (a, b): (f64, f64)| Ok(a + b))?;
    // A `BorrowedStr` would spare the copy, but takes nearly twice as long.
    let signal_at = lua.create_function(|_, place: String| Ok(signal_at(&place)))?;
    let reversed = lua.create_function(|_, cars| Ok(reversed(cars)))?;
    lua.load(include_str!("../scripts/calls.lua")).call((add, signal_at, ENGINE, reversed))
}

impl UserData for Engine {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("miles", |_, engine| Ok(engine.miles));
        fields.add_field_method_set("miles", |_, engine, miles| {
            engine.miles = miles;
            Ok(())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("effort", |_, engine, notch: f64| Ok(engine.throttle * notch));
    }
}
