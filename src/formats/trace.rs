//! The trace format: every input, hold and verdict of a gate. A field may be added; none is changed or removed.

use super::snapshot::Snapshot;
use super::trace_input::Input;
use super::verification::Verification;
use crate::detect::CustomRule;
use crate::model::{Action, DropCause, Handlers, HoldCause, Ms, Session, Settings, Verdict};
use serde::Serialize;

pub const TRACE_VERSION: u32 = 1;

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
    Hold { call: u64, cause: HoldCause },
    Verdict { call: u64, action: Action, verdict: Verdict },
    Dropped { cause: DropCause },
    PageUnknown { during_episode: bool },
    Verification(Verification),
}

#[derive(Clone, Debug, Serialize)]
pub struct Start {
    pub settings: Settings,
    pub handlers: Handlers,
    pub session: Session,
    pub rules: Vec<CustomRule>,
    pub restored: Option<Snapshot>,
}
