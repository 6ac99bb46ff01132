//! A railway that is connected to a server, and run on the real clock.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use railyard_layout::*;
use railyard_source::{Goal, MemoryFiles, Session};
use railyard_stations::*;

/// Far more than anything takes, so that a loaded machine does not fail a test.
const PATIENCE: Duration = Duration::from_secs(25);

/// A train covers a block in 1.5 s, and has 0.5 s of that to stop in.
const LINE: &str = r#"
feedback = [{ name = "W", address = 1 }, { name = "M1", address = 2 }, { name = "M2", address = 90 }, { name = "E", address = 4 },
            { name = "Button", address = 18, bus = "loconet" }]
accessory = [{ name = "T", address = 17 }, { name = "S", kind = "signal", addresses = [5, 6], aspects = { RED = "R-", GREEN = "G-", YELLOW = "-G" }, pulseMillis = 20 }]
block = [{ name = "West", length = 3000, feedbacks = ["W"] },
         { name = "Middle", length = 3000, feedbacks = ["M1", "M2"], sections = [1000, 2000] },
         { name = "East", length = 3000, feedbacks = ["E"] }]
link = [{ from = "West", to = "Middle", set = { T = "DIVERGING" }, signal = "S", twoWay = true }, { from = "Middle", to = "East", twoWay = true }]
route = [{ name = "Out", blocks = ["West", "Middle", "East"] }, { name = "Back", blocks = ["East", "Middle"] }]
locomotive = [{ name = "Blue", address = 1234, stepSpeed = 40, flipped = true }, { name = "Spare", address = 3 }]
train = [{ name = "Local", locomotive = "Blue", block = "West" }]
"#;

pub const LOCAL: TrainId = TrainId(0);
pub const BLUE: LocomotiveId = LocomotiveId(0);
pub const SPARE: LocomotiveId = LocomotiveId(1);
pub const TURNOUT: AccessoryId = AccessoryId(0);
pub const BUTTON: FeedbackId = FeedbackId(4);

pub fn line(urls: &[&str]) -> Layout {
    let stations = urls.iter().map(|url| format!("[[commandStation]]\nname = '{url}'\nurl = '{url}'\nstopMargin = 1000\naccessoryOffset = 4\n"));
    let stations = stations.collect::<String>().replace("url = ''", "");
    let files = MemoryFiles::default().with("line.toml", format!("{LINE}{stations}"));
    Layout::load(&mut Session::new(&files, Goal::Build), "line.toml".as_ref()).unwrap()
}

#[derive(Clone, Default)]
pub struct Lines(Arc<Mutex<Vec<String>>>);

impl Lines {
    pub fn add(&self, line: &str) {
        self.0.lock().unwrap().push(without_time(line));
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap().clear();
    }

    pub fn has(&self, part: &str) -> bool {
        self.all().iter().any(|line| line.contains(part))
    }

    #[track_caller]
    pub fn wait_for(&self, part: &str) {
        let deadline = Instant::now() + PATIENCE;
        while !self.has(part) {
            assert!(Instant::now() < deadline, "no '{part}' in {:?}", self.all());
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

pub fn without_time(line: &str) -> String {
    line.strip_prefix('@')
        .and_then(|line| line.split_once(' '))
        .map_or(line, |(_, rest)| rest)
        .to_owned()
}

/// A server, with the commands that it has been given.
pub struct Shed {
    pub server: Server,
    pub log: Lines,
    pub url: String,
    dialect: Dialect,
}

impl Shed {
    pub fn new(dialect: Dialect, mischief: Mischief) -> Self {
        let log = Lines::default();
        let lines = log.clone();
        let options = ServerOptions {
            dialect,
            address: "127.0.0.1:0".parse().unwrap(),
            station: StationId(0),
            scenario: Scenario::default(),
            mischief,
            log: Box::new(move |line| lines.add(line)),
        };
        let server = Server::start(line(&[""]), options).unwrap();
        Self { url: dialect.url(server.address()), server, log, dialect }
    }

    /// Gives a command as another throttle would, in whichever of these forms fits.
    pub fn handset(&self, dcc_ex: &str, z21: &[u8], loconet: &str) {
        use std::io::{Read, Write};
        let text = match self.dialect {
            Dialect::DccEx => format!("{dcc_ex}<#>"),
            Dialect::LbServer => format!("SEND {loconet}\n"),
            Dialect::Z21 => {
                let checksum = z21.iter().fold(0, |sum, byte| sum ^ byte);
                let record = [&[z21.len() as u8 + 5, 0, 0x40, 0], z21, &[checksum]].concat();
                let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
                socket.send_to(&record, self.server.address()).unwrap();
                return;
            }
        };
        let mut stream = std::net::TcpStream::connect(self.server.address()).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

pub struct Rig {
    pub railway: Railway,
    pub stations: Stations,
    pub warnings: Lines,
    /// The commands that the railway has sent.
    pub sent: Vec<String>,
    woken: Receiver<()>,
    epoch: Instant,
}

impl Rig {
    pub fn connect(urls: &[&str]) -> Result<Self, String> {
        let (layout, warnings, (wake, woken)) = (line(urls), Lines::default(), mpsc::channel());
        assert_eq!(check(&layout), []);
        let lines = warnings.clone();
        let host = Host {
            wake: Box::new(move || wake.send(()).unwrap_or(())),
            warn: Box::new(move |line| lines.add(line)),
            folder: ".".into(),
        };
        let (stations, mut connection) = Stations::open(&layout, host);
        connection.prepare(&layout, &stations.safety())?;
        let railway = Railway::new(layout, Scenario::default(), Box::new(connection));
        Ok(Self { railway, stations, warnings, sent: Vec::new(), woken, epoch: Instant::now() })
    }

    /// A railway on a well-behaved server whose log starts after the preparations.
    /// The server comes first, so that it is dropped last.
    pub fn on(dialect: Dialect) -> (Shed, Self) {
        let shed = Shed::new(dialect, Mischief::default());
        let rig = Self::connect(&[&shed.url]).unwrap();
        shed.log.wait_for(r#""S" RED"#);
        shed.log.clear();
        (shed, rig)
    }

    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&State) -> bool) -> Result<(), String> {
        let (deadline, mut change) = (Instant::now() + PATIENCE, Change::default());
        loop {
            self.railway.set_clock(self.epoch.elapsed().as_millis() as Millis);
            self.railway.take_change(&mut change);
            self.sent.extend(
                change.commands.iter().map(|command| without_time(&command.trace(&self.railway))),
            );
            if is_done(&self.railway) {
                return Ok(());
            }
            assert!(Instant::now() < deadline, "it never happened; sent {:?}", self.sent);
            if self.railway.next_due().is_some_and(|due| due <= self.railway.now) {
                self.railway.advance().map_err(|fault| fault.to_string())?;
            } else {
                self.woken.recv_timeout(Duration::from_millis(5)).ok();
            }
        }
    }

    pub fn finish(mut self, failed: bool) -> Result<(), String> {
        self.railway.finish(failed);
        self.stations.close(!failed)
    }
}

/// Runs `test` for each protocol, all at once.
pub fn for_each_dialect(test: impl Fn(Dialect) + Sync) {
    std::thread::scope(|scope| {
        for dialect in Dialect::ALL {
            let (thread, test) = (std::thread::Builder::new().name(format!("{dialect:?}")), &test);
            thread.spawn_scoped(scope, move || test(dialect)).unwrap();
        }
    });
}
