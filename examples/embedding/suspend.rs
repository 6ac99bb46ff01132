//! Suspends a script in a host call, and resumes it with the answer.

use std::time::Duration;

use railyard::{Capture, Error, Host, Machine, Program, RunOptions, Wait};

const SCRIPT: &str = r#"
from host import askDispatcher
print("Cleared to track", askDispatcher())
"#;

fn main() -> Result<(), Error> {
    let (question, output) = (Wait::default(), Capture::default());
    let asked = question.clone();
    let host =
        Host::default().output(output.clone()).function("askDispatcher", move || asked.clone());
    let program = Program::from_source("radio.relay", SCRIPT)?;
    let mut machine = Machine::new(program, RunOptions::default(), host)?;

    machine.advance(Duration::from_secs(30))?;
    assert_eq!(output.take(), "");
    machine.resume(&question, 4)?;
    assert_eq!(output.take(), "Cleared to track 4\n");
    Ok(())
}
