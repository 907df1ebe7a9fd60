//! What goes into the state machine and what comes out.

use crate::detect::{CustomRule, Detection, Rules};
use crate::formats::trace::TraceEvent;
use crate::formats::trace_input as stored;
use crate::model::{
    Action, DropCause, EpisodeEnd, Event, Handlers, Job, Ms, Reply, Session, Settings, SourceState, Verdict,
};
use crate::page::Reading;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub settings: Settings,
    pub handlers: Handlers,
    pub session: Session,
    pub rules: Rules,
    /// What was added to the rules, for the trace.
    pub custom_rules: Vec<CustomRule>,
    pub run_id: Option<String>,
    pub tracing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Event {
        event: Event,
        age_ms: Ms,
        source: Option<u32>,
    },
    Junk(DropCause),
    Call {
        call: u64,
        action: Action,
        max_hold_ms: Option<Ms>,
    },
    Cancel(u64),
    /// Time has passed. A needless one is harmless.
    Tick,
    /// A reading of the page: the answer to a probe, or pushed if there is no job. No reading means that it failed.
    Page {
        job: Option<Job>,
        reading: Option<Reading>,
        /// It may quote the page, so it stays out of the trace.
        error: Option<String>,
    },
    /// The page may have changed.
    Changed,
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

/// The part of a handler's context that the core knows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct HandoffFacts {
    pub episode_id: String,
    pub run_id: String,
    pub step_index: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub captcha: Detection,
    pub time_left_ms: Ms,
}

#[derive(Clone, Debug)]
pub enum Effect {
    Verdict {
        call: u64,
        verdict: Box<Verdict>,
    },
    Start {
        job: Job,
        work: Work,
    },
    /// The job is no longer wanted. A handler's lasts past its answer, until this.
    Stop {
        job: Job,
        why: Option<EpisodeEnd>,
    },
    /// Follow the session that `resetSession` gave.
    Reconnect,
    Trace(Box<TraceEvent>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Probe,
    Watch,
    Ask { handler: u32, facts: Box<HandoffFacts> },
    Verify { attempt: Job },
    Reset,
}

#[derive(Debug, Default)]
pub struct Step {
    pub effects: Vec<Effect>,
    /// When to send `Input::Tick`. If it is now, let the host finish what it is doing first.
    pub wake: Option<Ms>,
}

impl From<&Input> for stored::Input {
    fn from(input: &Input) -> Self {
        match input.clone() {
            Input::Event { event, age_ms, source } => Self::Event { event, age_ms, source },
            Input::Junk(cause) => Self::Junk(cause),
            Input::Call { call, action, max_hold_ms } => Self::Call { call, action, max_hold_ms },
            Input::Cancel(call) => Self::Cancel(call),
            Input::Tick => Self::Tick,
            Input::Page { job, reading, .. } => Self::Page { job, view: reading.as_ref().map(Into::into) },
            Input::Changed => Self::Changed,
            Input::Health { source, state, detail } => Self::Health { source, state, detail },
            Input::Reply { job, reply } => Self::Reply { job, reply },
            Input::Step { id, index } => Self::Step { id, index },
            Input::Dismiss => Self::Dismiss,
            Input::Close => Self::Close,
        }
    }
}

impl From<stored::Input> for Input {
    fn from(input: stored::Input) -> Self {
        match input {
            stored::Input::Event { event, age_ms, source } => Self::Event { event, age_ms, source },
            stored::Input::Junk(cause) => Self::Junk(cause),
            stored::Input::Call { call, action, max_hold_ms } => Self::Call { call, action, max_hold_ms },
            stored::Input::Cancel(call) => Self::Cancel(call),
            stored::Input::Tick => Self::Tick,
            stored::Input::Page { job, view } => Self::Page { job, reading: view.map(Into::into), error: None },
            stored::Input::Changed => Self::Changed,
            stored::Input::Health { source, state, detail } => Self::Health { source, state, detail },
            stored::Input::Reply { job, reply } => Self::Reply { job, reply },
            stored::Input::Step { id, index } => Self::Step { id, index },
            stored::Input::Dismiss => Self::Dismiss,
            stored::Input::Close => Self::Close,
        }
    }
}
