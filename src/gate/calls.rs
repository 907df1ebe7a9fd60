//! The calls that wait on one tab, and what a ruling means for each.

use super::io::Effect;
use super::outbox::Outbox;
use super::timer::earlier;
use crate::formats::trace::Entry;
use crate::model::{Action, Decision, HoldCause, Ms, ReasonCode, Ruling, Stop, Verdict};

/// How long an `observe` call waits for a probe before it passes without one.
const OBSERVE_WAIT_MS: Ms = 100;

#[derive(Clone, Debug)]
pub struct Call {
    pub id: u64,
    pub action: Action,
    pub since: Ms,
    max_hold_ms: Option<Ms>,
    held_for: Option<HoldCause>,
}

/// A call that is to be answered now. With no stop, it is allowed.
pub struct Due {
    pub call: Call,
    pub stop: Option<Stop>,
}

enum Fate {
    Allow,
    Stop(Stop),
    Wait(HoldCause),
}

impl Call {
    pub fn new(id: u64, action: Action, now: Ms, max_hold_ms: Option<Ms>) -> Self {
        Self { id, action, since: now, max_hold_ms, held_for: None }
    }

    pub fn held_for(&self) -> Option<HoldCause> {
        self.held_for
    }

    /// `maxHoldMs` cuts a hold short, and never a first probe: a slow page would otherwise block every call.
    fn limit(&self) -> Option<Ms> {
        match self.action {
            Action::Observe => Some(self.since + OBSERVE_WAIT_MS),
            _ => self.held_for.and(self.max_hold_ms).map(|hold| self.since + hold),
        }
    }

    /// Leaving a page waits only for somebody who is working on it.
    pub fn waits_for(&self, cause: HoldCause) -> bool {
        match self.action {
            Action::Act => true,
            Action::Navigate => cause.is_work(),
            Action::Observe => false,
        }
    }

    fn fate(&self, ruling: Ruling, is_overdue: bool, must_abort: bool) -> Fate {
        match ruling {
            Ruling::Stop(stop) if self.action == Action::Act => Fate::Stop(stop),
            Ruling::Stop(stop) if self.action == Action::Navigate && must_abort => Fate::Stop(stop),
            Ruling::Hold { cause, .. } if self.waits_for(cause) && !is_overdue => Fate::Wait(cause),
            Ruling::Hold { .. } if self.action == Action::Act => Fate::Stop(Stop::block(ReasonCode::WaitTimeout)),
            _ => Fate::Allow,
        }
    }

    pub fn hold(&mut self, cause: HoldCause, now: Ms, outbox: &mut Outbox) {
        outbox.stats_mut().holds += u64::from(self.held_for.is_none());
        if self.held_for != Some(cause) {
            outbox.trace(now, || Entry::Hold { call: self.id, cause });
        }
        self.held_for = Some(cause);
    }

    fn count_held_time(&self, now: Ms, outbox: &mut Outbox) {
        if self.held_for.is_some() {
            outbox.stats_mut().held_ms += (now - self.since).unsigned_abs();
        }
    }

    pub fn answer(&self, mut verdict: Verdict, now: Ms, outbox: &mut Outbox) {
        verdict.held_ms = now - self.since;
        self.count_held_time(now, outbox);
        outbox.trace(now, || Entry::Verdict { call: self.id, action: self.action, verdict: verdict.clone() });
        outbox.push(Effect::Verdict { call: self.id, verdict: Box::new(verdict) });
    }

    /// The call ends before its page is ruled on.
    pub fn leave_early(self) -> Due {
        let stop = (self.action != Action::Observe).then_some(Stop::block(ReasonCode::StillWaiting));
        Due { call: self, stop }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// Oldest first.
    waiting: Vec<Call>,
    /// No call reaches its limit before this. It is kept, since thousands may wait.
    next_limit: Option<Ms>,
}

impl Calls {
    pub fn iter(&self) -> impl Iterator<Item = &Call> {
        self.waiting.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn oldest_since(&self) -> Option<Ms> {
        self.waiting.first().map(|call| call.since)
    }

    pub fn acting_since(&self) -> Option<Ms> {
        self.waiting.iter().find(|call| call.action == Action::Act).map(|call| call.since)
    }

    pub fn next_limit(&self) -> Option<Ms> {
        self.next_limit
    }

    pub fn add(&mut self, call: Call) {
        self.next_limit = earlier(self.next_limit, call.limit());
        self.waiting.push(call);
    }

    pub fn cancel(&mut self, id: u64, now: Ms, outbox: &mut Outbox) {
        if let Some(index) = self.waiting.iter().position(|call| call.id == id) {
            self.waiting.remove(index).count_held_time(now, outbox);
        }
    }

    pub fn take_all(&mut self) -> Vec<Call> {
        std::mem::take(self).waiting
    }

    pub fn postpone_limit(&mut self, to: Ms) {
        self.next_limit = Some(to);
    }

    pub fn take_past_limit(&mut self, now: Ms) -> Vec<Due> {
        let is_past = |call: &mut Call| call.limit().is_some_and(|at| at <= now);
        let due = self.waiting.extract_if(.., is_past).map(Call::leave_early).collect();
        self.next_limit = self.waiting.iter().filter_map(Call::limit).min();
        due
    }

    /// Holds the calls that the ruling holds, and gives the others. No call waits longer than `timeout_ms`.
    pub fn apply(
        &mut self,
        ruling: Ruling,
        timeout_ms: Ms,
        pending_stop: Option<Stop>,
        now: Ms,
        outbox: &mut Outbox,
    ) -> Vec<Due> {
        let must_abort = pending_stop.is_some_and(|stop| stop.decision == Decision::Abort);
        let mut due = Vec::new();
        for mut call in self.take_all() {
            match call.fate(ruling, now >= call.since + timeout_ms, must_abort) {
                Fate::Allow => due.push(Due { call, stop: None }),
                Fate::Stop(stop) => due.push(Due { call, stop: Some(stop) }),
                Fate::Wait(cause) => {
                    call.hold(cause, now, outbox);
                    if call.limit().is_some_and(|at| at <= now) {
                        due.push(call.leave_early());
                    } else {
                        self.add(call);
                    }
                }
            }
        }
        due
    }
}
