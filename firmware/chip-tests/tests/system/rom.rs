//! The ROM's drivers for what esp-hal has none for, as ESP-IDF's `rom/*.h` declare them.

pub const KEY0: u32 = 4;
pub const USER_BLOCK: u32 = 3;
pub const FOR_FLASH: u32 = 4;
pub const FOR_SIGNATURES: u32 = 7;
pub const FOR_HMAC: u32 = 8;

#[repr(C)]
pub struct PrivateKey {
    pub exponent: [u32; 96],
    pub modulus: [u32; 96],
    pub r_squared: [u32; 96],
    pub m_prime: u32,
    pub last_word: u32,
}

#[repr(C)]
pub struct SealedKey {
    pub last_word: u32,
    pub iv: [u8; 16],
    pub sealed: [u8; 1200],
}

// SAFETY: each takes only numbers, and references to as much memory as it uses.
unsafe extern "C" {
    pub safe fn ets_aes_enable();
    pub safe fn ets_sha_enable();
    pub safe fn ets_ds_enable();
    pub safe fn ets_hmac_enable();
    pub safe fn ets_efuse_read() -> i32;
    pub safe fn ets_efuse_program(block: u32) -> i32;
    pub safe fn ets_hmac_calculate_downstream(block: u32, purpose: u32) -> i32;
    pub safe fn ets_ds_encrypt_params(
        sealed: &mut SealedKey,
        iv: &[u8; 16],
        private: &PrivateKey,
        key: &[u8; 32],
        is_aes_key: u32,
    ) -> i32;
    pub safe fn ets_ds_start_sign(message: &[u32; 96], key: &SealedKey) -> i32;
    pub safe fn ets_ds_finish_sign(signature: &mut [u32; 96], key: &SealedKey) -> i32;
    fn ets_efuse_write_key(block: u32, purpose: u32, key: *const u8, length: usize) -> i32;
    fn ets_hmac_calculate_message(block: u32, text: *const u8, length: usize, code: *mut u8)
    -> i32;
    fn esp_rom_spiflash_write_encrypted(address: u32, data: *const u32, length: usize) -> i32;
}

/// Burns a key, padded with zeros as HMAC would pad it, and its purpose.
pub fn burn_key(block: u32, purpose: u32, key: &[u8]) {
    let mut padded = [0; 32];
    padded[..key.len()].copy_from_slice(key);
    // SAFETY: the length is that of the array.
    let status = unsafe { ets_efuse_write_key(block, purpose, padded.as_ptr(), padded.len()) };
    assert_eq!(status, 0);
}

pub fn hmac(block: u32, text: &[u8]) -> Option<[u8; 32]> {
    let mut code = [0; 32];
    ets_hmac_enable();
    // SAFETY: the length is that of the slice, and a code has 32 bytes.
    let status =
        unsafe { ets_hmac_calculate_message(block, text.as_ptr(), text.len(), code.as_mut_ptr()) };
    (status == 0).then_some(code)
}

pub fn write_encrypted(address: u32, words: &[u32]) {
    // SAFETY: the length is that of the slice.
    let status =
        unsafe { esp_rom_spiflash_write_encrypted(address, words.as_ptr(), size_of_val(words)) };
    assert_eq!(status, 0);
}
