//! For the tests that compare a table with Espressif's own descriptions of the chip.

use std::collections::BTreeSet;

use crate::circuit::PadSet;
use crate::interconnect::BlockSpec;
use crate::interconnect::pads::RTC_FUNCTIONS;
use crate::soc::ChipSpec;

/// The rows of which `column` says anything, with what it says.
pub fn column<T: Ord>(
    spec: &ChipSpec,
    column: impl Fn(&BlockSpec) -> Option<T>,
) -> BTreeSet<(&'static str, T)> {
    let rows = spec.blocks.iter();
    rows.filter_map(|row| Some((row.name, column(row)?)))
        .collect()
}

pub fn list(numbers: &[u32]) -> Option<Vec<u32>> {
    (!numbers.is_empty()).then(|| numbers.to_vec())
}

/// The number at the end of a name.
pub fn number_in(name: &str) -> u32 {
    name.trim_start_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .unwrap()
}

/// For each block, the numbers of these variants.
macro_rules! numbers {
    ($of:ty: $($block:ident [$($variant:ident)*])*) => {
        BTreeSet::from([$((stringify!($block), vec![$(<$of>::$variant as u32),*])),*])
    };
}

/// Each block's name, and its address in a PAC.
macro_rules! bases {
    ($pac:ident: $($block:ident)*) => { [$((stringify!($block), $pac::$block::PTR.addr() as u32)),*] };
}

/// Adds to two sets each block's bit in a register of clock enables, and in one of reset lines.
macro_rules! reset_bits {
    ($system:ident $clocks:ident $resets:ident $first:literal $enables:ident $lines:ident:
        $($block:ident $clock:ident $reset:ident,)*) => {$(
        $system.$enables().write(|w| {
            $clocks.insert((stringify!($block), $first + usize::from(w.$clock().offset())));
            w
        });
        $system.$lines().write(|w| {
            $resets.insert((stringify!($block), $first + usize::from(w.$reset().offset())));
            w
        });
    )*};
}

/// Compares the pads and their functions with those in esp-hal's metadata.
macro_rules! check_pad_functions {
    ($spec:expr, $metadata:ident, $signal:ident) => {
        check_pad_functions!($spec, $metadata, $signal, $)
    };
    ($spec:expr, $metadata:ident, $signal:ident, $d:tt) => {
        let (mut pads, mut inputs, mut outputs) = (PadSet::EMPTY, BTreeSet::new(), BTreeSet::new());
        $metadata::for_each_gpio! {
            ($d pad:literal, $d name:ident($d($d in_function:ident => $d input:ident)*)
                ($d($d out_function:ident => $d output:ident)*) $d capabilities:tt) => {
                pads.insert($d pad);
                $d(inputs.insert(($d pad, number_in(stringify!($d in_function)), $signal::InputSignal::$d input as u32));)*
                $d(outputs.insert(($d pad, number_in(stringify!($d out_function)), $signal::OutputSignal::$d output as u32));)*
            };
        }
        compare_pad_functions($spec, pads, inputs, outputs);
        assert_eq!($spec.pads.matrix_function, $metadata::property!("gpio.gpio_function"));
    };
}

/// Likewise for the matrix's constant input and the ADCs' pads, on the chips after the ESP32.
macro_rules! check_gpio_and_adc {
    ($gpio:expr, $adc:expr, $metadata:ident) => {
        check_gpio_and_adc!($gpio, $adc, $metadata, $)
    };
    ($gpio:expr, $adc:expr, $metadata:ident, $d:tt) => {
        assert_eq!($gpio.in_sel_high, $metadata::property!("gpio.constant_1_input"));
        let mut pads = [Vec::new(), Vec::new()];
        $metadata::for_each_analog_function! {
            (($d name:ident, ADCn_CHm, $d unit:literal, $d channel:literal), $d pad:ident) => {
                // The metadata calls the ESP32-C6's one unit ADC0.
                pads[usize::saturating_sub($d unit, 1)].push(number_in(stringify!($d pad)) as usize);
            };
        }
        assert_eq!(pads, $adc.pads);
    };
}
pub(super) use {bases, check_gpio_and_adc, check_pad_functions, numbers, reset_bits};

type Functions = BTreeSet<(usize, u32, u32)>;

pub fn compare_pad_functions(spec: &ChipSpec, pads: PadSet, inputs: Functions, outputs: Functions) {
    // The ESP32-C6's metadata leaves out the pads of the flash.
    let of_flash = spec.pads.flash.iter().map(|pin| pin.pad);
    assert_eq!(Some(spec.pads.count - 1), pads.iter().chain(of_flash).max());
    let has_function_0 =
        |pad| (inputs.iter().chain(&outputs)).any(|row| (row.0, row.1) == (pad, 0));
    let free: PadSet = pads.iter().filter(|&pad| !has_function_0(pad)).collect();
    assert_eq!(spec.pads.matrix_at_reset, free);

    // JTAG and the flash's own signals belong to no block.
    let modelled = |all: Functions, signals: fn(&BlockSpec) -> &[u32]| {
        let is_modelled = |signal| spec.blocks.iter().any(|row| signals(row).contains(&signal));
        Functions::from_iter(all.into_iter().filter(|row| is_modelled(row.2)))
    };
    // The metadata leaves out the UARTs' functions on the pads of the ESP32's flash, and has the
    // RTC's apart.
    let set = |rows: &[(usize, u32, u32)]| {
        let is_left_out = |pad| spec.name == "esp32" && (6..12).contains(&pad);
        let is_listed = |row: &(usize, u32, u32)| !is_left_out(row.0) && row.1 < RTC_FUNCTIONS;
        Functions::from_iter(rows.iter().copied().filter(is_listed))
    };
    assert_eq!(
        set(spec.pads.direct_inputs),
        modelled(inputs, |row| row.inputs)
    );
    assert_eq!(
        set(spec.pads.direct_outputs),
        modelled(outputs, |row| row.outputs)
    );
}
