//! The test as a phone on a board's soft access point: its station, its address and its TCP.

use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::wire::{
    DHCP_CLIENT_PORT, DHCP_SERVER_PORT, DhcpMessageType, EthernetProtocol, IpProtocol, UdpPacket,
};

use super::dhcp::{self, Lease};
use super::{Datagrams, MDNS, MDNS_MAC, Sockets, ip_packet, ipv4};
use crate::net::router::arp::Arp;
use crate::net::router::dns;
use crate::net::router::tcp::TcpProxy;
use crate::net::{FromBoard, Message, Names, ToBoard};
use crate::radio::wifi::frame::{BROADCAST, Frame, Mac};
use crate::radio::wifi::{DisconnectReason, Packet, Phase, Station};
use crate::random::Random;
use crate::time::Time;

/// One that no maker has, as phones use.
const ADDRESS: Mac = [0x42, 0x13, 0x37, 0x55, 0xbb, 0x01];
/// The firmware learns of a station a little after its radio does.
const FIRST_PAUSE: Time = Time::millis(20);
const RETRY_INTERVAL: Time = Time::millis(500);

/// How far the test has got with a board's soft access point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JoinState {
    Scanning,
    Associating,
    /// It waits for DHCP.
    Leasing,
    /// It has an address, and waits for the board's answer to ARP.
    Resolving,
    Joined,
    Failed(DisconnectReason),
    /// It had joined.
    Ended(DisconnectReason),
}

#[derive(Clone, Copy)]
enum Stage {
    Offline,
    /// With the offer, once there is one.
    Leasing(Option<Lease>),
    Resolving(Lease),
    /// With the board's hardware address.
    Ready(Lease, Mac),
    Ended,
}

#[derive(Clone)]
pub struct ApClient {
    pub station: Station,
    pub tcp: TcpProxy,
    pub datagrams: Datagrams,
    stage: Stage,
    /// When the stage's question is asked again.
    due: Time,
    transaction: u32,
}

impl ApClient {
    pub fn new(ssid: &str, password: &str, mut random: Random, now: Time) -> Self {
        Self {
            station: Station::new(ADDRESS, ssid, password, random.fork(), now),
            tcp: TcpProxy::new(random.next_u64()),
            datagrams: Datagrams::default(),
            stage: Stage::Offline,
            due: Time::NEVER,
            transaction: random.next_u64() as u32,
        }
    }

    pub fn join_state(&self) -> JoinState {
        match (self.station.phase, self.stage) {
            (Phase::Disconnected(why), Stage::Ready(..) | Stage::Ended) => JoinState::Ended(why),
            (Phase::Disconnected(why), _) => JoinState::Failed(why),
            (Phase::Scanning, _) => JoinState::Scanning,
            (_, Stage::Leasing(_)) => JoinState::Leasing,
            (_, Stage::Resolving(_)) => JoinState::Resolving,
            (_, Stage::Ready(..)) => JoinState::Joined,
            _ => JoinState::Associating,
        }
    }

    /// Its own address and the board's, while it is on the network.
    pub fn addresses(&self) -> Option<[Ipv4Addr; 2]> {
        match self.stage {
            Stage::Ready(lease, _) => Some([lease.own, lease.board]),
            _ => None,
        }
    }

    pub fn dns_server(&self) -> Option<Ipv4Addr> {
        match self.stage {
            Stage::Ready(lease, _) => lease.dns,
            _ => None,
        }
    }

    pub fn next_event(&self) -> Time {
        (self.station.next_event()).min(self.due.min(self.tcp.next_poll))
    }

    pub fn advance(&mut self, now: Time) {
        self.station.advance(now);
        if self.due <= now {
            self.enter(self.stage, now);
        }
        if self.tcp.next_poll <= now {
            self.tcp.poll(now);
        }
    }

    pub fn hear(&mut self, channel: u8, frame: Frame, now: Time) {
        if let Some(packet) = self.station.hear(channel, frame, now) {
            self.take_packet(&packet, now);
        }
    }

    pub fn deliver(&mut self, message: Message<ToBoard>, now: Time) {
        if let Some(addresses) = self.addresses() {
            self.tcp.deliver(message, addresses, now);
        }
    }

    /// Asks all on the network, or else the DNS server.
    pub fn ask(&mut self, is_multicast: bool, query: &[u8]) -> Option<()> {
        let Stage::Ready(lease, board) = self.stage else {
            return None;
        };
        let (mac, to) = match is_multicast {
            true => (MDNS_MAC, MDNS),
            false => (board, SocketAddrV4::new(lease.dns?, dns::PORT)),
        };
        let packets = self.datagrams.ask([ADDRESS, mac], lease.own, to, query);
        packets.iter().for_each(|it| self.station.send(it));
        Some(())
    }

