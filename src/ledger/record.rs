//! One solver task, or one challenge result.

use crate::formats::ledger as stored;
use crate::model::{Event, EventType, MAX_SAFE_INTEGER, Ms, Provider, TabId, TabKey};
use crate::storing::stored_as;
use crate::text::{Label, hash};
use std::num::{NonZeroU32, NonZeroU64};

/// The hash of an id, so that a record's size doesn't depend on a vendor's ids.
pub type Key = NonZeroU64;

pub fn key(parts: &[&[u8]]) -> Key {
    let hash = hash(parts);
    Key::new((hash ^ (hash >> 53)) & MAX_SAFE_INTEGER as u64).unwrap_or(Key::MIN)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Task,
    Observed,
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// On the gate's clock: deadlines count from here.
    pub at: Ms,
    /// Microseconds on the source's clock: events are ordered by this.
    pub order: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: Kind,
    /// A task's id. For an event that cannot be told from its copy by an id, a hash of all that it says.
    pub key: Option<Key>,
    /// What it joins on: the challenge's id, or for an inferred result the task's.
    pub join: Option<Key>,
    /// What a task with no id is paired by.
    pub scope: Option<Key>,
    /// Without it, the record concerns every tab.
    pub tab: Option<TabKey>,
    /// It comes from a snapshot, and its tab may have another id in this process.
    pub is_astray: bool,
    /// How long the task may run, if not for the gate's `taskTimeoutMs`.
    pub timeout_ms: Option<NonZeroU32>,
    pub anonymous: bool,
    pub untrusted: bool,
    pub provider: Provider,
    pub task_kind: Option<Label>,
    pub started: Option<Stamp>,
    pub ended: Option<Stamp>,
    pub status: Option<Label>,
    pub duration_ms: Option<f64>,
    /// The page or the operator ended the wait for it.
    pub released: bool,
    /// It belongs to the episode that is open, or opens the next.
    pub current: bool,
    /// Calls from this id on have no need to hear of it; 0 while it is untold.
    pub told_before: u64,
}

impl Record {
    pub fn of(event: &Event, stamp: Stamp) -> Self {
        let untrusted = event.untrusted == Some(true);
        // Untrusted ids get keys of their own, so that a forged event cannot end a real task.
        let keyed = |space: u8, id: &Option<String>| Some(key(&[&[space, untrusted.into()], id.as_ref()?.as_bytes()]));
        let (task, challenge) = (keyed(b't', &event.task_id), keyed(b'c', &event.challenge_id));
        let (kind, join) = match event.kind {
            EventType::ChallengeFinished if event.inferred == Some(true) => (Kind::Inferred, task),
            EventType::ChallengeFinished => (Kind::Observed, challenge),
            _ => (Kind::Task, challenge),
        };
        let provider = event.provider.clone().unwrap_or(Provider::UNNAMED);
        let scope = keyed(b's', &event.scope);
        let fingerprint = || {
            let ids = [task, challenge, scope].map(|key| key.map_or(0, u64::from).to_le_bytes());
            let status = event.status.as_ref().map_or("", |status| status.as_str());
            let order = event.order()?.to_le_bytes();
            // Snapshots hold these hashes, so the numbers must never change.
            let kind = match event.kind {
                EventType::SolveStarted | EventType::SolveProgress => 0,
                EventType::SolveFinished => 1,
                EventType::ChallengeFinished => 2,
            };
            Some(key(&[&[kind], &order, ids.as_flattened(), provider.name().as_bytes(), status.as_bytes()]))
        };
        let starts = matches!(event.kind, EventType::SolveStarted | EventType::SolveProgress);
        Self {
            kind,
            key: if kind == Kind::Task { task.or_else(fingerprint) } else { fingerprint() },
            join,
            scope,
            tab: event.tab.as_ref().map(TabId::key),
            is_astray: false,
            timeout_ms: None,
            anonymous: kind == Kind::Task && task.is_none(),
            untrusted,
            provider,
            task_kind: event.task_kind.clone(),
            started: starts.then_some(stamp),
            ended: (!starts).then_some(stamp),
            status: if starts { None } else { event.status.clone() },
            duration_ms: if starts { None } else { event.duration_ms },
            released: false,
            current: true,
            told_before: 0,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.status.as_ref().is_some_and(|status| matches!(status.as_str(), "success" | "solved"))
    }

    pub fn is_round(&self) -> bool {
        self.kind == Kind::Task && self.task_kind.as_ref().is_some_and(|kind| kind.as_str() == "image_challenge")
    }

    /// When the work began, on the source's clock. If the start was lost, the duration tells.
    pub fn began(&self) -> i64 {
        let from_end = |ended: Stamp| ended.order.saturating_sub((self.duration_ms.unwrap_or(0.0) * 1000.0) as i64);
        self.started.map(|started| started.order).or(self.ended.map(from_end)).unwrap_or(0)
    }

    pub fn latest(&self) -> Stamp {
        self.ended.or(self.started).unwrap_or(Stamp { at: 0, order: 0 })
    }

    pub fn set_timeout(&mut self, timeout_ms: Ms) {
        self.timeout_ms = NonZeroU32::new(timeout_ms.clamp(1, u32::MAX.into()) as u32);
    }

    /// When a task that has no result is given up.
    pub fn deadline(&self, task_timeout_ms: Ms) -> Ms {
        self.latest().at + self.timeout_ms.map_or(task_timeout_ms, |timeout| timeout.get().into())
    }

    /// A tab that has no id may be any tab.
    pub fn is_for(&self, tab: Option<TabKey>) -> bool {
        self.tab.is_none() || tab.is_none() || self.tab == tab
    }

    /// `is_new` says that the snapshot had no tab with this id.
    pub fn may_be_for(&self, tab: Option<TabKey>, is_new: bool) -> bool {
        self.is_for(tab) || (is_new && self.is_astray && self.told_before == 0)
    }

    /// Whether both may be about the same captcha.
    pub fn may_concern(&self, other: &Self) -> bool {
        let challenge = |record: &Self| if record.kind == Kind::Inferred { None } else { record.join };
        match (challenge(self), challenge(other)) {
            _ if self.untrusted != other.untrusted || !self.is_for(other.tab) => false,
            (Some(one), Some(another)) => one == another,
            _ => self.provider.may_be(&other.provider),
        }
    }

    /// Takes what this task's other event knows.
    pub fn complete_from(&mut self, other: &Self) {
        self.join = self.join.or(other.join);
        self.tab = self.tab.or(other.tab);
        if !self.provider.is_named() && other.provider != Provider::UNNAMED {
            self.provider = other.provider.clone();
        }
        if self.task_kind.is_none() {
            self.task_kind.clone_from(&other.task_kind);
        }
    }
}

stored_as!(struct Record => stored::Record {
    kind, key, join, scope, tab, timeout_ms, anonymous, untrusted, provider, task_kind, started, ended, status,
    duration_ms, released, current, told_before
} without { is_astray });
stored_as!(enum Kind => stored::RecordKind { Task, Observed, Inferred });
stored_as!(struct Stamp => stored::Stamp { at, order });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::samples::*;
    use crate::storing::Storable;
    use serde_json::json;

