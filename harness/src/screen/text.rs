//! The fonts that a board's text is read with.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use shakedown_sim::Firmware;
pub use shakedown_text::{Alphabet, Reading, words};
use shakedown_text::{Area, BuiltIn, Cache, Canvas, Face, Faces, find_faces};

use super::picture::{Picture, Rect};
use crate::lock;

/// Beyond this, the one that came first is forgotten.
const MAX_IMAGES: usize = 16;

/// The project's fonts, the built-in ones and those of each image, prepared when first needed.
#[derive(Default)]
pub struct Fonts {
    own: Vec<Face>,
    built_in: [OnceLock<BuiltIn>; 2],
    images: Mutex<Vec<Arc<Image>>>,
    are_expected: AtomicBool,
}

struct Image {
    firmware: Firmware,
    faces: OnceLock<Faces>,
    /// By alphabet.
    readings: [Cache; 2],
}

/// For the boards that run one image.
#[derive(Clone)]
pub struct Reader {
    fonts: Arc<Fonts>,
    image: Arc<Image>,
}

impl Fonts {
    pub fn new(own: Vec<Face>) -> Self {
        Self {
            own,
            ..Self::default()
        }
    }

    /// Notes that some step will read text.
    pub fn expect(&self) {
        self.are_expected.store(true, Ordering::Relaxed);
    }

    /// An image is searched only once, however many readers it has.
    pub fn reader(self: &Arc<Self>, firmware: Firmware) -> Reader {
        let mut images = lock(&self.images);
        let known = images.iter().find(|it| it.firmware == firmware).cloned();
        let image = known.unwrap_or_else(|| {
            let image = Arc::new(Image {
                firmware,
                faces: OnceLock::new(),
                readings: Default::default(),
            });
            if images.len() == MAX_IMAGES {
                images.remove(0);
            }
            images.push(Arc::clone(&image));
            image
        });
        Reader {
            fonts: Arc::clone(self),
            image,
        }
    }
}

impl Reader {
    /// Does now what the first reading would have to, if one is [expected](Fonts::expect).
    pub fn prepare(&self) {
        if self.fonts.are_expected.load(Ordering::Relaxed) {
            self.built_in(Alphabet::Latin1);
            self.faces();
        }
    }

    pub fn read(&self, picture: &Picture, alphabet: Alphabet) -> Arc<Reading> {
        let canvas = canvas(picture);
        let read = || shakedown_text::read(&canvas, self.faces(), self.built_in(alphabet));
        self.image.readings[alphabet as usize].get(&canvas, &read)
    }

    fn built_in(&self, alphabet: Alphabet) -> &BuiltIn {
        let new = || BuiltIn::new(alphabet, &Vec::from_iter(shakedown_sim::dot_font()));
        self.fonts.built_in[alphabet as usize].get_or_init(new)
    }

    fn faces(&self) -> &Faces {
        self.image.faces.get_or_init(|| {
            let found = self
                .image
                .firmware
                .applications()
                .into_iter()
                .flat_map(find_faces);
            Faces::new(self.fonts.own.iter().cloned().chain(found).collect())
        })
    }
}

/// Where a picture has more that looks like text than was read from it.
pub fn unread<E>(
    reading: &Reading,
    picture: impl FnOnce() -> Result<Picture, E>,
) -> Result<Vec<Rect>, E> {
    let areas = match reading.known_unread() {
        Some(areas) => areas,
        None => reading.unread(&canvas(&picture()?)),
    };
    Ok(areas.iter().copied().map(rect).collect())
}

pub fn rect(
    Area {
        x,
        y,
        width,
        height,
    }: Area,
) -> Rect {
    Rect {
        x,
        y,
        width,
        height,
    }
}

fn canvas(picture: &Picture) -> Canvas<'_> {
    Canvas::new(picture.width, &picture.pixels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::picture::{BLACK, FULL_DEPTH};

    #[test]
    fn every_shape_of_the_classic_5x7_font_is_read() {
        let reader = Arc::<Fonts>::default().reader(Firmware::blank());
        let shapes: Vec<_> = shakedown_sim::dot_font()
            .filter(|(c, _)| c.is_ascii())
            .collect();
        let word = ['A', 'b', 'e'].map(|c| *shapes.iter().find(|shape| shape.0 == c).unwrap());
        for (group, factor) in shapes.chunks(12).flat_map(|group| [(group, 1), (group, 2)]) {
            let (glyphs, width, height) = ([&word, group].concat(), 92 * factor, 10 * factor);
            let pixel = |(x, y): (u32, u32)| {
                let (x, y) = (
                    (x / factor).checked_sub(1)? as usize,
                    (y / factor).checked_sub(1)? as usize,
                );
                (glyphs.get(x / 6)?.1.get(y)? << (x % 6) & 0x10 != 0).then_some([255; 3])
            };
            let points = Rect::whole((width, height)).points();
            let pixels = points.map(|at| pixel(at).unwrap_or(BLACK)).collect();
            let picture = Picture {
                width,
                height,
                pixels,
                depth: FULL_DEPTH,
            };
            let text: String = glyphs.iter().map(|(c, _)| c).collect();
            assert!(
                reader.read(&picture, Alphabet::Latin1).contains(&text),
                "{text}"
            );
        }
    }

    #[test]
    fn the_readers_of_one_image_share_its_fonts() {
        let fonts = Arc::<Fonts>::default();
        let [first, second] = [(); 2].map(|()| fonts.reader(Firmware::blank()));
        assert!(std::ptr::eq(first.faces(), second.faces()));
    }
}
