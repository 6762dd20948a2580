//! The serial half of USB-Serial-JTAG. A packet leaves when it is full or flushed, and stays in the
//! endpoint until a host takes it. That takes no time, but a flood is held to the bus's speed, since
//! each byte costs the host far more than the store costs the chip.
//!
//! Firmware finds out whether a host is plugged in from its start-of-frame packets.

use std::collections::VecDeque;

use super::common::InterruptFlags;
use crate::bits::{Field, bit, when};
use crate::event::EventKind;
use crate::interconnect::{
    Console, Context, Instance, Interface, Peripheral, Port, Reset, Unmodelled,
};
use crate::strictness::Strictness;
use crate::time::Time;

const EP1: u32 = 0x00;
const EP1_CONF: u32 = 0x04;
const INT_RAW: u32 = 0x08;
const INT_ST: u32 = 0x0c;
const INT_ENA: u32 = 0x10;
const INT_CLR: u32 = 0x14;
const CONF0: u32 = 0x18;
const FRAM_NUM: u32 = 0x24;

const WR_DONE: u32 = bit(0);
const SERIAL_IN_EP_DATA_FREE: u32 = bit(1);
const SERIAL_OUT_EP_DATA_AVAIL: u32 = bit(2);
const SOF_INT: u32 = bit(1);
const SERIAL_OUT_RECV_PKT_INT: u32 = bit(2);
const SERIAL_IN_EMPTY_INT: u32 = bit(3);
const PAD_PULL_OVERRIDE: u32 = bit(8);
const DP_PULLUP: u32 = bit(9);
const USB_PAD_ENABLE: u32 = bit(14);
const SOF_FRAME_INDEX: Field = Field(10, 0);

const FRAME: Time = Time::millis(1);
const PACKET_SIZE: usize = 64;
/// About what a host takes from a full-speed device.
const BYTE: Time = Time::micros(1);
/// So much may be written faster than that.
const BURST: u64 = 64 * 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsbSerial {
    is_plugged_in: bool,
    /// As in Wokwi, each byte leaves at once, whether there is a host or not.
    is_lenient: bool,
    conf: u32,
    flags: InterruptFlags,
    next_frame: Time,
    packet: Vec<u8>,
    /// The packet is complete, and no host has taken it.
    is_waiting: bool,
    /// When the bus would have carried all that has been written.
    drained_at: Time,
    /// The endpoint is full until then, and loses what is written.
    busy_until: Option<Time>,
    typed: VecDeque<u8>,
}

impl UsbSerial {
    pub fn new(chip: &Instance) -> Self {
        Self {
            is_plugged_in: chip.has_usb_host,
            is_lenient: chip.strictness == Strictness::Wokwi,
            ..Self::default()
        }
    }

    /// A host knows of a device by the pull-up on D+.
    fn has_host(&self) -> bool {
        let pulls_up = self.conf & PAD_PULL_OVERRIDE == 0 || self.conf & DP_PULLUP != 0;
        self.is_plugged_in && (self.is_lenient || self.conf & USB_PAD_ENABLE != 0 && pulls_up)
    }

    fn has_room(&self) -> bool {
        self.busy_until.is_none() && !self.is_waiting
    }

    fn clear_flags(&mut self, flags: u32, now: Time) {
        self.flags.raw &= !flags;
        self.next_frame = FRAME * (now.ticks(FRAME) + 1);
        self.flag_typed();
    }

    fn flag_typed(&mut self) {
        self.flags.raw |= when(!self.typed.is_empty(), SERIAL_OUT_RECV_PKT_INT);
    }

    fn send_packet(&mut self, cx: &mut Context) {
        self.is_waiting = !self.is_lenient && !self.has_host() && !self.packet.is_empty();
        if self.is_waiting {
            return;
        }
        self.drained_at = self.drained_at.max(cx.now) + BYTE * self.packet.len() as u64;
        for byte in self.packet.drain(..).filter(|_| !self.is_lenient) {
            cx.outside.print(Port::Usb, byte, cx.now);
        }
        self.busy_until = Some(self.drained_at - BYTE * BURST);
        self.free_endpoint(cx.now);
    }

