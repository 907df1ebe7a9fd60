//! The trace format: every input, hold and verdict of a gate. A field may be added; none is changed or removed.

use super::detection::DetectionKind;
use super::options::{CustomRule, Settings};
use super::snapshot::Snapshot;
use super::trace_input::{Handlers, Input, Session};
use super::verdict::{Action, FormOutcome, PageState, Verdict};
use super::verification::Verification;
use super::words::{Basis, CallKind, DropCause, EpisodeEnd, HoldCause, TabId};
use super::{Job, Ms};
use serde::{Deserialize, Serialize};

pub const TRACE_VERSION: u32 = 3;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
pub struct TraceEvent {
    /// The format version.
    pub v: u32,
    /// The wall clock, in ISO 8601. The host fills it in.
    pub ts: String,
    pub run_id: String,
    /// Tells apart the gates that write to one file.
    pub gate_id: String,
    pub seq: u64,
    /// Milliseconds on the gate's own clock.
    pub t: Ms,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_id: Option<String>,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "TraceEntry"))]
#[serde(tag = "type", content = "data", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Entry {
    Start(#[cfg_attr(test, ts(type = "unknown"))] Box<Start>),
    Input(#[cfg_attr(test, ts(type = "unknown"))] Input),
    Hold(HoldEntry),
    Verdict(VerdictEntry),
    Dropped { cause: DropCause },
    PageUnknown { during_episode: bool },
    Verification(Verification),
    Task(TaskEntry),
    Page(PageEntry),
    Episode(EpisodeEntry),
    Form(FormEntry),
    Job(JobEntry),
    JobEnd(JobEndEntry),
}

#[derive(Clone, Debug, Serialize)]
pub struct Start {
    pub settings: Settings,
    pub handlers: Handlers,
    pub session: Session,
    pub rules: Vec<CustomRule>,
    pub restored: Option<Snapshot>,
}

/// A call begins to wait, or waits for something else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct HoldEntry {
    pub call: u64,
    pub cause: HoldCause,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<u64>,
    /// The solver's task that it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<u32>,
}

/// A call is answered. Version 1 has only `call`, `action` and `verdict`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct VerdictEntry {
    pub call: u64,
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<CallKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    /// The episode that the call was held or stopped for, or told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<u64>,
    pub verdict: Verdict,
}

/// A solver's task or a challenge's result, as it stands after an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct TaskEntry {
    /// The same in each entry about one task.
    pub task: u32,
    pub is_challenge: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Ms>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
}

/// What the gate takes a tab's page for has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PageEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    pub state: PageState,
    pub kind: DetectionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// The probe cannot see the captcha that a solver is working on.
    pub blind: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

/// An episode begins, its captcha becomes known, or it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct EpisodeEntry {
    pub episode: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// `none` if the page never showed it.
    pub kind: DetectionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<EpisodeEnd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleared_by: Option<Resolver>,
    /// The evidence on which it ended as cleared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

/// An attempt at a form with a captcha has ended. A later entry about the same attempt corrects an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct FormEntry {
    /// The same in each attempt at one form.
    pub action: u64,
    pub attempt: i64,
    pub outcome: FormOutcome,
    /// The episode that held this attempt. It has usually ended by now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

/// Who was at work when a captcha cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Resolver {
    Solver,
    Person,
    /// A handler that did not say that it asked a person.
    Handler,
    /// Nobody that the gate knows of.
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Probe,
    Watch,
    Ask,
    Verify,
    Reset,
    Refresh,
}

/// The host is asked for some work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct JobEntry {
    pub job: Job,
    pub kind: JobKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handler: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<u64>,
}

/// The gate stops a job. One that ends by its answer has no such entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct JobEndEntry {
    pub job: Job,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<EpisodeEnd>,
}
