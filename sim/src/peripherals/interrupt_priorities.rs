//! The interrupt controller of the chips with a RISC-V core: it routes the peripherals' sources to
//! the hart's 31 lines, and picks the most urgent.

use crate::bits::{Field, bit, ones};
use crate::interconnect::{
    Context, Interface, InterruptController, Lines, Peripheral, Reset, Sources, StoreScope,
    Unmodelled, raised,
};
use crate::peripherals::common::word_index;
use Register::*;

const SOURCE_MAP: u32 = 0x000;
const INTR_STATUS_0: u32 = 0x0f8;
const INTR_STATUS_1: u32 = 0x0fc;
const CPU_INT_ENABLE: u32 = 0x104;
const CPU_INT_TYPE: u32 = 0x108;
const CPU_INT_CLEAR: u32 = 0x10c;
const CPU_INT_EIP_STATUS: u32 = 0x110;
const CPU_INT_PRI: u32 = 0x114;
const CPU_INT_THRESH: u32 = 0x194;

const LINE: Field = Field(4, 0);
const PRIORITY: Field = Field(3, 0);
/// A source that is mapped to line 0 is off.
const NO_LINE: u32 = bit(0);

/// Some come with their index among several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Register {
    Map(usize),
    Status(usize),
    Enable,
    Type,
    Clear,
    Pending,
    Priority(usize),
    Threshold,
}

/// What lies at an offset.
pub type Layout = fn(u32) -> Option<Register>;

/// The ESP32-C3's, which has them all in one block.
fn joint(offset: u32) -> Option<Register> {
    Some(match offset {
        SOURCE_MAP..INTR_STATUS_0 => Map(word_index(offset, SOURCE_MAP)),
        INTR_STATUS_0 | INTR_STATUS_1 => Status(word_index(offset, INTR_STATUS_0)),
        CPU_INT_ENABLE => Enable,
        CPU_INT_TYPE => Type,
        CPU_INT_CLEAR => Clear,
        CPU_INT_EIP_STATUS => Pending,
        CPU_INT_PRI..CPU_INT_THRESH => Priority(word_index(offset, CPU_INT_PRI)),
        CPU_INT_THRESH => Threshold,
        _ => return None,
    })
}

#[derive(Clone, Debug)]
pub struct InterruptPriorities {
    layout: Layout,
    line_of: [u8; Sources::BITS as usize],
    priorities: [u8; 32],
    threshold: u8,
    enabled: u32,
    edge_triggered: u32,
    clearing: u32,
    sources: Sources,
    lines: u32,
    edges: u32,
}

impl Default for InterruptPriorities {
    fn default() -> Self {
        Self::new(joint)
    }
}

impl InterruptPriorities {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            line_of: [0; _],
            priorities: [0; 32],
            threshold: 0,
            enabled: 0,
            edge_triggered: 0,
            clearing: 0,
            sources: 0,
            lines: 0,
            edges: 0,
        }
    }

    pub fn read_register(&self, register: Register) -> u32 {
        match register {
            Map(source) => self.line_of[source].into(),
            Status(word) => (self.sources >> (32 * word)) as u32,
            Enable => self.enabled,
            Type => self.edge_triggered,
            Clear => self.clearing,
            Pending => self.pending(),
            Priority(line) => self.priorities[line].into(),
            Threshold => self.threshold.into(),
        }
    }

    pub fn write_register(&mut self, register: Register, value: u32) {
        match register {
            Map(source) => self.line_of[source] = LINE.of(value) as u8,
            Enable => self.enabled = value,
            Type => self.edge_triggered = value,
            Clear => (self.clearing, self.edges) = (value, self.edges & !value),
            Priority(line) => self.priorities[line] = PRIORITY.of(value) as u8,
            Threshold => self.threshold = PRIORITY.of(value) as u8,
            Status(_) | Pending => {}
        }
    }

    fn set_sources(&mut self, sources: Sources) {
        let lines =
            raised(sources).fold(0, |lines, source| lines | bit(self.line_of[source].into()));
        self.edges |= lines & !self.lines & self.edge_triggered;
        (self.sources, self.lines) = (sources, lines);
    }

    /// Of equally urgent lines, the lowest.
    fn pending_line(&self) -> Option<u8> {
        let lines = ones(self.pending().into());
        let line = lines.min_by_key(|&line| std::cmp::Reverse(self.priorities[line]))?;
        (self.priorities[line] >= self.threshold.max(1)).then_some(line as u8)
    }

    fn pending(&self) -> u32 {
        let raised = self.lines & !self.edge_triggered | self.edges & self.edge_triggered;
        raised & self.enabled & !NO_LINE
    }
}

impl Peripheral for InterruptPriorities {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(self.read_register((self.layout)(offset).ok_or(Unmodelled)?))
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        self.write_register((self.layout)(offset).ok_or(Unmodelled)?, value);
        Ok(())
    }

    /// FreeRTOS moves the threshold for each critical section.
    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        let is_quiet = self.pending() == 0 && value == PRIORITY.of(value);
        match (self.layout)(offset) {
            Some(Threshold) if is_quiet => StoreScope::Register,
            _ => StoreScope::Status,
        }
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.layout);
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Interrupts(self))
    }
}

impl InterruptController for InterruptPriorities {
    fn route(&mut self, sources: Sources) -> Lines {
        self.set_sources(sources);
        [self.pending_line().map_or(0, |line| bit(line.into())), 0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    /// Source n is on line n, with this priority.
    fn wired(priorities: &[(u32, u32)]) -> BlockRig<InterruptPriorities> {
        let mut rig = BlockRig::new(InterruptPriorities::default());
        rig.write(CPU_INT_ENABLE, u32::MAX);
        for &(line, priority) in priorities {
            rig.write(SOURCE_MAP + 4 * line, line);
            rig.write(CPU_INT_PRI + 4 * line, priority);
        }
        rig
    }

    #[test]
    fn highest_priority_wins_and_then_lowest_line() {
        let mut rig = wired(&[(3, 1), (5, 2), (7, 2)]);
        rig.block.set_sources(1 << 3 | 1 << 5 | 1 << 7);
        assert_eq!(rig.block.pending_line(), Some(5));
    }

    #[test]
    fn line_fires_at_the_threshold_but_not_below() {
        let mut rig = wired(&[(3, 2)]);
        rig.block.set_sources(1 << 3);
        rig.write(CPU_INT_THRESH, 2);
        assert_eq!(rig.block.pending_line(), Some(3));
        rig.write(CPU_INT_THRESH, 3);
        assert_eq!(rig.block.pending_line(), None);
    }

    #[test]
    fn edge_stays_pending_until_cleared() {
        let mut rig = wired(&[(3, 1)]);
        rig.write(CPU_INT_TYPE, bit(3));
        rig.block.set_sources(1 << 3);
        rig.block.set_sources(0);
        assert_eq!(rig.block.pending_line(), Some(3));
        rig.write(CPU_INT_CLEAR, bit(3));
        assert_eq!(rig.block.pending_line(), None);
    }
}
