//! One board's side of the network: the air between it and the access point, and all that
//! answers there without asking the host.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::phy::ChecksumCapabilities;
use smoltcp::wire::{
    ArpOperation, ArpPacket, ArpRepr, DHCP_SERVER_PORT, EthernetAddress, EthernetProtocol,
    IpProtocol, Ipv4Packet, Ipv4Repr, UdpPacket, UdpRepr,
};

use super::access_point::{self, AccessPoint, BEACON_INTERVAL, CHANNEL, Heard};
use super::addresses::{self, BSSID, HOST, Names, ROUTER};
use super::tcp::Terminator;
use super::{FromBoard, Message, ToBoard, dhcp, dns};
use crate::event::{Event, EventKind};
use crate::time::Time;

const DNS_PORT: u16 = 53;
const HOP_LIMIT: u8 = 64;
/// From a frame's cause to its start on the air.
const TURNAROUND: Time = Time::micros(500);
const PREAMBLE: Time = Time::micros(100);
/// At 24 Mbit/s.
const BYTE_TIME: Time = Time::hertz(3_000_000);

pub struct Link {
    in_range: bool,
    access_point: AccessPoint,
    next_beacon: Time,
    lease: Ipv4Addr,
    names: Names,
    tcp: Terminator,
    /// Frames, with the time at which each has arrived.
    air: VecDeque<(Time, Vec<u8>)>,
    from_gateway: VecDeque<Message<ToBoard>>,
    next_event: Time,
    pub events: Vec<Event>,
}

impl Link {
    pub fn new(board: usize, names: Names, seed: u64) -> Self {
        Self {
            in_range: true,
            access_point: AccessPoint::default(),
            next_beacon: Time::ZERO,
            lease: addresses::lease_for(board),
            names,
            tcp: Terminator::new(seed),
            air: VecDeque::new(),
            from_gateway: VecDeque::new(),
            next_event: Time::ZERO,
            events: Vec::new(),
        }
    }

    pub fn next_event(&self) -> Time {
        self.next_event
    }

    /// An access point that goes away says so first, so that the firmware need not wait to notice.
    pub fn set_in_range(&mut self, in_range: bool, now: Time) {
        if !in_range && let Some(frame) = self.access_point.farewell() {
            self.air.clear();
            self.send_frame(frame, now);
        }
        self.in_range = in_range;
        self.plan(now);
    }

    /// Drops all that was under way for a board that has lost its power.
    pub fn forget_board(&mut self, now: Time) {
        self.access_point = AccessPoint::default();
        self.air.clear();
        self.tcp.forget_all(now);
        self.plan(now);
    }

    /// Takes a frame from the board, and tells whether it is acknowledged.
    pub fn transmit(&mut self, now: Time, channel: u8, frame: &[u8]) -> bool {
        if !self.in_range || channel != CHANNEL {
            return false;
        }
        match self.access_point.hear(frame, now) {
            Heard::Nothing => {}
            Heard::Reply(reply) => self.send_frame(reply, now),
            Heard::Joined(reply) => {
                self.tcp.forget_all(now);
                self.send_frame(reply, now);
            }
            Heard::Packet {
                ether_type,
                payload,
            } => {
                // As on any network, what cannot be parsed is dropped.
                let _ = match ether_type.into() {
                    EthernetProtocol::Arp => self.answer_arp(payload, now),
                    EthernetProtocol::Ipv4 => self.route(payload, now),
                    _ => None,
                };
            }
        }
        self.plan(now);
        access_point::acknowledges(frame)
    }

    /// Does what has come due, and returns a frame that has reached the board, with its channel.
    pub fn advance(&mut self, now: Time) -> Option<(u8, Vec<u8>)> {
        if self.next_beacon <= now {
            self.next_beacon = BEACON_INTERVAL * (now.ticks(BEACON_INTERVAL) + 1);
            let beacon = self.access_point.beacon(now);
            self.send_frame(beacon, now);
        }
        while let Some(message) = self.from_gateway.pop_front_if(|message| message.at <= now) {
            self.tcp.deliver(message, now);
        }
        if self.tcp.next_poll <= now {
            self.tcp.poll(now);
        }
        let arrived = self.air.pop_front_if(|(at, _)| *at <= now);
        self.plan(now);
        arrived.map(|(_, frame)| (CHANNEL, frame))
    }

    /// The oldest message for the gateway, unless it is from after `horizon`.
    pub fn take_message(&mut self, horizon: Time) -> Option<Message<FromBoard>> {
        self.tcp
            .messages
            .pop_front_if(|message| message.at <= horizon)
    }

    /// Messages must come in the order of their times.
    pub fn post(&mut self, message: Message<ToBoard>) {
        self.next_event = self.next_event.min(message.at);
        self.from_gateway.push_back(message);
    }

    pub fn backlog(&self) -> usize {
        self.tcp.backlog()
    }

    pub fn report(&mut self, at: Time, kind: EventKind) {
        self.events.push(Event {
            at: at.into(),
            kind,
        });
    }

