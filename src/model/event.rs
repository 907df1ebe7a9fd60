//! What a solver reports.

use super::{Ms, Provider, TabId, whole};
use crate::text::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[cfg_attr(test, ts(rename_all = "snake_case"))]
pub enum EventType {
    SolveStarted,
    /// The solver is still at work on a task. That renews its deadline, up to `timeoutMs`.
    SolveProgress,
    SolveFinished,
    ChallengeFinished,
}

/// What a solver reports, in no vendor's terms.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields, rename = "NeutralEvent"))]
#[cfg_attr(test, ts(rename_all = "camelCase"))]
pub struct Event {
    #[cfg_attr(test, ts(rename = "type"))]
    pub kind: EventType,
    pub task_id: Option<String>,
    pub challenge_id: Option<String>,
    /// The captcha product, never the solver.
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub provider: Option<Provider>,
    /// `token`, `image_challenge` or `press_and_hold`.
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub task_kind: Option<Label>,
    /// `success` (a task) or `solved` (a challenge), `failure`, `timeout` or `abandoned`.
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub status: Option<Label>,
    pub duration_ms: Option<f64>,
    /// The challenge's result was concluded from a task's, and not seen.
    pub inferred: Option<bool>,
    /// Unix time by the source's clock. It orders events and reveals copies; it sets no deadline.
    pub time_ms: Option<f64>,
    /// Pairs starts and ends that have no `taskId`: a scope, such as a tab, has one open solve.
    pub scope: Option<String>,
    /// The page adapter's id of the tab. Without it, the event holds calls on every tab.
    pub tab: Option<TabId>,
    /// A page could have forged this event.
    pub untrusted: Option<bool>,
}

impl Event {
    /// Microseconds by the source's clock.
    pub(crate) fn order(&self) -> Option<Ms> {
        whole((self.time_ms? * 1000.0).round())
    }
}