    /// Draws the consequences of what has happened, and hands the station what is to be sent.
    /// Returns the cause if it has lost the network just now.
    pub fn follow_up(&mut self, now: Time) -> Option<DisconnectReason> {
        match (self.station.phase, self.stage) {
            (Phase::Connected, Stage::Offline) => {
                (self.stage, self.due) = (Stage::Leasing(None), now + FIRST_PAUSE);
            }
            (Phase::Connected, Stage::Ready(_, board)) => {
                self.refuse_connections(now);
                while let Some(payload) = self.tcp.take_packet() {
                    self.station.send(&ip_packet([ADDRESS, board], payload));
                }
            }
            (Phase::Disconnected(why), Stage::Ready(..)) => {
                self.stage = Stage::Ended;
                self.tcp.close_all(now);
                (self.tcp.messages).retain(|it| !Sockets::is_from_board(it.connection));
                return Some(why);
            }
            (Phase::Disconnected(_), _) => self.due = Time::NEVER,
            _ => {}
        }
        None
    }

    /// A phone has no server.
    fn refuse_connections(&mut self, now: Time) {
        let is_boards = |it: &Message<_>| Sockets::is_from_board(it.connection);
        while let Some(index) = self.tcp.messages.iter().position(is_boards) {
            if let Some(Message {
                at,
                connection,
                body: FromBoard::Connect(_),
            }) = self.tcp.messages.remove(index)
            {
                let body = ToBoard::Abort;
                self.deliver(
                    Message {
                        at,
                        connection,
                        body,
                    },
                    now,
                );
            }
        }
    }

    /// Sends what a stage begins with, or sends it again.
    fn enter(&mut self, stage: Stage, now: Time) {
        (self.stage, self.due) = (stage, now + RETRY_INTERVAL);
        match stage {
            Stage::Leasing(offer) => {
                let ends = [
                    SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, DHCP_CLIENT_PORT),
                    SocketAddrV4::new(Ipv4Addr::BROADCAST, DHCP_SERVER_PORT),
                ];
                let request = dhcp::request(ADDRESS, self.transaction, offer).unwrap_or_default();
                let packets = self.datagrams.packets([ADDRESS, BROADCAST], ends, &request);
                packets.iter().for_each(|it| self.station.send(it));
            }
            Stage::Resolving(lease) => {
                self.send_arp(BROADCAST, Arp::request((ADDRESS, lease.own), lease.board))
            }
            _ => self.due = Time::NEVER,
        }
    }

    fn send_arp(&mut self, to: Mac, payload: Vec<u8>) {
        self.station.send(&Packet {
            to,
            from: ADDRESS,
            ether_type: EthernetProtocol::Arp.into(),
            payload,
        });
    }

    fn take_packet(&mut self, packet: &Packet, now: Time) -> Option<()> {
        let is_arp = EthernetProtocol::from(packet.ether_type) == EthernetProtocol::Arp;
        match self.stage {
            Stage::Leasing(offer) => {
                let datagram = UdpPacket::new_checked(ipv4(packet, IpProtocol::Udp)?.payload());
                let datagram = datagram
                    .ok()
                    .filter(|it| it.dst_port() == DHCP_CLIENT_PORT)?;
                match (dhcp::read(datagram.payload(), self.transaction)?, offer) {
                    ((DhcpMessageType::Offer, lease @ Some(_)), None) => {
                        self.enter(Stage::Leasing(lease), now)
                    }
                    ((DhcpMessageType::Ack, Some(lease)), Some(_)) => {
                        self.enter(Stage::Resolving(lease), now)
                    }
                    ((DhcpMessageType::Nak, _), _) => self.stage = Stage::Leasing(None),
                    _ => {}
                }
            }
            Stage::Resolving(lease) | Stage::Ready(lease, _) if is_arp => {
                let arp = Arp::parse(&packet.payload)?;
                let (mac, address) = arp.sender;
                if arp.wanted == Some(lease.own) {
                    self.send_arp(mac, arp.reply(ADDRESS)?);
                }
                if address == lease.board {
                    self.enter(Stage::Ready(lease, mac), now);
                }
            }
            Stage::Ready(lease, _) if !self.datagrams.hear(packet, lease.own) => {
                let segment = ipv4(packet, IpProtocol::Tcp).filter(|it| it.dst_addr() == lease.own);
                self.tcp.receive(&segment?, &Names::new(&[]), now);
            }
            _ => {}
        }
        Some(())
    }
}