    fn plan(&mut self, now: Time) {
        while let Some(packet) = self.tcp.take_packet() {
            self.send_packet(EthernetProtocol::Ipv4, &packet, now);
        }
        let queued = [
            self.air.front().map(|(at, _)| *at),
            self.from_gateway.front().map(|message| message.at),
        ];
        self.next_event = queued
            .into_iter()
            .flatten()
            .fold(self.next_beacon.min(self.tcp.next_poll), Time::min);
    }

    fn send_frame(&mut self, frame: Vec<u8>, now: Time) {
        if self.in_range {
            let free = self.air.back().map_or(Time::ZERO, |(at, _)| *at);
            let arrives = free.max(now + TURNAROUND) + PREAMBLE + BYTE_TIME * frame.len() as u64;
            self.air.push_back((arrives, frame));
        }
    }

    fn send_packet(&mut self, protocol: EthernetProtocol, packet: &[u8], now: Time) {
        if let Some(frame) = self.access_point.data(protocol.into(), packet) {
            self.send_frame(frame, now);
        }
    }

    fn answer_arp(&mut self, packet: &[u8], now: Time) -> Option<()> {
        let request = ArpRepr::parse(&ArpPacket::new_checked(packet).ok()?).ok()?;
        let ArpRepr::EthernetIpv4 {
            operation: ArpOperation::Request,
            source_hardware_addr,
            source_protocol_addr,
            target_protocol_addr: wanted @ (ROUTER | HOST),
            ..
        } = request
        else {
            return None;
        };
        let reply = ArpRepr::EthernetIpv4 {
            operation: ArpOperation::Reply,
            source_hardware_addr: EthernetAddress(BSSID),
            source_protocol_addr: wanted,
            target_hardware_addr: source_hardware_addr,
            target_protocol_addr: source_protocol_addr,
        };
        let mut bytes = vec![0; reply.buffer_len()];
        reply.emit(&mut ArpPacket::new_unchecked(&mut bytes));
        self.send_packet(EthernetProtocol::Arp, &bytes, now);
        Some(())
    }

    fn route(&mut self, packet: &[u8], now: Time) -> Option<()> {
        let packet = Ipv4Packet::new_checked(packet).ok()?;
        match packet.next_header() {
            IpProtocol::Tcp => self.tcp.receive(&packet, now),
            IpProtocol::Udp => self.answer_udp(&packet, now)?,
            _ => {}
        }
        Some(())
    }

    fn answer_udp(&mut self, packet: &Ipv4Packet<&[u8]>, now: Time) -> Option<()> {
        let datagram = UdpPacket::new_checked(packet.payload()).ok()?;
        let server = SocketAddrV4::new(packet.dst_addr(), datagram.dst_port());
        let (from, to, reply) = match server.port() {
            DHCP_SERVER_PORT => (
                ROUTER,
                Ipv4Addr::BROADCAST,
                dhcp::answer(datagram.payload(), self.lease)?,
            ),
            // Whichever server is asked, so that firmware with a fixed one works too.
            DNS_PORT => {
                let answer = dns::answer(datagram.payload(), &self.names)?;
                if let Some(name) = answer.unknown_name {
                    let name = name.escape_debug();
                    self.report(
                        now,
                        EventKind::Warning(format!(
                            "the firmware looked up {name}, which `allow` does not list"
                        )),
                    );
                }
                (*server.ip(), packet.src_addr(), answer.packet)
            }
            _ if server.ip().is_multicast() => return None,
            _ => {
                let server = self.names.describe(server);
                self.report(
                    now,
                    EventKind::Warning(format!(
                        "dropped a datagram for {server}: UDP is not carried"
                    )),
                );
                return None;
            }
        };
        let ports = UdpRepr {
            src_port: server.port(),
            dst_port: datagram.src_port(),
        };
        self.send_packet(
            EthernetProtocol::Ipv4,
            &udp_packet(from, to, ports, &reply),
            now,
        );
        Some(())
    }
}

fn udp_packet(src_addr: Ipv4Addr, dst_addr: Ipv4Addr, ports: UdpRepr, payload: &[u8]) -> Vec<u8> {
    let payload_len = ports.header_len() + payload.len();
    let header = Ipv4Repr {
        src_addr,
        dst_addr,
        next_header: IpProtocol::Udp,
        payload_len,
        hop_limit: HOP_LIMIT,
    };
    let checksums = ChecksumCapabilities::default();
    let mut bytes = vec![0; header.buffer_len() + payload_len];
    let mut packet = Ipv4Packet::new_unchecked(&mut bytes);
    header.emit(&mut packet, &checksums);
    let mut datagram = UdpPacket::new_unchecked(packet.payload_mut());
    let fill = |buffer: &mut [u8]| buffer.copy_from_slice(payload);
    ports.emit(
        &mut datagram,
        &src_addr.into(),
        &dst_addr.into(),
        payload.len(),
        fill,
        &checksums,
    );
    bytes
}
