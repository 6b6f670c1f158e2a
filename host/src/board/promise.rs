//! The promise that a board is keeping, by its own account.

use askless_core::{
    Label, Protections, Settings,
    wire::{LedgerStatus, Origin},
};

use super::Device;
use crate::{Result, outcome};

/// A running labeler's settings and ledgers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoardPromise {
    /// The settings that it was configured with.
    pub settings: Settings,
    /// The ledger of all labels. PLAL has none.
    pub ledger: Option<LedgerStatus>,
    /// The ledger of each protected class.
    pub protected: Vec<(Label, LedgerStatus)>,
    /// The settings with the horizons that the ledgers really have.
    in_force: Settings,
    /// Whether the ledgers are known to have been opened after an unclean stop.
    is_reopened: bool,
}

impl BoardPromise {
    /// Reads it from a board, if that runs a labeler and its firmware can say.
    pub fn read(device: &mut Device) -> Result<Option<Self>> {
        let Some(status) = device.status()? else { return Ok(None) };
        let Some(settings) = device.settings()? else { return Ok(None) };
        let (ledger, mut protected, mut in_force) = (device.ledger(None)?, Vec::new(), settings);
        (in_force.horizon, in_force.protect) =
            (ledger.map_or(0, |it| it.horizon), Protections::NONE);
        for mut protection in settings.protect.as_slice().iter().copied() {
            let Some(ledger) = device.ledger(Some(protection.class))? else { continue };
            protection.horizon = ledger.horizon;
            in_force.protect = in_force.protect.with(protection)?;
            protected.push((protection.class, ledger));
        }
        // A clean save after an unclean stop comes back as resumed, but still without horizons.
        let is_reopened = status.origin == Origin::Reopened || in_force != settings;
        Ok(Some(Self { settings, ledger, protected, in_force, is_reopened }))
    }

    /// The promise in words. `classes` has the names of the first classes, as far as they are known.
    pub fn sentence(&self, classes: &[String]) -> String {
        let caveat = match (self.is_reopened, self.in_force == self.settings) {
            (false, _) => "",
            (true, true) => " This counts only the labels since the board's last unclean stop.",
            (true, false) => {
                " This counts only the labels since the board's last unclean stop, which ended \
                 every horizon."
            }
        };
        outcome::promise(&self.in_force, classes) + caveat
    }
}
