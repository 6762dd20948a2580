//! The router as one board sees it: ARP, ping, DHCP, DNS and NTP, and the way to the gateway.
//! As on any network, what cannot be parsed is dropped.

pub mod arp;
pub mod dhcp;
pub mod dns;
mod half_open;
pub mod ip;
mod ntp;
mod queues;
pub mod tcp;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use smoltcp::wire::{
    DHCP_SERVER_PORT, EthernetProtocol, Icmpv4Message, Icmpv4Packet, IpProtocol, Ipv4Packet,
    UdpPacket,
};

use super::addresses::{HOST, Names, ROUTER, ROUTER_MAC};
use super::tls::Terminator;
use super::{FromBoard, Message, NOT_ALLOWED, Network, ToBoard};
use crate::event::{Event, EventKind};
use crate::radio::wifi::Packet;
use crate::radio::wifi::frame::is_group;
use crate::time::Time;
use arp::Arp;
use tcp::TcpProxy;

/// Each is given once, and after this many, none.
const MAX_WARNINGS: usize = 256;
const NO_INTERNET: &str = "the access point's `internet` is \"0\"";

#[derive(Clone)]
pub struct Router {
    lease: Ipv4Addr,
    /// The address that the board uses, which need not be its lease.
    pub board: Ipv4Addr,
    internet: bool,
    names: Names,
    start_time: Duration,
    pub tcp: TcpProxy,
    fragments: ip::Fragments,
    to_board: VecDeque<(EthernetProtocol, Vec<u8>)>,
    warned: BTreeSet<String>,
    pub events: Vec<Event>,
}

impl Router {
    pub fn new(lease: Ipv4Addr, network: &Network, seed: u64) -> Self {
        Self {
            lease,
            board: lease,
            internet: false,
            names: Names::new(&network.routes),
            start_time: network.start_time,
            tcp: TcpProxy::new(seed).with_tls(Terminator::new(seed, network.start_time)),
            fragments: ip::Fragments::default(),
            to_board: VecDeque::new(),
            warned: BTreeSet::new(),
            events: Vec::new(),
        }
    }

    pub fn next_event(&self) -> Time {
        self.tcp.next_poll
    }

    pub fn advance(&mut self, now: Time) {
        if self.tcp.next_poll <= now {
            self.tcp.poll(now);
        }
    }

    /// The board has joined a network, or has gone.
    pub fn restart(&mut self, internet: bool, now: Time) {
        self.internet = internet;
        self.tcp.abandon_all(now);
    }

    /// For while the host's packets can reach the board.
    pub fn reset_half_open(&mut self, now: Time) {
        self.tcp.reset_half_open(now);
    }

    pub fn tls(&mut self) -> &mut Terminator {
        &mut self.tcp.tls
    }

    pub fn backlog(&self) -> usize {
        self.tcp.backlog()
    }

    pub fn has_connections(&self) -> bool {
        self.tcp.has_connections() || self.has_messages()
    }

    pub fn has_messages(&self) -> bool {
        !self.tcp.messages.is_empty()
    }

    /// For the gateway, oldest first.
    pub fn messages(&mut self) -> &mut VecDeque<Message<FromBoard>> {
        &mut self.tcp.messages
    }

    pub fn take_packet(&mut self) -> Option<(EthernetProtocol, Vec<u8>)> {
        let own = self.to_board.pop_front();
        own.or_else(|| Some((EthernetProtocol::Ipv4, self.tcp.take_packet()?)))
    }

    pub fn warn(&mut self, now: Time, text: String) {
        if self.warned.len() < MAX_WARNINGS && self.warned.insert(text.clone()) {
            self.events.push(Event {
                at: now.into(),
                kind: EventKind::Warning(text),
            });
        }
    }

    /// Takes a packet from the board, and tells whether it concerns nobody else.
    pub fn receive(&mut self, packet: &Packet, now: Time) -> bool {
        let is_for_us = packet.to == ROUTER_MAC;
        let answered = match packet.ether_type.into() {
            _ if !is_for_us && !is_group(packet.to) => None,
            EthernetProtocol::Arp => self.answer_arp(&packet.payload),
            EthernetProtocol::Ipv4 if is_for_us => self.route(&packet.payload, now),
            EthernetProtocol::Ipv4 => self.answer_broadcast(&packet.payload),
            _ => None,
        };
        is_for_us || answered.is_some()
    }

    /// Takes a message from the gateway.
    pub fn deliver(&mut self, message: Message<ToBoard>, now: Time) {
        match message.body {
            ToBoard::Datagram(from, bytes) => {
                self.send_udp(
                    from,
                    SocketAddrV4::new(self.board, message.connection as u16),
                    &bytes,
                );
            }
            _ => self.tcp.deliver(message, [ROUTER, self.board], now),
        }
    }

    fn notice(&mut self, sender: Ipv4Addr) {
        if !sender.is_unspecified() {
            self.board = sender;
        }
    }

    fn answer_arp(&mut self, packet: &[u8]) -> Option<()> {
        let arp = Arp::parse(packet)?;
        self.notice(arp.sender.1);
        arp.wanted.filter(|it| [ROUTER, HOST].contains(it))?;
        (self.to_board).push_back((EthernetProtocol::Arp, arp.reply(ROUTER_MAC)?));
        Some(())
    }

