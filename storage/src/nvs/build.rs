//! Fills the pages in order.

use super::*;
use crate::{ERASED, Error, check_name, check_room, put};

const KEY_MAX: usize = DATA - KEY - 1;
const TEXT_MAX: usize = (ENTRIES - 1) * ENTRY - 1;
/// A blob's chunk indexes stay below 127.
const BLOB_MAX: usize = 125 * (ENTRIES - 1) * ENTRY;
const MOST_NAMESPACES: usize = 254;

/// Whether NVS can hold this.
pub fn check((namespace, key): &(String, String), value: &Value) -> Result<(), Error> {
    check_name(namespace, KEY_MAX).and(check_name(key, KEY_MAX))?;
    let flaw = match value {
        _ if namespace.is_empty() || key.is_empty() => "a name is empty".to_owned(),
        Value::Integer(kind, number) if kind.wrap(*number) != *number => {
            "the number does not fit its type".to_owned()
        }
        Value::Text(text) if text.len() > TEXT_MAX => {
            format!(
                "the string has {} bytes, and NVS takes {TEXT_MAX}",
                text.len()
            )
        }
        Value::Blob(blob) if blob.len() > BLOB_MAX => {
            format!(
                "the blob has {} bytes, and NVS takes {BLOB_MAX}",
                blob.len()
            )
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(flaw))
}

/// The entries of each page.
struct Pages(Vec<Vec<u8>>);

pub fn build(values: &Values, size: usize) -> Result<Vec<u8>, Error> {
    let (mut pages, mut namespaces) = (Pages(vec![Vec::new()]), Vec::new());
    for (name @ (namespace, key), value) in values {
        check(name, value)?;
        if namespaces.last() != Some(&namespace) {
            namespaces.push(namespace);
            if namespaces.len() > MOST_NAMESPACES {
                return Err(Error::Invalid(format!(
                    "NVS takes {MOST_NAMESPACES} namespaces"
                )));
            }
            let number = Value::Integer(IntegerType(1), namespaces.len() as i128);
            pages.add_value(NAMESPACES, namespace, &number);
        }
        pages.add_value(namespaces.len() as u8, key, value);
    }
    // NVS needs an empty page to copy into.
    check_room((pages.0.len() + 1) * PAGE, size)?;
    let mut image = vec![ERASED; size];
    for (number, (entries, page)) in pages.0.iter().zip(image.chunks_mut(PAGE)).enumerate() {
        let state = if number + 1 < pages.0.len() {
            FULL
        } else {
            ACTIVE
        };
        put(page, 0, &crate::words(&[state, number as u32]));
        page[VERSION] = VERSION_2;
        let crc = idf_crc(&page[SEQUENCE..HEADER_CRC]);
        put(page, HEADER_CRC, &crc.to_le_bytes());
        for index in 0..entries.len() / ENTRY {
            page[BITMAP + index / 4] &= !((!WRITTEN & 0b11) << (index % 4 * 2));
        }
        put(page, FIRST_ENTRY, entries);
    }
    Ok(image)
}

impl Pages {
    fn room(&self) -> usize {
        ENTRIES * ENTRY - self.0.last().map_or(0, Vec::len)
    }

    fn add_value(&mut self, namespace: u8, key: &str, value: &Value) {
        let sized = |bytes: &[u8]| {
            let size = (bytes.len() as u16).to_le_bytes();
            [&size[..], &[ERASED; 2], &idf_crc(bytes).to_le_bytes()].concat()
        };
        match value {
            Value::Integer(kind, number) => {
                let data = &number.to_le_bytes()[..kind.size()];
                self.add([namespace, kind.0, NO_CHUNK], key, data, &[]);
            }
            Value::Text(text) => {
                let bytes = [text, &[0][..]].concat();
                self.add([namespace, SZ, NO_CHUNK], key, &sized(&bytes), &bytes);
            }
            Value::Blob(blob) => {
                let (mut rest, mut chunks) = (&blob[..], 0);
                while !rest.is_empty() || chunks == 0 {
                    if self.room() < 2 * ENTRY {
                        self.0.push(Vec::new());
                    }
                    let chunk;
                    (chunk, rest) = rest.split_at(rest.len().min(self.room() - ENTRY));
                    self.add([namespace, BLOB_DATA, chunks], key, &sized(chunk), chunk);
                    chunks += 1;
                }
                let index = [&(blob.len() as u32).to_le_bytes()[..], &[chunks, 0]].concat();
                self.add([namespace, BLOB_IDX, NO_CHUNK], key, &index, &[]);
            }
        }
    }

    /// `more` goes into the entries that follow, on the same page.
    fn add(&mut self, [namespace, kind, chunk]: [u8; 3], key: &str, data: &[u8], more: &[u8]) {
        let span = 1 + more.len().div_ceil(ENTRY);
        let mut entries = vec![ERASED; span * ENTRY];
        put(&mut entries, 0, &[namespace, kind, span as u8, chunk]);
        entries[KEY..DATA].fill(0);
        put(&mut entries, KEY, key.as_bytes());
        put(&mut entries, DATA, data);
        put(&mut entries, ENTRY, more);
        let crc = entry_crc(&entries);
        put(&mut entries, ENTRY_CRC, &crc.to_le_bytes());
        match self.room() < entries.len() {
            true => self.0.push(entries),
            false => self.0.last_mut().expect("there is one").extend(entries),
        }
    }
}
