//! SPI1, and the flash and the PSRAM behind it. Every command is sent by the time it is written.

mod nor;
mod psram;

use super::common::word_index;
use crate::bits::{Field, bit, fill_words, when, word_bytes};
use crate::interconnect::{Context, Peripheral, PsramSpec, Reset, Unmodelled};
use crate::time::Time;
pub use nor::NorFlash;
use nor::opcode::*;
pub use psram::Psram;

pub const CMD: u32 = 0x00;
pub const ADDR: u32 = 0x04;
pub const USER: u32 = 0x18;
pub const USER2: u32 = 0x20;
pub const MOSI_DLEN: u32 = 0x24;
pub const MISO_DLEN: u32 = 0x28;
pub const RD_STATUS: u32 = 0x2c;
pub const MISC: u32 = 0x34;
pub const W0: u32 = 0x58;
const W_END: u32 = 0x98;

const USR: u32 = bit(18);
const USR_MOSI: u32 = bit(27);
const USR_MISO: u32 = bit(28);
const USR_COMMAND_VALUE: Field = Field(15, 0);
const CS0_DIS: u32 = bit(0);
const CS1_DIS: u32 = bit(1);
const DBITLEN: Field = Field(9, 0);
const ADDRESS: Field = Field(23, 0);
/// The built-in commands take their length from the top of `ADDR`.
const LENGTH: Field = Field(31, 24);
const STATUS: Field = Field(15, 0);
const BUFFER_SIZE: usize = 64;

