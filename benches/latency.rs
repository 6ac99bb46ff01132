//! From a feedback to the command that a script answers it with, over loopback.
//!
//! The clock starts before the station sends the feedback and stops after it has decoded the
//! command, so the station's own share is counted too.

use std::fs;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use railyard_layout::{FeedbackId, Layout, Scenario, StationId, Write};
use railyard_source::{Goal, MemoryFiles, Session};
use railyard_stations::{Dialect, Mischief, Server, ServerOptions};

const SAMPLES: usize = 1000;

/// They take turns, since each needs half a second to count as free again.
const FEEDBACKS: usize = 160;
const PAUSE: Duration = Duration::from_millis(4);

fn main() {
    println!("protocol  median µs  99th percentile µs");
    for dialect in Dialect::ALL {
        let mut times = measure(dialect);
        times.sort();
        let [median, tail] = [50, 99].map(|percent| times[SAMPLES * percent / 100].as_micros());
        println!("{:8}  {median:9}  {tail:18}", dialect.scheme());
    }
}

fn measure(dialect: Dialect) -> Vec<Duration> {
    let feedbacks =
        (1..=FEEDBACKS).map(|n| format!("[[feedback]]\nname = 'F{n}'\naddress = {n}\n"));
    let layout =
        format!("{}[[locomotive]]\nname = 'L'\naddress = 3\n", feedbacks.collect::<String>());
    let events: Vec<_> =
        (1..=FEEDBACKS).map(|n| format!("feedback[\"F{n}\"].onOccupied")).collect();
    let script = format!(
        "TRIGGER commandStation[\"Desk\"].onConnected, {}
         SET locomotive[\"L\"].speed = 30 - locomotive[\"L\"].speed",
        events.join(", ")
    );

    let (sender, answers) = mpsc::channel();
    let options = ServerOptions {
        dialect,
        address: "127.0.0.1:0".parse().unwrap(),
        station: StationId(0),
        scenario: Scenario::default(),
        mischief: Mischief::default(),
        log: Box::new(move |_| _ = sender.send(Instant::now())),
    };
    let files = MemoryFiles::default().with("layout.toml", layout.as_str());
    let served = Layout::load(&mut Session::new(&files, Goal::Build), "layout.toml".as_ref());
    let server = Server::start(served.unwrap(), options).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let station =
        format!("[[commandStation]]\nname = 'Desk'\nurl = '{}'", dialect.url(server.address()));
    fs::write(folder.path().join("layout.toml"), layout + &station).unwrap();
    fs::write(folder.path().join("answer.rail"), script).unwrap();
    let mut run = Command::new(env!("CARGO_BIN_EXE_railyard"))
        .args("run answer.rail --layout layout.toml --arm --connect --until 60s".split(' '))
        .current_dir(&folder)
        .spawn()
        .unwrap();

    let answer = || answers.recv_timeout(Duration::from_secs(15)).unwrap();
    answer();
    let sample = |n: usize| {
        std::thread::sleep(PAUSE);
        let (feedback, start) = (FeedbackId((n % FEEDBACKS) as u32), Instant::now());
        server.write(Write::FeedbackOccupied(feedback, true));
        let time = answer() - start;
        server.write(Write::FeedbackOccupied(feedback, false));
        time
    };
    let times = (0..SAMPLES).map(sample).collect();
    run.kill().and_then(|()| run.wait()).unwrap();
    times
}
