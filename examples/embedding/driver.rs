//! Puts a driver of the host's own beneath the railway. This one hears each command, and leaves
//! the movement of trains to the game.

use std::sync::mpsc::{Sender, channel};

use railyard::layout::{Command, Driver, Millis, Report, State, TrainId};
use railyard::{Compiler, Error, Host, Machine, MemoryFiles, RunOptions};

struct Game(Sender<Command>);

impl Driver for Game {
    fn send(&mut self, command: Command, _: &State, _: &mut Vec<Report>) {
        self.0.send(command).unwrap();
    }

    fn follow(&mut self, _: TrainId, _: &State, _: &mut Vec<Report>) {}

    fn next_due(&mut self) -> Option<Millis> {
        None
    }

    fn report(&mut self, _: &State, _: &mut Vec<Report>) {}

    fn head(&self, _: TrainId, _: Millis) -> f64 {
        0.0
    }
}

fn main() -> Result<(), Error> {
    let files = MemoryFiles::default()
        .with("go.rail", r#"SET locomotive["Blue"].speed = 40"#)
        .with("yard.toml", r#"locomotive = [{ name = "Blue", address = 3 }]"#);
    let program = Compiler::new(&files).layout(Some("yard.toml".into())).load("go.rail")?;

    let (sender, commands) = channel();
    Machine::new(program, RunOptions::default(), Host::default().driver(|_| Game(sender)))?
        .run()?;
    assert!(matches!(commands.try_recv(), Ok(Command::Speed { step: 40, .. })));
    Ok(())
}
