//! Where a command station is, and what it speaks.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Endpoint {
    DccEx { host: String, port: u16 },
    DccExSerial { device: String },
    Z21 { host: String, port: u16 },
    LbServer { host: String, port: u16 },
}

impl Endpoint {
    pub const DCC_EX_PORT: u16 = 2560;
    pub const Z21_PORT: u16 = 21105;
    pub const LB_SERVER_PORT: u16 = 1234;

    pub fn port(&self) -> Option<u16> {
        match *self {
            Self::DccEx { port, .. } | Self::Z21 { port, .. } | Self::LbServer { port, .. } => {
                Some(port)
            }
            Self::DccExSerial { .. } => None,
        }
    }

    pub fn is_dcc_ex(&self) -> bool {
        matches!(self, Self::DccEx { .. } | Self::DccExSerial { .. })
    }
}

impl FromStr for Endpoint {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        match scheme {
            "dccex+serial" if rest.is_empty() => Err("must name a serial device"),
            "dccex+serial" => Ok(Self::DccExSerial { device: rest.to_owned() }),
            "dccex" => {
                socket(rest, Self::DCC_EX_PORT).map(|(host, port)| Self::DccEx { host, port })
            }
            "z21" => socket(rest, Self::Z21_PORT).map(|(host, port)| Self::Z21 { host, port }),
            "lbserver" => {
                socket(rest, Self::LB_SERVER_PORT).map(|(host, port)| Self::LbServer { host, port })
            }
            _ => Err("must start with dccex://, dccex+serial://, z21:// or lbserver://"),
        }
    }
}

fn socket(text: &str, usual_port: u16) -> Result<(String, u16), &'static str> {
    let text = text.strip_suffix('/').unwrap_or(text);
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, port.parse().unwrap_or(0)),
        _ => (text, usual_port),
    };
    if host.is_empty() || host.contains(['/', ' ', '@']) {
        return Err("must name a host, by its name or its address");
    }
    if port == 0 {
        return Err("must have a port from 1 to 65535");
    }
    Ok((host.to_owned(), port))
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DccEx { host, port } => write!(f, "dccex://{host}:{port}"),
            Self::DccExSerial { device } => write!(f, "dccex+serial://{device}"),
            Self::Z21 { host, port } => write!(f, "z21://{host}:{port}"),
            Self::LbServer { host, port } => write!(f, "lbserver://{host}:{port}"),
        }
    }
}
