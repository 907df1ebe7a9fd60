//! What happened in a run, as lanes on one time axis.

use crate::detect::DetectionKind;
use crate::formats::trace::Resolver;
use crate::model::{
    Action, CallKind, Decision, EpisodeEnd, FormOutcome, HoldCause, Ms, OutcomeSource, PageState, ReasonCode, Settings,
    Stats, TabId, Verdict,
};
use serde::Serialize;

/// One gate's life. Times are milliseconds on its clock.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub run_id: Option<String>,
    /// The wall clock at `from`, in ISO 8601.
    pub started_at: Option<String>,
    pub from: Ms,
    pub to: Ms,
    pub settings: Settings,
    pub tasks: Vec<TaskLane>,
    pub pages: Vec<PageLane>,
    pub handoffs: Vec<HandoffLane>,
    pub episodes: Vec<EpisodeLane>,
    pub forms: Vec<FormLane>,
    pub calls: Vec<CallLane>,
    pub stats: Stats,
    /// The format of the trace. A simulation has none.
    pub format_version: Option<u32>,
    /// Missing if the run's first line is, and in a simulation. If sources brought their own `taskTimeoutMs`, it has
    /// the longest of those. If a desk's default replaced the gate's `timeoutMs`, it has that.
    pub recorded_settings: Option<Settings>,
    /// The last `timeoutMs` that a handler chose for its own wait. No what-if changes it.
    pub handler_timeout_ms: Option<Ms>,
    /// The options that a what-if was given.
    pub what_if: Vec<OptionChange>,
    /// When a what-if first ended a call otherwise than the recorded options do.
    pub first_change_at: Option<Ms>,
    /// Today's rules change a verdict even under the recorded options.
    pub differs_as_recorded: bool,
    /// Lines are missing from this time on. The rest is shown as it was recorded, and a what-if ends here.
    pub replayed_until: Option<Ms>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct OptionChange {
    pub option: String,
    /// What it does when it is the only change.
    pub effect: OptionEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum OptionEffect {
    None,
    /// No verdict is known to change, but the recording can't rule it out.
    Unknown,
    /// A call ends otherwise, or a handler is asked otherwise.
    Changes,
}

/// Why the recording can't vouch for a call's result, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The page was read between two recorded readings that differ.
    PageNotRead,
    /// The call was held past its recorded end, on the page as it was last read.
    HeldLonger,
    /// The call was held past its recorded end, on pages that the agent's later calls saw.
    BetweenCalls,
    /// The recording asked a handler at another moment, or this gate asks none.
    OtherHandoff,
    /// This gate asks a handler that the recording did not.
    ReplyNotRecorded,
    /// An earlier call ended otherwise.
    AfterChange,
    /// The call has no verdict, since it depends on a page that nobody read.
    PageNeeded,
}

/// A solver's task from its start to its result, or a challenge's result. A missing end was never reported.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct TaskLane {
    pub is_challenge: bool,
    pub id: Option<String>,
    pub provider: Option<String>,
    pub task_kind: Option<String>,
    pub tab: Option<TabId>,
    pub from: Option<Ms>,
    pub to: Option<Ms>,
    pub status: Option<String>,
}

/// What the gate knew of a tab's page, from this moment until the next entry for that tab.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct PageLane {
    pub from: Ms,
    pub state: PageState,
    pub kind: DetectionKind,
    pub provider: Option<String>,
    pub tab: Option<TabId>,
    pub host: Option<String>,
    /// A solver has reported a captcha that this page can't show.
    pub blind: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct HandoffLane {
    /// The handler's place in the chain, from 0.
    pub handler: u32,
    pub from: Ms,
    pub to: Option<Ms>,
    pub end: Option<EpisodeEnd>,
}

/// One captcha, from its first sign to its end.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct EpisodeLane {
    /// As a handler is told it. It stays the same when the gate is restored.
    pub id: String,
    /// It began in an earlier run, whose snapshot this one was restored from.
    pub is_restored: bool,
    pub tab: Option<TabId>,
    pub host: Option<String>,
    pub provider: Option<String>,
    pub from: Ms,
    pub to: Option<Ms>,
    pub end: Option<EpisodeEnd>,
    /// What became of the form that it was solved for.
    pub form: Option<FormOutcome>,
    /// Missing if nothing shows that it was cleared, if its form was refused, or if the agent had been stopped by then.
    pub cleared_by: Option<Resolver>,
    /// Why the agent was last stopped by it. "Still waiting" and the reasons that follow a success don't count.
    pub reason_code: Option<ReasonCode>,
    /// How long the agent was stalled, also between answers of "still waiting".
    pub time_lost_ms: Ms,
}

/// One attempt to send a form that has a captcha.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct FormLane {
    pub at: Ms,
    /// From 1, for each form.
    pub attempt: i64,
    pub outcome: FormOutcome,
    pub tab: Option<TabId>,
    pub host: Option<String>,
    pub provider: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct HoldLane {
    pub cause: HoldCause,
    pub from: Ms,
    /// The solver's task that holds the call.
    pub task_id: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct CallLane {
    pub call: u64,
    /// A timeline's name for the call, or the step that the agent was at.
    pub name: Option<String>,
    pub kind: CallKind,
    pub action: Action,
    pub tab: Option<TabId>,
    pub from: Ms,
    /// With no verdict, the caller cancelled or the replay can't tell. With neither, the trace ended first.
    pub to: Option<Ms>,
    /// Each lasts until the next, or until `to`.
    pub holds: Vec<HoldLane>,
    pub verdict: Option<Verdict>,
    pub recorded: Option<RecordedVerdict>,
    pub differs: bool,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct RecordedVerdict {
    pub decision: Decision,
    pub reason_code: Option<ReasonCode>,
    pub source: Option<OutcomeSource>,
    pub status: Option<String>,
    pub joined: Option<bool>,
    pub held_ms: Ms,
    /// What the model was told. It is not compared, since a later release may word it better.
    pub message: Option<String>,
}

impl From<&Verdict> for RecordedVerdict {
    fn from(verdict: &Verdict) -> Self {
        Self {
            decision: verdict.decision,
            reason_code: verdict.reason_code,
            source: verdict.source,
            status: verdict.status.clone(),
            joined: verdict.joined,
            held_ms: verdict.held_ms,
            message: verdict.message.clone(),
        }
    }
}

impl RecordedVerdict {
    pub(super) fn matches(&self, other: &Self, slack_ms: Ms) -> bool {
        self.decision == other.decision
            && self.reason_code == other.reason_code
            && self.source == other.source
            && self.status == other.status
            && self.joined == other.joined
            && self.held_ms.abs_diff(other.held_ms) <= slack_ms.unsigned_abs()
    }
}
