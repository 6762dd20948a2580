//! Which buttons, LEDs and pins of a diagram a fixture's wires reach, and how.
//!
//! A pin is driven only as its button would drive it, so the diagram and not the bench file says
//! whether a press is low or high.

use shakedown_sim::Diagram;

use super::fixture::Drive;
use crate::devices::{PartInfo, Role};
use crate::diagnostics::{Diagnostic, Problem, Result};
use crate::input::yaml::Node;

const RESISTOR: &str = "wokwi-resistor";

/// A button that the port's lines can press too.
#[derive(Clone, Copy, PartialEq)]
pub enum BoardButton {
    Boot,
    Reset,
}

pub struct Wiring {
    pub diagram: Diagram,
    /// Each GPIO of the fixture, and its net in the diagram.
    wires: Vec<(u8, usize)>,
}

fn board(diagram: &Diagram) -> &PartInfo {
    let board = diagram.parts().iter().find(|it| it.role == Role::Board);
    board.expect("a diagram has a board")
}

/// Whether a net is the supply or else the ground, if it is either.
fn rail(diagram: &Diagram, net: usize) -> Option<bool> {
    let is = |pin| diagram.net(&board(diagram).id, pin) == Some(net);
    (is("GND") || is("3V3")).then(|| is("3V3"))
}

/// The id of the board and the net of its pin, if a fixture can be wired to that.
pub fn board_pin<'a>(diagram: &'a Diagram, pin: &str) -> Result<(&'a str, usize)> {
    let board = board(diagram);
    let Some(net) = diagram.net(&board.id, pin) else {
        let error = Diagnostic::new(format!("a {} has no pin `{pin}`", board.kind));
        return Err(error.suggest(pin, &board.pins));
    };
    match rail(diagram, net) {
        Some(_) => Err(Diagnostic::new(format!(
            "`{pin}` is on the supply or the ground"
        ))),
        None => Ok((&board.id, net)),
    }
}

impl Wiring {
    pub fn new(diagram: Diagram, wires: &[(u8, Node)]) -> Result<Self> {
        let find =
            |(gpio, pin): &(u8, Node)| Ok((*gpio, pin.place(board_pin(&diagram, &pin.text()?))?.1));
        let wires = wires.iter().map(find).collect::<Result<_>>()?;
        Ok(Self { diagram, wires })
    }

    fn gpio_on(&self, net: usize) -> Option<u8> {
        Some(self.wires.iter().find(|wire| wire.1 == net)?.0)
    }

    fn nets(&self, part: &str, pins: [&str; 2]) -> Option<[usize; 2]> {
        let [first, second] = pins.map(|pin| self.diagram.net(part, pin));
        Some([first?, second?])
    }

    /// The net that a button joins to a rail, and whether that is the supply.
    fn pressed(&self, button: &str) -> Option<(usize, bool)> {
        let [one, two] = self.nets(button, ["1.l", "2.l"])?;
        match [one, two].map(|net| rail(&self.diagram, net)) {
            [None, Some(is_high)] => Some((one, is_high)),
            [Some(is_high), None] => Some((two, is_high)),
            _ => None,
        }
    }

    pub fn press(&self, button: &str) -> Option<Drive> {
        let (net, is_high) = self.pressed(button)?;
        let gpio = self.gpio_on(net)?;
        Some(Drive { gpio, is_high })
    }

    pub fn board_button(&self, button: &str) -> Option<BoardButton> {
        let [boot, enable] = self.diagram.boot_and_enable_nets();
        match self.pressed(button)? {
            (net, false) if net == boot => Some(BoardButton::Boot),
            (net, false) if net == enable => Some(BoardButton::Reset),
            _ => None,
        }
    }

    /// A net, and those that are one resistor away.
    fn around(&self, net: usize) -> impl Iterator<Item = usize> {
        let resistors = self.diagram.parts().iter().filter(|it| it.kind == RESISTOR);
        let ends = resistors.filter_map(|it| self.nets(&it.id, ["1", "2"]));
        ends.filter(move |ends| ends.contains(&net))
            .flatten()
            .chain([net])
    }

