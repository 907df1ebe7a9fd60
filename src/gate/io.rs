//! What goes into the state machine and what comes out.

use crate::detect::{CustomRule, Detection, Rules};
use crate::formats::trace::{JobEntry, JobKind, TraceEvent};
use crate::formats::trace_input as stored;
use crate::model::{
    AttemptEnd, DropCause, EpisodeEnd, Event, Handlers, Job, Manner, Ms, Reply, Request, Session, Settings,
    SourceState, TabId, Verdict,
};
use crate::page::Reading;
use crate::storing::Storable;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub settings: Settings,
    /// The user has set `taskTimeoutMs`, so those of a new session's sources don't count.
    pub has_task_timeout: bool,
    pub handlers: Handlers,
    pub session: Session,
    pub rules: Rules,
    /// What was added to the rules, for the trace.
    pub custom_rules: Vec<CustomRule>,
    pub run_id: Option<String>,
    pub tracing: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "most inputs are readings, and each is handled at once")]
pub enum Input {
    Event {
        event: Event,
        age_ms: Ms,
        source: Option<u32>,
    },
    Junk(DropCause),
    Call {
        call: u64,
        request: Request,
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
    /// A tab's page may have changed.
    Changed(Option<TabId>),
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
    #[serde(skip)]
    pub episode: u64,
    pub episode_id: String,
    pub run_id: String,
    pub step_index: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    /// The element that the person is to be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widget: Option<u32>,
    pub captcha: Detection,
    /// The action that sends the captcha's form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<String>,
    pub attempt: i64,
    pub max_attempts: i64,
    pub time_left_ms: Ms,
    /// Somebody worked on this tab's last wall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows_person: Option<bool>,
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
    /// The call has begun to wait for a captcha.
    Held {
        call: u64,
    },
    /// For the handlers that were asked about this action. With no `end`, nothing is known of the attempt.
    AttemptEnded {
        action_id: String,
        end: Option<AttemptEnd>,
    },
    /// The person said that they were done, or the handler asked, and the page still shows the captcha.
    StillShowing {
        job: Job,
    },
    /// Follow the session that `resetSession` gave.
    Reconnect,
    Trace(Box<TraceEvent>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    /// Read the tab, or with none the one that the agent is on, and find the targets of these calls.
    Probe {
        tab: Option<TabId>,
        calls: Vec<u64>,
    },
    Watch {
        tab: Option<TabId>,
    },
    Ask {
        handler: u32,
        facts: Box<HandoffFacts>,
    },
    Verify {
        attempt: Job,
    },
    Reset,
    Refresh,
}

impl Work {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Probe { .. } => JobKind::Probe,
            Self::Watch { .. } => JobKind::Watch,
            Self::Ask { .. } => JobKind::Ask,
            Self::Verify { .. } => JobKind::Verify,
            Self::Reset => JobKind::Reset,
            Self::Refresh => JobKind::Refresh,
        }
    }

    pub fn trace_entry(&self, job: Job) -> JobEntry {
        let entry = JobEntry { job, kind: self.kind(), tab: None, handler: None, episode: None };
        match self {
            Self::Probe { tab, .. } | Self::Watch { tab } => JobEntry { tab: tab.clone(), ..entry },
            Self::Ask { handler, facts } => {
                JobEntry { tab: facts.tab.clone(), handler: Some(*handler), episode: Some(facts.episode), ..entry }
            }
            _ => entry,
        }
    }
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
            Input::Event { event, age_ms, source } => Self::Event { event: event.save(), age_ms, source },
            Input::Junk(cause) => Self::Junk(cause),
            Input::Call { call, request: Request { kind, max_hold_ms, tab, target, by_model, manner } } => {
                let Manner { can_repeat, is_repeat, is_passive, is_impatient } = manner;
                Self::Call {
                    call,
                    action: kind,
                    max_hold_ms,
                    tab,
                    target: target.save(),
                    by_model,
                    can_repeat,
                    is_repeat,
                    is_passive,
                    is_impatient,
                }
            }
            Input::Cancel(call) => Self::Cancel(call),
            Input::Tick => Self::Tick,
            Input::Page { job, reading, .. } => Self::Page { job, view: reading.save() },
            Input::Changed(tab) => tab.map_or(Self::Changed, Self::TabChanged),
            Input::Health { source, state, detail } => Self::Health { source, state: state.save(), detail },
            Input::Reply { job, reply } => Self::Reply { job, reply: reply.save() },
            Input::Step { id, index } => Self::Step { id, index },
            Input::Dismiss => Self::Dismiss,
            Input::Close => Self::Close,
        }
    }
}

impl From<stored::Input> for Input {
    fn from(input: stored::Input) -> Self {
        match input {
            stored::Input::Event { event, age_ms, source } => {
                Self::Event { event: Storable::restore(event), age_ms, source }
            }
            stored::Input::Junk(cause) => Self::Junk(cause),
            stored::Input::Call {
                call,
                action,
                max_hold_ms,
                tab,
                target,
                by_model,
                can_repeat,
                is_repeat,
                is_passive,
                is_impatient,
            } => {
                let manner = Manner { can_repeat, is_repeat, is_passive, is_impatient };
                let target = Storable::restore(target);
                Self::Call { call, request: Request { kind: action, max_hold_ms, tab, target, by_model, manner } }
            }
            stored::Input::Cancel(call) => Self::Cancel(call),
            stored::Input::Tick => Self::Tick,
            stored::Input::Page { job, view } => Self::Page { job, reading: Option::restore(view), error: None },
            stored::Input::Changed => Self::Changed(None),
            stored::Input::TabChanged(tab) => Self::Changed(Some(tab)),
            stored::Input::Health { source, state, detail } => {
                Self::Health { source, state: Storable::restore(state), detail }
            }
            stored::Input::Reply { job, reply } => Self::Reply { job, reply: Storable::restore(reply) },
            stored::Input::Step { id, index } => Self::Step { id, index },
            stored::Input::Dismiss => Self::Dismiss,
            stored::Input::Close => Self::Close,
        }
    }
}
