//! `railyard run --connect` against `railyard station`, on loopback ports that each test is given.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use railyard::{Host, Machine, Program, RunOptions};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(20);
const PROTOCOLS: [&str; 3] = ["dccex", "z21", "lbserver"];

const LAYOUT: &str = r#"
feedback = [{ name = "Gate", address = 1 }]
accessory = [{ name = "Points", address = 5 }]
block = [{ name = "Siding", length = 900, feedbacks = ["Gate"] }]
locomotive = [{ name = "Tank", address = 3 }]
sound = [{ name = "Bell", file = "-a; $(bell).wav" }]
"#;

/// Something comes and goes on the feedback, for as long as any test could need.
fn scenario() -> String {
    let step =
        |n: u32| format!("{{ at = {}, feedback = 'Gate', occupied = {} }},", n * 700, n % 2 == 1);
    format!("end = 60000\nstep = [{}]", (1..80).map(step).collect::<String>())
}

/// A running station, and a folder whose `layout.toml` points at it.
struct Desk {
    folder: TempDir,
    station: Child,
    commands: Receiver<String>,
}

impl Desk {
    fn new(protocol: &str, faults: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("layout.toml"), LAYOUT).unwrap();
        fs::write(folder.path().join("day.toml"), scenario()).unwrap();
        let arguments =
            "station --layout layout.toml --scenario day.toml --trace --port 0 --protocol";
        let mut station = railyard(&folder, arguments).arg(protocol).args(faults).spawn().unwrap();
        let lines = BufReader::new(station.stdout.take().unwrap()).lines();
        let (sender, commands) = mpsc::channel();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let url = commands.recv_timeout(PATIENCE).unwrap();
        assert!(url.starts_with(&format!("{protocol}://127.0.0.1:")), "{url}");
        let desk = Self { folder, station, commands };
        desk.write(
            "layout.toml",
            &format!("{LAYOUT}commandStation = [{{ name = 'Desk', url = '{url}' }}]"),
        );
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// A name without an extension is the folder of a TrainzScript asset.
    fn command(&self, name: &str, script: &str) -> Command {
        if name.contains('.') {
            self.write(name, script);
        } else {
            fs::create_dir(self.folder.path().join(name)).unwrap();
            self.write(&format!("{name}/main.gs"), script);
            self.write(&format!("{name}/config.txt"), "script \"main.gs\"\nclass \"Keeper\"\n");
        }
        railyard(&self.folder, &format!("run {name} --layout layout.toml --connect"))
    }

    /// Starts a script that sets the locomotive going first, and waits until it has.
    fn start_moving(&self, script: &str, options: &[&str]) -> Child {
        let script = format!("SET locomotive[\"Tank\"].speed = 40\n{script}");
        let run = self.command("main.rail", &script).args(options).spawn().unwrap();
        self.expect("speed \"Tank\" 40 FORWARD");
        run
    }

    #[track_caller]
    fn expect(&self, command: &str) {
        let mut commands = std::iter::from_fn(|| self.commands.recv_timeout(PATIENCE).ok());
        assert!(commands.any(|line| line.ends_with(command)), "no {command}");
    }

    #[track_caller]
    fn expect_stop(&self, run: Child, status: i32, message: &str) {
        self.expect(" stop");
        self.expect("speed \"Tank\" 0 FORWARD");
        expect_ending(&run.wait_with_output().unwrap(), status, message);
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.station.kill().and_then(|()| self.station.wait()).unwrap();
    }
}

fn railyard(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_railyard"));
    command.current_dir(folder).args(arguments.split(' '));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn expect_ending(output: &Output, status: i32, message: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.contains(message), "{errors}");
    assert_eq!(output.status.code(), Some(status), "{errors}");
}

/// The script must throw the turnout, and print `heard` when the feedback is occupied.
fn sets_a_turnout_and_hears_a_feedback(name: &str, script: &str) {
    for protocol in PROTOCOLS {
        let desk = Desk::new(protocol, &["--split"]);
        let mut run = desk.command(name, script).args(["--until", "30s"]).spawn().unwrap();
        let first = BufReader::new(run.stdout.take().unwrap()).lines().next();
        assert_eq!(
            first.map(Result::unwrap).as_deref(),
            Some("heard"),
            "{:?}",
            run.wait_with_output()
        );
        desk.expect("accessory \"Points\" DIVERGING");
        run.kill().and_then(|()| run.wait()).unwrap();
    }
}