    #[test]
    fn ids_of_tasks_challenges_and_forged_events_never_share_a_key() {
        let task = record(start(0, json!({ "taskId": "a", "challengeId": "a" })));
        assert_ne!(task.key, task.join);
        assert_eq!(task.key, record(result(5, "success", json!({ "taskId": "a" }))).key);
        assert_ne!(task.key, record(start(0, json!({ "taskId": "a", "untrusted": true }))).key);
    }

    #[test]
    fn an_observed_result_joins_on_the_challenge_and_an_inferred_one_on_the_task() {
        let task = record(start(0, json!({ "taskId": "t", "challengeId": "c" })));
        let join = |inferred| {
            record(challenge(5, "solved", json!({ "taskId": "t", "challengeId": "c", "inferred": inferred }))).join
        };
        assert_eq!((join(false), join(true)), (task.join, task.key));
    }

    #[test]
    fn an_event_with_no_id_is_known_by_what_it_says_and_when() {
        let key = |at, status| record(result(at, status, json!({}))).key.unwrap();
        assert_eq!(key(1, "success"), key(1, "success"));
        assert_ne!(key(1, "success"), key(2, "success"));
        assert_ne!(key(1, "success"), key(1, "failure"));
        assert_eq!(record(result(1, "success", json!({ "timeMs": null }))).key, None);
    }

    #[test]
    fn the_duration_stands_in_for_a_lost_start() {
        assert_eq!(record(result(5_000, "success", json!({ "durationMs": 1_500 }))).began(), 3_500_000);
        assert_eq!(record(result(5_000, "success", json!({}))).began(), 5_000_000);
    }

    #[test]
    fn records_may_concern_one_captcha_unless_something_tells_them_apart() {
        let task = record(start(0, json!({ "challengeId": "c", "tab": "a" })));
        for (fields, expected) in [
            (json!({}), true),
            (json!({ "provider": "other" }), true),
            (json!({ "challengeId": "c", "provider": "turnstile" }), true),
            (json!({ "provider": "turnstile" }), false),
            (json!({ "challengeId": "d" }), false),
            (json!({ "tab": "b" }), false),
            (json!({ "untrusted": true }), false),
        ] {
            assert_eq!(task.may_concern(&record(start(0, fields.clone()))), expected, "{fields}");
        }
    }

    #[test]
    fn all_of_it_survives_being_stored() {
        let fields = json!({ "taskId": "t", "challengeId": "c", "scope": "s", "taskKind": "token",
            "durationMs": 2.5, "tab": "a", "untrusted": true });
        let mut task = record(result(9, "failure", fields));
        task.started = Some(Stamp { at: 1, order: 2 });
        task.told_before = 4;
        task.released = true;
        task.set_timeout(70);
        assert_eq!(Record::restore(task.save()), task);
    }
}
