//! GPIO: the registers of the pins, and of the matrix.

use super::common::word_index;
use crate::bits::{BitSet, Field, bit, when};
use crate::circuit::PadSet;
use crate::interconnect::pads::{
    InputRoute, InputSource, OutputRoute, PadSpec, Pads, PinConfig, Trigger,
};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};

/// Each of these three is followed by a register that sets its bits, and one that clears them.
const OUT: u32 = 0x004;
const ENABLE: u32 = 0x020;
const STATUS: u32 = 0x044;
const W1TS: u32 = 4;
const W1TC: u32 = 8;
const OUT1_W1TC: u32 = OUT + BANK + W1TC;
const ENABLE1_W1TC: u32 = ENABLE + BANK + W1TC;
const STATUS1_W1TC: u32 = STATUS + BANK + W1TC;

/// The registers of the pins from 32 on lie so far beyond those of the first, but for `IN1`.
const BANK: u32 = 0x0c;

const STRAP: u32 = 0x038;
const IN: u32 = 0x03c;
const IN1: u32 = 0x040;
const PCPU_INT: u32 = 0x05c;
const PCPU_NMI_INT: u32 = 0x060;
const PCPU_INT1: u32 = PCPU_INT + BANK;
const PCPU_NMI_INT1: u32 = PCPU_NMI_INT + BANK;
pub const PIN0: u32 = 0x074;
pub const FUNC0_IN_SEL_CFG: u32 = 0x154;
pub const FUNC0_OUT_SEL_CFG: u32 = 0x554;

const PAD_DRIVER_OPEN_DRAIN: u32 = bit(2);
const INT_TYPE: Field = Field(9, 7);
const WAKEUP_ENABLE: u32 = bit(10);
const INT_ENA: Field = Field(16, 13);

/// The fields whose width follows from the number of pads and of signals.
#[derive(Clone, Copy, Debug)]
pub struct GpioFields {
    /// `IN_INV_SEL` and `SIG_IN_SEL` are the two bits above it.
    pub in_sel: Field,
    /// Its value for an input that is always high.
    pub in_sel_high: u32,
    /// `OUT_INV_SEL`, `OEN_SEL` and `OEN_INV_SEL` are the three bits above it.
    pub out_sel: Field,
}

#[derive(Clone, Debug)]
pub struct Gpio {
    fields: GpioFields,
    pins: Vec<u32>,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    /// A read of `IN` has brought a wave's edge forward, so the chip must plan again.
    has_replanned: bool,
}

/// What a store to one of six registers, `distance` beyond the first, makes of their bits.
fn modified(old: PadSet, distance: u32, value: u32) -> PadSet {
    let in_bank = |word: u32| BitSet(u64::from(word) << (32 * (distance / BANK)));
    match distance % BANK {
        W1TS => old | in_bank(value),
        W1TC => old & !in_bank(value),
        _ => old & !in_bank(u32::MAX) | in_bank(value),
    }
}

/// What a load from one of those gives.
fn shown(pads: PadSet, distance: u32) -> u32 {
    when(distance.is_multiple_of(BANK), pads.word(distance / BANK))
}

/// Whether the bit so many places above a field is set.
fn is_set_above(field: Field, places: u32, value: u32) -> bool {
    value & bit(field.0 + places) != 0
}

fn pin_config(value: u32) -> PinConfig {
    PinConfig {
        trigger: match INT_TYPE.of(value) {
            1 => Trigger::Rising,
            2 => Trigger::Falling,
            3 => Trigger::AnyEdge,
            4 => Trigger::Low,
            5 => Trigger::High,
            _ => Trigger::None,
        },
        interrupts: std::array::from_fn(|index| INT_ENA.of(value) >> index & 1 != 0),
        wakes: value & WAKEUP_ENABLE != 0,
        is_open_drain: value & PAD_DRIVER_OPEN_DRAIN != 0,
    }
}

impl Gpio {
    pub fn new(spec: &PadSpec, fields: GpioFields) -> Self {
        Self {
            fields,
            pins: vec![0; spec.count],
            inputs: vec![0; spec.input_signals],
            outputs: vec![spec.gpio_signal; spec.count],
            has_replanned: false,
        }
    }

    fn banks(&self) -> usize {
        self.pins.len().div_ceil(32)
    }

    fn input_route(&self, value: u32) -> InputRoute {
        let GpioFields {
            in_sel,
            in_sel_high,
            ..
        } = self.fields;
        InputRoute {
            source: match in_sel.of(value) {
                _ if !is_set_above(in_sel, 2, value) => InputSource::Direct,
                pad if (pad as usize) < self.pins.len() => InputSource::Pad(pad as u8),
                constant => InputSource::Constant(constant == in_sel_high),
            },
            is_inverted: is_set_above(in_sel, 1, value),
        }
    }