#[test]
fn railscript_sets_a_turnout_and_hears_a_feedback() {
    let script = r#"SET switch["Points"].position = DIVERGING
        WHEN feedback["Gate"].occupied DO LOG "heard" END"#;
    sets_a_turnout_and_hears_a_feedback("main.rail", script);
}

#[test]
fn relay_sets_a_turnout_and_hears_a_feedback() {
    let script = r#"import sim
from railroader import world
world.track.setSwitchThrown("Points", true)
func hear(occupied) {
    if occupied {
        print("heard")
    }
}
sim.observe("block", "Siding", hear)
"#;
    sets_a_turnout_and_hears_a_feedback("main.relay", script);
}

#[test]
fn a_trainzscript_asset_sets_a_turnout_and_hears_a_feedback() {
    let script = r#"class Keeper isclass MapObject {
        void Heard(Message message) { Interface.Print("heard"); }
        public void Init(Asset asset) {
            inherited(asset);
            World.GetJunctionList()[0].SetDirection(Junction.DIRECTION_RIGHT);
            AddHandler(World.GetTriggerList()[0], "Object", "Enter", "Heard");
        }
    };"#;
    sets_a_turnout_and_hears_a_feedback("keeper", script);
}

#[test]
fn relay_cannot_invent_the_state_of_a_real_railway() {
    let desk = Desk::new("dccex", &[]);
    for call in ["advance(1)", "setOccupied(\"Siding\", true)", "addBlock(\"Spur\")"] {
        let run = desk.command("main.relay", &format!("import sim\nsim.{call}")).output().unwrap();
        expect_ending(&run, 1, "cannot be used with --connect");
    }
}

#[test]
fn a_script_that_cannot_hear_the_railway_ends_by_itself() {
    let desk = Desk::new("dccex", &[]);
    let script = "from railroader import world\nworld.track.setSwitchThrown(\"Points\", true)\n";
    expect_ending(&desk.command("main.relay", script).output().unwrap(), 0, "");
    desk.expect("accessory \"Points\" DIVERGING");
}

#[test]
fn trains_stop_at_an_error_at_a_limit_and_at_the_end() {
    for protocol in PROTOCOLS {
        let desk = Desk::new(protocol, &[]);
        let run = desk.start_moving("WAIT 200 LOG 1 / 0", &[]);
        desk.expect_stop(run, 1, "zero");
    }
    let desk = Desk::new("dccex", &[]);
    let run = desk.start_moving("WHILE TRUE DO END", &["--max-steps", "1000"]);
    desk.expect_stop(run, 4, "steps");
    let run = desk.start_moving("", &[]);
    desk.expect_stop(run, 0, "");
}

#[test]
fn a_busy_script_is_stopped_with_its_trains() {
    let desk = Desk::new("dccex", &[]);
    let run = desk.start_moving("WHILE TRUE DO END", &["--jit", "eager"]);
    desk.expect_stop(run, 1, "put a wait in each long loop\n at main.rail:");
}

#[test]
fn a_compiled_relay_loop_is_stopped_though_it_catches_errors() {
    let desk = Desk::new("dccex", &[]);
    let layout = fs::read_to_string(desk.folder.path().join("layout.toml")).unwrap();
    desk.write("layout.toml", &(layout + "\ntrain = [{ name = 'Goods', locomotive = 'Tank' }]"));
    let script = "import sim\nfrom railroader import world\nsim.setSpeed(world.getCars()[0], 40)\n\
                  while (true) { pcall(() => { while (true) {} }) }";
    let run = desk.command("main.relay", script).args(["--jit", "eager"]).spawn().unwrap();
    desk.expect("speed \"Tank\" 40 FORWARD");
    desk.expect_stop(run, 1, "put a wait in each long loop\n at main.relay:4:");
}

/// A process can guard only one run, so no other test here may connect from within its own.
#[test]
fn a_busy_script_gives_an_embedding_host_an_error() {
    let desk = Desk::new("dccex", &[]);
    let script = "SET locomotive[\"Tank\"].speed = 40\nWAIT 200\nWHILE TRUE DO END";
    let mut options = RunOptions::default();
    options.railway.layout = Some(desk.folder.path().join("layout.toml"));
    options.railway.connect = true;
    let program = Program::from_source("main.rail", script).unwrap();
    let error = Machine::new(program, options, Host::default()).unwrap().run().unwrap_err();
    assert!(error.to_string().contains("long loop\n at main.rail:3:"), "{error}");
    desk.expect("speed \"Tank\" 40 FORWARD");
    desk.expect("speed \"Tank\" 0 FORWARD");
}

