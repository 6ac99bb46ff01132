//! The cases, for a host of Relay.

use std::cell::RefCell;
use std::rc::Rc;

use railyard::{Handle, Host, Jit, Machine, Object, Program, RunOptions};

use crate::{Calls, Case, ENGINE, Engine, PLACE, cars, each, increase, reversed, signal_at};

pub fn calls(case: Case, has_jit: bool) -> Calls {
    let mut machine = machine(has_jit);
    let mut get = |name| machine.get::<Handle>("calls.relay", name).unwrap();
    match case {
        Case::Numbers => {
            let plus = get("plus");
            each(move || machine.call(&plus, (0.25, 0.75)).unwrap())
        }
        Case::Text => {
            let choose = get("choose");
            each(move || (machine.call::<String>(&choose, (true, PLACE)).unwrap() == PLACE).into())
        }
        Case::Method => {
            let make = get("wagon");
            let wagon: Handle = machine.call(&make, ()).unwrap();
            let load: Handle = machine.member(&wagon, "load").unwrap();
            each(increase(move || machine.call(&load, (1.0,)).unwrap()))
        }
        Case::Array => {
            let couple = get("couple");
            each(move || machine.call::<Vec<f64>>(&couple, (cars(),)).unwrap()[0])
        }
        Case::Generator => {
            let make = get("sleepers");
            let sleepers: Handle = machine.call(&make, ()).unwrap();
            each(increase(move || machine.next(&sleepers).unwrap().unwrap()))
        }
        Case::FromScript(name) => {
            let run = get(name);
            Box::new(move |count| machine.call(&run, (count as i32,)).unwrap())
        }
    }
}

fn machine(has_jit: bool) -> Machine {
    let engine = Object::new(Rc::new(RefCell::new(ENGINE)))
        .method("effort", |engine: &mut Engine, notch: f64| engine.throttle * notch)
        .property("miles", |engine| engine.miles, |engine, miles| engine.miles = miles);
    let host = Host::default()
        .function("add", |a: f64, b: f64| a + b)
        .function("signalAt", signal_at)
        .function("reversed", reversed)
        .object("engine", engine);
    let mut options = RunOptions::default();
    options.jit = if has_jit { Jit::Auto } else { Jit::Off };
    let program = Program::from_source("calls.relay", include_str!("../scripts/calls.relay"));
    Machine::new(program.unwrap(), options, host).unwrap()
}