    fn output_route(&self, value: u32) -> OutputRoute {
        let out_sel = self.fields.out_sel;
        OutputRoute {
            signal: out_sel.of(value),
            is_inverted: is_set_above(out_sel, 1, value),
            is_enabled_by_gpio: is_set_above(out_sel, 2, value),
            is_enable_inverted: is_set_above(out_sel, 3, value),
        }
    }

    /// A register of the three arrays, with its array's offset and its index in that.
    fn configuration(&mut self, offset: u32) -> Result<(&mut u32, u32, usize), Unmodelled> {
        let (array, first) = match offset {
            FUNC0_OUT_SEL_CFG.. => (&mut self.outputs, FUNC0_OUT_SEL_CFG),
            FUNC0_IN_SEL_CFG.. => (&mut self.inputs, FUNC0_IN_SEL_CFG),
            PIN0.. => (&mut self.pins, PIN0),
            _ => return Err(Unmodelled),
        };
        let index = word_index(offset, first);
        Ok((array.get_mut(index).ok_or(Unmodelled)?, first, index))
    }

    fn configure(&mut self, offset: u32, value: u32, pads: &mut Pads) -> Result<(), Unmodelled> {
        let (register, array, index) = self.configuration(offset)?;
        match array {
            _ if std::mem::replace(register, value) == value => pads.touch(),
            PIN0 => pads.configure_pin(index, pin_config(value)),
            FUNC0_IN_SEL_CFG => pads.route_input(index, self.input_route(value)),
            _ => pads.route_output(index, self.output_route(value)),
        }
        Ok(())
    }
}

impl Peripheral for Gpio {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let pads = cx.pads();
        Ok(match offset {
            OUT..=OUT1_W1TC => shown(pads.matrix.out(), offset - OUT),
            ENABLE..=ENABLE1_W1TC => shown(pads.matrix.enable(), offset - ENABLE),
            STATUS..=STATUS1_W1TC => shown(pads.pins.status(), offset - STATUS),
            STRAP => pads.straps,
            IN | IN1 => {
                let levels;
                (levels, self.has_replanned) = cx.poll_pads();
                levels.word((offset - IN) / 4)
            }
            PCPU_INT | PCPU_INT1 => shown(pads.pins.raising(0), offset - PCPU_INT),
            PCPU_NMI_INT | PCPU_NMI_INT1 => shown(pads.pins.raising(1), offset - PCPU_NMI_INT),
            _ => *self.configuration(offset)?.0,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let pads = cx.pads_mut();
        let new =
            |old, first| modified(old, offset - first, value) & PadSet::below(32 * self.banks());
        match offset {
            OUT..=OUT1_W1TC => pads.set_out(new(pads.matrix.out(), OUT)),
            ENABLE..=ENABLE1_W1TC => pads.set_enable(new(pads.matrix.enable(), ENABLE)),
            STATUS..=STATUS1_W1TC => pads.set_status(new(pads.pins.status(), STATUS)),
            _ => self.configure(offset, value, pads)?,
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::new(cx.pads().spec, self.fields);
    }

    fn repeats_pads(&self, offset: u32, value: u32, pads: &Pads) -> bool {
        let stays = |old, first| modified(old, offset - first, value) == old;
        match offset {
            OUT..=OUT1_W1TC => stays(pads.matrix.out(), OUT),
            ENABLE..=ENABLE1_W1TC => stays(pads.matrix.enable(), ENABLE),
            _ => false,
        }
    }

    fn is_volatile(&self, offset: u32) -> bool {
        matches!(offset, IN | IN1) && self.has_replanned
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Drive;
    use crate::testing::BusRig;

    #[test]
    fn open_drain_pad_pulls_low_and_lets_go() {
        let mut rig = BusRig::new("GPIO");
        rig.write(PIN0 + 4 * 9, PAD_DRIVER_OPEN_DRAIN);
        rig.write(ENABLE + W1TS, bit(9));
        assert_eq!(rig.drive(9), Drive::Push(false));
        rig.write(OUT + W1TS, bit(9));
        assert_eq!(rig.drive(9), Drive::Pull(true));
    }

    #[test]
    fn a_pin_interrupts_at_its_edge_until_that_is_cleared() {
        let mut rig = BusRig::new("GPIO");
        rig.write(PIN0 + 4 * 9, INT_ENA.with(1) | INT_TYPE.with(2));
        assert_eq!(rig.read(PCPU_INT), 0);
        rig.pull_low(9, true);
        assert_eq!([rig.read(PCPU_INT), rig.read(PCPU_NMI_INT)], [bit(9), 0]);
        rig.write(STATUS + W1TC, bit(9));
        assert_eq!(rig.read(PCPU_INT), 0);
    }
}
