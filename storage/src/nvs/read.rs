//! Reads the pages from the oldest to the newest, so that the last write counts. As in ESP-IDF, what
//! is damaged is not there.

use super::*;
use crate::{c_text, field, u16_at, u32_at};

struct Item<'a> {
    namespace: u8,
    kind: u8,
    chunk: u8,
    key: String,
    data: [u8; 8],
    /// Of a string or a blob.
    bytes: &'a [u8],
}

/// `None` if it has data of which nothing can be read, as when it is encrypted.
pub fn read(image: &[u8]) -> Option<Values> {
    let is_in_use = |page: &&[u8]| {
        u32_at(page, 0).is_some_and(|state| [ACTIVE, FULL, FREEING].contains(&state))
            && u32_at(page, HEADER_CRC) == Some(idf_crc(&page[SEQUENCE..HEADER_CRC]))
    };
    let mut pages = Vec::from_iter(image.chunks_exact(PAGE).filter(is_in_use));
    pages.sort_by_key(|page| u32_at(page, SEQUENCE));
    let items = Vec::from_iter(pages.iter().copied().flat_map(items));
    let has_entries = |page: &&[u8]| (0..ENTRIES).any(|index| is_written(page, index));
    let is_foreign = pages.is_empty() && image.iter().any(|&byte| byte != crate::ERASED);
    if is_foreign || items.is_empty() && pages.iter().any(has_entries) {
        return None;
    }
    let named = items.iter().filter(|it| it.namespace == NAMESPACES);
    let namespaces = BTreeMap::from_iter(named.map(|it| (it.data[0], &it.key)));
    let chunks = items.iter().filter(|it| it.kind == BLOB_DATA);
    let chunks =
        BTreeMap::from_iter(chunks.map(|it| ((it.namespace, &it.key, it.chunk), it.bytes)));
    // Only the last of each key is put together, which keeps the work in proportion.
    let values = items
        .iter()
        .filter(|it| it.namespace != NAMESPACES && it.kind != BLOB_DATA);
    let latest = BTreeMap::from_iter(values.map(|it| ((it.namespace, &it.key), it)));
    let value = |item: &Item| {
        let value = match item.kind {
            SZ => Value::Text(item.bytes.strip_suffix(&[0])?.to_vec()),
            BLOB => Value::Blob(item.bytes.to_vec()),
            BLOB_IDX => {
                let [.., count, first, _, _] = item.data;
                let chunk =
                    |index| chunks.get(&(item.namespace, &item.key, first.checked_add(index)?));
                let pieces = (0..count).map(|index| chunk(index).copied());
                Value::Blob(pieces.collect::<Option<Vec<_>>>()?.concat())
            }
            kind => {
                let (_, kind) = IntegerType::ALL.into_iter().find(|it| it.1.0 == kind)?;
                Value::Integer(kind, kind.wrap(u64::from_le_bytes(item.data).into()))
            }
        };
        Some((
            (
                namespaces.get(&item.namespace)?.to_string(),
                item.key.clone(),
            ),
            value,
        ))
    };
    Some(latest.into_values().filter_map(value).collect())
}

fn is_written(page: &[u8], index: usize) -> bool {
    page[BITMAP + index / 4] >> (index % 4 * 2) & 0b11 == WRITTEN
}

fn items(page: &[u8]) -> Vec<Item<'_>> {
    let (mut items, mut index) = (Vec::new(), 0);
    while index < ENTRIES {
        let item = item(&page[FIRST_ENTRY + index * ENTRY..]).filter(|_| is_written(page, index));
        index += 1 + item.as_ref().map_or(0, |it| it.bytes.len().div_ceil(ENTRY));
        items.extend(item);
    }
    items
}

fn item(entries: &[u8]) -> Option<Item<'_>> {
    let ([namespace, kind, _, chunk], data) = (field(entries, 0)?, field(entries, DATA)?);
    let mut bytes = &[][..];
    if [SZ, BLOB, BLOB_DATA].contains(&kind) {
        bytes = entries[ENTRY..].get(..u16_at(&data, 0)?.into())?;
        u32_at(&data, 4).filter(|&crc| crc == idf_crc(bytes))?;
    }
    (u32_at(entries, ENTRY_CRC)? == entry_crc(entries)).then(|| Item {
        namespace,
        kind,
        chunk,
        key: c_text(&entries[KEY..DATA]),
        data,
        bytes,
    })
}
