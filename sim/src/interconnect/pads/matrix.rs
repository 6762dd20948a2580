//! IO_MUX and the GPIO matrix: which signal drives each pad, and which pad feeds each input.

use std::sync::Arc;

use super::PadSpec;
use crate::circuit::{Connectivity, Drive, PadSet};
use crate::interconnect::{BlockSet, BlockSpec};

/// What IO_MUX says of a pad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PadConfig {
    pub function: u32,
    /// Up or down.
    pub pull: Option<bool>,
    pub is_input_enabled: bool,
}

/// What the matrix puts on a pad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OutputRoute {
    pub signal: u32,
    pub is_inverted: bool,
    /// `GPIO_ENABLE` switches the driver, and not the signal's block.
    pub is_enabled_by_gpio: bool,
    pub is_enable_inverted: bool,
}

/// What feeds an input signal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InputRoute {
    pub source: InputSource,
    pub is_inverted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum InputSource {
    /// The matrix is bypassed.
    #[default]
    Direct,
    Pad(u8),
    Constant(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Function {
    Matrix,
    /// Wired straight to an output signal.
    Direct(u32),
    /// JTAG, the flash's pins, or an input.
    Other,
}

#[derive(Clone, Copy, Debug)]
struct Pad {
    config: PadConfig,
    function: Function,
    route: OutputRoute,
}

/// The chip's table, turned round for looking up a signal.
#[derive(Debug)]
pub struct Signals {
    /// By signal: a block, and its line.
    outputs: Vec<Option<(usize, u32)>>,
    /// Each block that has input signals, with those.
    inputs: Vec<(usize, &'static [u32])>,
    /// By signal: the pads that can feed it without the matrix, and with which function.
    direct_inputs: Vec<Vec<(usize, u32)>>,
    blocks: usize,
}

impl Signals {
    pub fn new(spec: &PadSpec, blocks: &[BlockSpec]) -> Self {
        let signals = blocks
            .iter()
            .flat_map(|block| block.inputs.iter().chain(block.outputs));
        let count = signals.fold(spec.input_signals, |count, &it| count.max(it as usize + 1));
        let mut outputs = vec![None; count];
        for (index, block) in blocks.iter().enumerate() {
            for (line, &signal) in (0..).zip(block.outputs) {
                outputs[signal as usize] = Some((index, line));
            }
        }
        let mut direct_inputs = vec![Vec::new(); count];
        for &(pad, function, signal) in spec.direct_inputs {
            direct_inputs[signal as usize].push((pad, function));
        }
        let inputs = blocks.iter().map(|block| block.inputs).enumerate();
        Self {
            outputs,
            inputs: inputs.filter(|(_, signals)| !signals.is_empty()).collect(),
            direct_inputs,
            blocks: blocks.len(),
        }
    }

    fn owner_of_output(&self, signal: u32) -> Option<(usize, u32)> {
        *self.outputs.get(signal as usize)?
    }
}

#[derive(Clone)]
pub struct Matrix {
    spec: &'static PadSpec,
    signals: Arc<Signals>,
    pads: Vec<Pad>,
    inputs: Vec<InputRoute>,
    pub(super) out: PadSet,
    pub(super) enable: PadSet,
    pub(super) open_drain: PadSet,
    /// The pads that follow `out` and `enable`, with nothing inverted.
    plain_gpio: PadSet,
    /// As the input buffers see them.
    pub(super) levels: PadSet,
    /// The pads with an interrupt.
    pub(super) triggering: PadSet,
    connectivity: Connectivity,
    /// The pads that each block drives, and that any does.
    driven: Vec<PadSet>,
    driven_by_any: PadSet,
    /// Each block that reads pads, with those; and all of them together.
    readers: Vec<(usize, PadSet)>,
    read_by_any: PadSet,
}

impl Matrix {
    pub(super) fn new(spec: &'static PadSpec, signals: Arc<Signals>) -> Self {
        let pad = Pad {
            config: PadConfig::default(),
            function: Function::Other,
            route: OutputRoute {
                signal: spec.gpio_signal,
                ..OutputRoute::default()
            },
        };
        Self {
            spec,
            pads: vec![pad; spec.count],
            inputs: vec![InputRoute::default(); signals.direct_inputs.len()],
            out: PadSet::EMPTY,
            enable: PadSet::EMPTY,
            open_drain: PadSet::EMPTY,
            plain_gpio: PadSet::EMPTY,
            levels: PadSet::EMPTY,
            triggering: PadSet::EMPTY,
            connectivity: Connectivity::default(),
            driven: vec![PadSet::EMPTY; signals.blocks],
            driven_by_any: PadSet::EMPTY,
            readers: Vec::new(),
            read_by_any: PadSet::EMPTY,
            signals,
        }
    }

    pub(super) fn reset(&mut self) {
        *self = Self::new(self.spec, self.signals.clone());
    }

    pub fn out(&self) -> PadSet {
        self.out
    }

    pub fn enable(&self) -> PadSet {
        self.enable
    }

    pub(super) fn configure_pad(&mut self, pad: usize, config: PadConfig) {
        let is_matrix = config.function == self.spec.matrix_function
            || config.function == 0 && self.spec.matrix_at_reset.contains(pad);
        let mut direct = self.spec.direct_outputs.iter();
        let direct = direct.find(|row| (row.0, row.1) == (pad, config.function));
        self.pads[pad].config = config;
        self.pads[pad].function = match is_matrix {
            true => Function::Matrix,
            false => direct.map_or(Function::Other, |row| Function::Direct(row.2)),
        };
        self.classify(pad);
    }

    pub(super) fn route_output(&mut self, pad: usize, route: OutputRoute) {
        self.pads[pad].route = route;
        self.classify(pad);
    }

    fn classify(&mut self, pad: usize) {
        let route = self.pads[pad].route;
        let is_gpio = self.source(pad) == Some(self.spec.gpio_signal);
        let is_plain = is_gpio && !route.is_inverted && !route.is_enable_inverted;
        self.plain_gpio.set(pad, is_plain);
    }

    /// The pads whose [drive](Self::drive) is just their bit of `out`, pushed.
    pub(super) fn pushed_by_gpio(&self) -> PadSet {
        self.plain_gpio & self.enable & !(self.open_drain & self.out)
    }

    pub(super) fn route_input(&mut self, signal: usize, route: InputRoute) {
        self.inputs[signal] = route;
    }

    pub(super) fn is_input_enabled(&self, pad: usize) -> bool {
        self.pads[pad].config.is_input_enabled
    }

    /// Works out which blocks drive and read which pads.
    pub(super) fn reroute(&mut self, connectivity: Connectivity) {
        self.connectivity = connectivity;
        self.driven.fill(PadSet::EMPTY);
        (self.driven_by_any, self.read_by_any) = Default::default();
        for pad in 0..self.pads.len() {
            if let Some((block, _)) = self
                .source(pad)
                .and_then(|it| self.signals.owner_of_output(it))
            {
                self.driven[block].insert(pad);
                self.driven_by_any.insert(pad);
            }
        }
        self.readers.clear();
        for &(block, inputs) in &self.signals.inputs {
            let pads: PadSet = inputs.iter().filter_map(|&it| self.input_pad(it)).collect();
            self.readers
                .extend((!pads.is_empty()).then_some((block, pads)));
            self.read_by_any |= pads;
        }
    }

    pub(super) fn with_contacts(&self) -> PadSet {
        self.connectivity.contacts
    }

    pub(super) fn driven_by(&self, block: usize) -> PadSet {
        self.driven[block]
    }

    /// The blocks that read one of these pads.
    pub(super) fn readers_of(&self, pads: PadSet) -> BlockSet {
        let readers = self
            .readers
            .iter()
            .filter(|(_, read)| read.intersects(pads));
        readers.map(|&(block, _)| block).collect()
    }

    /// Whether any block drives or reads one of these pads.
    pub(super) fn routes(&self, pads: PadSet) -> bool {
        pads.intersects(self.driven_by_any | self.read_by_any)
    }

    /// The pads of which something in the chip wants every edge.
    pub(super) fn sampled(&self) -> PadSet {
        self.triggering | self.read_by_any
    }

    /// `output` tells how a block drives one of its lines. `pull` takes the place of IO_MUX's.
    #[inline]
    pub(super) fn drive(
        &self,
        pad: usize,
        pull: Option<Drive>,
        output: impl Fn(usize, u32) -> Option<Drive>,
    ) -> Drive {
        let of_signal = |signal| {
            let (block, line) = self.signals.owner_of_output(signal)?;
            output(block, line)
        };
        let drive = match self.pads[pad].function {
            Function::Matrix => self.matrix_output(pad, of_signal),
            Function::Direct(signal) => of_signal(signal),
            Function::Other => None,
        };
        let lets_go = |drive| self.open_drain.contains(pad) && drive == Drive::Push(true);
        let pull = pull.or(self.pads[pad].config.pull.map(Drive::Pull));
        drive
            .filter(|&drive| !lets_go(drive))
            .or(pull)
            .unwrap_or(Drive::Open)
    }

    /// The level of an input signal, which is `unconnected` if nothing feeds it.
    #[inline]
    pub fn input(&self, signal: u32, unconnected: bool) -> bool {
        let route = self.inputs[signal as usize];
        let level = match (self.input_pad(signal), route.source) {
            (Some(pad), _) => self.levels.contains(pad) || self.is_held_idle(pad, signal),
            (None, InputSource::Constant(level)) => level,
            (None, _) => unconnected,
        };
        level != (route.is_inverted && route.source != InputSource::Direct)
    }

    /// The number of the UART that the serial adapter hears: 0, unless another has taken its pad.
    pub fn console_sender(&self) -> usize {
        let console = &self.spec.console;
        let source = self.source(self.connectivity.monitor[0].unwrap_or(console.tx_pad));
        let mut signals = console.uart_signals.iter();
        signals.position(|&it| Some(it) == source).unwrap_or(0)
    }

    /// Likewise, of the one that hears the adapter.
    pub fn console_receiver(&self) -> usize {
        let console = &self.spec.console;
        let pad = self.connectivity.monitor[1].unwrap_or(console.rx_pad);
        let mut signals = console.uart_signals.iter();
        (signals.rposition(|&it| self.input_pad(it) == Some(pad))).unwrap_or(0)
    }

    /// Whether anything could notice the edges of a block's output signal.
    pub fn is_observed(&self, block: usize, signal: u32) -> bool {
        let observed = self.driven[block] & (self.connectivity.wired | self.sampled());
        observed.iter().any(|pad| self.source(pad) == Some(signal))
    }

    /// The pads of a block's clock, data out and data in, if whole bytes may stand for their edges.
    pub fn burst_pads(
        &self,
        block: usize,
        [clock, data_out]: [u32; 2],
        data_in: u32,
    ) -> Option<[Option<usize>; 3]> {
        let watched = self.connectivity.watched | self.sampled_by_others(block);
        let plain_output = |signal| {
            let mut pads =
                (self.driven[block].iter()).filter(|&pad| self.source(pad) == Some(signal));
            let pad = pads.next();
            let is_plain = |pad| {
                !(watched | self.open_drain).contains(pad) && !self.pads[pad].route.is_inverted
            };
            (pad.is_none_or(is_plain) && pads.next().is_none()).then_some(pad)
        };
        let input_pad = self.input_pad(data_in);
        let is_input_plain = match input_pad {
            Some(pad) => {
                let is_inverted = self.inputs[data_in as usize].is_inverted;
                !watched.contains(pad) && self.is_input_enabled(pad) && !is_inverted
            }
            None => !self.input(data_in, false),
        };
        is_input_plain.then_some([plain_output(clock)?, plain_output(data_out)?, input_pad])
    }

    /// See [`Pads::private_pad`](super::Pads::private_pad).
    pub(super) fn private_pad(&self, block: usize, output: u32, input: u32) -> Option<usize> {
        let pad = self.input_pad(input)?;
        let route = self.pads[pad].route;
        let carries = |&pad: &usize| self.source(pad) == Some(output);
        let is_plain = self.driven[block].iter().filter(carries).eq([pad])
            && !(route.is_inverted || route.is_enable_inverted)
            && (self.enable.contains(pad) || !route.is_enabled_by_gpio)
            && self.is_input_enabled(pad)
            && !self.inputs[input as usize].is_inverted;
        (is_plain && !self.sampled_by_others(block).contains(pad)).then_some(pad)
    }

    /// The pads of which anything in the chip but this block wants every edge.
    fn sampled_by_others(&self, block: usize) -> PadSet {
        let others = self.readers.iter().filter(|(reader, _)| *reader != block);
        others.fold(self.triggering, |all, &(_, pads)| all | pads)
    }

    /// Unless the diagram or the firmware has a use for its pad, the adapter holds a UART's input
    /// idle.
    fn is_held_idle(&self, pad: usize, signal: u32) -> bool {
        let console = &self.spec.console;
        (pad == console.rx_pad || Some(pad) == self.connectivity.monitor[1])
            && !(self.connectivity.wired | self.enable | self.driven_by_any).contains(pad)
            && console.uart_signals.contains(&signal)
    }

    pub(super) fn source(&self, pad: usize) -> Option<u32> {
        match self.pads[pad].function {
            Function::Matrix => Some(self.pads[pad].route.signal),
            Function::Direct(signal) => Some(signal),
            Function::Other => None,
        }
    }

    fn input_pad(&self, signal: u32) -> Option<usize> {
        match self.inputs[signal as usize].source {
            InputSource::Direct => {
                let mut rows = self.signals.direct_inputs[signal as usize].iter();
                rows.find_map(|&(pad, it)| (self.pads[pad].config.function == it).then_some(pad))
            }
            InputSource::Pad(pad) => Some(pad.into()),
            InputSource::Constant(_) => None,
        }
    }

    #[inline(always)]
    fn matrix_output(&self, pad: usize, of_signal: impl Fn(u32) -> Option<Drive>) -> Option<Drive> {
        let route = self.pads[pad].route;
        let is_gpio = route.signal == self.spec.gpio_signal;
        let is_enabled = !(is_gpio || route.is_enabled_by_gpio) || self.enable.contains(pad);
        if is_enabled == route.is_enable_inverted {
            return None;
        }
        let drive = match is_gpio {
            true => Drive::Push(self.out.contains(pad)),
            false => of_signal(route.signal)?,
        };
        Some(if route.is_inverted {
            drive.inverted()
        } else {
            drive
        })
    }
}
