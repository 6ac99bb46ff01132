//! Sockets and serial ports. A thread reads each, so that the link waits on one inbox only.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Weak};
use std::time::Duration;

use railyard_layout::Endpoint;
use serial2::SerialPort;

use super::Letter;

/// The longest that connecting or writing may hold up the link.
const TIMEOUT: Duration = Duration::from_secs(1);

/// How often a reader looks whether it is still wanted.
const READ_TIMEOUT: Duration = Duration::from_millis(200);

const BAUD_RATE: u32 = 115_200;

pub(super) struct Transport {
    port: Arc<Port>,
    /// Tells this transport's letters from those of one that has been dropped.
    pub generation: u32,
}

enum Port {
    Tcp(TcpStream),
    Udp(UdpSocket),
    Serial(SerialPort),
}

impl Transport {
    pub fn open(
        endpoint: &Endpoint,
        generation: u32,
        inbox: SyncSender<Letter>,
    ) -> io::Result<Self> {
        let port = Arc::new(match endpoint {
            Endpoint::DccEx { host, port } | Endpoint::LbServer { host, port } => {
                Port::Tcp(tcp(host, *port)?)
            }
            Endpoint::Z21 { host, port } => Port::Udp(udp(host, *port)?),
            Endpoint::DccExSerial { device } => Port::Serial(serial(device)?),
        });
        let reader = Arc::downgrade(&port);
        std::thread::Builder::new()
            .name("station reader".into())
            .spawn(move || read(&reader, generation, &inbox))?;
        Ok(Self { port, generation })
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        match &*self.port {
            Port::Tcp(stream) => (&*stream).write_all(bytes),
            Port::Serial(port) => port.write_all(bytes),
            // A datagram that cannot be sent is one more lost packet. Silence shows a lost link.
            Port::Udp(socket) => {
                socket.send(bytes).ok();
                Ok(())
            }
        }
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        if let Port::Tcp(stream) = &*self.port {
            stream.shutdown(Shutdown::Write).ok();
        }
    }
}

fn read(port: &Weak<Port>, generation: u32, inbox: &SyncSender<Letter>) {
    let mut buffer = [0; 4096];
    while let Some(port) = port.upgrade() {
        let outcome = match &*port {
            Port::Tcp(stream) => (&*stream).read(&mut buffer),
            Port::Serial(port) => port.read(&mut buffer),
            Port::Udp(socket) => match socket.recv(&mut buffer) {
                Ok(0) | Err(_) => continue,
                received => received,
            },
        };
        let bytes = match outcome {
            Ok(0) => Err(io::Error::other("it closed the connection")),
            Ok(count) => Ok(buffer[..count].to_vec()),
            Err(error) if is_passing(&error) => continue,
            Err(error) => Err(error),
        };
        let is_last = bytes.is_err();
        if inbox.send(Letter::Received { generation, bytes }).is_err() || is_last {
            return;
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

fn tcp(host: &str, port: u16) -> io::Result<TcpStream> {
    let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
    for address in resolve(host, port)? {
        outcome = outcome.or_else(|_: io::Error| TcpStream::connect_timeout(&address, TIMEOUT));
    }
    let stream = outcome?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok(stream)
}

/// A connected socket, so the system drops datagrams from any other address.
fn udp(host: &str, port: u16) -> io::Result<UdpSocket> {
    let station = resolve(host, port)?.into_iter().next().ok_or(ErrorKind::AddrNotAvailable)?;
    let socket = match station {
        _ if station.ip().is_loopback() => UdpSocket::bind((station.ip(), 0)),
        SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }?;
    socket.connect(station)?;
    socket.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok(socket)
}

/// IPv4 comes first, since the stations themselves know nothing else.
fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let mut addresses: Vec<_> = format!("{host}:{port}").to_socket_addrs()?.collect();
    addresses.sort_by_key(SocketAddr::is_ipv6);
    Ok(addresses)
}

fn serial(device: &str) -> io::Result<SerialPort> {
    let mut port = SerialPort::open(device, BAUD_RATE)?;
    port.set_read_timeout(READ_TIMEOUT)?;
    port.set_write_timeout(TIMEOUT)?;
    Ok(port)
}
