//! The state machine on a virtual clock, one file for each behaviour.
#![cfg(not(target_arch = "wasm32"))]

mod blocks;
mod deadlines;
mod decoding;
mod events;
mod fuzz;
mod handoff;
mod hints;
mod json;
mod limits;
mod messages;
mod options;
mod pages;
mod policies;
mod probing;
mod recordings;
mod sessions;
mod simulator;
mod snapshots;
mod timelines;
mod traces;
mod what_if;
mod world;
