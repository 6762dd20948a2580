//! NOR flash whose power may fail, for the tests to save into.

use std::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use handheld_drivers::storage::{Error, Storage};

pub const SECTOR: usize = 4096;
pub const ERASED: u8 = 0xff;

/// Which bits of an interrupted operation reach their new value.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    None,
    FirstHalf,
    SecondHalf,
    Ends,
    SomeBits,
    All,
    /// The bytes before this one, and these bits of it.
    Within(usize, u8),
}

impl Tear {
    pub const PATTERNS: [Self; 6] = [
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
            Self::Within(byte, bits) if index == byte => return bits,
            Self::Within(byte, _) => index < byte,
        };
        if is_done { 0xff } else { 0 }
    }
}

#[derive(Clone)]
pub struct Flash {
    pub bytes: Vec<u8>,
    /// How many writes and erases succeed before the cut, and how the next is left.
    cut: Option<(usize, Tear)>,
    is_off: bool,
    pub erases: usize,
    /// The length of each write and erase so far.
    operations: Vec<usize>,
}

impl Flash {
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            cut: None,
            is_off: false,
            erases: 0,
            operations: Vec::new(),
        }
    }

    pub fn blank(sectors: usize) -> Self {
        Self::holding(vec![ERASED; sectors * SECTOR])
    }

    /// Starts afresh, as after a power cut.
    pub fn open(&mut self) -> (Storage<&mut Self>, Option<Vec<u8>>) {
        let range = 0..self.bytes.len() as u32;
        Storage::open(self, range).unwrap()
    }

    pub fn save(&mut self, value: &[u8]) -> Result<(), Error<NorFlashErrorKind>> {
        self.open().0.save(value)
    }

    pub fn load(&mut self) -> Option<Vec<u8>> {
        self.open().1
    }

    /// The lengths of the writes and erases that saving this value would take.
    pub fn operations_to_save(&self, value: &[u8]) -> Vec<usize> {
        let mut flash = Self::holding(self.bytes.clone());
        flash.save(value).unwrap();
        flash.operations
    }

    /// What is left if the power fails during that operation of the save.
    pub fn after_cut(&self, value: &[u8], operation: usize, tear: Tear) -> Self {
        let mut flash = Self::holding(self.bytes.clone());
        flash.cut = Some((operation, tear));
        assert!(flash.save(value).is_err(), "the save ended before the cut");
        Self::holding(flash.bytes)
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
        self.operations.push(length);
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
