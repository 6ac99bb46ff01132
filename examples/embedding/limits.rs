//! Runs one program on several threads, each machine within limits of its own.

use std::thread;

use railyard::{Error, ErrorKind, Host, Machine, Program, RunOptions};

fn main() -> Result<(), Error> {
    let program = Program::from_source("count.relay", "var n = 0; while n < 5000 { n += 1 }")?;
    let threads = [100, 100_000].map(|steps| {
        let (program, mut options) = (program.clone(), RunOptions::default());
        options.max_steps = Some(steps);
        options.max_memory = 16 << 20;
        thread::spawn(move || Machine::new(program, options, Host::default())?.run())
    });

    let outcomes = threads.map(|thread| thread.join().unwrap().map_err(|error| error.kind));
    assert_eq!(outcomes, [Err(ErrorKind::Limit), Ok(())]);
    Ok(())
}
