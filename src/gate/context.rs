//! What the gate lends to a tab and its tracker for one input. The rules never see it: they read a `Situation`.

use super::io::Config;
use super::loops::Loops;
use super::outbox::Outbox;
use super::quota::Quota;
use super::sources::Sources;
use crate::ledger::{Holds, Ledger, Outcomes};
use crate::model::{Ms, Settings, Stop, TabId, TabKey};

pub struct Context<'a> {
    pub now: Ms,
    pub config: &'a Config,
    pub tab: Option<TabId>,
    /// Another tab on which a captcha is being waited for.
    pub other_waiting_tab: Option<TabKey>,
    /// A handler is at work on another tab that may be this one.
    pub may_share_handler: bool,
    pub sources: &'a mut Sources,
    pub ledger: &'a mut Ledger,
    pub quota: &'a mut Quota,
    pub loops: &'a mut Loops,
    /// A stop that the next call must hear, whatever the page then shows: an abort, or a new session.
    pub pending_stop: &'a mut Option<Stop>,
    pub outbox: &'a mut Outbox,
}

impl<'a> Context<'a> {
    pub fn settings(&self) -> &'a Settings {
        &self.config.settings
    }

    pub fn tab_key(&self) -> Option<TabKey> {
        self.tab.as_ref().map(TabId::key)
    }

    pub fn holds(&self) -> Holds<'_> {
        self.ledger.holds(self.tab_key(), self.now, self.settings())
    }

    pub fn outcomes(&self) -> Outcomes<'_> {
        self.ledger.outcomes(self.tab_key(), self.now, self.settings())
    }

    /// For the trace alone.
    pub fn awaited_task(&self) -> Option<u32> {
        if self.outbox.is_tracing() { self.holds().awaited_task() } else { None }
    }
}
