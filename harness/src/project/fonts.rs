//! The files under `fonts`.

use std::path::Path;

use shakedown_text::{
    Face, FontError, TRUETYPE_SIZES, parse_bdf, parse_source, parse_truetype, parse_vlw,
};

use crate::diagnostics::{Diagnostic, Result, cause, shown};
use crate::input::file::{self, read_text};
use crate::input::limits;
use crate::input::schema::Key;
use crate::input::schema::Shape::{self, Count, Either, Keys, Several, Text};
use crate::input::yaml::Node;

type Parsed<T> = std::result::Result<T, FontError>;

const KEYS: &[Key] = &[
    Key("file!", Text, "A TrueType or OpenType font."),
    Key("size!", Count, "In pixels to the em."),
    Key(
        "characters",
        Text,
        "Those to read besides Latin, Greek and Cyrillic.",
    ),
];
pub const SHAPE: Shape = Several(&Either(&[Text, Keys(KEYS)]));

/// One item of the list. A source file may have several fonts.
pub fn read(node: &Node) -> Result<Vec<Face>> {
    if node.is_map() {
        node.allow(KEYS)?;
        let (file, size) = (node.require("file")?.path()?, size(node.require("size")?)?);
        let others = node.optional("characters", Node::text)?.unwrap_or_default();
        let face = binary(&file.path, |bytes| parse_truetype(bytes, size, &others));
        return face.map_err(|error| file.blame(error));
    }
    let file = node.path()?;
    let extension = file.path.extension().unwrap_or_default().to_string_lossy();
    let faces = match extension.to_lowercase().as_str() {
        "ttf" | "otf" => {
            let help = format!("write `{{ file = {:?}, size = 16 }}`", node.text()?);
            return Err(node.error("this font needs a size").help(help));
        }
        "vlw" => binary(&file.path, parse_vlw),
        "c" | "h" | "cc" | "cpp" | "hpp" => text(&file.path, parse_source),
        _ => text(&file.path, |text| parse_bdf(text).map(|face| vec![face])),
    };
    faces.map_err(|error| file.blame(error))
}

fn size(node: &Node) -> Result<u32> {
    let (least, most) = (TRUETYPE_SIZES.start(), TRUETYPE_SIZES.end());
    let size = Some(node.count()?).filter(|size| TRUETYPE_SIZES.contains(size));
    size.ok_or_else(|| node.mismatch(&format!("a size from {least} to {most}")))
}

fn binary(path: &Path, parse: impl Fn(&[u8]) -> Parsed<Face>) -> Result<Vec<Face>> {
    let unreadable =
        |error| Diagnostic::new(format!("cannot read {}: {}", shown(path), cause(&error)));
    let bytes = file::read(path, limits::FONT_FILE).map_err(unreadable)?;
    Ok(vec![parse(&bytes).map_err(|error| of_file(path, &error))?])
}

fn text(path: &Path, parse: impl Fn(&str) -> Parsed<Vec<Face>>) -> Result<Vec<Face>> {
    let source = read_text(path)?;
    parse(&source.text).map_err(|error| match error.place {
        Some(place) => source.span(place).error(error.message),
        None => of_file(path, &error),
    })
}

fn of_file(path: &Path, error: &FontError) -> Diagnostic {
    Diagnostic::new(format!("{} {}", shown(path), error.message))
}
