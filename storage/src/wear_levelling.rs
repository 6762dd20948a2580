//! ESP-IDF's wear levelling, version 2: a spare sector that wanders through the data, then two
//! copies of its state, and its settings.

use crate::{ERASED, SECTOR, idf_crc, put, u32_at, words};

const VERSION: u32 = 2;
const UPDATE_RATE: u32 = 16;
const TEMP_BUFF_SIZE: u32 = 32;
/// `wl_state_t`. A record follows it for each step that the spare sector has taken.
const STATE: usize = 64;
const RECORD: usize = 16;
const MOVE_COUNT: usize = 8;
const STATE_CRC: usize = 60;
const DEVICE_ID: u32 = 1;

fn state_size(size: usize) -> usize {
    (STATE + size / SECTOR * RECORD).next_multiple_of(SECTOR)
}

/// How many bytes of a partition are left for data.
pub fn capacity(size: usize) -> usize {
    (size / SECTOR * SECTOR).saturating_sub(2 * state_size(size) + 2 * SECTOR)
}

/// The offsets of the two states, and of the settings.
fn places(size: usize) -> [usize; 3] {
    [0, 1, 2].map(|states| capacity(size) + SECTOR + states * state_size(size))
}

fn with_crc(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(idf_crc(&bytes).to_le_bytes());
    bytes
}

pub fn wrap(data: &[u8], size: usize) -> Vec<u8> {
    let (sector, max_pos) = (SECTOR as u32, (capacity(size) / SECTOR) as u32 + 1);
    let mut state = words(&[0, max_pos, 0, 0, UPDATE_RATE, sector, VERSION, DEVICE_ID]);
    state.resize(STATE_CRC, 0);
    let settings = [
        0,
        size as u32,
        sector,
        sector,
        UPDATE_RATE,
        RECORD as u32,
        VERSION,
        TEMP_BUFF_SIZE,
    ];
    let (mut image, state) = (vec![ERASED; size], with_crc(state));
    put(&mut image, SECTOR, data);
    for (at, bytes) in places(size)
        .into_iter()
        .zip([&state, &state, &with_crc(words(&settings))])
    {
        put(&mut image, at, bytes);
    }
    image
}

/// The data in its own order.
pub fn unwrap(image: &[u8]) -> Option<Vec<u8>> {
    let (capacity, [first, second, _]) = (capacity(image.len()), places(image.len()));
    let whole = |at: usize| {
        let state = image.get(at..at + state_size(image.len()))?;
        (u32_at(state, STATE_CRC)? == idf_crc(&state[..STATE_CRC])).then_some(state)
    };
    let state = whole(first).or(whole(second)).filter(|_| capacity > 0)?;
    let steps = state[STATE..]
        .chunks(RECORD)
        .take_while(|it| *it != [ERASED; RECORD]);
    let spare = (steps.count() * SECTOR).min(capacity);
    let mut data = [&image[..spare], &image[spare + SECTOR..capacity + SECTOR]].concat();
    data.rotate_right(u32_at(state, MOVE_COUNT)? as usize % (capacity / SECTOR) * SECTOR);
    Some(data)
}
