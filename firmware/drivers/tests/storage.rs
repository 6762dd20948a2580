use std::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use handheld_drivers::storage::{CAPACITY, Error, Storage};

const SECTOR: usize = 4096;
const ERASED: u8 = 0xff;

/// Which bits of an interrupted operation reach their new value.
#[derive(Clone, Copy, Debug)]
enum Tear {
    None,
    FirstHalf,
    SecondHalf,
    Ends,
    SomeBits,
    All,
}

impl Tear {
    const EVERY: [Self; 6] = [
        Self::None,
        Self::FirstHalf,
        Self::SecondHalf,
        Self::Ends,
        Self::SomeBits,
        Self::All,
    ];

    fn mask(self, index: usize, length: usize) -> u8 {
        let is_done = match self {
            Self::None => false,
            Self::FirstHalf => index < length / 2,
            Self::SecondHalf => index >= length / 2,
            Self::Ends => index < length / 8 || index >= length - length / 8,
            Self::SomeBits => return (((index + 1) * 0x9e37) >> 5) as u8,
            Self::All => true,
        };
        if is_done { 0xff } else { 0 }
    }
}

/// NOR flash whose power may fail.
#[derive(Clone)]
struct Flash {
    bytes: Vec<u8>,
    /// How many writes and erases succeed before the cut, and how the next is left.
    cut: Option<(usize, Tear)>,
    is_off: bool,
    erases: usize,
}

impl Flash {
    fn holding(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            cut: None,
            is_off: false,
            erases: 0,
        }
    }

    fn blank(sectors: usize) -> Self {
        Self::holding(vec![ERASED; sectors * SECTOR])
    }

    /// Starts afresh, as after a power cut.
    fn open(&mut self) -> (Storage<&mut Self>, Option<Vec<u8>>) {
        let range = 0..self.bytes.len() as u32;
        Storage::open(self, range).unwrap()
    }

    fn save(&mut self, value: &[u8]) -> Result<(), Error<NorFlashErrorKind>> {
        self.open().0.save(value)
    }

    fn load(&mut self) -> Option<Vec<u8>> {
        self.open().1
    }

    fn change(
        &mut self,
        range: Range<usize>,
        target: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        self.powered()?;
        let mut tear = Tear::All;
        match &mut self.cut {
            Some((0, how)) => (tear, self.is_off) = (*how, true),
            Some((left, _)) => *left -= 1,
            None => {}
        }
        let length = range.len();
        for (index, byte) in self.bytes[range].iter_mut().enumerate() {
            *byte ^= (*byte ^ target(index, *byte)) & tear.mask(index, length);
        }
        self.powered()
    }

    fn powered(&self) -> Result<(), NorFlashErrorKind> {
        (!self.is_off).then_some(()).ok_or(NorFlashErrorKind::Other)
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        self.powered()
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = SECTOR;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        (from as usize..to as usize)
            .step_by(SECTOR)
            .try_for_each(|start| {
                self.erases += 1;
                self.change(start..start + SECTOR, |_, _| ERASED)
            })
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        let start = offset as usize;
        self.change(start..start + bytes.len(), |index, old| old & bytes[index])
    }
}

/// The state of the `number`th save; they differ in content and length.
fn state(number: usize) -> Vec<u8> {
    let length = [300, 1001, 2048, 57, 640][number % 5];
    (0..length)
        .map(|index| (index * 7 + number) as u8)
        .collect()
}

/// The flash as a cut leaves it, for every way to cut every operation of a save.
fn every_cut(flash: &Flash, value: &[u8]) -> Vec<(Flash, String)> {
    let mut cuts = Vec::new();
    for operation in 0.. {
        for tear in Tear::EVERY {
            let mut flash = flash.clone();
            flash.cut = Some((operation, tear));
            if flash.save(value).is_ok() {
                return cuts;
            }
            assert!(flash.is_off);
            let name = format!("operation {operation} torn as {tear:?}");
            cuts.push((Flash::holding(flash.bytes), name));
        }
    }
    unreachable!("a save has an end")
}

#[test]
fn h5_a_cut_at_any_flash_operation_leaves_the_old_state_or_the_new() {
    let mut flash = Flash::blank(3);
    for number in 0..25_usize {
        let (old, new) = (number.checked_sub(1).map(state), state(number));
        for (mut flash, cut) in every_cut(&flash, &new) {
            let found = flash.load();
            assert!(
                found == old || found == Some(new.clone()),
                "save {number}, {cut}"
            );
            // The damage must not come back when the ring reaches it again.
            for later in (100..112).map(state) {
                flash.save(&later).unwrap();
                assert!(flash.load() == Some(later), "after save {number}, {cut}");
            }
        }
        flash.save(&new).unwrap();
    }
    assert!(flash.erases > 3, "the saves must go round the ring");
}

#[test]
fn h5_one_session_of_many_saves_keeps_the_last() {
    let mut flash = Flash::blank(6);
    let mut storage = flash.open().0;
    for number in 0..100 {
        storage.save(&state(number)).unwrap();
    }
    assert_eq!(flash.load(), Some(state(99)));
    assert!(flash.erases <= 25, "{} erases", flash.erases);
}

#[test]
fn h5_another_firmware_s_data_is_no_state_and_no_obstacle() {
    let patterns: [fn(usize) -> u8; 3] = [
        |_| 0,
        |index| ((index * 0x9e37) >> 7) as u8,
        |index| {
            if index % SECTOR < 900 {
                index as u8
            } else {
                ERASED
            }
        },
    ];
    for pattern in patterns {
        let mut flash = Flash::holding((0..6 * SECTOR).map(pattern).collect());
        assert_eq!(flash.load(), None);
        for number in 0..40 {
            flash.save(&state(number)).unwrap();
            assert_eq!(flash.load(), Some(state(number)));
        }
    }
}

#[test]
fn a_value_that_is_too_long_is_refused_and_the_old_one_kept() {
    let mut flash = Flash::blank(6);
    flash.save(&[1; CAPACITY]).unwrap();
    assert_eq!(flash.save(&[2; CAPACITY + 1]), Err(Error::TooLong));
    assert_eq!(flash.load(), Some(vec![1; CAPACITY]));
}

#[test]
fn a_range_that_could_not_keep_the_old_state_is_refused() {
    for range in [0..4096, 4..8196, 0..8200] {
        let opened = Storage::open(Flash::blank(6), range);
        assert!(matches!(opened, Err(Error::BadRange)));
    }
}

/// Players' handhelds hold records like these, so every later release must read them. The bytes
/// were worked out apart from this crate, from the format's description.
#[test]
fn h5_format_1_stays_readable() {
    let records: [&[u8]; 2] = [
        b"\xaa\x54\xef\xf5\x01\x00\x03\x00\x01\x00\x00\x00old\xff",
        b"\x25\x3e\xf2\xe8\x01\x00\x05\x00\x02\x00\x00\x00state\xff\xff\xff",
    ];
    let mut bytes = records.concat();
    bytes.resize(2 * SECTOR, ERASED);
    assert_eq!(Flash::holding(bytes.clone()).load().unwrap(), b"state");

    let mut flash = Flash::blank(2);
    flash.save(b"old").unwrap();
    flash.save(b"state").unwrap();
    assert!(flash.bytes == bytes);
}
