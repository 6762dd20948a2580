//! The kinds of part that scenarios tell apart.

/// What a part is to a scenario.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    Board,
    Button,
    Keypad {
        keys: Vec<String>,
    },
    /// The size is that of its pictures, as mounted.
    Display {
        width: u32,
        height: u32,
    },
    Led,
    /// Several LEDs, or one of any colour, which also make pictures of this size.
    Lights {
        count: usize,
        width: u32,
        height: u32,
    },
    Buzzer,
    /// What moves, and the names of the numbers that tell where it stands.
    Actuator {
        states: &'static [&'static str],
    },
    /// The other end of a serial line, for which a test speaks.
    SerialPeer,
    /// A table of registers, each of which is a control.
    Registers,
    Other,
    /// In the diagram, but not simulated.
    Unsupported,
}

impl Role {
    /// The variant's name in lower case, as JSON spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Board => "board",
            Self::Button => "button",
            Self::Keypad { .. } => "keypad",
            Self::Display { .. } => "display",
            Self::Led => "led",
            Self::Lights { .. } => "lights",
            Self::Buzzer => "buzzer",
            Self::Actuator { .. } => "actuator",
            Self::SerialPeer => "serial-peer",
            Self::Registers => "registers",
            Self::Other => "other",
            Self::Unsupported => "unsupported",
        }
    }

    /// The width and height of its pictures, if it makes any.
    pub fn size(&self) -> Option<[u32; 2]> {
        match *self {
            Self::Display { width, height } | Self::Lights { width, height, .. } => {
                Some([width, height])
            }
            _ => None,
        }
    }
}
