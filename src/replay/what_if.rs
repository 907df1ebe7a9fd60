//! The options of a what-if, and the recorded values that they replace.

use super::moment::Moment;
use crate::data::{Data, Value};
use crate::gate::{Config, Input};
use crate::model::{HandledBy, Ms, Reply, Settings};
use crate::read::{self, OptionError};

/// What `humanHandoff` with a live view asks for, but only while the gate has no `timeoutMs` of its own.
const VIEW_TIMEOUT_MS: Ms = 600_000;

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
                if self.overrides_view && answer.handled_by == Some(HandledBy::Human) =>
            {
                answer.timeout_ms.take_if(|timeout_ms| *timeout_ms == VIEW_TIMEOUT_MS);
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
    pub fn new(recorded: &Config, overrides: &impl Data) -> Result<Self, OptionError> {
        let sources_have_timeouts = recorded.session.task_timeouts_ms.iter().any(Option::is_some);
        let had_default_timeout = recorded.settings.timeout_ms == Settings::default().timeout_ms;
        let mut all = Variant::of(read::settings(recorded.settings.clone(), overrides)?);
        let mut options = Vec::new();
        for (option, _) in overrides.entries().into_iter().filter(|(_, value)| value.value() != Value::Missing) {
            let Some(settings) = with_one(&recorded.settings, &option, &all.settings) else { continue };
            let overrides_sources = sources_have_timeouts && option == "taskTimeoutMs";
            let overrides_view = had_default_timeout && option == "timeoutMs";
            all.overrides_sources |= overrides_sources;
            all.overrides_view |= overrides_view;
            options.push((option, Variant { settings, overrides_sources, overrides_view }));
        }
        Ok(Self { all, options })
    }
}

/// `recorded`, with one option as it is in `changed`. A trace holds judged pages, so `minConfidence` gives nothing.
fn with_one(recorded: &Settings, option: &str, changed: &Settings) -> Option<Settings> {
    let mut settings = recorded.clone();
    match option {
        "look" => settings.look = changed.look,
        "policy" => settings.policy = changed.policy,
        "taskTimeoutMs" => settings.task_timeout_ms = changed.task_timeout_ms,
        "graceMs" => settings.grace_ms = changed.grace_ms,
        "timeoutMs" => settings.timeout_ms = changed.timeout_ms,
        "pollMs" => settings.poll_ms = changed.poll_ms,
        "maxHoldMs" => settings.max_hold_ms = changed.max_hold_ms,
        "probeTimeoutMs" => settings.probe_timeout_ms = changed.probe_timeout_ms,
        "maxRetriesNewSession" => settings.max_retries_new_session = changed.max_retries_new_session,
        "allowedHosts" => settings.allowed_hosts.clone_from(&changed.allowed_hosts),
        "maxHandoffsPerHour" => settings.max_handoffs_per_hour = changed.max_handoffs_per_hour,
        _ => return None,
    }
    Some(settings)
}
