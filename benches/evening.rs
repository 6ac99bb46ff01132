//! Simulates eight hours of running, on a large layout and on one ten times its size.
//!
//! The layout is a ring of stations. Each has three blocks of line, two platforms and one train.
//! For every two stations there are 25 armed scripts, which dispatch the trains, count them, and
//! work lamps and crossings.

use std::cell::Cell;
use std::fmt::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use railyard::layout::{Command, Driver, Millis, Report, Simulator, State, TrainId};
use railyard::{Compiler, Host, Machine, MemoryFiles, RunOptions};

const EVENING: Duration = Duration::from_secs(8 * 3600);
const BLOCKS: [&str; 5] = ["A", "B", "C", "P", "Q"];

fn main() {
    println!("blocks  trains  scripts      marks  compile ms  run ms  ns a mark");
    for (stations, runs) in [(40, 5), (400, 2)] {
        let (mut files, scripts) = (MemoryFiles::default(), scripts(stations));
        for (name, text) in &scripts {
            files = files.with(format!("evening/{name}.rail"), text.as_str());
        }
        let files = files.with("layout.toml", layout(stations));
        let (run, compile, marks) = (0..runs).map(|_| simulate(&files)).min().unwrap();
        println!(
            "{:6}  {stations:6}  {:7}  {marks:9}  {:10}  {:6}  {:9}",
            stations * BLOCKS.len(),
            scripts.len(),
            compile.as_millis(),
            run.as_millis(),
            run.as_nanos() / u128::from(marks),
        );
    }
}

/// The time to load and run, the time to compile, and how often a train reached a mark.
fn simulate(files: &MemoryFiles) -> (Duration, Duration, u64) {
    let start = Instant::now();
    let program = Compiler::new(files).build(&["evening"]).unwrap();
    let compile = start.elapsed();

    let mut options = RunOptions::default();
    options.until = Some(EVENING);
    (options.railway.arm, options.railway.layout) = (true, Some("layout.toml".into()));
    let marks = Rc::new(Cell::new(0));
    let counter = marks.clone();
    let host = Host::default()
        .files(files.clone())
        .on_problem(|problem| assert!(!problem.message.contains("deadlock")))
        .driver(|layout| Counting { simulator: Simulator::new(layout), marks: counter });
    Machine::new(program, options, host).unwrap().run().unwrap();
    (start.elapsed() - compile, compile, marks.get())
}

fn layout(stations: usize) -> String {
    let mut file = String::new();
    let mut add = |table: &str, fields: String| {
        writeln!(file, "[[{table}]]\n{}", fields.replace("; ", "\n")).unwrap()
    };
    for n in 0..stations {
        for (place, kind) in BLOCKS.iter().enumerate() {
            let (name, length) = (format!("{kind}{n}"), 1200 + (n * 131 + place * 277) % 700);
            add("feedback", format!("name = '{name}'"));
            add("block", format!("name = '{name}'; length = {length}; feedbacks = ['{name}']"));
            add("counter", format!("name = '{name}'"));
        }
        let accessories = [
            ("In", "switch"),
            ("Out", "switch"),
            ("Exit", "signal"),
            ("Lamp", "other"),
            ("Gate", "other"),
        ];
        for (place, (name, kind)) in accessories.iter().enumerate() {
            add(
                "accessory",
                format!("name = '{name}{n}'; kind = '{kind}'; address = {}", 1 + 5 * n + place),
            );
        }
        add("link", format!("from = 'A{n}'; to = 'B{n}'"));
        add("link", format!("from = 'B{n}'; to = 'C{n}'"));
        for (platform, position) in [("P", "STRAIGHT"), ("Q", "DIVERGING")] {
            let next = (n + 1) % stations;
            add(
                "link",
                format!("from = 'C{n}'; to = '{platform}{n}'; set = {{ In{n} = '{position}' }}"),
            );
            add(
                "link",
                format!(
                    "from = '{platform}{n}'; to = 'A{next}'; set = {{ Out{n} = '{position}' }}; signal = 'Exit{n}'"
                ),
            );
        }
        add("locomotive", format!("name = 'L{n}'; address = {}", n + 1));
        add(
            "train",
            format!(
                "name = 'T{n}'; locomotive = 'L{n}'; block = 'P{n}'; cruiseSpeed = {}",
                45 + n * 7 % 30
            ),
        );
    }
    file
}

fn scripts(stations: usize) -> Vec<(String, String)> {
    let mut scripts = Vec::new();
    for n in 0..stations {
        let next = (n + 1) % stations;
        let mut add = |name: &str, text| scripts.push((format!("{name} {n}"), text));
        for kind in BLOCKS {
            add(
                &format!("count {kind}"),
                format!(
                    r#"TRIGGER block["{kind}{n}"].onTrainEntered
                    SET counter["{kind}{n}"].value = counter["{kind}{n}"].value + 1"#
                ),
            );
        }
        for platform in ["P", "Q"] {
            add(
                &format!("dispatch {platform}"),
                format!(
                    r#"TRIGGER commandStation["Simulator"].onConnected, block["{platform}{n}"].onTrainEntered
                    IF block["{platform}{n}"].train != NULL THEN
                      TRAIN t = block["{platform}{n}"].train
                      WHEN t.currentRoute = NULL DO WAIT 20000 END
                      BLOCK goal = block["P{next}"]
                      IF goal.reserved THEN goal = block["Q{next}"] END
                      DRIVE t TO goal
                    END"#
                ),
            );
        }
        let platforms = format!(r#"block["P{n}"].occupied OR block["Q{n}"].occupied"#);
        add("lamp on", format!(r#"LISTEN {platforms} SET accessory["Lamp{n}"].position = ON"#));
        add(
            "lamp off",
            format!(r#"LISTEN NOT ({platforms}) SET accessory["Lamp{n}"].position = OFF"#),
        );
        add(
            "crossing",
            format!(
                r#"LISTEN block["B{n}"].reserved
                SET accessory["Gate{n}"].position = ON
                WHEN NOT block["B{n}"].reserved DO SET accessory["Gate{n}"].position = OFF END"#
            ),
        );
        add(
            "horn",
            format!(
                r#"TRIGGER train["T{n}"].onDeparted
                SET train["T{n}"].function[1].active = TRUE
                WAIT 800
                SET train["T{n}"].function[1].active = FALSE"#
            ),
        );
        add(
            "full",
            format!(r#"LISTEN block["P{n}"].occupied AND block["Q{n}"].occupied WAIT 1000"#),
        );
        if n % 2 == 0 {
            add(
                "busy",
                format!(r#"LISTEN counter["A{n}"].value > 10 * counter["Q{n}"].value WAIT 1000"#),
            );
        }
    }
    scripts
}

/// The simulator, counting its reports.
struct Counting {
    simulator: Simulator,
    marks: Rc<Cell<u64>>,
}

impl Driver for Counting {
    fn send(&mut self, command: Command, state: &State, reports: &mut Vec<Report>) {
        self.simulator.send(command, state, reports);
    }

    fn follow(&mut self, train: TrainId, state: &State, reports: &mut Vec<Report>) {
        self.simulator.follow(train, state, reports);
    }

    fn next_due(&mut self) -> Option<Millis> {
        self.simulator.next_due()
    }

    fn report(&mut self, state: &State, reports: &mut Vec<Report>) {
        self.marks.set(self.marks.get() + 1);
        self.simulator.report(state, reports);
    }

    fn head(&self, train: TrainId, now: Millis) -> f64 {
        self.simulator.head(train, now)
    }
}
