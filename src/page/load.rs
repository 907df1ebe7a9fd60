//! How long a document that is loading, or that a script may yet draw, is waited for.

use super::reading::Reading;
use crate::detect::Readiness;
use crate::model::{Ms, Settings};

/// For a loading page that shows nothing yet. It is the drivers' own limit for a navigation.
const BLANK_LOAD_MS: Ms = 30_000;
/// For a site's page that has loaded and shows nothing.
const BLANK_DRAW_MS: Ms = 2_000;
/// A page that shows content and is still loading after this long has stalled.
const STALL_MS: Ms = 400;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Load {
    since: Option<Ms>,
    /// The document had loaded, and what is loading now is the next one.
    is_leaving: bool,
}

impl Load {
    pub fn update(&mut self, before: Option<&Reading>, reading: &Reading, taken_at: Ms) {
        if before.is_some_and(|before| before.readiness != reading.readiness) {
            *self = Self { since: None, is_leaving: reading.readiness == Readiness::Loading };
        }
        if reading.may_be_another_page(before) {
            self.since = None;
        }
        self.is_leaving &= !reading.is_another_document(before);
        let is_site = reading.address.as_ref().is_some_and(|address| address.starts_with("http"));
        let may_be_drawn = reading.readiness == Readiness::Blank && is_site && !reading.inert;
        if reading.readiness == Readiness::Loading || may_be_drawn {
            self.since.get_or_insert(taken_at);
        }
    }

    pub fn awaited_until(&self, reading: &Reading, settings: &Settings) -> Option<Ms> {
        let wait_ms = match reading.readiness {
            Readiness::Blank => BLANK_DRAW_MS.min(settings.timeout_ms / 2),
            _ if reading.blank => BLANK_LOAD_MS.min(settings.timeout_ms),
            _ => settings.grace_ms.min(settings.timeout_ms / 2),
        };
        self.since.map(|since| since + wait_ms)
    }

    /// A document that has yet to come never stalls.
    pub fn stalled_at(&self, reading: &Reading) -> Option<Ms> {
        let wait_ms = if reading.blank { BLANK_DRAW_MS } else { STALL_MS };
        self.since.filter(|_| !self.is_leaving).map(|since| since + wait_ms)
    }

    pub fn save(&self) -> (Option<Ms>, bool) {
        (self.since, self.is_leaving)
    }

    pub fn restore(since: Option<Ms>, is_leaving: bool) -> Self {
        Self { since, is_leaving }
    }
}