    fn answer_broadcast(&mut self, packet: &[u8]) -> Option<()> {
        let packet = Ipv4Packet::new_checked(packet).ok()?;
        let datagram = UdpPacket::new_checked(packet.payload()).ok()?;
        let is_udp = packet.next_header() == IpProtocol::Udp && packet.frag_offset() == 0;
        (is_udp && datagram.dst_port() == DHCP_SERVER_PORT).then(|| self.answer_dhcp(&datagram))
    }

    fn answer_dhcp(&mut self, request: &UdpPacket<&[u8]>) {
        if let Some(reply) = dhcp::answer(request.payload(), self.lease) {
            self.board = self.lease;
            let from = SocketAddrV4::new(ROUTER, DHCP_SERVER_PORT);
            self.send_udp(
                from,
                SocketAddrV4::new(Ipv4Addr::BROADCAST, request.src_port()),
                &reply,
            );
        }
    }

    fn route(&mut self, packet: &[u8], now: Time) -> Option<()> {
        let packet = Ipv4Packet::new_checked(packet).ok()?;
        let (from, to) = (packet.src_addr(), packet.dst_addr());
        self.notice(from);
        if !self.internet && to != ROUTER {
            let to = self.names.describe(to);
            self.warn(now, format!("dropped a packet for {to}: {NO_INTERNET}"));
            return None;
        }
        match packet.next_header() {
            IpProtocol::Tcp => self.tcp.receive(&packet, &self.names, now),
            IpProtocol::Udp => {
                let whole = self.fragments.assemble(&packet)?;
                self.route_udp(from, to, &UdpPacket::new_checked(&whole[..]).ok()?, now)?;
            }
            IpProtocol::Icmp => {
                let whole = self.fragments.assemble(&packet)?;
                self.answer_ping(from, to, whole, now)?;
            }
            _ => {}
        }
        Some(())
    }

    fn answer_ping(
        &mut self,
        from: Ipv4Addr,
        to: Ipv4Addr,
        mut bytes: Vec<u8>,
        now: Time,
    ) -> Option<()> {
        let mut message = Icmpv4Packet::new_checked(&mut bytes).ok()?;
        if message.msg_type() != Icmpv4Message::EchoRequest {
            return None;
        }
        if ![ROUTER, HOST].contains(&to) {
            let to = self.names.describe(to);
            self.warn(
                now,
                format!("dropped a ping for {to}: only the router and the host answer"),
            );
            return None;
        }
        message.set_msg_type(Icmpv4Message::EchoReply);
        message.fill_checksum();
        self.send_ip(to, from, IpProtocol::Icmp, &bytes);
        Some(())
    }

    fn route_udp(
        &mut self,
        from: Ipv4Addr,
        to: Ipv4Addr,
        datagram: &UdpPacket<&[u8]>,
        now: Time,
    ) -> Option<()> {
        let board = SocketAddrV4::new(from, datagram.src_port());
        let server = SocketAddrV4::new(to, datagram.dst_port());
        let request = datagram.payload();
        match server.port() {
            _ if self.names.route(server).is_some() => self.tcp.messages.push_back(Message {
                at: now,
                connection: board.port().into(),
                body: FromBoard::Datagram(self.names.remote(server), request.to_vec()),
            }),
            DHCP_SERVER_PORT => self.answer_dhcp(datagram),
            // Whichever server is asked, so that firmware with a fixed one works too.
            dns::PORT => {
                let reply = dns::answer(request, |name| self.look_up(name, now))?;
                self.send_udp(server, board, &reply);
            }
            ntp::PORT => {
                let reply = ntp::answer(request, self.start_time + now.into())?;
                self.send_udp(server, board, &reply);
            }
            _ => {
                let server = self.names.remote(server).label;
                self.warn(
                    now,
                    format!("dropped a datagram for {server}: {NOT_ALLOWED}"),
                );
            }
        }
        Some(())
    }

    fn look_up(&mut self, name: &str, now: Time) -> Option<Ipv4Addr> {
        let (address, reason) = match self.internet {
            true if dns::is_reserved(name) => (self.names.resolve(name), NOT_ALLOWED),
            true => (self.names.assign(name), NOT_ALLOWED),
            false => (
                self.names
                    .resolve(name)
                    .filter(|address| *address == ROUTER),
                NO_INTERNET,
            ),
        };
        if address.is_none() {
            self.warn(
                now,
                format!("found no address for {}: {reason}", name.escape_debug()),
            );
        }
        address
    }

    fn send_udp(&mut self, from: SocketAddrV4, to: SocketAddrV4, payload: &[u8]) {
        let datagram = ip::datagram(from, to, payload);
        self.send_ip(*from.ip(), *to.ip(), IpProtocol::Udp, &datagram);
    }

    fn send_ip(&mut self, from: Ipv4Addr, to: Ipv4Addr, protocol: IpProtocol, payload: &[u8]) {
        let packets = self.fragments.split(from, to, protocol, payload);
        self.to_board
            .extend(packets.map(|packet| (EthernetProtocol::Ipv4, packet)));
    }
}
