//! The health of the session's telemetry sources.

use super::io::{Config, Work};
use super::outbox::Outbox;
use crate::model::{Job, Ms, Settings, SourceHealth, SourceState};

/// How long the first calls wait for a source that is still connecting, and any call for one that polls.
const WAIT_MS: Ms = 2_000;

#[derive(Clone, Debug)]
pub struct Sources {
    health: Vec<SourceHealth>,
    started_at: Ms,
    /// The running request for news, and how long it is waited for.
    refresh: Option<(Job, Ms)>,
}

impl Sources {
    pub fn new(count: usize, now: Ms) -> Self {
        Self { health: vec![SourceHealth::default(); count], started_at: now, refresh: None }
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

    /// Asks the sources that poll for their news, unless they have just been asked.
    pub fn refresh(&mut self, config: &Config, now: Ms, outbox: &mut Outbox) {
        if config.session.can_refresh && self.refreshing_until().is_none_or(|until| until <= now) {
            self.cancel_refresh(now, outbox);
            self.refresh = Some((outbox.start(Work::Refresh, now), now + WAIT_MS.min(config.settings.timeout_ms)));
        }
    }

    pub fn refreshing_until(&self) -> Option<Ms> {
        self.refresh.map(|(_, until)| until)
    }

    /// False if the job is not the running refresh.
    pub fn finish_refresh(&mut self, job: Job) -> bool {
        self.refresh.take_if(|(running, _)| *running == job).is_some()
    }

    pub fn cancel_refresh(&mut self, now: Ms, outbox: &mut Outbox) {
        if let Some((job, _)) = self.refresh.take() {
            outbox.stop(job, None, now);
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
        is_connecting.then(|| self.started_at + WAIT_MS.min(settings.timeout_ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;

    #[test]
    fn calls_wait_briefly_for_a_source_that_is_connecting() {
        let mut sources = Sources::new(2, 100);
        assert!(sources.set_state(0, SourceState::Live, None) && !sources.set_state(2, SourceState::Live, None));
        sources.set_state(1, SourceState::Connecting, None);
        assert_eq!(sources.connecting_until(&Settings::default()), Some(2_100));
        sources.set_state(1, SourceState::Deaf, None);
        assert_eq!(sources.connecting_until(&Settings::default()), None);
        assert!(sources.any_listening() && !sources.all_live());
    }

    #[test]
    fn one_refresh_runs_at_a_time_and_one_that_hangs_is_replaced() {
        let (mut sources, mut config, mut outbox) = (Sources::new(1, 0), Config::default(), outbox());
        config.session.can_refresh = true;
        for now in [0, 1_999, 2_000] {
            sources.refresh(&config, now, &mut outbox);
        }
        assert_eq!(stopped(&mut outbox), [(1, None)]);
        assert_eq!([1, 2].map(|job| sources.finish_refresh(job)), [false, true]);
    }
}
