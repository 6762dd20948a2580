//! Carries the canvas's changes to the panel. While DMA sends one strip, the CPU fills the other.

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::zerocopy_channel::{Channel, Receiver, Sender};
use handheld_app::{App, Canvas, HEIGHT, PALETTE, WIDTH};
use handheld_drivers::strip::{Area, Colours, Strip};
use static_cell::{ConstStaticCell, StaticCell};

use crate::timing::Cause;

pub type Strips = Receiver<'static, CriticalSectionRawMutex, Parcel>;
type Parcel = (Strip, Cause);

const EMPTY: Parcel = (Strip::EMPTY, Cause::Start);

static COLOURS: Colours = Colours::new(&PALETTE);

pub struct Screen {
    canvas: &'static mut Canvas,
    strips: Sender<'static, CriticalSectionRawMutex, Parcel>,
}

/// The end that draws, and the end that the panel reads.
pub fn channel() -> (Screen, Strips) {
    static CANVAS: ConstStaticCell<Canvas> = ConstStaticCell::new(Canvas::new());
    static STRIPS: ConstStaticCell<[Parcel; 2]> = ConstStaticCell::new([EMPTY; 2]);
    static CHANNEL: StaticCell<Channel<CriticalSectionRawMutex, Parcel>> = StaticCell::new();
    let (strips, receiver) = CHANNEL.init(Channel::new(STRIPS.take())).split();
    let canvas = CANVAS.take();
    (Screen { canvas, strips }, receiver)
}

impl Screen {
    pub async fn update(&mut self, app: &mut App, cause: Cause) {
        app.draw(self.canvas);
        while let Some(changed) = self.canvas.next_change() {
            let area = Area {
                x: changed.x,
                y: changed.y,
                width: changed.width,
                height: changed.height,
            };
            for band in area.bands() {
                let (strip, its_cause) = self.strips.send().await;
                *its_cause = cause;
                strip.fill(band, &COLOURS, |y| self.canvas.row(y));
                self.strips.send_done();
            }
        }
    }
}

/// Whether the area has the bottom right corner, which the first screen reaches last.
pub fn ends_screen(area: Area) -> bool {
    (area.x + area.width, area.y + area.height) == (WIDTH as u16, HEIGHT as u16)
}