    /// The wire that drives an LED, and the level at which that is lit.
    pub fn led(&self, led: &str) -> Option<Drive> {
        let [anode, cathode] = self.nets(led, ["A", "C"])?;
        let find = |(driven, other, is_high): (usize, usize, bool)| {
            let is_rail = |net| rail(&self.diagram, net) == Some(!is_high);
            let is_driven =
                rail(&self.diagram, driven).is_none() && self.around(other).any(is_rail);
            let mut nets = self
                .around(driven)
                .filter(|&net| is_driven && !self.has_contact(net));
            let gpio = nets.find_map(|net| self.gpio_on(net))?;
            Some(Drive { gpio, is_high })
        };
        [(anode, cathode, true), (cathode, anode, false)]
            .into_iter()
            .find_map(find)
    }

    pub fn gpios_of_leds(&self) -> Vec<u8> {
        let leds = self
            .diagram
            .parts()
            .iter()
            .filter(|it| it.role == Role::Led);
        leds.filter_map(|it| Some(self.led(&it.id)?.gpio)).collect()
    }

    /// Such a net has only a weak pull, so the fixture's own would press the button.
    fn has_contact(&self, net: usize) -> bool {
        let parts = self.diagram.parts().iter();
        let mut contacts = parts
            .filter(|it| !it.on_board && matches!(it.role, Role::Button | Role::Keypad { .. }));
        let is_on_net = |it: &PartInfo| {
            it.pins
                .iter()
                .any(|pin| self.diagram.net(&it.id, pin) == Some(net))
        };
        contacts.any(is_on_net) || self.diagram.boot_and_enable_nets().contains(&net)
    }

    /// The GPIO that reads a pin.
    pub fn pin(&self, part: &str, pin: &str) -> std::result::Result<u8, Problem> {
        let net = self.diagram.net(part, pin);
        match net.and_then(|net| Some((self.gpio_on(net)?, self.has_contact(net)))) {
            Some((gpio, false)) => Ok(gpio),
            Some(_) => Err(Problem::new(format!(
                "a fixture cannot read {part}:{pin} without disturbing the button on it"
            ))),
            None => Err(
                Problem::new(format!("no fixture is wired to {part}:{pin}")).with(
                    "help",
                    "add the pin to the fixture's `wires` in the bench file",
                ),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of the unit's pins 0 to 7 has the fixture's GPIO of that number.
    fn wiring(parts: &str, connections: &str) -> Wiring {
        let part = |it: &str| {
            it.split_once('=')
                .map(|(id, kind)| serde_json::json!({ "id": id, "type": kind }))
        };
        let parts = Vec::from_iter(
            format!("esp=board-esp32-c3-devkitm-1 {parts}")
                .split(' ')
                .filter_map(part),
        );
        let connection = |it: &str| {
            it.split_once('-')
                .map(|(from, to)| serde_json::json!([from, to, "", []]))
        };
        let connections = Vec::from_iter(connections.split(' ').filter_map(connection));
        let text = serde_json::json!({ "parts": parts, "connections": connections }).to_string();
        let diagram = Diagram::parse(&text).unwrap();
        let wires = (0..8).map(|gpio| (gpio, board_pin(&diagram, &gpio.to_string()).unwrap().1));
        let wires = wires.collect();
        Wiring { diagram, wires }
    }

    #[test]
    fn a_pin_is_driven_only_to_the_rail_of_its_button() {
        let wiring = wiring(
            "down=wokwi-pushbutton up=wokwi-pushbutton between=wokwi-pushbutton",
            "esp:0-down:1.r down:2.l-esp:GND.1 esp:1-up:2.r up:1.l-esp:3V3.1 esp:3-between:1.l between:2.l-esp:4",
        );
        let drives =
            ["down", "up", "between"].map(|it| wiring.press(it).map(|it| (it.gpio, it.is_high)));
        assert_eq!(drives, [Some((0, false)), Some((1, true)), None]);
        assert!(wiring.pin("esp", "0").is_err());
        assert_eq!(wiring.pin("esp", "5").ok(), Some(5));
    }

    #[test]
    fn an_led_is_read_through_its_resistor_and_either_way_round() {
        let wiring = wiring(
            "fed=wokwi-led sunk=wokwi-led between=wokwi-led r=wokwi-resistor s=wokwi-resistor",
            "esp:0-r:1 r:2-fed:A fed:C-esp:GND.1 esp:1-sunk:C sunk:A-s:1 s:2-esp:3V3.1 esp:3-between:A between:C-esp:4",
        );
        let drives =
            ["fed", "sunk", "between"].map(|it| wiring.led(it).map(|it| (it.gpio, it.is_high)));
        assert_eq!(drives, [Some((0, true)), Some((1, false)), None]);
    }
}
