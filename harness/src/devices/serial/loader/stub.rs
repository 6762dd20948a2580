//! Starts the flasher stub.

use espflash::Error;
use espflash::command::{Command, CommandResponseValue, CommandType};
use espflash::connection::{Connection, ResetBeforeOperation};
use espflash::flasher::{Flasher, SpiAttachParams, SpiSetParams};
use espflash::target::Chip;

use super::{connection, root_cause};

const HANDSHAKE: &[u8] = b"OHAI";

/// espflash gives the ROM only 50 ms to confirm the stub's start, which a network or a busy host
/// can exceed. The stub runs all the same, so the rest of espflash's work is then done here.
pub fn start(rom: Connection, chip: Chip) -> Result<Flasher, Error> {
    let (error, mut late) = match Flasher::try_connect(rom, true, true, false, None, None) {
        Ok(flasher) => return Ok(flasher),
        Err(failure) => *failure,
    };
    if !root_cause(&error).contains(&CommandType::MemEnd.to_string()) || !hears_handshake(&mut late)
    {
        return Err(error);
    }
    let product = late.usb_pid();
    let running = connection(
        late.into_serial(),
        product,
        ResetBeforeOperation::NoResetNoSync,
    );
    let mut flasher = Flasher::connect(running, true, true, false, Some(chip), None)?;
    let spi_params = SpiAttachParams::default();
    (flasher.connection()).command(Command::SpiAttachStub { spi_params })?;
    let size = flasher.flash_detect()?.ok_or(Error::FlashConnect)?;
    flasher.set_flash_size(size);
    let spi_params = SpiSetParams::default(size.size());
    (flasher.connection()).command(Command::SpiSetParams { spi_params })?;
    Ok(flasher)
}

/// It comes after the ROM's late reply.
fn hears_handshake(connection: &mut Connection) -> bool {
    let packets = std::iter::from_fn(|| connection.read_flash_response().ok());
    let mut values = packets.take(3).flatten().map(|it| it.value);
    values.any(|it| matches!(it, CommandResponseValue::Vector(bytes) if bytes == HANDSHAKE))
}
