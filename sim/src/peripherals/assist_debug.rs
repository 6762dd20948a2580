//! ASSIST_DEBUG: interrupts when the stack pointer leaves its bounds, or when the CPU touches one
//! of four areas. The hart does the watching, and the chip tells this block what it saw.

use crate::bits::{bit, when};
use crate::interconnect::{
    Context, CoreState, Interface, Monitor, Peripheral, Reset, StoreScope, Unmodelled,
};
use crate::peripherals::common::{InterruptFlags, word_index};
use crate::reset::ResetCause;
use shakedown_cpu::{ANY_STACK, AccessKind, Span, Watch};

const MONTR_ENA: u32 = 0x00;
const INTR_RAW: u32 = 0x04;
const INTR_ENA: u32 = 0x08;
const INTR_CLR: u32 = 0x0c;
const AREA_DRAM0_0_MIN: u32 = 0x10;
const AREA_PIF_1_MAX: u32 = 0x2c;
const AREA_PC: u32 = 0x30;
const AREA_SP: u32 = 0x34;
const SP_MIN: u32 = 0x38;
const SP_MAX: u32 = 0x3c;
const SP_PC: u32 = 0x40;
const RCD_EN: u32 = 0x44;
const RCD_PDEBUGPC: u32 = 0x48;
const RCD_PDEBUGSP: u32 = 0x4c;

/// A bit for reading and one for writing, for each area.
const AREA_EVENTS: u32 = 0xff;
const SP_SPILL_MIN: u32 = bit(8);
const SP_SPILL_MAX: u32 = bit(9);
const ALL_EVENTS: u32 = 0xfff;
const RECORDING: u32 = 0b11;

#[derive(Debug, PartialEq)]
pub struct AssistDebugLayout {
    /// The first two areas are on the data bus, and the others on the peripherals'.
    pub buses: [Span; 2],
    /// The offset of `DEBUG_MODE`.
    pub debug_mode: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AssistDebug {
    layout: &'static AssistDebugLayout,
    monitored: u32,
    flags: InterruptFlags,
    /// Each area's first and last address.
    areas: [[u32; 2]; 4],
    touched_at: CoreState,
    stack: (u32, u32),
    spilled_at: u32,
    recording: u32,
    /// Where the hart was when it was last reset.
    recorded: CoreState,
}

impl AssistDebug {
    pub fn new(layout: &'static AssistDebugLayout) -> Self {
        Self {
            layout,
            monitored: 0,
            flags: InterruptFlags::default(),
            areas: [[u32::MAX, 0]; 4],
            touched_at: CoreState::default(),
            stack: ANY_STACK,
            spilled_at: 0,
            recording: 0,
            recorded: CoreState::default(),
        }
    }

    fn armed(&self) -> u32 {
        self.monitored & !self.flags.raw
    }

    fn area_events(&self) -> impl Iterator<Item = (u32, Watch)> {
        let armed = (0..8).filter(|event| self.armed() & 1 << event != 0);
        armed.filter_map(|event: usize| {
            let ([first, last], bus) = (self.areas[event / 2], self.layout.buses[event / 4]);
            let start = bus.start.max(first.into());
            let size = bus.end.min(u64::from(last) + 1).checked_sub(start)?;
            let watch = Watch {
                kind: [AccessKind::Load, AccessKind::Store][event % 2],
                address: start as u32,
                size: size as u32,
            };
            Some((1 << event, watch))
        })
    }
}

impl Peripheral for AssistDebug {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            MONTR_ENA => self.monitored,
            INTR_RAW => self.flags.raw,
            INTR_ENA => self.flags.enabled,
            AREA_DRAM0_0_MIN..=AREA_PIF_1_MAX => {
                self.areas.as_flattened()[word_index(offset, AREA_DRAM0_0_MIN)]
            }
            AREA_PC => self.touched_at.pc,
            AREA_SP => self.touched_at.sp,
            SP_MIN => self.stack.0,
            SP_MAX => self.stack.1,
            SP_PC => self.spilled_at,
            RCD_EN => self.recording,
            RCD_PDEBUGPC => self.recorded.pc,
            RCD_PDEBUGSP => self.recorded.sp,
            INTR_CLR => 0,
            // Firmware never sees a debugger, so that it behaves the same under one.
            _ if offset == self.layout.debug_mode => 0,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            MONTR_ENA => self.monitored = value & ALL_EVENTS,
            INTR_ENA => self.flags.enabled = value & ALL_EVENTS,
            INTR_CLR => self.flags.raw &= !value,
            AREA_DRAM0_0_MIN..=AREA_PIF_1_MAX => {
                self.areas.as_flattened_mut()[word_index(offset, AREA_DRAM0_0_MIN)] = value;
            }
            SP_MIN => self.stack.0 = value,
            SP_MAX => self.stack.1 = value,
            RCD_EN => self.recording = value & RECORDING,
            INTR_RAW | AREA_PC | AREA_SP | SP_PC | RCD_PDEBUGPC | RCD_PDEBUGSP => {}
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    /// ESP-IDF moves the stack's bounds twice in each interrupt.
    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            SP_MIN | SP_MAX if self.armed() == 0 => StoreScope::Block,
            MONTR_ENA if (value | self.monitored) & AREA_EVENTS == 0 => StoreScope::Status,
            _ => StoreScope::Chip,
        }
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    /// The ROM prints what was recorded, unless the block has been without power.
    fn reset(&mut self, by: Reset, _: &mut Context) {
        let recorded = match by {
            Reset::Chip(ResetCause::PowerOn | ResetCause::DeepSleep) => CoreState::default(),
            _ => self.recorded,
        };
        *self = Self {
            recorded,
            ..Self::new(self.layout)
        };
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Monitor(self))
    }
}

impl Monitor for AssistDebug {
    fn stack_bounds(&self) -> (u32, u32) {
        let armed = |event| self.armed() & event != 0;
        let highest = if armed(SP_SPILL_MAX) {
            self.stack.1
        } else {
            u32::MAX
        };
        (when(armed(SP_SPILL_MIN), self.stack.0), highest)
    }

    fn watches_areas(&self) -> bool {
        self.armed() & AREA_EVENTS != 0
    }

    fn watches(&self) -> Vec<Watch> {
        match self.watches_areas() {
            true => self.area_events().map(|(_, watch)| watch).collect(),
            false => Vec::new(),
        }
    }

    fn on_stack(&mut self, core: CoreState) -> bool {
        let (lowest, highest) = self.stack_bounds();
        let spills = when(core.sp < lowest, SP_SPILL_MIN) | when(core.sp > highest, SP_SPILL_MAX);
        if spills != 0 {
            self.flags.raw |= spills;
            self.spilled_at = core.pc;
        }
        self.flags.status() & (SP_SPILL_MIN | SP_SPILL_MAX) != 0
    }

    fn on_access(&mut self, kind: AccessKind, access: &Span, core: CoreState) -> bool {
        let events = self.area_events();
        let hit = events.filter(|(_, watch)| watch.kind == kind && watch.span().overlaps(access));
        let hit: u32 = hit.map(|(event, _)| event).sum();
        if hit != 0 {
            self.flags.raw |= hit;
            self.touched_at = core;
        }
        hit != 0
    }

    fn on_reset(&mut self, core: CoreState) {
        if self.recording == RECORDING {
            self.recorded = core;
        }
    }
}
