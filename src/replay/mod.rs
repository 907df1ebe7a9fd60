//! Runs recorded or scripted inputs through the real state machine, on a virtual clock.
//!
//! `TraceReader` splits a trace into runs. A `Playback` passes one run to a `Player` with the recorded options and,
//! for a what-if, what that gate did to a second `Player` with the other options. `Account` turns the last gate's own
//! trace entries into lanes.

mod account;
mod calls;
mod jobs;
mod lanes;
mod moment;
mod pages;
mod playback;
mod player;
mod script;
mod trace_reader;
mod upcoming;

pub use lanes::{CallLane, Doubt, HandoffLane, OptionEffect, Run};
pub use script::Script;
pub use trace_reader::{Replay, RunPart, TraceReader};

use crate::model::Ms;

/// Under other options the page is read at other moments, so times that are this close count as the same.
const SLACK_MS: Ms = 250;
