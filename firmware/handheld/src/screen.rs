//! Carries the canvas's changes to the panel. While DMA sends one strip, the CPU fills the other.

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::mutex::Mutex;
use embassy_sync::zerocopy_channel::{Channel, Receiver, Sender};
use handheld_app::{App, Canvas, HEIGHT, PALETTE, WIDTH};
use handheld_drivers::strip::{Area, Colours, Strip};
use static_cell::{ConstStaticCell, StaticCell};

use crate::timing::Cause;

pub type Strips = Receiver<'static, CriticalSectionRawMutex, Parcel>;
type Parcel = (Strip, Cause);

const EMPTY: Parcel = (Strip::EMPTY, Cause::Start);

static COLOURS: Colours = Colours::new(&PALETTE);

/// Locked while it is ahead of the panel.
pub static PICTURE: Mutex<CriticalSectionRawMutex, Picture> = Mutex::new(Picture {
    canvas: Canvas::new(),
    revision: 0,
});

pub struct Picture {
    pub canvas: Canvas,
    /// Counts the changes that went to the panel.
    pub revision: u32,
}

pub struct Screen {
    strips: Sender<'static, CriticalSectionRawMutex, Parcel>,
}

/// The end that draws, and the end that the panel reads.
pub fn channel() -> (Screen, Strips) {
    static STRIPS: ConstStaticCell<[Parcel; 2]> = ConstStaticCell::new([EMPTY; 2]);
    static CHANNEL: StaticCell<Channel<CriticalSectionRawMutex, Parcel>> = StaticCell::new();
    let (strips, receiver) = CHANNEL.init(Channel::new(STRIPS.take())).split();
    (Screen { strips }, receiver)
}

impl Screen {
    pub async fn update(&mut self, app: &mut App, cause: Cause) {
        let Picture { canvas, revision } = &mut *PICTURE.lock().await;
        app.draw(canvas);
        while let Some(changed) = canvas.next_change() {
            *revision = revision.wrapping_add(1);
            let area = Area {
                x: changed.x,
                y: changed.y,
                width: changed.width,
                height: changed.height,
            };
            for band in area.bands() {
                let (strip, its_cause) = self.strips.send().await;
                *its_cause = cause;
                strip.fill(band, &COLOURS, |y| canvas.row(y));
                self.strips.send_done();
            }
        }
    }
}

/// Whether the area has the bottom right corner, which the first screen reaches last.
pub fn ends_screen(area: Area) -> bool {
    (area.x + area.width, area.y + area.height) == (WIDTH as u16, HEIGHT as u16)
}
