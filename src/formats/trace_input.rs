//! The data of a trace's `input` events, and the host's side of its `start`. A call's fields from `can_repeat` on came
//! with version 3.

use super::reading::Reading;
use super::words::{CallKind, DropCause, HandledBy, TabId};
use super::{Job, Ms, is_default};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    Event {
        event: Event,
        age_ms: Ms,
        source: Option<u32>,
    },
    Junk(DropCause),
    Call {
        call: u64,
        action: CallKind,
        max_hold_ms: Option<Ms>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tab: Option<TabId>,
        #[serde(default, skip_serializing_if = "is_default")]
        target: TargetKind,
        #[serde(default, skip_serializing_if = "is_default")]
        by_model: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        can_repeat: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_repeat: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_passive: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_impatient: bool,
    },
    Cancel(u64),
    Tick,
    Page {
        job: Option<Job>,
        view: Option<Reading>,
    },
    Changed,
    TabChanged(TabId),
    Health {
        source: u32,
        state: SourceState,
        detail: Option<String>,
    },
    Reply {
        job: Job,
        reply: Reply,
    },
    Step {
        id: Option<String>,
        index: Option<i64>,
    },
    Dismiss,
    Close,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: EventType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untrusted: Option<bool>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventType {
    SolveStarted,
    SolveProgress,
    SolveFinished,
    ChallengeFinished,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    #[default]
    None,
    Fill,
    Other,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Connecting,
    Live,
    Deaf,
    Ended,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    Answer(Answer),
    Sight(Sight),
    Session(Session),
    Error(String),
    Done,
    Look,
    Decline,
    Working,
    Refreshed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub action: HandlerAction,
    pub message: Option<String>,
    pub handled_by: Option<HandledBy>,
    pub timeout_ms: Option<Ms>,
    pub poll_ms: Option<Ms>,
    pub verifies: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HandlerAction {
    WaitUntilCleared,
    RetryNewSession,
    Abort,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    Showing,
    Gone,
    Unsure,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handlers {
    pub count: u32,
    pub then_abort: bool,
    pub can_reset: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub has_page: bool,
    pub sources: Vec<String>,
    #[serde(default)]
    pub task_timeouts_ms: Vec<Option<Ms>>,
    #[serde(default)]
    pub can_refresh: bool,
}
