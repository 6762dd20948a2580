//! SPIFFS as ESP-IDF and Arduino set it up: pages of 256 bytes, names of 32, and 4 of metadata. It
//! has no folders, but a name may have `/`.

use std::collections::BTreeMap;

use crate::{Budget, ERASED, Error, Files, SECTOR as BLOCK, Tree};
use crate::{c_text, check_name, check_room, put, u16_at, u32_at};

const PAGE: usize = 256;
/// The first page of a block is its lookup table, with the object id of each other page.
const PAGES_IN_BLOCK: usize = BLOCK / PAGE;
const MAGIC: usize = 0x2014_0529;
const MAGIC_OFFSET: usize = PAGE - 4;
/// The garbage collector needs these.
const SPARE_BLOCKS: usize = 2;

/// In an object id, it marks the pages of the index.
const ID_INDEX: u16 = 0x8000;
const ID_DELETED: u16 = 0;
const ID_FREE: u16 = 0xffff;
/// A page's flags are set by clearing them.
const USED: u8 = 1 << 0;
const FINAL: u8 = 1 << 1;
const INDEX: u8 = 1 << 2;
const IXDELE: u8 = 1 << 6;
const DELET: u8 = 1 << 7;
const TYPE_FILE: u8 = 1;
const UNDEFINED_SIZE: u32 = u32::MAX;

/// Within a page.
const SPAN: usize = 2;
const FLAGS: usize = 4;
const DATA: usize = 5;
const SIZE: usize = 8;
const TYPE: usize = 12;
const NAME: usize = 13;
const NAME_SIZE: usize = 32;
const FIRST_TABLE: usize = NAME + NAME_SIZE + 4;
const LATER_TABLE: usize = 8;

fn magic(block: usize, size: usize) -> u16 {
    (MAGIC ^ PAGE ^ (size / BLOCK - block)) as u16
}

/// The span of the index page that lists a data page, and where in it.
fn place_in_index(data_span: usize) -> (usize, usize) {
    let (first, later) = ((PAGE - FIRST_TABLE) / 2, (PAGE - LATER_TABLE) / 2);
    match data_span.checked_sub(first) {
        None => (0, FIRST_TABLE + 2 * data_span),
        Some(rest) => (1 + rest / later, LATER_TABLE + 2 * (rest % later)),
    }
}

/// The number of the page that is used after so many.
fn page_number(used: usize) -> usize {
    used / (PAGES_IN_BLOCK - 1) * PAGES_IN_BLOCK + 1 + used % (PAGES_IN_BLOCK - 1)
}

fn new_page(id: u16, span: usize) -> [u8; PAGE] {
    let mut page = [ERASED; PAGE];
    put(&mut page, 0, &id.to_le_bytes());
    put(&mut page, SPAN, &(span as u16).to_le_bytes());
    page[FLAGS] = !(USED | FINAL | if id & ID_INDEX == 0 { 0 } else { INDEX });
    page
}

pub fn build(tree: &Tree, size: usize) -> Result<Vec<u8>, Error> {
    let files = tree
        .iter()
        .filter_map(|(path, bytes)| Some((format!("/{path}"), (*bytes)?)));
    let mut pages = Vec::new();
    for (id, (name, bytes)) in (1..ID_INDEX).cycle().zip(files) {
        check_name(&name, NAME_SIZE - 1)?;
        let mut header = new_page(id | ID_INDEX, 0);
        put(&mut header, SIZE, &(bytes.len() as u32).to_le_bytes());
        header[TYPE] = TYPE_FILE;
        header[NAME..FIRST_TABLE].fill(0);
        put(&mut header, NAME, name.as_bytes());
        let mut index = pages.len();
        pages.push(header);
        for (span, piece) in bytes.chunks(PAGE - DATA).enumerate() {
            let (index_span, at) = place_in_index(span);
            if at == LATER_TABLE {
                index = pages.len();
                pages.push(new_page(id | ID_INDEX, index_span));
            }
            let number = page_number(pages.len()) as u16;
            put(&mut pages[index], at, &number.to_le_bytes());
            let mut page = new_page(id, span);
            put(&mut page, DATA, piece);
            pages.push(page);
        }
    }
    let blocks = pages.len().div_ceil(PAGES_IN_BLOCK - 1) + SPARE_BLOCKS;
    check_room(blocks * BLOCK, size)?;
    let mut image = vec![ERASED; size];
    for (number, block) in image.chunks_exact_mut(BLOCK).enumerate() {
        put(block, MAGIC_OFFSET, &magic(number, size).to_le_bytes());
    }
    for (used, page) in pages.iter().enumerate() {
        put(&mut image, page_number(used) * PAGE, page);
        put(&mut image, lookup_entry(page_number(used)), &page[..2]);
    }
    Ok(image)
}

fn lookup_entry(page: usize) -> usize {
    page / PAGES_IN_BLOCK * BLOCK + 2 * (page % PAGES_IN_BLOCK - 1)
}

/// One block may be caught being erased.
pub fn is_formatted(image: &[u8]) -> bool {
    let blocks = image.chunks_exact(BLOCK).enumerate();
    let is_marked = |(number, block): &(usize, &[u8])| {
        u16_at(block, MAGIC_OFFSET) == Some(magic(*number, image.len()))
    };
    blocks.filter(is_marked).count() + 1 >= (image.len() / BLOCK).max(SPARE_BLOCKS + 1)
}

pub fn read(image: &[u8]) -> Option<Files> {
    let page = |number: usize| image.chunks_exact(PAGE).nth(number);
    let mut indexes = BTreeMap::new();
    for number in (0..).map(page_number).take_while(|it| page(*it).is_some()) {
        let (id, page) = (u16_at(image, lookup_entry(number))?, page(number)?);
        let is_live = page[FLAGS] & (USED | FINAL | INDEX | DELET) == DELET;
        if ![ID_DELETED, ID_FREE].contains(&id) && id & ID_INDEX != 0 && is_live {
            indexes.insert((id, usize::from(u16_at(page, SPAN)?)), page);
        }
    }
    let (mut files, mut budget) = (Files::new(), Budget::for_size(image.len()));
    for (&(id, span), header) in &indexes {
        if span != 0 || header[FLAGS] & IXDELE == 0 {
            continue;
        }
        let size = u32_at(header, SIZE).filter(|&it| it != UNDEFINED_SIZE);
        let (size, mut bytes) = (size.unwrap_or(0) as usize, Vec::new());
        budget.spend(size)?;
        for (index_span, at) in (0..size.div_ceil(PAGE - DATA)).map(place_in_index) {
            let number = u16_at(indexes.get(&(id, index_span))?, at)?;
            bytes.extend(&page(number.into())?[DATA..]);
        }
        bytes.truncate(size);
        let name = c_text(&header[NAME..][..NAME_SIZE]);
        files.insert(name.trim_start_matches('/').to_owned(), Some(bytes));
    }
    Some(files)
}
