//! A snapshot's `state`, version 1. The part of the gate that saves each struct explains its fields.

use super::reading::Reading;
use crate::model::{Basis, HandledBy, Job, Ms, Provider, Stats, Stop};
use crate::text::Label;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub lineage: String,
    pub now: Ms,
    pub last_call: u64,
    pub last_job: Job,
    pub episodes: u64,
    pub ledger: Ledger,
    pub page: Page,
    pub read_at: Ms,
    pub watched_until: Option<Ms>,
    pub episode: Option<Episode>,
    pub dismissal: Option<Dismissal>,
    pub owed: Option<Stop>,
    pub all_clear: Option<Basis>,
    pub noticed: Option<u32>,
    pub resets: i64,
    pub handoffs_at: Vec<Ms>,
    pub step_id: Option<String>,
    pub step_index: i64,
    pub stats: Stats,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    pub records: Vec<Record>,
    pub newest_order: i64,
    pub forgotten: u64,
    pub hint_debt: Ms,
    pub hint_debt_at: Ms,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub kind: RecordKind,
    pub key: Option<NonZeroU64>,
    pub join: Option<NonZeroU64>,
    pub scope: Option<NonZeroU64>,
    pub anonymous: bool,
    pub untrusted: bool,
    pub provider: Provider,
    pub task_kind: Option<Label>,
    pub started: Option<Stamp>,
    pub ended: Option<Stamp>,
    pub status: Option<Label>,
    pub duration_ms: Option<f64>,
    pub released: bool,
    pub current: bool,
    pub told_before: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    Task,
    Observed,
    Inferred,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub at: Ms,
    pub order: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub view: Option<Reading>,
    pub failed: bool,
    pub unsolved: Vec<Unsolved>,
    pub tokens: Vec<Token>,
    pub gone_since: Option<Ms>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsolved {
    pub provider: Provider,
    pub wall: bool,
    pub seen_at: Ms,
    pub solved_at: Option<Ms>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub provider: Provider,
    pub mark: Option<u32>,
    pub since: Ms,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Episode {
    pub since: Ms,
    pub seen_at: Option<Ms>,
    pub address: Option<String>,
    pub unknown_since: Option<Ms>,
    pub wall_until: Option<Ms>,
    pub interrupted: bool,
    pub blocked: bool,
    pub navigated: bool,
    pub handoff: Handoff,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    pub turn: Option<Turn>,
    pub reset: Option<Job>,
    pub deadline: Option<Ms>,
    pub extension_ms: Ms,
    pub ending: Option<Stop>,
    pub ended_at: Option<Ms>,
    pub doubted: bool,
    pub handled_by: Option<HandledBy>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub job: Job,
    pub handler: u32,
    pub since: Ms,
    pub until: Ms,
    pub poll_ms: Option<Ms>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dismissal {
    pub providers: Vec<Provider>,
    pub address: Option<String>,
}
