//! The data of a trace's `input` events.

use super::reading::Reading;
use crate::model::{Action, DropCause, Event, Job, Ms, Reply, SourceState};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    Event { event: Event, age_ms: Ms, source: Option<u32> },
    Junk(DropCause),
    Call { call: u64, action: Action, max_hold_ms: Option<Ms> },
    Cancel(u64),
    Tick,
    Page { job: Option<Job>, view: Option<Reading> },
    Changed,
    Health { source: u32, state: SourceState, detail: Option<String> },
    Reply { job: Job, reply: Reply },
    Step { id: Option<String>, index: Option<i64> },
    Dismiss,
    Close,
}
