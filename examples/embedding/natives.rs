//! Supplies the bodies of TrainzScript's `native` methods.

use std::cell::RefCell;
use std::rc::Rc;

use railyard::{Error, Host, Machine, Object, Program, RunOptions};

const SCRIPT: &str = r#"
static class Engine { public native void Whistle(int blasts); };

class Driver {
  native float Gradient(string segment);

  void main() { if (Gradient("summit") > 2) Engine.Whistle(2); }
};
"#;

fn main() -> Result<(), Error> {
    let blasts = Rc::new(RefCell::new(0));
    let engine = Object::new(blasts.clone()).method("Whistle", |sum: &mut i32, n: i32| *sum += n);
    let gradient = |segment: &str| if segment == "summit" { 2.5 } else { 0.0 };
    let host = Host::default().object("Engine", engine).function("Gradient", gradient);

    Machine::new(Program::from_source("driver.gs", SCRIPT)?, RunOptions::default(), host)?.run()?;
    assert_eq!(*blasts.borrow(), 2);
    Ok(())
}
