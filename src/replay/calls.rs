//! Sets the calls of a replayed gate against the same calls in the recording.

use super::SLACK_MS;
use super::lanes::{Doubt, OptionEffect, RecordedVerdict};
use crate::model::{CallKind, Ms, ReasonCode, Verdict};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Calls {
    /// The calls that the replayed gate holds, and what is in doubt about each.
    waiting: BTreeMap<u64, Option<Doubt>>,
    waiting_in_recording: BTreeSet<u64>,
    /// Still held, though the recording gave its last word on them.
    overdue: BTreeSet<u64>,
    /// Still held, though the recording answered "still waiting", and when it did.
    retried: BTreeMap<u64, Ms>,
    /// The verdict of whichever gate answered first, until the other has.
    first_verdicts: BTreeMap<u64, (Ms, RecordedVerdict)>,
    /// The recorded agent was last told "still waiting".
    is_retrying: bool,
    recorded_wait_since: Ms,
    first_change_at: Option<Ms>,
    /// Every kind of doubt that a call has had.
    doubts: BTreeSet<Doubt>,
}

impl Calls {
    /// `recorded_at` is on the recording's clock.
    pub fn begin(&mut self, call: u64, recorded_at: Ms) {
        if self.waiting_in_recording.is_empty() && !self.is_retrying {
            self.recorded_wait_since = recorded_at;
        }
        let has_given_up = self.doubts.contains(&Doubt::PageNeeded);
        let is_after_change = self.first_change_at.is_some() || has_given_up || !self.retried.is_empty();
        self.waiting.insert(call, is_after_change.then_some(Doubt::AfterChange));
        self.waiting_in_recording.insert(call);
    }

    /// The replayed gate has answered.
    pub fn end(&mut self, call: u64, verdict: &Verdict, now: Ms) -> Option<Doubt> {
        if self.retried.get(&call).is_some_and(|since| now - since > SLACK_MS) {
            self.doubt(call, Doubt::BetweenCalls);
        }
        self.compare(call, verdict, now);
        self.forget(call)
    }

    pub fn end_in_recording(&mut self, call: u64, kind: CallKind, verdict: &Verdict, now: Ms) {
        self.waiting_in_recording.remove(&call);
        let is_still_waiting = verdict.reason_code == Some(ReasonCode::StillWaiting);
        if kind != CallKind::Observe {
            self.is_retrying = is_still_waiting;
        }
        self.compare(call, verdict, now);
        if !self.waiting.contains_key(&call) {
            return;
        }
        if is_still_waiting {
            self.retried.insert(call, now);
        } else {
            self.overdue.insert(call);
        }
    }

    /// A call that was answered here, and cancelled only later in the recording, has changed.
    pub fn cancel_in_recording(&mut self, call: u64, now: Ms) {
        if self.waiting_in_recording.remove(&call)
            && let Some((answered_at, _)) = self.first_verdicts.remove(&call)
            && now - answered_at > SLACK_MS
        {
            self.first_change_at.get_or_insert(answered_at);
        }
    }

    pub fn cancel(&mut self, call: u64) -> Option<Doubt> {
        if self.waiting.contains_key(&call) {
            self.first_verdicts.remove(&call);
        }
        self.forget(call)
    }

    fn forget(&mut self, call: u64) -> Option<Doubt> {
        self.overdue.remove(&call);
        self.retried.remove(&call);
        self.waiting.remove(&call).flatten()
    }

    fn compare(&mut self, call: u64, verdict: &Verdict, now: Ms) {
        let verdict = RecordedVerdict::from(verdict);
        match self.first_verdicts.remove(&call) {
            Some((at, first)) if !first.matches(&verdict, SLACK_MS) => _ = self.first_change_at.get_or_insert(at),
            None if self.waiting.contains_key(&call) => _ = self.first_verdicts.insert(call, (now, verdict)),
            _ => {}
        }
    }

    pub fn doubt(&mut self, call: u64, doubt: Doubt) {
        if let Some(present) = self.waiting.get_mut(&call) {
            *present = Some(doubt).max(*present);
            self.doubts.insert(doubt);
        }
    }

    pub fn doubt_all(&mut self, doubt: Doubt) {
        for call in self.waiting() {
            self.doubt(call, doubt);
        }
    }

    /// The recorded agent has stopped trying again, so what follows in the recording is no longer that wait.
    pub fn stop_retrying(&mut self) {
        self.is_retrying = false;
        self.overdue.extend(self.retried.keys());
    }

    pub fn waiting(&self) -> Vec<u64> {
        self.waiting.keys().copied().collect()
    }

    pub fn is_any_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn is_held_past_recording(&self) -> bool {
        !self.overdue.is_empty() || !self.retried.is_empty()
    }

    pub fn overdue(&self) -> &BTreeSet<u64> {
        &self.overdue
    }

    /// When the recorded agent's latest unbroken wait began. It may have changed the page before that.
    pub fn recorded_wait_since(&self) -> Ms {
        self.recorded_wait_since
    }

    pub fn first_change_at(&self) -> Option<Ms> {
        self.first_change_at
    }

    pub fn effect(&self) -> OptionEffect {
        let asks_otherwise =
            self.doubts.contains(&Doubt::OtherHandoff) || self.doubts.contains(&Doubt::ReplyNotRecorded);
        if self.first_change_at.is_some() || asks_otherwise {
            OptionEffect::Changes
        } else if !self.doubts.is_empty() {
            OptionEffect::Unknown
        } else {
            OptionEffect::None
        }
    }
}
