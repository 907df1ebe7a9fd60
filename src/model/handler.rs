//! What handlers answer, and how their work ends.

use super::{HandledBy, Ms, Session};
use serde::{Deserialize, Serialize};

/// How a job other than a probe ended, or what a handler says while its job lasts.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Answer(Answer),
    Sight(Sight),
    Session(Session),
    Error(String),
    /// The person says that they are done.
    Done,
    /// The handler asks whether the page still shows its captcha.
    Look,
    Decline,
    /// The person is operating the tab.
    Working,
    /// The sources that poll have emitted their news.
    Refreshed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub action: HandlerAction,
    pub message: Option<String>,
    pub handled_by: Option<HandledBy>,
    pub timeout_ms: Option<Ms>,
    pub poll_ms: Option<Ms>,
    pub verifies: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum HandlerAction {
    #[default]
    WaitUntilCleared,
    RetryNewSession,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    Showing,
    Gone,
    Unsure,
}

/// What became of one attempt at a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum AttemptEnd {
    Sent,
    Unsent,
    Refused,
    /// It was refused, and there will be no other attempt.
    Rejected,
}
