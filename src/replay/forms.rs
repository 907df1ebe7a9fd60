//! Follows the attempts to send forms that have a captcha.

use super::RECENT;
use super::lanes::FormLane;
use crate::formats::trace::{FormEntry, PageEntry};
use crate::model::{Ms, TabId};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Forms {
    /// Each with its action's number.
    attempts: Vec<(u64, FormLane)>,
    /// The captchas that pages have shown lately. An entry about a form doesn't name its own.
    providers: VecDeque<(Option<TabId>, String)>,
}

impl Forms {
    pub fn note_page(&mut self, page: &PageEntry) {
        self.providers.extend(page.provider.clone().map(|provider| (page.tab.clone(), provider)));
        if self.providers.len() > RECENT {
            self.providers.pop_front();
        }
    }

    /// `provider` is that of the entry's episode. A second entry about one attempt corrects the first.
    pub fn add(&mut self, entry: FormEntry, provider: Option<String>, now: Ms) {
        let FormEntry { action, attempt, outcome, tab, host, .. } = entry;
        let mut recent = self.attempts.iter_mut().rev().take(RECENT);
        if let Some((_, lane)) = recent.find(|(earlier, lane)| *earlier == action && lane.attempt == attempt) {
            lane.outcome = outcome;
            return;
        }
        let shown = || self.providers.iter().rfind(|(on, _)| *on == tab).map(|(_, provider)| provider.clone());
        let provider = provider.or_else(shown);
        self.attempts.push((action, FormLane { at: now, attempt, outcome, tab, host, provider }));
    }

    /// Takes all but the newest `kept`.
    pub fn take(&mut self, kept: usize) -> Vec<FormLane> {
        self.attempts.drain(..self.attempts.len().saturating_sub(kept)).map(|(_, lane)| lane).collect()
    }
}
