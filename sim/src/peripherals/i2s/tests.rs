//! The short cuts for a master that nothing hears.

use std::any::Any;

use super::*;
use crate::chips::Chip;
use crate::testing::{BusRig, RAM};

fn state(rig: &BusRig) -> I2s {
    let mut rows = Chip::Esp32c3.spec().blocks.iter();
    let block: &dyn Any = rig
        .bus
        .block(rows.position(|row| row.name == "I2S0").unwrap());
    block.downcast_ref::<I2s>().unwrap().clone()
}

#[test]
fn a_dormant_receiver_goes_on_as_one_that_took_every_frame() {
    let [dormant, wakeful] = [1, 1000].map(|stores| {
        let mut rig = BusRig::new("I2S0");
        rig.write(RXEOF_NUM, 44);
        rig.write(CLKM_CONF + RX, CLK_ACTIVE | CLKM_DIV_NUM.with(2));
        rig.write(CONF + RX, START);
        rig.wait(Time::micros(100));
        assert_eq!(state(&rig).next_event(), Time::NEVER, "{:?}", state(&rig));
        for _ in 0..stores {
            rig.wait(Time(Time::millis(1).0 / stores));
            rig.write(INT_ENA, 0);
        }
        let state = state(&rig);
        (state.receiver.clock, state.receiver.slots, state.since_eof)
    });
    assert_eq!(dormant, wakeful);
}

#[test]
fn a_transmitter_that_skips_bits_sends_what_one_that_makes_them_all_does() {
    for (select, half_frame, slot, shift) in
        [(15, 15, 15, MSB_SHIFT), (0, 31, 23, 0), (40, 9, 7, 0)]
    {
        // A receiver wants every edge, even if it is a slave with no clock.
        let [skipping, plain] = [0, START | SLAVE_MOD].map(|receiver| {
            let mut rig = BusRig::new("I2S0");
            rig.poke(
                RAM,
                &[
                    0xc000_c00c,
                    RAM + 12,
                    RAM,
                    0x1357_9bdf,
                    0xa5c3_0ff0,
                    0x8001_7ffe,
                ],
            );
            rig.write_to("GDMA", 0x100, 3); // OUT_PERI_SEL
            rig.write_to("GDMA", 0xe0, bit(21) | RAM & 0xf_ffff); // OUT_LINK
            let format = TDM_WS_WIDTH.with(select)
                | HALF_SAMPLE_BITS.with(half_frame)
                | TDM_CHAN_BITS.with(slot)
                | BITS_MOD.with(7)
                | shift;
            rig.write(CONF1 + TX, format);
            rig.write(TDM_CTRL + TX, TDM_TOT_CHAN_NUM.with(1) | 0b11);
            rig.write(CLKM_CONF + TX, CLK_ACTIVE | CLKM_DIV_NUM.with(2));
            rig.write(CONF + RX, receiver);
            rig.write(CONF + TX, START);
            let look = |_| {
                rig.wait(Time::micros(1));
                state(&rig).transmitter
            };
            (0..50).map(look).collect::<Vec<_>>()
        });
        assert_eq!(skipping, plain);
        assert!(!plain[49].slots.has_run_dry);
    }
}
