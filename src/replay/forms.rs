//! Follows the attempts to send forms that have a captcha.

use super::RECENT;
use super::lanes::FormLane;
use crate::formats::trace::FormEntry;
use crate::model::Ms;

#[derive(Default)]
pub struct Forms {
    /// Each with its action's number.
    attempts: Vec<(u64, FormLane)>,
}

impl Forms {
    /// A second entry about one attempt corrects the first.
    pub fn add(&mut self, entry: FormEntry, now: Ms) {
        let FormEntry { action, attempt, outcome, tab, host, provider, .. } = entry;
        let mut recent = self.attempts.iter_mut().rev().take(RECENT);
        if let Some((_, lane)) = recent.find(|(earlier, lane)| *earlier == action && lane.attempt == attempt) {
            lane.outcome = outcome;
            return;
        }
        self.attempts.push((action, FormLane { at: now, attempt, outcome, tab, host, provider }));
    }

    /// Takes all but the newest `kept`.
    pub fn take(&mut self, kept: usize) -> Vec<FormLane> {
        self.attempts.drain(..self.attempts.len().saturating_sub(kept)).map(|(_, lane)| lane).collect()
    }
}
