//! What becomes of a received byte: the FIFO, the time-out, the AT command and XON/XOFF.

use super::receiver::Received;
use super::*;

impl Uart {
    fn accept(
        &mut self,
        Received {
            byte,
            errors,
            began,
        }: Received,
        now: Time,
    ) {
        self.flags.raw |= errors;
        self.watch_for_command(byte, began - self.last_received, now);
        (self.last_received, self.is_quiet) = (now, false);
        self.quiet_at = now
            + self
                .format
                .bits(self.registers.field(MEM_CONF, self.layout.rx_tout_thrhd));
        let is =
            |register| self.registers.field(register, self.layout.swfc_char) == u32::from(byte);
        let controls =
            self.registers.has(FLOW_CONF, SW_FLOW_CON_EN) && (is(SWFC_CONF0) || is(SWFC_CONF1));
        if controls {
            self.heard_xoff = is(SWFC_CONF0);
            self.flags.raw |= if self.heard_xoff {
                SW_XOFF_INT
            } else {
                SW_XON_INT
            };
        }
        let dropped = errors != 0 && self.registers.has(CONF0, ERR_WR_MASK)
            || controls && self.registers.has(FLOW_CONF, XONOFF_DEL);
        match self.received.len() {
            _ if dropped => {}
            full if full == self.layout.fifo_size => self.flags.raw |= RXFIFO_OVF_INT,
            _ => self.received.push_back(byte),
        }
    }

    fn watch_for_command(&mut self, byte: u8, pause: Time, now: Time) {
        let span = |register| {
            self.format
                .bits(self.registers.field(register, AT_CMD_BITS))
        };
        let wanted = self.registers.field(AT_CMD_CHAR, AT_CHAR_NUM);
        let continues = (1..wanted).contains(&self.command_chars) && pause <= span(AT_CMD_GAPTOUT);
        self.command_chars = match self.registers.field(AT_CMD_CHAR, AT_CHAR) == u32::from(byte) {
            true if continues => self.command_chars + 1,
            matches => (matches && pause >= span(AT_CMD_PRECNT)).into(),
        };
        self.command_at = match self.command_chars == wanted.max(1) {
            true => now + span(AT_CMD_POSTCNT),
            false => Time::NEVER,
        };
    }

    pub(super) fn receive(&mut self, now: Time) {
        if let Some(received) = self.receiver.catch_up(now) {
            self.accept(received, now);
        }
        if self.typed_at <= now {
            self.typed_at = Time::NEVER;
            if let Some(byte) = self.typed.pop_front() {
                self.receiver.note_typed(byte, &mut self.registers);
                let began = now - self.format.frame_time();
                self.accept(
                    Received {
                        byte,
                        errors: 0,
                        began,
                    },
                    now,
                );
            }
        }
        if self.command_at <= now {
            self.flags.raw |= when(!self.is_receiving(), AT_CMD_CHAR_DET_INT);
            self.command_at = Time::NEVER;
        }
        if self.quiet_at <= now {
            (self.is_quiet, self.quiet_at) = (!self.is_receiving(), Time::NEVER);
        }
        if self.registers.has(CONF0, RXFIFO_RST) {
            self.received.clear();
        }
        if self.typed_at == Time::NEVER
            && !self.typed.is_empty()
            && self.received.len() < self.layout.fifo_size
        {
            self.typed_at = now + self.format.frame_time();
        }
    }

    /// Sends XOFF and XON as the FIFO fills and empties, and tells whether to halt.
    pub(super) fn control_flow(&mut self) -> bool {
        let conf = self.registers[FLOW_CONF];
        let (by_software, waiting) = (conf & SW_FLOW_CON_EN != 0, self.received.len() as u32);
        let threshold = |register| self.registers.field(register, self.layout.swfc_threshold);
        let crossed = match self.sent_xoff {
            true => waiting < threshold(SWFC_CONF1),
            false => waiting > threshold(SWFC_CONF0),
        };
        let asked = self.registers.take(FLOW_CONF, SEND_XON | SEND_XOFF);
        if asked || by_software && crossed {
            self.sent_xoff = if asked {
                conf & SEND_XOFF != 0
            } else {
                !self.sent_xoff
            };
            let register = if self.sent_xoff {
                SWFC_CONF0
            } else {
                SWFC_CONF1
            };
            self.transmitter.urgent =
                Some(self.registers.field(register, self.layout.swfc_char) as u8);
        }
        self.heard_xoff &= by_software && conf & FORCE_XON == 0;
        self.heard_xoff
            || conf & FORCE_XOFF != 0
            || self.registers.has(CONF0, TX_FLOW_EN) && self.inputs[1]
    }
}
