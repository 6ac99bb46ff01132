//! `railyard station`

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use railyard_layout::{Domain, Endpoint, Millis, StationId};
use railyard_stations::{Dialect, Mischief, Server, ServerOptions};

use super::{Plan, RailwayOptions};
use crate::{Disk, Error};

/// Play a command station with a simulated layout, to try --connect without hardware
///
/// The first line of output is the station's URL.
#[derive(Clone, Debug, clap::Args)]
pub struct StationCommand {
    /// The layout to simulate
    #[arg(long, value_name = "FILE")]
    layout: PathBuf,
    /// What happens on it, timed from the first client, and when the station quits
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Which of the layout's command stations to play [default: the first]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// [default: as in the station's url]
    #[arg(long, value_parser = dialects())]
    protocol: Option<Dialect>,
    /// The address to listen on. Anyone who can reach it can drive
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// 0 takes any free port [default: as in the station's url, or the protocol's usual one]
    #[arg(long)]
    port: Option<u16>,
    /// Print each command that arrives
    #[arg(long)]
    trace: bool,
    /// Send messages in the smallest pieces that the protocol allows
    #[arg(long, help_heading = "Faults")]
    split: bool,
    /// Lose every Nth datagram (Z21 only)
    #[arg(long, value_name = "N", help_heading = "Faults")]
    drop_every: Option<NonZero<u32>>,
    /// Say nothing from this time on
    #[arg(long, value_name = "MILLISECONDS", help_heading = "Faults")]
    silent_from: Option<Millis>,
}

impl StationCommand {
    pub fn run(&self) -> Result<(), Error> {
        let (layout, scenario) = (Some(self.layout.clone()), self.scenario.clone());
        let Plan { layout, scenario, .. } =
            RailwayOptions { layout, scenario, ..Default::default() }.load(&Disk, None)?;
        let missing = |name| Error::usage(layout.explain_missing(Domain::CommandStation, name));
        let station = self
            .name
            .as_deref()
            .map_or(Ok(StationId(0)), |name| layout.find(name).ok_or_else(|| missing(name)))?;
        let endpoint = layout.stations[station].endpoint.as_ref();
        let dialect = self.protocol.or(endpoint.map(Dialect::of)).ok_or_else(|| {
            Error::usage(format!(
                "command station '{}' has no url, so --protocol is needed",
                layout.name(station)
            ))
        })?;
        if self.drop_every.is_some() && dialect != Dialect::Z21 {
            return Err(Error::usage(
                "--drop-every needs the z21 protocol, since only datagrams get lost",
            ));
        }
        let own_port =
            endpoint.filter(|endpoint| Dialect::of(endpoint) == dialect).and_then(Endpoint::port);
        let address = (self.listen, self.port.or(own_port).unwrap_or(dialect.usual_port())).into();
        let options = ServerOptions {
            dialect,
            address,
            station,
            scenario: scenario.unwrap_or_default(),
            mischief: Mischief {
                splits: self.split,
                drops_every: self.drop_every,
                silent_from: self.silent_from,
            },
            log: Box::new(if self.trace { say } else { |_: &str| {} }),
        };
        let server = Server::start(layout, options)
            .map_err(|cause| Error::failed(format!("cannot listen on {address}: {cause}")))?;
        say(&dialect.url(server.address()));
        server.wait();
        Ok(())
    }
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.map(Dialect::scheme)).try_map(|name| {
        Dialect::ALL.into_iter().find(|dialect| dialect.scheme() == name).ok_or("no such protocol")
    })
}

/// The station goes on serving when nobody reads its output any more.
fn say(line: &str) {
    writeln!(std::io::stdout(), "{line}").ok();
}
