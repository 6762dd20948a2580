//! One layer of a field on the screen, with the selector of layers beside it.

use alloc::format;
use alloc::string::String;

use battleship_rules::space::{Blast, Chart, Class, LAYER, LAYERS, Point, Ship};
use battleship_rules::{Cell, CellName, Placement};

use super::craft::{self, WRECK};
use crate::Canvas;
use crate::canvas::{Font, Rect};
use crate::theme::Color;
use crate::widgets::{Grid, Labels, Paint};

const SELECTOR_WIDTH: i32 = 22;

/// A point's row, column and layer, such as "C4 layer 2".
pub fn point_name(Point { cell, layer }: Point) -> String {
    format!("{} layer {}", CellName(cell), Labels::FromOne.name(layer))
}

/// Goes on to the next layer, or back to the one before, round and round.
pub fn leaf(layer: &mut u8, forward: bool) {
    *layer = (*layer + if forward { 1 } else { LAYERS - 1 }) % LAYERS;
}

pub struct Scope {
    pub grid: Grid,
    pub layer: u8,
}

impl Scope {
    /// Draws what the shots in `chart` found, over those of `ships` that are on the layer.
    pub fn draw(&self, canvas: &mut Canvas, chart: &Chart, ships: &[Ship], chosen: Option<&Ship>) {
        self.grid.draw(canvas, Color::Panel);
        let on_layer = |cell: &Cell| chart.struck.contains(Point::on(self.layer, *cell));
        for cell in LAYER.cells().filter(on_layer) {
            self.grid.fill(canvas, cell, Color::Night);
            canvas.disc(self.grid.cell(cell).inset(4), Color::Blue);
        }
        let afloat = ships.iter().filter(|ship| !chart.wrecks.contains(ship));
        for ship in afloat.filter(|ship| ship.layer == self.layer) {
            let paint = match chosen {
                Some(chosen) if chosen == ship => Paint::SELECTED,
                _ => Paint::STEEL,
            };
            self.ship(canvas, ship.class, ship.place, paint);
        }
        for ship in chart.wrecks.iter().filter(|ship| ship.layer == self.layer) {
            self.ship(canvas, ship.class, ship.place, WRECK);
            let (x, y) = self.grid.area(ship.place).center();
            canvas.cross(Rect::new(x - 4, y - 4, 8, 8), Color::Red);
        }
        for cell in LAYER.cells() {
            if chart.wounds.contains(Point::on(self.layer, cell)) {
                canvas.rounded(self.grid.cell(cell), 3, Color::Red);
                canvas.cross(self.grid.cell(cell).inset(2), Color::White);
            }
        }
    }

    /// A hull does not fill its rectangle, so the cells under it are tinted.
    pub fn ship(&self, canvas: &mut Canvas, class: Class, place: Placement, paint: Paint) {
        let tint = match paint {
            WRECK => Color::Night,
            _ => Color::Shallows,
        };
        for cell in place.cells() {
            self.grid.fill(canvas, cell, tint);
        }
        craft::draw(canvas, self.grid.area(place), class, paint);
    }

    /// Frames what a shot at `target` strikes on this layer, and brackets the layers it reaches.
    pub fn blast(&self, canvas: &mut Canvas, blast: Blast, target: Point, color: Color) {
        let layers = blast.span(target.layer);
        if layers.contains(&self.layer) {
            self.grid
                .outline(canvas, blast.footprint(target.cell), color);
        }
        for tab in layers.map(|layer| self.tab(layer)) {
            canvas.fill(Rect::new(tab.right() + 1, tab.y, 2, tab.height + 1), color);
        }
    }

    /// Each layer's number, and beside it a gauge of how much of the layer is struck. A cross
    /// takes the gauge's place where a ship is wounded, and an arrowhead where one of `ships` is.
    pub fn selector(&self, canvas: &mut Canvas, chart: &Chart, ships: &[Ship], focused: bool) {
        const ARROWHEAD: [u16; 7] = [0x01, 0x07, 0x1e, 0x7e, 0x1e, 0x07, 0x01];
        for layer in 0..LAYERS {
            let tab = self.tab(layer);
            let (paper, ink) = match (layer == self.layer, focused) {
                (true, true) => (Color::Gold, Color::Night),
                (true, false) => (Color::White, Color::Night),
                (false, _) => (Color::Panel, Color::Mist),
            };
            canvas.rounded(tab, 2, paper);
            let number = Rect { width: 11, ..tab };
            canvas.label(number, &Labels::FromOne.name(layer), Font::Small, ink);
            let sign = Rect::new(tab.x + 12, tab.center().1 - 4, 8, 8);
            let here = |ship: &Ship| ship.layer == layer && !chart.wrecks.contains(ship);
            if chart.wounds.len_on(layer) > 0 {
                canvas.cross(sign, Color::Red);
            } else if ships.iter().any(here) {
                canvas.stencil(sign.x, sign.y, &ARROWHEAD, ink);
            } else {
                // Rounded down, so that only a layer with nothing left shows a full gauge.
                let height = (chart.struck.len_on(layer) * 8 / LAYER.area()) as i32;
                let y = sign.bottom() - height;
                canvas.fill(Rect { y, height, ..sign }, Color::Blue);
            }
        }
    }

    fn tab(&self, layer: u8) -> Rect {
        let row = self.grid.cell(Cell::new(0, layer));
        let x = self.grid.bounds().right() + 4;
        Rect::new(x, row.y, SELECTOR_WIDTH, row.height)
    }
}
