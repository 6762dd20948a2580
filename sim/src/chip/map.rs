//! Which block of registers lies at which address.

const BASE: u32 = 0x6000_0000;
const END: u32 = 0x600d_1000;
/// Every block starts and ends at a multiple of this.
const GRAIN: u32 = 0x100;
pub const ASSIST_DEBUG: std::ops::Range<u32> = 0x600c_e000..0x600c_f000;

macro_rules! blocks {
    ($($block:ident $name:literal $start:literal .. $end:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Block { $($block,)* }

        /// By address, in grains: the block there, and where it starts.
        static BLOCKS: [Option<(Block, u16)>; ((END - BASE) / GRAIN) as usize] = {
            let mut blocks = [None; _];
            $(let mut grain = $start / GRAIN;
            while grain < $end / GRAIN {
                blocks[grain as usize] = Some((Block::$block, ($start / GRAIN) as u16));
                grain += 1;
            })*
            blocks
        };

        impl Block {
            fn name(self) -> &'static str {
                match self { $(Self::$block => $name,)* }
            }
        }
    };
}

blocks! {
    Uart0 "UART0" 0x00000..0x01000,
    Spi1 "SPI1" 0x02000..0x03000,
    Spi0 "SPI0" 0x03000..0x04000,
    Gpio "GPIO" 0x04000..0x04f00,
    Sdm "GPIO_SD" 0x04f00..0x05000,
    FrontEnd2 "FE2" 0x05000..0x06000,
    FrontEnd "FE" 0x06000..0x07000,
    Rtc "RTC_CNTL" 0x08000..0x08800,
    Efuse "EFUSE" 0x08800..0x09000,
    IoMux "IO_MUX" 0x09000..0x0a000,
    Analog "I2C_ANA_MST" 0x0e000..0x0f000,
    Uart1 "UART1" 0x10000..0x11000,
    I2c "I2C0" 0x13000..0x14000,
    Uhci "UHCI0" 0x14000..0x15000,
    Rmt "RMT" 0x16000..0x17000,
    Ledc "LEDC" 0x19000..0x1a000,
    Baseband "BB" 0x1c000..0x1e000,
    TimerGroup0 "TIMG0" 0x1f000..0x20000,
    TimerGroup1 "TIMG1" 0x20000..0x21000,
    Systimer "SYSTIMER" 0x23000..0x24000,
    Spi2 "SPI2" 0x24000..0x25000,
    ApbCtrl "APB_CTRL" 0x26000..0x27000,
    Twai "TWAI0" 0x2b000..0x2c000,
    I2s "I2S0" 0x2d000..0x2e000,
    Bluetooth "BT" 0x31000..0x32000,
    WifiMac "WIFI" 0x33000..0x36000,
    Aes "AES" 0x3a000..0x3b000,
    Sha "SHA" 0x3b000..0x3c000,
    Rsa "RSA" 0x3c000..0x3d000,
    Signature "DS" 0x3d000..0x3e000,
    Hmac "HMAC" 0x3e000..0x3f000,
    Gdma "GDMA" 0x3f000..0x40000,
    Adc "APB_SARADC" 0x40000..0x41000,
    Usb "USB_DEVICE" 0x43000..0x44000,
    System "SYSTEM" 0xc0000..0xc1000,
    Sensitive "SENSITIVE" 0xc1000..0xc2000,
    Interrupt "INTERRUPT_CORE0" 0xc2000..0xc3000,
    Cache "EXTMEM" 0xc4000..0xc5000,
    Mmu "MMU_TABLE" 0xc5000..0xc6000,
    FlashCipher "XTS_AES" 0xcc000..0xcd000,
    AssistDebug "ASSIST_DEBUG" 0xce000..0xcf000,
}

impl Block {
    /// The block at an address, and the offset within it.
    #[inline(always)]
    pub fn at(address: u32) -> Option<(Self, u32)> {
        let offset = address.wrapping_sub(BASE);
        let (block, start) = (*BLOCKS.get((offset / GRAIN) as usize)?)?;
        Some((block, offset - u32::from(start) * GRAIN))
    }
}

#[inline(always)]
pub fn is_register(address: u32) -> bool {
    (BASE..END).contains(&address)
}

/// As the reference manual would find it: `TWAI0+0x008 (0x6002b008)`.
pub fn register_name(address: u32) -> String {
    match Block::at(address) {
        Some((block, offset)) => format!("{}+{offset:#05x} ({address:#010x})", block.name()),
        None => format!("{address:#010x}"),
    }
}
