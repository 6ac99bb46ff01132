//! Calls in both directions, with typed arguments.

use railyard::{Error, Handle, Host, Machine, Program, RunOptions};

const SCRIPT: &str = "
from host import gradient
export func effort(tonnes, segment) { return tonnes * gradient(segment) }
";

fn main() -> Result<(), Error> {
    let host = Host::default().function("gradient", |segment: String| match segment.as_str() {
        "summit" => Ok(2.5),
        _ => Err(format!("there is no segment named {segment}")),
    });
    let program = Program::from_source("load.relay", SCRIPT)?;
    let mut machine = Machine::new(program, RunOptions::default(), host)?;

    let effort: Handle = machine.get("load.relay", "effort")?;
    assert_eq!(machine.call::<f64>(&effort, (400, "summit"))?, 1000.0);
    let error = machine.call::<f64>(&effort, (400, "sumit")).unwrap_err();
    assert_eq!(error.problems[0].message, "there is no segment named sumit");
    Ok(())
}
