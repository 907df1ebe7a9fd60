//! Says whether a solver is still worth waiting for.

use super::record::{Kind, Record};
use super::records::Records;
use crate::model::{HoldCause, Ms, Presence, Provider, Settings, TabKey};

/// How long a token gets to reach the page when no challenge result is expected.
pub const TOKEN_DELAY_MS: Ms = 2_000;
/// How many of the newest records are searched for what followed a task.
const FOLLOW_UP_WINDOW: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolverHold {
    pub cause: HoldCause,
    /// The earliest moment at which the answer may change with no event.
    pub until: Ms,
}

/// The ledger at one moment and for one tab, as a reason to wait.
pub struct Holds<'a> {
    records: &'a Records,
    tab: Option<TabKey>,
    now: Ms,
    settings: &'a Settings,
}

impl<'a> Holds<'a> {
    pub(super) fn new(records: &'a Records, tab: Option<TabKey>, now: Ms, settings: &'a Settings) -> Self {
        Self { records, tab, now, settings }
    }

    pub fn strongest(&self, page: &dyn Fn(&Provider) -> Presence) -> Option<SolverHold> {
        self.strongest_task(page).map(|(_, hold)| hold)
    }

    /// The number, as in traces, of the task that is waited for.
    pub fn awaited_task(&self) -> Option<u32> {
        self.records.number(self.strongest_task(&|_| Presence::Unresolved)?.0)
    }

    fn strongest_task(&self, page: &dyn Fn(&Provider) -> Presence) -> Option<(&'a Record, SolverHold)> {
        let holds = self.records.recent(self.tab).filter(|record| record.current && !record.released);
        let holds = holds.filter_map(|record| Some((record, self.hold_for(record, page)?)));
        // Within one cause the hold lasts until the last deadline; then a weaker cause may take over.
        holds.max_by_key(|(_, hold)| (std::cmp::Reverse(hold.cause), hold.until))
    }

    /// A task is running, or the next round is awaited.
    pub fn is_solving(&self) -> bool {
        self.strongest(&|_| Presence::Absent).is_some()
    }

    /// A task of a restored gate that has yet to find its tab doesn't count.
    pub fn is_running(&self) -> bool {
        let is_own = |record: &&Record| record.is_for(self.tab) && record.current && !record.released;
        self.records.recent(self.tab).filter(is_own).any(|record| self.hold_for(record, &|_| Presence::Token).is_some())
    }

    /// Whether a solver accounts for a captcha's going.
    pub fn has_succeeded_or_runs(&self) -> bool {
        self.records.recent(self.tab).any(|record| record.current && (record.ended.is_none() || record.succeeded()))
    }

