//! What a solver reports.

use super::{Ms, Provider, TabId, whole};
use crate::text::Label;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum EventType {
    SolveStarted,
    /// The solver is still at work on a task. That renews its deadline, up to `timeoutMs`.
    SolveProgress,
    SolveFinished,
    ChallengeFinished,
}

/// What a solver reports, in no vendor's terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields, rename = "NeutralEvent"))]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: EventType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge_id: Option<String>,
    /// The captcha product, never the solver.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub provider: Option<Provider>,
    /// `token`, `image_challenge` or `press_and_hold`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub task_kind: Option<Label>,
    /// `success` (a task) or `solved` (a challenge), `failure`, `timeout` or `abandoned`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub status: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    /// The challenge's result was concluded from a task's, and not seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<bool>,
    /// Unix time by the source's clock. It orders events and reveals copies; it sets no deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<f64>,
    /// Pairs starts and ends that have no `taskId`: a scope, such as a tab, has one open solve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The page adapter's id of the tab. Without it, the event holds calls on every tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    /// A page could have forged this event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untrusted: Option<bool>,
}

impl Event {
    /// Microseconds by the source's clock.
    pub(crate) fn order(&self) -> Option<Ms> {
        whole((self.time_ms? * 1000.0).round())
    }
}
