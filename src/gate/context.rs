//! What the gate lends to a tab for one input.

use super::io::Config;
use super::outbox::Outbox;
use super::quota::Quota;
use super::sources::Sources;
use crate::ledger::{Holds, Ledger, Outcomes};
use crate::model::{Ms, Settings, Stop};

pub struct Context<'a> {
    pub now: Ms,
    pub config: &'a Config,
    pub sources: &'a Sources,
    pub ledger: &'a mut Ledger,
    pub quota: &'a mut Quota,
    /// A stop that the next call must hear, whatever the page then shows: an abort, or a new session.
    pub pending_stop: &'a mut Option<Stop>,
    pub outbox: &'a mut Outbox,
}

impl<'a> Context<'a> {
    pub fn settings(&self) -> &'a Settings {
        &self.config.settings
    }

    pub fn holds(&self) -> Holds<'_> {
        self.ledger.holds(self.now, self.settings())
    }

    pub fn outcomes(&self) -> Outcomes<'_> {
        self.ledger.outcomes(self.now, self.settings())
    }
}
