//! The data of a trace's `input` events.

use super::reading::{Reading, is_default};
use crate::model::{CallKind, DropCause, Event, Job, Ms, Reply, SourceState, TabId, TargetKind};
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
