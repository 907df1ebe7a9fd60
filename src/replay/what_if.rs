//! The options of a what-if, and the recorded values that they replace.

use super::moment::Moment;
use crate::gate::{Config, Input};
use crate::model::{Answer, HandledBy, Ms, Reply, Settings};
use crate::read::Overrides;

/// What `humanHandoff` with a live view asks for, but only while the gate has no `timeoutMs` of its own.
const VIEW_TIMEOUT_MS: Ms = 600_000;

/// Whether the answer's `timeoutMs` is only a default, if the gate had none.
pub fn has_view_timeout(answer: &Answer) -> bool {
    answer.handled_by == Some(HandledBy::Human) && answer.timeout_ms == Some(VIEW_TIMEOUT_MS)
}

/// The options of one gate.
#[derive(Clone, PartialEq)]
pub struct Variant {
    pub settings: Settings,
    /// Its `taskTimeoutMs` replaces those that the recorded sources brought.
    pub overrides_sources: bool,
    /// Its `timeoutMs` replaces `VIEW_TIMEOUT_MS`.
    overrides_view: bool,
}

impl Variant {
    pub fn of(settings: Settings) -> Self {
        Self { settings, overrides_sources: false, overrides_view: false }
    }

    /// Takes out of a recorded reply what these options would have replaced.
    pub fn adapt(&self, mut moment: Moment) -> Moment {
        match &mut moment.input {
            Some(Input::Reply { reply: Reply::Session(session), .. }) if self.overrides_sources => {
                session.task_timeouts_ms.clear();
            }
            Some(Input::Reply { reply: Reply::Answer(answer), .. })
                if self.overrides_view && has_view_timeout(answer) =>
            {
                answer.timeout_ms = None;
            }
            _ => {}
        }
        moment
    }
}

/// A what-if with all its options, and with each alone.
pub struct WhatIf {
    pub all: Variant,
    pub options: Vec<(String, Variant)>,
}

impl WhatIf {
    pub fn new(recorded: &Config, overrides: &Overrides) -> Self {
        let sources_have_timeouts = recorded.session.task_timeouts_ms.iter().any(Option::is_some);
        let had_default_timeout = recorded.settings.timeout_ms == Settings::default().timeout_ms;
        let variant = |overrides: &Overrides| Variant {
            settings: overrides.over(recorded.settings.clone()),
            overrides_sources: sources_have_timeouts && overrides.task_timeout_ms.is_some(),
            overrides_view: had_default_timeout && overrides.timeout_ms.is_some(),
        };
        let given = each_alone(overrides).into_iter().filter(|(_, one)| *one != Overrides::default());
        Self { all: variant(overrides), options: given.map(|(name, one)| (name.into(), variant(&one))).collect() }
    }
}

/// A trace holds judged pages, so `minConfidence` is not among them.
fn each_alone(all: &Overrides) -> Vec<(&'static str, Overrides)> {
    let none = Overrides::default;
    vec![
        ("look", Overrides { look: all.look, ..none() }),
        ("policy", Overrides { policy: all.policy, ..none() }),
        ("taskTimeoutMs", Overrides { task_timeout_ms: all.task_timeout_ms, ..none() }),
        ("graceMs", Overrides { grace_ms: all.grace_ms, ..none() }),
        ("timeoutMs", Overrides { timeout_ms: all.timeout_ms, ..none() }),
        ("pollMs", Overrides { poll_ms: all.poll_ms, ..none() }),
        ("maxHoldMs", Overrides { max_hold_ms: all.max_hold_ms, ..none() }),
        ("probeTimeoutMs", Overrides { probe_timeout_ms: all.probe_timeout_ms, ..none() }),
        ("maxRetriesNewSession", Overrides { max_retries_new_session: all.max_retries_new_session, ..none() }),
        ("maxAnswers", Overrides { max_answers: all.max_answers, ..none() }),
        ("allowedHosts", Overrides { allowed_hosts: all.allowed_hosts.clone(), ..none() }),
        ("maxHandoffsPerHour", Overrides { max_handoffs_per_hour: all.max_handoffs_per_hour, ..none() }),
    ]
}
