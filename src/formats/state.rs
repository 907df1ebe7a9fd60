//! A snapshot's `state`. The part of the gate that saves each struct explains its fields. Those with a default came
//! with version 2.

use super::ledger::Ledger;
use super::reading::Reading;
use crate::detect::WidgetState;
use crate::model::{Basis, HandledBy, Job, Ms, Provider, Stats, Stop, TabId};
use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub view: Option<Reading>,
    pub failed: bool,
    pub unsolved: Vec<Unsolved>,
    pub tokens: Vec<Token>,
    pub gone_since: Option<Ms>,
    #[serde(default)]
    pub widgets: Vec<Widget>,
    pub loading_since: Option<Ms>,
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

/// A provider, and an element's number.
pub type WidgetId = (Provider, Option<u32>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub id: WidgetId,
    pub state: WidgetState,
    pub mark: Option<u32>,
    pub since: Ms,
    pub first_seen: Ms,
    pub in_wall: bool,
    pub done: bool,
    pub used_at: Option<Ms>,
    pub invisible: bool,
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
    pub unknown_since: Option<Ms>,
    pub wall_until: Option<Ms>,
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dismissal {
    pub providers: Vec<Provider>,
    #[serde(default, deserialize_with = "super::masked")]
    pub address: Option<String>,
}
