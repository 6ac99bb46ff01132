//! A server's sockets. Threads read them, and pass what they get to the server's one inbox.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use super::Event;

/// How often a listener looks whether its server still runs.
const POLL_EVERY: Duration = Duration::from_millis(20);

/// A client that takes nothing for this long is dropped, so that it cannot hold up the others.
const WRITE_TIMEOUT: Duration = Duration::from_millis(500);

/// The way back to one client.
pub(super) enum Peer {
    Stream(TcpStream),
    Datagrams(Arc<UdpSocket>, SocketAddr),
}

impl Peer {
    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Stream(stream) => (&*stream).write_all(bytes),
            Self::Datagrams(socket, address) => socket.send_to(bytes, address).map(drop),
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        if let Self::Stream(stream) = self {
            stream.shutdown(Shutdown::Both).ok();
        }
    }
}

/// Accepts clients for as long as `server` lives, and gives the address that it got.
pub(super) fn listen_tcp(
    address: SocketAddr,
    events: SyncSender<Event>,
    server: Weak<()>,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        while server.strong_count() > 0 {
            if listener
                .accept()
                .and_then(|(stream, from)| admit(stream, from, events.clone()))
                .is_err()
            {
                thread::sleep(POLL_EVERY);
            }
        }
    });
    Ok(address)
}

fn admit(mut stream: TcpStream, from: SocketAddr, events: SyncSender<Event>) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    events
        .send(Event::Joined(from, Peer::Stream(stream.try_clone()?)))
        .map_err(io::Error::other)?;
    let read = move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            events.send(Event::Received(from, buffer[..count].to_vec())).ok();
        }
        events.send(Event::Left(from)).ok();
    };
    thread::Builder::new().spawn(read).map(drop)
}

pub(super) fn listen_udp(
    address: SocketAddr,
    events: SyncSender<Event>,
    server: Weak<()>,
) -> io::Result<SocketAddr> {
    let socket = Arc::new(UdpSocket::bind(address)?);
    socket.set_read_timeout(Some(POLL_EVERY))?;
    let address = socket.local_addr()?;
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while server.strong_count() > 0 {
            if let Ok((count, from)) = socket.recv_from(&mut buffer) {
                events.send(Event::Joined(from, Peer::Datagrams(socket.clone(), from))).ok();
                events.send(Event::Received(from, buffer[..count].to_vec())).ok();
            }
        }
    });
    Ok(address)
}
