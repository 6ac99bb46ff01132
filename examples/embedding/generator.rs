//! Steps a script's generator.

use railyard::{Error, Handle, Host, Machine, Program, RunOptions};

const SCRIPT: &str = "export func mileposts(last) { for mile in 1...last { yield mile * 10 } }";

fn main() -> Result<(), Error> {
    let program = Program::from_source("line.relay", SCRIPT)?;
    let mut machine = Machine::new(program, RunOptions::default(), Host::default())?;

    let mileposts: Handle = machine.get("line.relay", "mileposts")?;
    let generator: Handle = machine.call(&mileposts, (2,))?;
    assert_eq!(machine.next(&generator)?, Some(10));
    assert_eq!(machine.next(&generator)?, Some(20));
    assert_eq!(machine.next::<i32>(&generator)?, None);
    Ok(())
}
