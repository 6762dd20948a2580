//! Reads the files that users write.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use super::limits::{self, Limit};
use crate::diagnostics::{Diagnostic, Source, cause, shown};

/// Reads UTF-8, or UTF-16 with a byte-order mark, with any kind of line end.
pub fn read_text(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let refuse = |why: String| Diagnostic::new(format!("cannot read {}: {why}", shown(path)));
    let bytes = read(path, limits::FILE_SIZE).map_err(|error| refuse(cause(&error)))?;
    let text = decode(&bytes).map_err(|why| refuse(why).help("save the file as UTF-8"))?;
    Ok(Source::new(path, &text))
}

pub fn read(path: &Path, limit: Limit) -> io::Result<Vec<u8>> {
    check(path, limit)?;
    fs::read(path)
}

/// A device or a pipe, which may have no end, is refused.
pub fn check(path: &Path, limit: Limit) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let size = metadata.len().try_into().unwrap_or(usize::MAX);
    limit.check(size).map_err(io::Error::other)
}

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "it is not valid UTF-16".to_owned())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = &bytes[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("line {line} is not valid UTF-8")
        })?,
    };
    if text.contains('\0') {
        return Err("it is not text: it holds a NUL byte".into());
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding_and_vanish() {
        assert_eq!(decode(b"\xef\xbb\xbfa\xc3\xa9").unwrap(), "aé");
        assert_eq!(decode(b"\xff\xfea\0\xe9\0").unwrap(), "aé");
        assert_eq!(decode(b"\xfe\xff\0a\0\xe9").unwrap(), "aé");
    }

    #[test]
    fn latin_1_is_refused_with_its_line() {
        let refusal = decode(b"a\nb\ncaf\xe9\n").unwrap_err();
        assert_eq!(refusal, "line 3 is not valid UTF-8");
    }
}
