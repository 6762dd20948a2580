//! A chip's serial ports.

use super::machine::Arguments;
use super::running::{Callback, Running, add, by_handle};
use super::{Context, Result};
use crate::circuit::Drive;
use crate::circuit::bus::uart::{Format, Received, Receiver, Sender};
use crate::time::Time;

/// Each port keeps a copy of what it sends.
const MAX_WRITE: u32 = 1 << 20;

#[derive(Clone)]
pub struct Uart {
    rx: Option<usize>,
    tx: Option<usize>,
    baud: u32,
    receiver: Receiver,
    sender: Sender,
    rx_data: Callback,
    write_done: Callback,
}

impl Uart {
    pub fn next_event(&self) -> Time {
        self.receiver.next_event().min(self.sender.next_event())
    }
}

impl Running {
    pub(super) fn update_uarts(&mut self, cx: &mut Context) -> Result {
        for index in 0..self.uarts.len() {
            let (uart, now) = (&mut self.uarts[index], cx.pins.now);
            let (baud, rx_data, write_done) = (uart.baud, uart.rx_data, uart.write_done);
            let is_idle = uart.rx.is_none_or(|pin| !cx.pins.is_low(pin));
            let received = uart.receiver.update(is_idle, now);
            if uart.sender.advance(now) {
                self.call_back("write_done", write_done, [], cx)?;
            }
            match received {
                Some(Received::Byte(byte)) => {
                    self.call_back("rx_data", rx_data, [byte.into()], cx)?;
                }
                Some(Received::BadFrame) => {
                    let text = format!("it has dropped a byte that is not 8N1 at {baud} baud");
                    self.warn("frame", &text, cx);
                }
                None => {}
            }
        }
        Ok(())
    }

    pub(super) fn drive_uarts(&self, cx: &mut Context) {
        for uart in &self.uarts {
            if let Some(tx) = uart.tx {
                cx.pins.drive(tx, Drive::Push(uart.sender.is_high()));
            }
        }
    }
}

pub fn init(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    let [user_data, rx, tx, baud, callbacks @ ..] = chip.machine.words::<6>(given.word(0))?;
    if !(1..=Format::MAX_BAUD).contains(&baud) {
        return Err(format!("gave `uart_init` the baud rate {baud}"));
    }
    let [rx_data, write_done] = callbacks.map(|function| Callback {
        function,
        user_data,
    });
    let [rx, tx] = [rx, tx].map(|pin| chip.gpio.find(pin));
    tx.into_iter().for_each(|pin| chip.gpio.lend(pin));
    let uart = Uart {
        rx,
        tx,
        baud,
        receiver: Receiver::new(Format::at(baud)),
        sender: Sender::new(Format::at(baud)),
        rx_data,
        write_done,
    };
    add(&mut chip.uarts, uart, "serial ports").map(f64::from)
}

pub fn write(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    if given.word(2) > MAX_WRITE {
        return Err(format!("gave `uart_write` more than {MAX_WRITE} bytes"));
    }
    let sender = &mut by_handle(&mut chip.uarts, given.word(0), "serial port")?.sender;
    let is_free = !sender.is_busy();
    if is_free {
        let bytes = chip.machine.bytes(given.word(1), given.word(2))?;
        sender.send(bytes, cx.pins.now);
    }
    Ok(is_free.into())
}