    pub fn newest_provider(&self) -> Option<&'a Provider> {
        self.records.recent(self.tab).rfind(|record| record.current).map(|record| &record.provider)
    }

    /// Nothing has come since the last release but the ends of what it released.
    pub fn is_all_released(&self) -> bool {
        let is_released =
            |record: &Record| record.released || self.records.task_under(record.join).is_some_and(|task| task.released);
        self.records.recent(self.tab).all(is_released)
    }

    /// Whether solvers have given cause for an episode.
    pub fn is_active(&self) -> bool {
        self.records
            .recent(self.tab)
            .any(|record| record.current && (record.ended.is_some() || !self.records.is_concluded(record)))
    }

    fn hold_for(&self, record: &Record, page: &dyn Fn(&Provider) -> Presence) -> Option<SolverHold> {
        let (cause, wait) = match record.kind {
            Kind::Task if record.ended.is_none() => {
                (HoldCause::Solver, record.deadline(self.settings.task_timeout_ms) - record.latest().at)
            }
            Kind::Observed => return None,
            _ if record.untrusted => (HoldCause::Result, TOKEN_DELAY_MS.min(self.settings.grace_ms)),
            Kind::Task if record.is_round() => (HoldCause::NextRound, self.settings.grace_ms),
            _ if record.provider.id() == "turnstile" => (HoldCause::Result, TOKEN_DELAY_MS.min(self.settings.grace_ms)),
            Kind::Task => (HoldCause::Result, self.settings.grace_ms),
            Kind::Inferred => return None,
        };
        let until = record.latest().at + wait;
        if self.now >= until || (record.kind == Kind::Task && self.records.is_concluded(record)) {
            return None;
        }
        let waits = match (cause, record.kind) {
            (HoldCause::Solver, _) => return Some(SolverHold { cause, until }),
            (HoldCause::NextRound, _) => page(&record.provider) != Presence::Token,
            (_, Kind::Inferred) => record.succeeded() && page(&record.provider) == Presence::Unresolved,
            _ => match page(&record.provider) {
                Presence::Unresolved => true,
                // With no page to ask, a promised challenge result is the only check on a success.
                Presence::Blind => record.succeeded() && record.join.is_some(),
                Presence::Token | Presence::Absent => false,
            },
        };
        (waits && !self.has_follow_up(record)).then_some(SolverHold { cause, until })
    }

    /// Whether what a finished task waits for has come: another task, or a challenge result with no shared id.
    fn has_follow_up(&self, task: &Record) -> bool {
        self.records.recent(self.tab).rev().take(FOLLOW_UP_WINDOW).filter(|other| other.may_concern(task)).any(
            |other| match other.kind {
                Kind::Task => other.began() > task.latest().order,
                Kind::Observed => other.latest().order >= task.began(),
                Kind::Inferred => false,
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::samples::*;
    use crate::model::Event;
    use HoldCause::{NextRound, Solver};
    use Presence::{Absent, Blind, Token, Unresolved};
    use serde_json::json;

    fn hold(events: &[Event], now: Ms, page: Presence) -> Option<(HoldCause, Ms)> {
        let (records, settings) = (records(events.to_vec()), Settings::default());
        Holds::new(&records, tab("a"), now, &settings).strongest(&|_| page).map(|hold| (hold.cause, hold.until))
    }

    #[test]
    fn a_running_task_holds_whatever_the_page_shows_until_its_deadline() {
        let task = [start(1_000, json!({ "taskId": "t" }))];
        for page in [Absent, Blind, Token, Unresolved] {
            assert_eq!(hold(&task, 20_999, page), Some((Solver, 21_000)));
        }
        assert_eq!(hold(&task, 21_000, Unresolved), None);
    }

    #[test]
    fn another_tabs_task_holds_nothing() {
        assert_eq!(hold(&[start(0, json!({ "tab": "b" }))], 0, Unresolved), None);
        assert_eq!(hold(&[start(0, json!({ "tab": "a" }))], 0, Unresolved), Some((Solver, 20_000)));
    }

    #[test]
    fn a_round_waits_for_the_next_unless_a_token_or_the_challenges_result_has_come() {
        let round = result(0, "success", json!({ "taskId": "t", "taskKind": "image_challenge" }));
        let events = [round, challenge(5, "solved", json!({}))];
        assert_eq!(hold(&events[..1], 10, Absent), Some((NextRound, 8_000)));
        assert_eq!(hold(&events[..1], 10, Token), None);
        assert_eq!(hold(&events, 10, Absent), None);
    }

    #[test]
    fn a_token_gets_time_to_reach_a_page_that_lacks_it() {
        let token = |provider| [result(0, "success", json!({ "taskId": "t", "provider": provider }))];
        assert_eq!(hold(&token("hcaptcha"), 0, Unresolved), Some((HoldCause::Result, 8_000)));
        assert_eq!(hold(&token("turnstile"), 0, Unresolved), Some((HoldCause::Result, TOKEN_DELAY_MS)));
        assert_eq!([Absent, Blind, Token].map(|page| hold(&token("hcaptcha"), 0, page)), [None; 3]);
    }

    #[test]
    fn with_no_page_a_success_waits_for_a_promised_challenge_result() {
        let ending = |status| [result(0, status, json!({ "taskId": "t", "challengeId": "c" }))];
        assert_eq!(hold(&ending("success"), 0, Blind), Some((HoldCause::Result, 8_000)));
        assert_eq!(hold(&ending("failure"), 0, Blind), None);
    }

    #[test]
    fn the_strongest_cause_leads_and_lasts_until_its_last_deadline() {
        let round = result(19_000, "success", json!({ "provider": "geetest", "taskKind": "image_challenge" }));
        let events = [start(0, json!({ "taskId": "a" })), start(500, json!({ "taskId": "b" })), round];
        assert_eq!(hold(&events, 19_000, Absent), Some((Solver, 20_500)));
        assert_eq!(hold(&events, 20_500, Absent), Some((NextRound, 27_000)));
    }
}