    fn free_endpoint(&mut self, now: Time) {
        let freed = self.busy_until.take_if(|until| *until <= now);
        self.flags.raw |= when(freed.is_some(), SERIAL_IN_EMPTY_INT);
    }

    /// A frame that finds its flag still set changes nothing, and so is no event.
    fn next_noticed_frame(&self) -> Time {
        match self.has_host() && self.flags.raw & SOF_INT == 0 {
            true => self.next_frame,
            false => Time::NEVER,
        }
    }
}

impl Peripheral for UsbSerial {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            EP1 => {
                if !self.typed.is_empty() {
                    cx.note_console_read(Port::Usb);
                }
                self.typed.pop_front().unwrap_or_default().into()
            }
            EP1_CONF => {
                if self.is_waiting && !self.is_plugged_in {
                    cx.outside.on_unheard_use();
                }
                when(self.has_room(), SERIAL_IN_EP_DATA_FREE)
                    | when(!self.typed.is_empty(), SERIAL_OUT_EP_DATA_AVAIL)
            }
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            INT_CLR => 0,
            CONF0 => self.conf,
            FRAM_NUM => when(
                self.has_host(),
                SOF_FRAME_INDEX.of(cx.now.ticks(FRAME) as u32),
            ),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            EP1 if !self.is_plugged_in && self.is_waiting => cx.outside.on_unheard_use(),
            EP1 if !self.has_room() => {}
            EP1 => {
                if self.is_lenient {
                    cx.outside.print(Port::Usb, value as u8, cx.now);
                }
                self.packet.push(value as u8);
                if self.packet.len() == PACKET_SIZE {
                    self.send_packet(cx);
                }
            }
            EP1_CONF if value & WR_DONE != 0 => self.send_packet(cx),
            EP1_CONF => {}
            CONF0 => {
                let had_host = self.has_host();
                self.conf = value;
                if had_host && !self.has_host() {
                    let warning = "the firmware switched off the pads of the USB port, and its console with them";
                    cx.outside
                        .report(cx.now, EventKind::Warning(warning.into()));
                }
                if self.is_waiting {
                    self.send_packet(cx);
                }
            }
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.clear_flags(value, cx.now),
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        matches!(offset, EP1 | FRAM_NUM)
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.flags.raw |= when(self.next_noticed_frame() <= cx.instant(), SOF_INT);
        self.free_endpoint(cx.instant());
    }

    fn next_event(&self) -> Time {
        (self.busy_until.unwrap_or(Time::NEVER)).min(self.next_noticed_frame())
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        self.flags = InterruptFlags::default();
        self.clear_flags(0, cx.now);
        self.conf = USB_PAD_ENABLE | DP_PULLUP;
        self.packet.clear();
        self.send_packet(cx);
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Console(self))
    }
}

impl Console for UsbSerial {
    fn type_in(&mut self, port: Port, bytes: &[u8], _: &Context) {
        if port == Port::Usb && self.has_host() {
            self.typed.extend(bytes);
            self.flag_typed();
        }
    }

    fn drop_typed_byte(&mut self, read_from: Port) {
        if read_from != Port::Usb {
            self.typed.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BusRig;

    #[test]
    fn a_burst_takes_no_time_and_the_rest_of_a_flood_waits_for_the_bus() {
        let mut usb = BusRig::new("USB_DEVICE");
        for _ in 0..2 * BURST {
            usb.write(EP1, 0);
        }
        assert_eq!(usb.outside.printed.len(), BURST as usize + PACKET_SIZE);
        usb.write(INT_CLR, SERIAL_IN_EMPTY_INT);
        usb.wait(BYTE * (PACKET_SIZE as u64 - 1));
        assert_eq!([usb.read(EP1_CONF), usb.read(INT_RAW)], [0, 0]);
        usb.wait(BYTE);
        assert_eq!(usb.read(EP1_CONF), SERIAL_IN_EP_DATA_FREE);
        assert_eq!(usb.read(INT_RAW), SERIAL_IN_EMPTY_INT);
    }
}
