//! Compiles a script ahead of time, runs the bytecode, and captures what it prints.

use railyard::{Capture, DebugTables, Error, Host, Machine, Program, RunOptions};

fn main() -> Result<(), Error> {
    let rbc =
        Program::from_source("hello.relay", r#"print("All aboard")"#)?.to_rbc(DebugTables::Keep);

    let output = Capture::default();
    let host = Host::default().output(output.clone());
    Machine::new(Program::from_rbc(&rbc)?, RunOptions::default(), host)?.run()?;
    assert_eq!(output.take(), "All aboard\n");
    Ok(())
}
