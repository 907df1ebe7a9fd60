//! The state machine on a virtual clock, one file for each behaviour.
#![cfg(not(target_arch = "wasm32"))]

mod after;
mod blocks;
mod deadlines;
mod documents;
mod events;
mod fuzz;
mod handoff;
mod hints;
mod json;
mod limits;
mod messages;
mod options;
mod pages;
mod people;
mod policies;
mod polling;
mod probing;
mod recordings;
mod sessions;
mod simulator;
mod snapshots;
mod tabs;
mod targets;
mod timelines;
mod traces;
mod what_if;
mod world;
