//! Whether the captcha of an episode has gone, and on what evidence.

use super::episode::{Episode, Subject};
use super::handoff::Handoff;
use super::situation::Situation;
use crate::ledger::Claim;
use crate::model::{Basis, Presence, ReasonCode};
use crate::page::{Evidence, PageStatus, Unread};

impl Situation<'_> {
    /// The page still shows the captcha, or can't show that it has gone, and is not about to.
    pub fn is_surely_not_cleared(&self) -> bool {
        self.status.changing_until().is_none() && self.clearance().is_err()
    }

    /// A captcha that was scrolled out of view, or whose page has been unreadable for too long, stops blocking. Its
    /// episode stays open, so that the block is back when the captcha is.
    pub fn may_come_back(&self, basis: Basis) -> bool {
        if basis == Basis::Dismissed || self.seen_at().is_none() {
            return false;
        }
        if !self.status.is_unknown() {
            return self.is_scrolled_away();
        }
        // The solver's word ends an episode, and a handler's attempt with it, but only the page lifts a block.
        let is_blocked = !self.is_handed_off() && self.episode.is_some_and(Episode::has_blocked);
        basis == Basis::Unverified && (is_blocked || !self.was_observed_to_clear())
    }

    /// Whether the agent may act as far as the page goes, or why not.
    pub fn clearance(&self) -> Result<Basis, ReasonCode> {
        let Self { now, status, page, .. } = *self;
        let is_changing = status.changing_until().is_some();
        if status.is_in_the_way() || is_changing || (self.is_handed_off() && self.is_scrolled_away()) {
            return Err(ReasonCode::NotCleared);
        }
        if let Some(gone) = self.handoff().and_then(|handoff| handoff.verified_gone(now, self.settings())) {
            return if gone { Ok(Basis::Sight) } else { Err(ReasonCode::NotCleared) };
        }
        match self.clearance_by_evidence() {
            Err(_)
                if self.handoff().is_some_and(Handoff::has_said_done)
                    && *status != PageStatus::Unknown(Unread::ErrorPage) =>
            {
                Ok(Basis::Word)
            }
            Ok(Basis::Page) => Ok(match page.evidence() {
                Evidence::Typed => Basis::Typed,
                Evidence::Word => Basis::Word,
                Evidence::NoWidget | Evidence::Token => Basis::Page,
            }),
            clearance => clearance,
        }
    }

    /// For a page with no captcha in the way: what the probe and the solver can say.
    fn clearance_by_evidence(&self) -> Result<Basis, ReasonCode> {
        let Self { now, status, .. } = *self;
        if let Some(episode) = self.episode.filter(|episode| episode.subject() == Subject::Unseen) {
            let has_gone = status.is_known() && episode.has_moved(self.page);
            return if has_gone { Ok(Basis::Unverified) } else { Err(ReasonCode::NotCleared) };
        }
        if status.is_unknown() {
            return if self.unknown_page_blocks() { Err(ReasonCode::PageUnknown) } else { Ok(Basis::Unverified) };
        }
        let Some(lead) = self.outcomes.lead(&|provider| self.presence(status, provider) == Presence::Blind) else {
            let is_unchecked = matches!(status, PageStatus::Unchecked | PageStatus::PartlyRead);
            return Ok(if is_unchecked { Basis::Unverified } else { Basis::Page });
        };
        let handoff_ended_at = self.handoff().and_then(Handoff::ending).map(|(_, at)| at);
        let block_from = handoff_ended_at.map_or(lead.final_at, |at| at.max(lead.final_at));
        // A call that waited through the failure is blocked even if the grace is 0.
        let is_recent = self.calls.oldest_since().unwrap_or(now) < block_from + self.settings().grace_ms;
        if !lead.success && (self.is_handed_off() || is_recent) {
            Err(ReasonCode::NotCleared)
        } else {
            Ok(Basis::Unverified)
        }
    }

    /// By the solver, with no word from the page against it since.
    fn was_observed_to_clear(&self) -> bool {
        self.lead().is_some_and(|lead| lead.claim == Claim::Observed && lead.success && self.seen_at() < Some(lead.at))
    }

    fn unknown_page_blocks(&self) -> bool {
        if self.was_observed_to_clear() {
            return false;
        }
        let lost_at = self.seen_at().and(self.episode.and_then(Episode::unknown_since));
        let since = self.lead().map(|lead| lead.at).max(lost_at);
        self.is_handed_off() || since.is_some_and(|since| self.now < since + self.settings().timeout_ms)
    }
}
