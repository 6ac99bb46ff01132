//! The three protocols.

use std::net::SocketAddr;

use railyard_layout::Endpoint;

use crate::dccex::{DccExClient, DccExEmulation};
use crate::equipment::Equipment;
use crate::loconet::{LoconetClient, LoconetEmulation};
use crate::server::Emulation;
use crate::wire::Client;
use crate::z21::{Z21Client, Z21Emulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    DccEx,
    Z21,
    LbServer,
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::DccEx, Self::Z21, Self::LbServer];

    pub fn of(endpoint: &Endpoint) -> Self {
        match endpoint {
            Endpoint::DccEx { .. } | Endpoint::DccExSerial { .. } => Self::DccEx,
            Endpoint::Z21 { .. } => Self::Z21,
            Endpoint::LbServer { .. } => Self::LbServer,
        }
    }

    /// How its URLs begin.
    pub fn scheme(self) -> &'static str {
        match self {
            Self::DccEx => "dccex",
            Self::Z21 => "z21",
            Self::LbServer => "lbserver",
        }
    }

    pub fn url(self, address: SocketAddr) -> String {
        format!("{}://{address}", self.scheme())
    }

    pub fn usual_port(self) -> u16 {
        match self {
            Self::DccEx => Endpoint::DCC_EX_PORT,
            Self::Z21 => Endpoint::Z21_PORT,
            Self::LbServer => Endpoint::LB_SERVER_PORT,
        }
    }

    pub(crate) fn client(self, equipment: &Equipment) -> Box<dyn Client> {
        match self {
            Self::DccEx => Box::new(DccExClient::new(equipment)),
            Self::Z21 => Box::new(Z21Client::new(equipment)),
            Self::LbServer => Box::new(LoconetClient::new(equipment)),
        }
    }

    pub(crate) fn emulation(self) -> Box<dyn Emulation> {
        match self {
            Self::DccEx => Box::<DccExEmulation>::default(),
            Self::Z21 => Box::<Z21Emulation>::default(),
            Self::LbServer => Box::<LoconetEmulation>::default(),
        }
    }
}
