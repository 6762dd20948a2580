//! The flash has two slots for the firmware. A new version is on trial until it has sent a reading.
//! If it restarts before that, for any reason, the old version comes back.
//!
//! espflash's bootloader does not roll back, so the firmware does it, first thing after a start.

use embassy_executor::Spawner;
use embassy_time::{Duration, Timer};
use esp_bootloader_esp_idf::ota::{Ota, OtaImageState};
use esp_bootloader_esp_idf::partitions::{
    AppPartitionSubType, DataPartitionSubType, Error, PARTITION_TABLE_MAX_LEN, PartitionEntry,
    PartitionType, read_partition_table,
};
use esp_hal::peripherals::FLASH;
use esp_hal::system::software_reset;
use esp_println::println;
use esp_storage::FlashStorage;
use portable_atomic::{AtomicBool, Ordering};

use crate::{Result, cannot};

const TRIAL: Duration = Duration::from_secs(30);

static IS_ON_TRIAL: AtomicBool = AtomicBool::new(false);

pub struct Slots {
    flash: FlashStorage<'static>,
    /// Says which slot to start.
    selector: PartitionEntry,
    spare: (AppPartitionSubType, PartitionEntry),
}

impl Slots {
    pub fn open(flash: FLASH<'static>) -> Option<Self> {
        let (mut flash, mut buffer) = (FlashStorage::new(flash), [0; PARTITION_TABLE_MAX_LEN]);
        let table = read_partition_table(&mut flash, &mut buffer).ok()?;
        let find = |kind| table.find_partition(kind).ok().flatten();
        let spare = match table.booted_partition().ok()??.partition_type() {
            PartitionType::App(AppPartitionSubType::Ota0) => AppPartitionSubType::Ota1,
            _ => AppPartitionSubType::Ota0,
        };
        Some(Self {
            selector: find(PartitionType::Data(DataPartitionSubType::Ota))?,
            spare: (spare, find(PartitionType::App(spare))?),
            flash,
        })
    }

    /// Starts a trial, or ends one that has failed.
    pub fn check_boot(&mut self, spawner: Spawner) -> Result {
        match self.select(|ota| ota.current_ota_state()) {
            Ok(OtaImageState::New) => {
                println!("on trial");
                self.select(|ota| ota.set_current_ota_state(OtaImageState::PendingVerify))?;
                IS_ON_TRIAL.store(true, Ordering::Relaxed);
                spawner.spawn(limit_trial().unwrap());
            }
            Ok(OtaImageState::PendingVerify) => {
                println!("rolling back");
                self.switch(OtaImageState::Valid)?;
                software_reset();
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends the trial, if there is one.
    pub fn keep(&mut self) -> Result {
        if IS_ON_TRIAL.load(Ordering::Relaxed) {
            self.select(|ota| ota.set_current_ota_state(OtaImageState::Valid))?;
            IS_ON_TRIAL.store(false, Ordering::Relaxed);
            println!("keeping this version");
        }
        Ok(())
    }

    pub fn write_spare(&mut self, offset: u32, bytes: &[u8]) -> Result {
        if IS_ON_TRIAL.load(Ordering::Relaxed) {
            return Err("the old version is still needed".into());
        }
        let mut region = self.spare.1.as_flash_region(&mut self.flash);
        region
            .write(offset, bytes)
            .map_err(cannot("write the image"))
    }

    /// Makes the next start a trial of what was written, if that is a whole image.
    pub fn try_spare(&mut self) -> Result {
        self.spare
            .1
            .sha256(&mut self.flash)
            .map_err(cannot("verify the image"))?;
        self.switch(OtaImageState::New)
    }

    fn switch(&mut self, state: OtaImageState) -> Result {
        let spare = self.spare.0;
        self.select(|ota| ota.set_current_app_partition(spare))?;
        self.select(|ota| ota.set_current_ota_state(state))
    }

    fn select<T>(
        &mut self,
        act: impl FnOnce(&mut Ota) -> core::result::Result<T, Error>,
    ) -> Result<T> {
        let ota = Ota::new(self.selector.as_flash_region(&mut self.flash), 2);
        ota.and_then(|mut ota| act(&mut ota))
            .map_err(cannot("select a slot"))
    }
}

#[embassy_executor::task]
async fn limit_trial() {
    Timer::after(TRIAL).await;
    if IS_ON_TRIAL.load(Ordering::Relaxed) {
        println!("the trial has failed");
        software_reset();
    }
}
