//! LP_CLKRST: the low-power system's clocks, and the reason for the last reset.

use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{RC_FAST, RC_SLOW, XTAL, XTAL_32K};

const LP_CLK_CONF: u32 = 0x00;
const RESET_CAUSE: u32 = 0x10;
const LPPERI: u32 = 0x28;

const SLOW_CLK_SEL: Field = Field(1, 0);
/// Each of these three chooses half the crystal's frequency.
const FAST_CLK_SEL: u32 = bit(2);
const LP_I2C_CLK_SEL: u32 = bit(30);
const LP_UART_CLK_SEL: u32 = bit(31);
const CORE0_RESET_FLAG: u32 = bit(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Clocks {
    conf: u32,
    peripherals: u32,
    reset_cause: u32,
}

impl Default for Clocks {
    fn default() -> Self {
        Self {
            conf: FAST_CLK_SEL,
            peripherals: 0,
            reset_cause: 0,
        }
    }
}

impl Clocks {
    fn distribute(&self, cx: &mut Context) {
        let slow = if SLOW_CLK_SEL.of(self.conf) == 0 {
            RC_SLOW
        } else {
            XTAL_32K
        };
        let choose = |selected: u32, other| if selected != 0 { XTAL * 2 } else { other };
        let fast = choose(self.conf & FAST_CLK_SEL, RC_FAST);
        for block in ["PMU", "LP_TIMER", "LP_WDT", "LP_ANA"] {
            cx.set_function_clocks(block, [slow, fast]);
        }
        cx.set_function_clocks("LP_CORE", [fast; 2]);
        for (block, select) in [("LP_I2C0", LP_I2C_CLK_SEL), ("LP_UART", LP_UART_CLK_SEL)] {
            cx.set_function_clocks(block, [choose(self.peripherals & select, fast); 2]);
        }
    }
}

impl Peripheral for Clocks {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            LP_CLK_CONF => Ok(self.conf),
            RESET_CAUSE => Ok(self.reset_cause | CORE0_RESET_FLAG),
            LPPERI => Ok(self.peripherals),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            LP_CLK_CONF => self.conf = value,
            RESET_CAUSE => {}
            LPPERI => self.peripherals = value,
            _ => return Err(Unmodelled),
        }
        self.distribute(cx);
        Ok(())
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        if let Reset::Chip(cause) = by {
            if cause.clears_rtc() {
                *self = Self::default();
            }
            self.reset_cause = cause as u32;
            self.distribute(cx);
        }
    }
}
