//! The two sides and their ships.

use serde::{Deserialize, Serialize};

use super::Blast;
use crate::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Empire,
    Rebels,
}

impl Side {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Empire => "Empire",
            Self::Rebels => "Rebels",
        }
    }

    pub const fn other(self) -> Self {
        match self {
            Self::Empire => Self::Rebels,
            Self::Rebels => Self::Empire,
        }
    }

    /// The side's ships, the heaviest guns first.
    pub const fn fleet(self) -> &'static [Class] {
        use Class::*;
        match self {
            Self::Empire => &[
                StarDestroyer,
                Interdictor,
                Dreadnought,
                Dreadnought,
                Broadside,
                TartanCruiser,
                TieAdvanced,
                TieFighter,
                TieFighter,
                TieFighter,
            ],
            Self::Rebels => &[
                MonCalamari,
                NebulonB,
                NebulonB,
                NebulonB,
                Marauder,
                Marauder,
                CorellianCorvette,
                MillenniumFalcon,
                XWing,
                XWing,
                XWing,
            ],
        }
    }
}

/// A kind of ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    TieFighter,
    TieAdvanced,
    TartanCruiser,
    Broadside,
    Dreadnought,
    Interdictor,
    StarDestroyer,
    XWing,
    MillenniumFalcon,
    CorellianCorvette,
    Marauder,
    NebulonB,
    MonCalamari,
}

impl Class {
    const fn data(self) -> (&'static str, Size, Blast) {
        use Blast::*;
        match self {
            Self::TieFighter => ("TIE Fighter", Size::new(1, 1), Single),
            Self::TieAdvanced => ("TIE Advanced", Size::new(1, 1), Single),
            Self::TartanCruiser => ("Tartan Cruiser", Size::new(1, 2), Single),
            Self::Broadside => ("Broadside", Size::new(3, 2), Single),
            Self::Dreadnought => ("Dreadnought", Size::new(1, 3), Double),
            Self::Interdictor => ("Interdictor", Size::new(2, 3), Double),
            Self::StarDestroyer => ("Star Destroyer", Size::new(3, 4), Triple),
            Self::XWing => ("X-wing", Size::new(1, 1), Single),
            Self::MillenniumFalcon => ("Millennium Falcon", Size::new(1, 1), Single),
            Self::CorellianCorvette => ("Corellian Corvette", Size::new(1, 2), Single),
            Self::Marauder => ("Marauder", Size::new(3, 3), Single),
            Self::NebulonB => ("Nebulon-B", Size::new(1, 3), Double),
            Self::MonCalamari => ("Mon Calamari", Size::new(3, 4), Double),
        }
    }

    pub const fn name(self) -> &'static str {
        self.data().0
    }

    /// The ship's shape before it is turned.
    pub const fn size(self) -> Size {
        self.data().1
    }

    pub const fn blast(self) -> Blast {
        self.data().2
    }

    /// How many of its side's turns the ship sits out after firing.
    pub const fn cool_down(self) -> u8 {
        match self.blast() {
            Blast::Single => 0,
            Blast::Double => 3,
            Blast::Triple => 7,
        }
    }
}
