//! The peripheral bus: hands each access to its block, and holds the wires between blocks.

mod power;

use super::Identity;
use super::map::Block;
use super::peripherals::{
    Analog, AssistDebug, Bluetooth, Cache, Context, Crypto, Efuse, FlashSpi, FrontEnd,
    InterruptMatrix, Io, Mmu, Peripheral, Rng, Rtc, System, Systimer, TimerGroup, WifiMac,
};
use super::storage::Storage;
use crate::random::Random;
use crate::time::Time;

/// The first interrupt source of each block, as the matrix numbers them.
mod source {
    pub const WIFI_MAC: u32 = 0;
    pub const EFUSE: u32 = 24;
    pub const RTC_CORE: u32 = 27;
    pub const TG0_T0: u32 = 32;
    pub const TG1_T0: u32 = 34;
    pub const SYSTIMER_TARGET0: u32 = 37;
    pub const RSA: u32 = 47;
    pub const FROM_CPU0: u32 = 50;
    pub const ASSIST_DEBUG: u32 = 54;
}

#[derive(Clone, Default)]
pub struct Bus {
    pub storage: Storage,
    pub io: Io,
    pub assist: AssistDebug,
    analog: Analog,
    bluetooth: Bluetooth,
    cache: Cache,
    crypto: Crypto,
    efuse: Efuse,
    flash_spi: FlashSpi,
    front_end: FrontEnd,
    matrix: InterruptMatrix,
    mmu: Mmu,
    rng: Rng,
    rtc: Rtc,
    /// The strapping pads, as the last reset of the whole chip found them.
    straps: u32,
    system: System,
    systimer: Systimer,
    timer_groups: [TimerGroup; 2],
    wifi: WifiMac,
}

impl Bus {
    pub fn new(identity: Identity, random: Random) -> Self {
        Self {
            efuse: Efuse::new(identity.mac),
            rng: Rng::new(random),
            io: Io::new(identity.usb_host),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn block(&mut self, address: u32) -> Option<(&mut dyn Peripheral, u32)> {
        let (block, offset) = Block::at(address)?;
        let peripheral: &mut dyn Peripheral = match block {
            Block::Analog => &mut self.analog,
            Block::ApbCtrl => &mut self.rng,
            Block::AssistDebug => &mut self.assist,
            Block::Bluetooth => &mut self.bluetooth,
            Block::Cache => &mut self.cache,
            Block::Efuse => &mut self.efuse,
            Block::FlashCipher => &mut self.flash_spi.cipher,
            Block::FrontEnd => &mut self.front_end,
            Block::Interrupt => &mut self.matrix,
            Block::Mmu => &mut self.mmu,
            Block::Rtc => &mut self.rtc,
            Block::Spi1 => &mut self.flash_spi,
            Block::System => &mut self.system,
            Block::Systimer => &mut self.systimer,
            Block::TimerGroup0 => &mut self.timer_groups[0],
            Block::TimerGroup1 => &mut self.timer_groups[1],
            Block::WifiMac => &mut self.wifi,
            _ => self.io.block(block).or_else(|| self.crypto.block(block))?,
        };
        Some((peripheral, offset))
    }

    /// Returns the value, and whether the register [is volatile](Peripheral::is_volatile).
    #[inline(always)]
    pub fn load(&mut self, address: u32, size: u32, now: Time) -> (u32, bool) {
        let (aligned, shift, mask) = lanes(address, size);
        let modelled = self.block(aligned).and_then(|(block, offset)| {
            Some((block.read(offset, now).ok()?, block.is_volatile(offset)))
        });
        let (word, volatile) = modelled.unwrap_or_else(|| (*self.storage.access(aligned), false));
        if volatile && let Some((block, _)) = Block::at(aligned) {
            self.io.was_read(block);
        }
        ((word & mask) >> shift, volatile)
    }

    pub fn store(&mut self, address: u32, size: u32, value: u32, cx: &mut Context) {
        let (aligned, shift, mask) = lanes(address, size);
        let merge = |old: u32| old & !mask | (value << shift) & mask;
        let modelled = self.block(aligned).is_some_and(|(block, offset)| {
            let keeps_lanes = mask != u32::MAX && !block.is_volatile(offset);
            let old = keeps_lanes
                .then(|| block.read(offset, cx.now).ok())
                .flatten();
            block.write(offset, merge(old.unwrap_or(0)), cx).is_ok()
        });
        if !modelled {
            let word = self.storage.access(aligned);
            *word = merge(*word);
            return;
        }
        match Block::at(aligned) {
            Some((Block::Analog, _)) => self
                .io
                .set_temperature_range(self.analog.temperature_range()),
            Some((Block::FlashCipher, _)) => self.flash_spi.cipher.take_key(&self.efuse),
            Some((Block::Rtc, _)) => self.io.hold_pads(self.rtc.held_pads(), cx),
            Some((Block::System, _)) => self.follow_system(cx),
            Some((block, _)) => {
                (self.crypto).written(block, &self.efuse, &mut self.io.gdma, cx.memory);
                self.io.written(block, cx);
            }
            None => {}
        }
    }

    pub fn cpu_period(&self) -> Time {
        self.system.cpu_period()
    }

    pub fn apb_period(&self) -> Time {
        self.system.apb_period()
    }

    pub fn next_event(&self) -> Time {
        let events = [
            self.crypto.next_event(),
            self.io.next_event(),
            self.rtc.next_event(),
            self.systimer.next_event(),
            self.timer_groups[0].next_event(),
            self.timer_groups[1].next_event(),
            self.wifi.next_event(),
        ];
        events.into_iter().fold(Time::NEVER, Time::min)
    }

    /// Does what has come due.
    pub fn advance(&mut self, cx: &mut Context) {
        self.crypto.advance(cx.now);
        self.rtc.advance(cx);
        self.systimer.advance(cx.now);
        self.timer_groups
            .iter_mut()
            .for_each(|group| group.advance(cx));
        self.wifi.advance(self.analog.channel(), cx);
        self.io.advance(cx);
    }

    pub fn route_interrupts(&mut self) {
        let sources = [
            (source::WIFI_MAC, self.wifi.interrupts()),
            (source::EFUSE, self.efuse.interrupts()),
            (source::RTC_CORE, self.rtc.interrupts()),
            (source::TG0_T0, self.timer_groups[0].interrupts()),
            (source::TG1_T0, self.timer_groups[1].interrupts()),
            (source::SYSTIMER_TARGET0, self.systimer.interrupts()),
            (source::RSA, self.crypto.interrupts()),
            (source::FROM_CPU0, self.system.interrupts()),
            (source::ASSIST_DEBUG, self.assist.interrupts()),
        ];
        let levels = sources.map(|(first, levels)| u64::from(levels) << first);
        self.matrix
            .set_sources(levels.into_iter().sum::<u64>() | self.io.interrupts());
    }

    pub fn pending_line(&self) -> Option<u8> {
        self.matrix.pending_line()
    }

    pub fn receive_frame(&mut self, channel: u8, frame: &[u8], cx: &mut Context) {
        if self.sleep().is_none() && channel == self.wifi.primary_channel(self.analog.channel()) {
            self.wifi.receive(channel, frame, cx);
        }
    }
}

/// The word that an access falls in, and the shift and mask of its bytes there.
fn lanes(address: u32, size: u32) -> (u32, u32, u32) {
    let shift = 8 * (address % 4);
    (address & !3, shift, (u32::MAX >> (32 - 8 * size)) << shift)
}
