//! Events and records for the unit tests. An event's time is the same on the source's clock and on the gate's.

use super::record::{Record, Stamp};
use super::records::Records;
use crate::model::{Event, Ms, TabId, TabKey};
use crate::storing::Storable;
use serde_json::{Value, json};

pub const TASK_TIMEOUT_MS: Ms = 20_000;

fn event(kind: &str, at: Ms, fields: Value) -> Event {
    let mut event = json!({ "type": kind, "provider": "hcaptcha", "timeMs": at });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Event::restore(serde_json::from_value(event).unwrap())
}

pub fn start(at: Ms, fields: Value) -> Event {
    event("solve_started", at, fields)
}

pub fn progress(at: Ms, fields: Value) -> Event {
    event("solve_progress", at, fields)
}

pub fn result(at: Ms, status: &str, fields: Value) -> Event {
    Event { status: Some(status.to_string().into()), ..event("solve_finished", at, fields) }
}

pub fn challenge(at: Ms, status: &str, fields: Value) -> Event {
    Event { status: Some(status.to_string().into()), ..event("challenge_finished", at, fields) }
}

pub fn record(event: Event) -> Record {
    let at = event.time_ms.unwrap_or(0.0) as Ms;
    Record::of(&event, Stamp { at, order: at * 1000 })
}

/// One record for each event: halves of a task are not merged.
pub fn records(events: impl IntoIterator<Item = Event>) -> Records {
    Records::restore(events.into_iter().map(record).collect(), 0, Vec::new())
}

pub fn tab(id: &str) -> Option<TabKey> {
    Some(TabId::new(id).key())
}
