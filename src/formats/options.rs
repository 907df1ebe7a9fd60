//! The user's options, as a trace's `start` records them.

use super::Ms;
use super::detection::DetectionKind;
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

/// A user's own entry for the rule table. Any one marker is enough. Except in selectors, markers are substrings in
/// any letter case, and `*` skips any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct CustomRule {
    /// An id of lower-case letters, digits, `-` and `_`. A built-in id extends that provider.
    pub provider: String,
    /// What messages call it.
    pub name: Option<String>,
    /// What a match means. The default is `widget`.
    pub kind: Option<DetectionKind>,
    /// Selectors of one element each: a tag, `#id`, `.class` and `[attribute]` tests, with no combinator.
    pub selectors: Option<Vec<String>>,
    /// Parts of a frame's address.
    pub frames: Option<Vec<String>>,
    /// Parts of a script's address, a form's action or a refresh target.
    pub resources: Option<Vec<String>>,
    /// Phrases in the title or text of a short page.
    pub text: Option<Vec<String>>,
    /// Starts of `name: value` response headers.
    pub headers: Option<Vec<String>>,
    /// A selector for the field that gets the widget's token.
    pub token_field: Option<String>,
    pub token_lifetime_ms: Option<u32>,
}
