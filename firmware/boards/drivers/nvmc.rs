//! The nRF51's flash, for which its HAL has no driver.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use nrf51_hal::pac::{NVMC, nvmc::config::WEN_A};

// From memory/microbit.x.
unsafe extern "C" {
    static _store_start: u8;
    static _store_end: u8;
}

/// The part of the flash that holds no code.
pub(crate) struct Nvmc(NVMC);

impl Nvmc {
    pub(crate) fn new(controller: NVMC) -> Self {
        Self(controller)
    }

    fn address(offset: u32) -> usize {
        (&raw const _store_start).addr() + offset as usize
    }

    fn word(offset: u32) -> *mut u32 {
        core::ptr::with_exposed_provenance_mut(Self::address(offset))
    }

    /// Waits for the last operation, then allows another kind.
    fn allow(&mut self, access: WEN_A) {
        while self.0.ready.read().ready().is_busy() {}
        self.0.config.write(|w| w.wen().variant(access));
    }
}

impl ErrorType for Nvmc {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Nvmc {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        for (word, offset) in bytes.as_chunks_mut().0.iter_mut().zip((offset..).step_by(4)) {
            // SAFETY: the word was checked to be aligned and in the store.
            *word = unsafe { Self::word(offset).read_volatile() }.to_le_bytes();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        (&raw const _store_end).addr() - Self::address(0)
    }
}

impl NorFlash for Nvmc {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        for page in (from..to).step_by(Self::ERASE_SIZE) {
            self.allow(WEN_A::EEN);
            // SAFETY: the page was checked to be in the store, to which no reference exists.
            self.0.erasepage().write(|w| unsafe { w.bits(Self::address(page) as u32) });
        }
        self.allow(WEN_A::REN);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        for (word, offset) in bytes.as_chunks().0.iter().zip((offset..).step_by(4)) {
            self.allow(WEN_A::WEN);
            // SAFETY: the word was checked to be aligned and in the store.
            unsafe { Self::word(offset).write_volatile(u32::from_le_bytes(*word)) };
        }
        self.allow(WEN_A::REN);
        Ok(())
    }
}
