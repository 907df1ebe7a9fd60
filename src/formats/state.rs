//! A snapshot's `state`. The part of the gate that saves each struct explains its fields. Those with a default came
//! after version 1.

use super::action::Actions;
use super::ledger::Ledger;
use super::page::{Page, WidgetId};
use super::verdict::{Decision, ReasonCode};
use super::words::{Basis, HandledBy, TabId};
use super::{Job, Ms};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub lineage: String,
    pub now: Ms,
    pub last_call: u64,
    pub last_job: Job,
    pub episodes: u64,
    pub ledger: Ledger,
    /// The agent's tab is last. Version 1 has one tab, whose fields stand beside these.
    #[serde(default)]
    pub tabs: Vec<Tab>,
    pub owed: Option<Stop>,
    #[serde(default)]
    pub tab_closed: bool,
    pub resets: i64,
    pub handoffs_at: Vec<Ms>,
    #[serde(default)]
    pub loops: Vec<Loop>,
    pub step_id: Option<String>,
    pub step_index: i64,
    pub stats: Stats,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tab {
    pub id: Option<TabId>,
    pub page: Page,
    pub read_at: Ms,
    pub watched_until: Option<Ms>,
    pub episode: Option<Episode>,
    #[serde(default)]
    pub last_episode: u64,
    pub dismissal: Option<Dismissal>,
    #[serde(default)]
    pub actions: Actions,
    pub all_clear: Option<Basis>,
    pub noticed: Option<u32>,
    pub noticed_request: Option<u32>,
    pub stopped_on: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub address: u32,
    pub at: Ms,
    pub returns: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Episode {
    pub since: Ms,
    #[serde(default)]
    pub subject: Subject,
    #[serde(default)]
    pub widgets: Vec<WidgetId>,
    pub seen_at: Option<Ms>,
    #[serde(default, deserialize_with = "super::masked")]
    pub address: Option<String>,
    pub document: Option<u32>,
    pub departures: Option<u32>,
    pub touches: Option<u32>,
    #[serde(default)]
    pub was_worked_on: bool,
    #[serde(default)]
    pub has_come_back: bool,
    pub unknown_since: Option<Ms>,
    #[serde(rename = "wallUntil")]
    pub wait_until: Option<Ms>,
    pub interrupted: bool,
    pub blocked: bool,
    pub navigated: bool,
    pub handoff: Handoff,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    #[default]
    InView,
    Form,
    Wall,
    Queue,
    Refusal,
    Unseen,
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
    pub working_until: Option<Ms>,
    #[serde(default)]
    pub worked_ms: Ms,
    #[serde(default)]
    pub said_done: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dismissal {
    pub providers: Vec<String>,
    #[serde(default, deserialize_with = "super::masked")]
    pub address: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    pub decision: Decision,
    pub reason: ReasonCode,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub calls: u64,
    pub holds: u64,
    pub held_ms: u64,
    pub handoffs: u64,
    pub probes: u64,
    pub failed_probes: u64,
    pub partial_probes: u64,
    pub outcomes: HashMap<String, HashMap<String, u64>>,
    pub dropped: HashMap<String, u64>,
}
