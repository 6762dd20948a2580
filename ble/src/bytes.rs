//! Reads fields, which have their least significant byte first.

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    pub fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        self.0.split_off(..size)
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn u128(&mut self) -> Option<u128> {
        self.array().map(u128::from_le_bytes)
    }
}

/// Joins fields into a `Vec<u8>`. Each is a number, or something that has bytes.
macro_rules! fields {
    ($($field:expr),* $(,)?) => {{
        let mut bytes = Vec::new();
        $($crate::bytes::Field::put(&$field, &mut bytes);)*
        bytes
    }};
}
pub(crate) use fields;

pub trait Field {
    fn put(&self, bytes: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}
numbers!(u8, i8, u16, u32, u64, u128);

impl Field for [u8] {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self);
    }
}

impl<const N: usize> Field for [u8; N] {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self);
    }
}

impl Field for Vec<u8> {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self);
    }
}

impl<T: Field + ?Sized> Field for &T {
    fn put(&self, bytes: &mut Vec<u8>) {
        (**self).put(bytes);
    }
}
