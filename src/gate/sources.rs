//! The health of the session's telemetry sources.

use crate::model::{Ms, Settings, SourceHealth, SourceState};

/// How long the first calls wait for a source that is still connecting.
const CONNECT_MS: Ms = 2_000;

#[derive(Clone, Debug)]
pub struct Sources {
    health: Vec<SourceHealth>,
    started_at: Ms,
}

impl Sources {
    pub fn new(count: usize, now: Ms) -> Self {
        Self { health: vec![SourceHealth::default(); count], started_at: now }
    }

    /// A new session has begun with the same sources.
    pub fn restart(&mut self, now: Ms) {
        self.started_at = now;
    }

    pub fn health(&self) -> &[SourceHealth] {
        &self.health
    }

    /// False if there is no such source.
    pub fn set_state(&mut self, source: u32, state: SourceState, detail: Option<String>) -> bool {
        let Some(health) = self.health.get_mut(source as usize) else { return false };
        health.state = state;
        health.detail = detail;
        true
    }

    pub fn count_event(&mut self, source: u32) {
        if let Some(health) = self.health.get_mut(source as usize) {
            health.events += 1;
        }
    }

    pub fn end_all(&mut self) {
        for health in &mut self.health {
            health.state = SourceState::Ended;
        }
    }

    pub fn all_live(&self) -> bool {
        self.health.iter().all(|health| health.state == SourceState::Live)
    }

    /// Whether a solver's start could be heard of.
    pub fn any_listening(&self) -> bool {
        self.health.iter().any(|health| matches!(health.state, SourceState::Live | SourceState::Connecting))
    }

    /// A source that is still connecting may have a solve in its backlog, so the first calls wait until this time.
    pub fn connecting_until(&self, settings: &Settings) -> Option<Ms> {
        let is_connecting = self.health.iter().any(|health| health.state == SourceState::Connecting);
        is_connecting.then(|| self.started_at + CONNECT_MS.min(settings.timeout_ms))
    }
}
