//! What the fuzzer of registers must know of each chip.

use std::ops::Range;

use shakedown_sim::{Chip, Diagram};

pub struct Target {
    pub chip: Chip,
    pub registers: &'static [Range<u32>],
    /// Where DMA finds descriptors and their buffers.
    pub ram: u32,
    pub signals: u32,
    /// `GPIO_FUNC0_IN_SEL_CFG` and `GPIO_FUNC0_OUT_SEL_CFG`, and GPIO0's register in IO_MUX.
    selects: [u32; 2],
    io_mux: u32,
    /// Of GDMA's first channel: `IN_LINK` and `IN_PERI_SEL`.
    gdma: Option<[u32; 2]>,
}

pub const TARGETS: &[Target] = &[
    Target {
        chip: Chip::Esp32c3,
        registers: &[0x6000_0000..0x6004_4000, 0x600c_0000..0x600d_1000],
        ram: 0x3fc9_0000,
        signals: 128,
        selects: [0x6000_4154, 0x6000_4554],
        io_mux: 0x6000_9004,
        gdma: Some([0x6003_f080, 0x6003_f0a0]),
    },
    Target {
        chip: Chip::Esp32c6,
        registers: &[
            0x2000_1000..0x2000_1100,
            0x6000_0000..0x6001_6000,
            0x6008_0000..0x6009_7000,
            0x600a_0000..0x600b_3000,
            0x600c_2000..0x600c_9000,
        ],
        ram: 0x4081_0000,
        signals: 128,
        selects: [0x6009_1154, 0x6009_1554],
        io_mux: 0x6009_0004,
        gdma: Some([0x6008_0080, 0x6008_00a0]),
    },
    Target {
        chip: Chip::Esp32s3,
        registers: &[
            0x6000_0000..0x6004_2000,
            0x6008_0000..0x6008_1010,
            0x600c_0000..0x600c_6000,
        ],
        ram: 0x3fc9_0000,
        signals: 256,
        selects: [0x6000_4154, 0x6000_4554],
        io_mux: 0x6000_9004,
        gdma: Some([0x6003_f020, 0x6003_f048]),
    },
    Target {
        chip: Chip::Esp32,
        registers: &[0x3ff0_0000..0x3ff1_3000, 0x3ff4_0000..0x3ff7_6000],
        ram: 0x3ffc_0000,
        signals: 256,
        selects: [0x3ff4_4130, 0x3ff4_4530],
        // Its registers are in no order, so this reaches some pad or other.
        io_mux: 0x3ff4_9044,
        gdma: None,
    },
];

impl Target {
    /// A pin that its board lacks is left open.
    pub fn diagram(&self) -> Diagram {
        let text = include_str!("wired.json").replace(Chip::Esp32c3.devkit(), self.chip.devkit());
        Diagram::parse(&text).unwrap()
    }

    /// The stores that start both halves of a channel for a peripheral.
    pub fn start_dma(&self, user: u32, link: u32) -> impl Iterator<Item = (u32, u32)> {
        const OUT: u32 = 0x60;
        const INLINK_START: u32 = 1 << 22;
        const OUTLINK_START: u32 = 1 << 21;
        self.gdma.into_iter().flat_map(move |[in_link, peri_sel]| {
            [
                (peri_sel, user),
                (in_link, INLINK_START | link),
                (peri_sel + OUT, user),
                (in_link + OUT, OUTLINK_START | link),
            ]
        })
    }

    /// The stores that lead an output signal to a pad, and that to an input signal.
    pub fn route(&self, pad: u32, output: u32, input: u32) -> [(u32, u32); 4] {
        const ENABLE_W1TS: u32 = 0x24;
        const PULLED_UP_INPUT: u32 = 0x300;
        let matrix_function = if self.chip == Chip::Esp32 { 2 } else { 1 };
        let sig_in_sel = if self.chip == Chip::Esp32c3 {
            1 << 6
        } else {
            1 << 7
        };
        let [inputs, outputs] = self.selects;
        [
            (
                self.io_mux + 4 * pad,
                matrix_function << 12 | PULLED_UP_INPUT,
            ),
            (inputs & !0xfff | ENABLE_W1TS, 1 << pad),
            (outputs + 4 * pad, output),
            (inputs + 4 * input, sig_in_sel | pad),
        ]
    }
}
