//! Counters for the operator.

use super::DropCause;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Sources choose provider and status names, so further ones are counted as `other`.
const MAX_NAMES: usize = 64;

impl DropCause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::UnknownType => "unknown_type",
            Self::OtherCategory => "other_category",
            Self::Duplicate => "duplicate",
            Self::Oversized => "oversized",
            Self::Evicted => "evicted",
            Self::Untrusted => "untrusted",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Connecting,
    #[default]
    Live,
    Deaf,
    Ended,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
pub struct SourceHealth {
    pub state: SourceState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub events: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub calls: u64,
    /// Calls that waited for a solver, a wall or a handler.
    pub holds: u64,
    pub held_ms: u64,
    pub handoffs: u64,
    pub probes: u64,
    pub failed_probes: u64,
    /// Readings of a page that was blank, loading, or past one of the probe's limits.
    pub partial_probes: u64,
    /// Results from solvers, by provider and then status.
    #[cfg_attr(test, ts(type = "Record<string, Record<string, number>>"))]
    pub outcomes: HashMap<String, HashMap<String, u64>>,
    #[cfg_attr(test, ts(as = "HashMap<DropCause, u64>"))]
    pub dropped: HashMap<String, u64>,
    pub sources: HashMap<String, SourceHealth>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_probe_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_handler_error: Option<String>,
}

impl Stats {
    pub(crate) fn count_outcome(&mut self, provider: &str, status: &str) {
        *counter(counter(&mut self.outcomes, provider), status) += 1;
    }

    pub(crate) fn count_dropped(&mut self, cause: DropCause, count: u64) {
        *counter(&mut self.dropped, cause.name()) += count;
    }

    pub(crate) fn add_source(&mut self, name: &str, health: SourceHealth) {
        let number = self.sources.len() + 1;
        let name = if self.sources.contains_key(name) { format!("{name} {number}") } else { name.into() };
        *counter(&mut self.sources, &name) = health;
    }
}

fn counter<'a, T: Default>(map: &'a mut HashMap<String, T>, name: &str) -> &'a mut T {
    // Assigning `__proto__` would not make a property in JavaScript.
    let is_refused = name == "__proto__" || (map.len() >= MAX_NAMES && !map.contains_key(name));
    map.entry(if is_refused { "other" } else { name }.into()).or_default()
}
