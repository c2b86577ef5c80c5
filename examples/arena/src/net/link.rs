//! The UDP socket. It carries ggrs's messages and a few of our own, and can imitate a bad network.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Instant;

use ecs::Random;
use serde::{Deserialize, Serialize};

use super::{Settings, Terms};
use crate::Result;

/// Nobody answers a last word, so it is sent often enough that one copy will arrive.
const LAST_WORD_COPIES: usize = 24;

#[derive(Serialize, Deserialize)]
pub(super) enum Packet {
    /// From the player who joins, until the host answers.
    Hello(Terms),
    Welcome(Terms),
    Ggrs(ggrs::Message),
    /// The checksum at the end of a match of a fixed length.
    Finished(u64),
    Goodbye,
}

/// What has come from the other peer.
#[derive(Default)]
pub(super) struct Heard {
    pub terms: Option<Terms>,
    pub messages: Vec<ggrs::Message>,
    pub checksum: Option<u64>,
    pub goodbye: bool,
}

pub struct Link {
    socket: UdpSocket,
    /// A host learns it from the first `Hello`.
    pub(super) remote: Option<SocketAddr>,
    pub(super) terms: Terms,
    pub(super) settings: Settings,
    pub(super) heard: Heard,
    pub(super) lost_packets: u32,
    /// The packets that are being held back, each with the time at which it is due.
    delayed: VecDeque<(Instant, SocketAddr, Packet)>,
    random: Random,
}

impl Link {
    /// The host's end.
    pub fn listen(address: SocketAddr, terms: Terms, settings: Settings) -> Result<Self> {
        let socket = UdpSocket::bind(address).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => format!(
                "port {} is already in use; close the program that has it, or choose another port",
                address.port()
            ),
            _ => format!("can't listen on {address}: {error}"),
        })?;
        socket.set_nonblocking(true)?;
        let random = Random::new(socket.local_addr()?.port().into());
        let (remote, heard, lost_packets, delayed) = Default::default();
        Ok(Self { socket, remote, terms, settings, heard, lost_packets, delayed, random })
    }

    /// The end of the player who joins, on any free port.
    pub fn dial(host: SocketAddr, terms: Terms, settings: Settings) -> Result<Self> {
        let ip: IpAddr = match host.ip() {
            ip if ip.is_unspecified() => {
                return Err(format!("{ip} is no address to join; give the host's own").into());
            }
            // A match on one machine opens no port to the network.
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut link = Self::listen(SocketAddr::new(ip, 0), terms, settings)?;
        link.remote = Some(host);
        Ok(link)
    }

    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(super) fn send(&self, packet: &Packet) {
        if let (Some(remote), Ok(bytes)) = (self.remote, bincode::serialize(packet)) {
            // A packet that can't be sent is as good as lost, and the timeouts deal with that.
            let _ = self.socket.send_to(&bytes, remote);
        }
    }

    pub(super) fn send_last_word(&self, packet: &Packet) {
        (0..LAST_WORD_COPIES).for_each(|_| self.send(packet));
    }

    /// Takes in what has arrived, and adds what is due to `heard`.
    pub(super) fn receive(&mut self) {
        let (now, mut buffer) = (Instant::now(), [0; 4096]);
        loop {
            match self.socket.recv_from(&mut buffer) {
                Ok(_) if self.random.chance(self.settings.loss) => self.lost_packets += 1,
                Ok((length, sender)) => {
                    if let Ok(packet) = bincode::deserialize(&buffer[..length]) {
                        self.delayed.push_back((now + self.settings.delay, sender, packet));
                    }
                }
                // This is how Windows reports that an earlier packet found nobody listening.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => break,
            }
        }
        while let Some((_, sender, packet)) = self.delayed.pop_front_if(|(due, ..)| *due <= now) {
            self.hear(sender, packet);
        }
    }

    fn hear(&mut self, sender: SocketAddr, packet: Packet) {
        if let Packet::Hello(_) = packet {
            self.remote.get_or_insert(sender);
        }
        if self.remote != Some(sender) {
            return;
        }
        match packet {
            Packet::Hello(terms) => {
                self.heard.terms = Some(terms);
                // Each one gets an answer, also during the match, as the last may have been lost.
                self.send(&Packet::Welcome(self.terms));
            }
            Packet::Welcome(terms) => self.heard.terms = Some(terms),
            Packet::Ggrs(message) => self.heard.messages.push(message),
            Packet::Finished(checksum) => self.heard.checksum = Some(checksum),
            Packet::Goodbye => self.heard.goodbye = true,
        }
    }
}

impl Drop for Link {
    /// Spares the other player the wait for a timeout.
    fn drop(&mut self) {
        self.send_last_word(&Packet::Goodbye);
    }
}
