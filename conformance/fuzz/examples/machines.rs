//! Makes, runs and drops the given number of machines, each with compiled code. Peak memory
//! should not depend on the number.

use railyard::{Compiler, MemoryFiles};
use railyard_fuzz::{Setup, Tier};

const SCRIPT: &str = "let all = []\nfor i in 0..<50 { all.add(\"car \\(i)\") }\nprint(all[49])";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: u32 = std::env::args().nth(1).ok_or("give the number of machines")?.parse()?;
    let files = MemoryFiles::default().with("cars.relay", SCRIPT);
    let program = Compiler::new(&files).build(&["cars.relay"])?;
    for _ in 0..count {
        assert_eq!(Setup::new(Tier::EagerJit).run(&program).text, "car 49\n");
    }
    Ok(())
}
