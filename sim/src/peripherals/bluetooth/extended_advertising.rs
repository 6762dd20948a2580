//! An extended advertising event: a pointer on each primary channel, and a chain of packets on a
//! data channel.

use super::advertising::*;
use super::exchange::{Structure, cs, descriptor};
use super::extended::{self, ADV_A, AUX_PTR, AuxPointer, Extended, TARGET_A};
use super::lists::{Address, RX_ADD, TX_ADD};
use super::registers::{ADVTIM, TXAUXPTRTHR};
use super::transceiver::{IFS, Next, Transceiver};
use crate::radio::ble::Flight;
use crate::time::Time;

/// A packet that another has announced.
#[derive(Clone, Copy)]
struct Announced {
    pointer: AuxPointer,
    start: Time,
    descriptor: Structure,
}

/// A packet that may be answered.
#[derive(Clone, Copy)]
struct Invitation {
    descriptor: Structure,
    /// The legacy PDU that has the same rules, and the one request that this one takes.
    like: u8,
    request: u8,
    own: Address,
}

#[derive(Clone, Default)]
pub struct ExtendedAdvertising {
    channels: Channels,
    announced: Option<Announced>,
    invitation: Option<Invitation>,
}

impl ExtendedAdvertising {
    pub fn proceed(&mut self, heard: Option<&Flight>, radio: &mut Transceiver) -> Option<Next> {
        let earliest = radio.now + IFS;
        if let Some(invitation) = self.invitation.take() {
            return self.answer(invitation, heard?, radio);
        }
        if let Some(channel) = self.channels.next(radio) {
            // All of them point to one packet, and the descriptor has the first one's offset.
            let own = radio.tx_descriptor()?;
            let (pdu, pointer) = assemble(own, None, earliest - radio.start, radio)?;
            let first = (radio.core.memory).follow(radio.control.get(cs::AUXTXDESCPTR, radio.cx));
            let threshold = radio.core.registers.field(ADVTIM, TXAUXPTRTHR);
            let sent = Extended::parse(&pdu)?.pointer();
            let end = radio.send(earliest, channel, pdu, None);
            let is_near = sent.is_some_and(|it| it.is_within(threshold, end - earliest));
            self.announce(pointer.filter(|_| is_near), radio.start, first);
            return Some(Next::Wait(end));
        }
        let next = self.announced.take().filter(|it| it.start >= earliest)?;
        radio.leave_primary_channels(next.pointer.rate());
        let channel = next.pointer.channel();
        self.send(next.descriptor, next.start, channel, None, radio)
    }

    fn announce(&mut self, pointer: Option<AuxPointer>, from: Time, descriptor: Option<Structure>) {
        self.announced = pointer
            .zip(descriptor)
            .map(|(pointer, descriptor)| Announced {
                pointer,
                start: from + pointer.offset(),
                descriptor,
            });
    }

    /// An auxiliary packet.
    fn send(
        &mut self,
        descriptor: Structure,
        start: Time,
        channel: u8,
        target: Option<Address>,
        radio: &mut Transceiver,
    ) -> Option<Next> {
        let (pdu, pointer) = assemble(descriptor, target, Time::ZERO, radio)?;
        let sent = Extended::parse(&pdu)?;
        let rules = match (sent.mode(), sent.target()) {
            (extended::CONNECTABLE, None) => Some((ADV_IND, CONNECT_IND)),
            (extended::CONNECTABLE, Some(_)) => Some((ADV_DIRECT_IND, CONNECT_IND)),
            (extended::SCANNABLE, _) => Some((ADV_SCAN_IND, SCAN_REQ)),
            _ => None,
        };
        self.invitation = (rules.zip(sent.advertiser())).map(|((like, request), own)| Invitation {
            descriptor,
            like,
            request,
            own,
        });
        self.announce(pointer, start, radio.next_descriptor(descriptor));
        let end = radio.send(start, channel, pdu, None);
        Some(match (self.invitation, self.announced) {
            (Some(_), _) => radio.await_answer(channel, end),
            (None, Some(_)) => Next::Wait(end),
            (None, None) => Next::End(end),
        })
    }

    fn answer(
        &mut self,
        to: Invitation,
        request: &Flight,
        radio: &mut Transceiver,
    ) -> Option<Next> {
        let pdu = &request.packet.pdu;
        (pdu_type(pdu)? == to.request).then_some(())?;
        admit(request, to.like, to.own, radio)?;
        let (response, start) = (radio.next_descriptor(to.descriptor)?, radio.now + IFS);
        let target = Address::sender(pdu);
        self.send(response, start, request.packet.channel, target, radio)
    }
}

/// The driver leaves room for the addresses and the pointer, and the core fills them in. The packet
/// starts `later` than the pointer's offset counts from.
fn assemble(
    from: Structure,
    target: Option<Address>,
    later: Time,
    radio: &mut Transceiver,
) -> Option<(Vec<u8>, Option<AuxPointer>)> {
    let (flags, length) = radio.header(from);
    let [first, fields] = from.array(descriptor::TXAEHEADER, radio.cx);
    let header_size = Extended::header_size(first);
    let mut pdu = vec![flags & PDU_TYPE, length as u8, first];
    if let Some(size) = header_size.checked_sub(1) {
        let buffer = (radio.core.memory).follow(from.get(descriptor::TXAEDATAPTR, radio.cx))?;
        pdu.push(fields);
        pdu.extend(buffer.bytes(0, size, radio.cx));
    }
    pdu.extend(radio.data(from, length.checked_sub(1 + header_size)?));

    let [own, peer, aux] = [ADV_A, TARGET_A, AUX_PTR].map(|it| Extended::parse(&pdu)?.place(it));
    if let Some(place) = own {
        (radio.own_address(radio.peer_entry())).put(&mut pdu, place.start, TX_ADD);
    }
    if let Some(place) = peer {
        (target.unwrap_or_else(|| radio.peer_address())).put(&mut pdu, place.start, RX_ADD);
    }
    let pointer = aux.map(|place| {
        let pointer = AuxPointer::from_bytes(from.array(descriptor::TXAUXPTR, radio.cx));
        pdu[place].copy_from_slice(&pointer.to_bytes(pointer.offset() - later));
        pointer
    });
    Some((pdu, pointer))
}
