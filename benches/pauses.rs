//! The longest collector pause, with about 100 MB alive in each of three forms.
//!
//! Each script builds its data, and then makes enough garbage, some of which lives for a while,
//! to take the old space through whole cycles. A pause is timed by the wall clock, which is never
//! less than the processor time that it took, so the figure is the least of three runs.

use std::io;

use railyard::{Compiler, Disk, Error, Host, Machine, RunOptions};

const SCRIPTS: [&str; 3] = ["objects.relay", "one_array.relay", "threads.gs"];

fn main() -> Result<(), Error> {
    for name in SCRIPTS {
        let path = format!("{}/benches/pauses/{name}", env!("CARGO_MANIFEST_DIR"));
        let program = Compiler::new(&Disk).load(path)?;
        let run = |_| {
            let host = Host::default().output(io::sink());
            let mut machine = Machine::new(program.clone(), RunOptions::default(), host)?;
            machine.run().map(|()| machine.usage())
        };
        let runs = (0..3).map(run).collect::<Result<Vec<_>, _>>()?;
        let best = runs.iter().min_by_key(|usage| usage.longest_pause).expect("there were three");
        let (pause, allocated) =
            (best.longest_pause.as_secs_f64() * 1000.0, best.allocated_bytes >> 20);
        println!("{name}: longest pause {pause:.2} ms, {allocated} MiB allocated");
    }
    Ok(())
}
