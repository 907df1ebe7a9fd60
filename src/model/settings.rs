//! The options that the core decides by.

use super::Ms;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "kebab-case")]
pub enum Look {
    Always,
    OnSignal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    Wait,
    Abort,
    Callback,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// `always` (the default) reads the page before every action; `on-signal` only when there is cause.
    pub look: Look,
    /// Default `wait`.
    pub policy: Policy,
    /// How long a started task holds with no result. Default 20,000.
    pub task_timeout_ms: Ms,
    /// How long after a task's result a challenge result, or a next round, is awaited. Default 8,000.
    pub grace_ms: Ms,
    /// The longest wait for clearance. Default 120,000.
    pub timeout_ms: Ms,
    /// How often the page is read during a wait. Default 1,000.
    pub poll_ms: Ms,
    /// Ends one call early with "still waiting" while the episode goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_hold_ms: Option<Ms>,
    /// The deadline of one probe. Default 5,000.
    pub probe_timeout_ms: Ms,
    /// The detection threshold, from 0 to 1. Default 0.7.
    pub min_confidence: f64,
    /// How often in a row a handler may ask for a new session. Default 1.
    pub max_retries_new_session: i64,
    /// How many attempts one form's captcha gets before the action is blocked. Default 3.
    pub max_answers: i64,
    /// Handlers run only on these hosts: `example.com`, or `*.example.com` for those under it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_hosts: Option<Vec<String>>,
    /// At most this many episodes in any hour go to a handler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_handoffs_per_hour: Option<i64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            look: Look::Always,
            policy: Policy::Wait,
            task_timeout_ms: 20_000,
            grace_ms: 8_000,
            timeout_ms: 120_000,
            poll_ms: 1_000,
            max_hold_ms: None,
            probe_timeout_ms: 5_000,
            min_confidence: 0.7,
            max_retries_new_session: 1,
            max_answers: 3,
            allowed_hosts: None,
            max_handoffs_per_hour: None,
        }
    }
}

/// Which of the host's functions exist. The core asks for them by effects and never holds them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handlers {
    /// How many handlers the chain has.
    pub count: u32,
    /// The chain ends in `"abort"`.
    pub then_abort: bool,
    pub can_reset: bool,
}

/// The page and the sources of one browser session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub has_page: bool,
    pub sources: Vec<String>,
    /// For each source, how long its vendor's tasks may take. Empty if the user has set `taskTimeoutMs`.
    #[serde(default)]
    pub task_timeouts_ms: Vec<Option<Ms>>,
    /// A source polls, and can be asked for its news.
    #[serde(default)]
    pub can_refresh: bool,
}
