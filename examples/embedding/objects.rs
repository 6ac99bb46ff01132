//! Gives scripts one of the game's objects.

use std::cell::RefCell;
use std::rc::Rc;

use railyard::{Error, Host, Machine, Object, Program, RunOptions};

#[derive(Default)]
struct Engine {
    throttle: f64,
    blasts: i32,
}

const SCRIPT: &str = "
from host import engine
engine.throttle += 0.25
engine.whistle(2)
";

fn main() -> Result<(), Error> {
    let engine = Rc::new(RefCell::new(Engine::default()));
    let object = Object::new(engine.clone())
        .property("throttle", |engine| engine.throttle, |engine, notch| engine.throttle = notch)
        .method("whistle", |engine: &mut Engine, blasts: i32| engine.blasts += blasts);

    let program = Program::from_source("driver.relay", SCRIPT)?;
    Machine::new(program, RunOptions::default(), Host::default().object("engine", object))?
        .run()?;
    assert_eq!((engine.borrow().throttle, engine.borrow().blasts), (0.25, 2));
    Ok(())
}
