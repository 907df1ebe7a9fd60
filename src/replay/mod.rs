//! Runs recorded or scripted inputs through the real state machine, on a virtual clock.
//!
//! `TraceReader` splits a trace into runs. A `Playback` passes one run to a `Player` with the recorded options and,
//! for a what-if, what that gate did to a second `Player` with the other options. `Account` turns the last gate's own
//! trace entries into lanes.

mod account;
mod calls;
mod episodes;
mod forms;
mod jobs;
mod lanes;
mod moment;
mod pages;
mod playback;
mod player;
mod script;
mod trace_reader;
mod upcoming;
mod what_if;

pub use lanes::{CallLane, Doubt, HandoffLane, OptionEffect, Run};
pub use script::Script;
pub use trace_reader::{Replay, RunPart, TraceReader};

use crate::model::Ms;
use std::collections::BTreeMap;

/// Under other options the page is read at other moments, so times that are this close count as the same.
const SLACK_MS: Ms = 250;

/// So many of a run's newest captchas and forms stay open to correction, since a site may refuse a form late.
const RECENT: usize = 64;

/// Removes the values that are finished, and gives them in the order of their keys.
fn take_if<V>(map: &mut BTreeMap<u64, V>, is_finished: impl Fn(&V) -> bool) -> Vec<V> {
    let keys: Vec<u64> = map.iter().filter(|(_, value)| is_finished(value)).map(|(key, _)| *key).collect();
    keys.iter().filter_map(|key| map.remove(key)).collect()
}