/// The bits of `CMD` that send a command without being told its opcode.
const BUILT_IN: [(u32, u8); 10] = [
    (bit(31), READ),
    (bit(30), WRITE_ENABLE),
    (bit(29), WRITE_DISABLE),
    (bit(28), READ_ID),
    (bit(27), READ_STATUS),
    (bit(26), WRITE_STATUS),
    (bit(25), PROGRAM),
    (bit(24), ERASE_4K),
    (bit(23), ERASE_64K),
    (bit(22), ERASE_ALL),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FlashSpi {
    address: u32,
    user: u32,
    user2: u32,
    mosi_bits: u32,
    miso_bits: u32,
    read_status: u32,
    buffer: [u32; BUFFER_SIZE / 4],
    misc: u32,
    flash: NorFlash,
    psram: Option<Psram>,
}

impl FlashSpi {
    pub fn new(psram: Option<PsramSpec>) -> Self {
        Self {
            psram: psram.map(Psram::new),
            ..Self::default()
        }
    }

    fn start(&mut self, command: u32, cx: &mut Context) {
        if command & USR != 0 {
            let length = |phase, bits| when(self.user & phase != 0, DBITLEN.of(bits) / 8 + 1);
            let (sent, wanted) = (
                length(USR_MOSI, self.mosi_bits),
                length(USR_MISO, self.miso_bits),
            );
            return self.exchange(USR_COMMAND_VALUE.of(self.user2) as u16, sent, wanted, cx);
        }
        let length = LENGTH.of(self.address);
        match BUILT_IN.iter().find(|(flag, _)| command & flag != 0) {
            Some((_, READ_STATUS)) => {
                let status = self.flash.poll_status(cx);
                self.read_status = self.read_status & !STATUS.mask() | u32::from(status);
            }
            Some((_, WRITE_STATUS)) => {
                let status = (self.read_status as u16).to_le_bytes();
                self.flash.exchange(WRITE_STATUS, 0, &status, &mut [], cx);
            }
            Some((_, READ_ID)) => self.exchange(READ_ID.into(), 0, 4, cx),
            Some((_, READ)) => self.exchange(READ.into(), 0, length, cx),
            Some(&(_, opcode)) => self.exchange(opcode.into(), length, 0, cx),
            None => {}
        }
    }

    /// Sends a command and `sent` bytes of the buffer, and reads `wanted` bytes into it.
    fn exchange(&mut self, command: u16, sent: u32, wanted: u32, cx: &mut Context) {
        let data: Vec<u8> = word_bytes(&self.buffer).take(sent as usize).collect();
        let mut reply = [0; BUFFER_SIZE];
        match &mut self.psram {
            _ if self.misc & CS0_DIS == 0 => {
                let address = ADDRESS.of(self.address) as usize;
                (self.flash).exchange(command as u8, address, &data, &mut reply, cx)
            }
            Some(psram) if self.misc & CS1_DIS == 0 => {
                psram.exchange(command, self.address as usize, &data, &mut reply)
            }
            _ => reply.fill(psram::unanswered(command)),
        }
        fill_words(&mut self.buffer, &reply[..BUFFER_SIZE.min(wanted as usize)]);
    }

    fn register(&mut self, offset: u32) -> Result<&mut u32, Unmodelled> {
        Ok(match offset {
            ADDR => &mut self.address,
            USER => &mut self.user,
            USER2 => &mut self.user2,
            MOSI_DLEN => &mut self.mosi_bits,
            MISO_DLEN => &mut self.miso_bits,
            RD_STATUS => &mut self.read_status,
            MISC => &mut self.misc,
            W0..W_END => &mut self.buffer[word_index(offset, W0)],
            _ => return Err(Unmodelled),
        })
    }
}

impl Peripheral for FlashSpi {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            CMD => Ok(0),
            _ => self.register(offset).copied(),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CMD => self.start(value, cx),
            _ => *self.register(offset)? = value,
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        if self.flash.next_event() <= cx.now {
            self.flash.finish(cx);
        }
    }

    fn next_event(&self) -> Time {
        self.flash.next_event()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        // The flash goes on by itself, and the ROM waits for it.
        self.flash.finish(cx);
        *self = Self {
            psram: self.psram.take(),
            ..Self::default()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    fn command(rig: &mut BlockRig<FlashSpi>, opcode: u8) {
        rig.write(CMD, BUILT_IN.iter().find(|row| row.1 == opcode).unwrap().0);
    }

    fn program(rig: &mut BlockRig<FlashSpi>, address: u32, word: u32) {
        rig.write(ADDR, LENGTH.with(4) | address);
        rig.write(W0, word);
        command(rig, PROGRAM);
    }

    fn read(rig: &mut BlockRig<FlashSpi>, address: u32) -> u32 {
        rig.write(ADDR, address);
        rig.write(USER, USR_MISO);
        rig.write(USER2, READ_DUAL_IO.into());
        rig.write(MISO_DLEN, 31);
        rig.write(CMD, USR);
        rig.read(W0)
    }

    #[test]
    fn programming_needs_write_enable_each_time_and_only_clears_bits() {
        let mut rig = BlockRig::new(FlashSpi::default());
        for word in [0xffff_0ff0, 0x1234_00ff] {
            command(&mut rig, WRITE_ENABLE);
            program(&mut rig, 0x9000, word);
        }
        program(&mut rig, 0x9000, 0);
        assert_eq!(read(&mut rig, 0x9000), 0x1234_00f0);
    }

    #[test]
    fn programming_wraps_within_its_page() {
        let mut rig = BlockRig::new(FlashSpi::default());
        command(&mut rig, WRITE_ENABLE);
        program(&mut rig, 0x90fe, 0x4433_2211);
        assert_eq!(
            [read(&mut rig, 0x90fe), read(&mut rig, 0x9000)],
            [0xffff_2211, 0xffff_4433]
        );
    }

    #[test]
    fn erasing_takes_one_sector() {
        let mut rig = BlockRig::new(FlashSpi::default());
        for address in [0x9ffc, 0xa000] {
            command(&mut rig, WRITE_ENABLE);
            program(&mut rig, address, 0);
        }
        command(&mut rig, WRITE_ENABLE);
        rig.write(ADDR, 0x9123);
        command(&mut rig, ERASE_4K);
        assert_eq!(read(&mut rig, 0x9ffe), 0x0000_ffff);
    }

    #[test]
    fn id_tells_four_megabytes() {
        let mut rig = BlockRig::new(FlashSpi::default());
        command(&mut rig, READ_ID);
        assert_eq!(rig.read(W0), 0x16_40c8);
    }
}
