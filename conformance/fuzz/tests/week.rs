//! A busy layout for some hours, in so little memory that a leak would use it up.

use std::time::Duration;

use railyard::{Capture, Compiler, Disk, Host, Machine, RunOptions};

#[test]
fn a_busy_layout_keeps_level_memory() {
    for script in ["dispatcher.rail", "dispatcher.relay", "dispatcher.gs"] {
        let compiler = Compiler::new(&Disk).layout(Some("../week/ring.toml".into()));
        let program = compiler.build(&[format!("../week/{script}")]).unwrap();
        let mut options = RunOptions::default();
        (options.until, options.max_memory) = (Some(Duration::from_secs(4 * 3600)), 512 << 10);
        let output = Capture::default();
        let host = Host::default().output(output.clone()).on_problem(|_| {});
        let ended = Machine::new(program, options, host).unwrap().run();
        ended.unwrap_or_else(|error| panic!("{script}: {error}"));
        let text = output.take();
        let entered = text.lines().last().and_then(|line| line.split(' ').next()?.parse().ok());
        assert!(entered > Some(5000), "{script}: {text}");
    }
}