#[test]
fn trains_stop_when_nobody_reads_the_output() {
    let desk = Desk::new("dccex", &[]);
    let mut run = desk.start_moving("WHILE TRUE DO LOG 1 WAIT 10 END", &[]);
    drop(run.stdout.take());
    desk.expect_stop(run, 1, "cannot write the output");
}

#[test]
fn a_misspelt_object_is_found_before_the_station_is_contacted() {
    let desk = Desk::new("dccex", &["--silent-from", "0"]);
    let output =
        desk.command("main.rail", "IF FALSE THEN LOG block[\"Sidng\"] END").output().unwrap();
    expect_ending(&output, 3, "Siding");
}

#[test]
fn connecting_needs_a_real_railway() {
    let desk = Desk::new("dccex", &[]);
    let attempt =
        |options: &[&str]| desk.command("main.rail", "LOG 1").args(options).output().unwrap();
    expect_ending(&attempt(&["--scenario", "day.toml"]), 2, "a scenario cannot set one");
    expect_ending(
        &railyard(&desk.folder, "run main.rail --connect").output().unwrap(),
        2,
        "--layout",
    );
    let blind = "train = [{ name = 'T', locomotive = 'Tank', block = 'Siding' }]";
    desk.write("layout.toml", &format!("{}{blind}", LAYOUT.replace(", address = 1", "")));
    expect_ending(&attempt(&[]), 3, "'Gate' needs the key 'address'");
    expect_ending(&attempt(&[]), 3, "'Simulator' needs the key 'url'");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn signal(run: &Child, name: &str) {
        let kill = format!("kill -s {name} {}", run.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[test]
    fn a_signal_stops_the_trains_even_while_a_script_is_busy() {
        for (protocol, name) in PROTOCOLS.into_iter().zip(["INT", "TERM", "HUP"]) {
            let desk = Desk::new(protocol, &[]);
            let run = desk.start_moving("WHILE TRUE DO END", &[]);
            signal(&run, name);
            desk.expect_stop(run, 1, "interrupted, so all trains were stopped");
        }
    }

    #[test]
    fn a_stop_that_no_station_heard_is_not_called_done() {
        let desk = Desk::new("z21", &[]);
        let run = desk.start_moving("WHILE TRUE DO END", &[]);
        signal(&desk.station, "STOP");
        signal(&run, "INT");
        expect_ending(&run.wait_with_output().unwrap(), 1, "the stop was not confirmed");
    }

    #[test]
    fn a_busy_scripts_unheard_stop_is_not_called_done() {
        let desk = Desk::new("z21", &[]);
        let run = desk.start_moving("WHILE TRUE DO END", &[]);
        signal(&desk.station, "STOP");
        expect_ending(&run.wait_with_output().unwrap(), 1, "MAY STILL BE MOVING");
    }

    #[test]
    fn a_second_ctrl_c_cuts_the_power() {
        let desk = Desk::new("dccex", &["--silent-from", "3000"]);
        let run = desk.start_moving("WAIT 60000", &[]);
        // While the station is silent the first stop waits, which leaves time for a second signal.
        thread::sleep(Duration::from_secs(3));
        signal(&run, "INT");
        desk.expect(" stop");
        signal(&run, "INT");
        desk.expect("power \"Simulator\" OFF");
        expect_ending(&run.wait_with_output().unwrap(), 1, "interrupted twice");
    }

    #[test]
    fn the_player_gets_the_sounds_name_as_data() {
        let desk = Desk::new("dccex", &[]);
        let (folder, file) = (desk.folder.path(), "-a; $(bell).wav");
        desk.write(file, "ding");
        desk.write("player", "#!/bin/sh\ncp \"$1\" playing && mv playing played\n");
        fs::set_permissions(folder.join("player"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = desk.command("main.rail", "PLAY sound[\"Bell\"]");
        expect_ending(
            &command.env("RAILYARD_PLAYER", folder.join("player")).output().unwrap(),
            0,
            "",
        );
        let played = (0..1000).find_map(|_| {
            thread::sleep(Duration::from_millis(10));
            fs::read_to_string(folder.join("played")).ok()
        });
        assert_eq!(played.as_deref(), Some("ding"));
    }
}
