//! Moves the scripts' clock along with a game's frames.

use std::time::Duration;

use railyard::{Capture, Error, Host, Machine, Program, RunOptions};

const SCRIPT: &str = r#"Coroutine(() => { while true { yield 0.5; print("ding") } })"#;

fn main() -> Result<(), Error> {
    let (program, output) = (Program::from_source("bell.relay", SCRIPT)?, Capture::default());
    let host = Host::default().output(output.clone());
    let mut machine = Machine::new(program, RunOptions::default(), host)?;

    for _frame in 0..60 {
        machine.advance(Duration::from_secs(1) / 50)?;
    }
    machine.finish()?;
    assert_eq!(output.take(), "ding\nding\n");
    Ok(())
}
