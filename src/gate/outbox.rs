//! Collects what the gate sends out: effects, trace events and counters. It also numbers jobs, calls and episodes.

use super::io::{Effect, Work};
use crate::formats::state::State;
use crate::formats::trace::{Entry, JobEndEntry, TRACE_VERSION, TraceEvent};
use crate::model::{DropCause, EpisodeEnd, Job, MAX_SAFE_INTEGER, Ms, Stats};
use crate::storing::Storable;

#[derive(Clone, Debug)]
pub struct Outbox {
    effects: Vec<Effect>,
    gate_id: String,
    /// Unique to this gate and those restored from it.
    lineage: String,
    run_id: Option<String>,
    step_id: Option<String>,
    step_index: i64,
    last_job: Job,
    last_call: u64,
    last_episode: u64,
    /// How many events have been traced. `None` while nobody listens.
    traced: Option<u64>,
    stats: Stats,
}

impl Outbox {
    pub fn restore(gate_id: String, run_id: Option<String>, tracing: bool, state: &State) -> Self {
        Self {
            effects: Vec::new(),
            gate_id,
            lineage: state.lineage.clone(),
            run_id,
            step_id: state.step_id.clone(),
            step_index: state.step_index,
            last_job: state.last_job,
            last_call: state.last_call,
            last_episode: state.episodes,
            traced: tracing.then_some(0),
            stats: Stats::restore(state.stats.clone()),
        }
    }

    pub fn save(&self) -> State {
        State {
            lineage: self.lineage.clone(),
            last_call: self.last_call,
            last_job: self.last_job,
            episodes: self.last_episode,
            step_id: self.step_id.clone(),
            step_index: self.step_index,
            stats: self.stats.save(),
            ..State::default()
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn start(&mut self, work: Work, now: Ms) -> Job {
        self.last_job += 1;
        let job = self.last_job;
        self.trace(now, || Entry::Job(work.trace_entry(job)));
        self.push(Effect::Start { job, work });
        job
    }

    pub fn stop(&mut self, job: Job, why: Option<EpisodeEnd>, now: Ms) {
        self.trace(now, || Entry::JobEnd(JobEndEntry { job, why }));
        self.push(Effect::Stop { job, why });
    }

    pub fn next_call(&self) -> u64 {
        self.last_call + 1
    }

    pub fn count_call(&mut self, call: u64) {
        self.last_call = self.last_call.max(call);
        self.stats.calls += 1;
    }

    pub fn count_episode(&mut self) -> u64 {
        self.last_episode += 1;
        self.last_episode
    }

    pub fn episode_id(&self, number: u64) -> String {
        format!("{}-{number}", self.lineage)
    }

    pub fn action_id(&self, number: u64) -> String {
        format!("{}-a{number}", self.lineage)
    }

    pub fn run_id(&self) -> &str {
        self.run_id.as_deref().unwrap_or(&self.lineage)
    }

    pub fn step(&self) -> (Option<String>, i64) {
        (self.step_id.clone(), self.step_index)
    }

    pub fn begin_step(&mut self, id: Option<String>, index: Option<i64>) {
        self.step_id = id;
        self.step_index = index.unwrap_or(self.step_index + 1).min(MAX_SAFE_INTEGER);
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    pub fn stats_mut(&mut self) -> &mut Stats {
        &mut self.stats
    }

    pub fn count_dropped(&mut self, now: Ms, cause: DropCause, count: u64) {
        if count > 0 {
            self.stats.count_dropped(cause, count);
            self.trace(now, || Entry::Dropped { cause });
        }
    }

    pub fn is_tracing(&self) -> bool {
        self.traced.is_some()
    }

    pub fn stop_tracing(&mut self) {
        self.traced = None;
    }

    /// Without a listener the entry is never built.
    pub fn trace(&mut self, now: Ms, entry: impl FnOnce() -> Entry) {
        if self.is_tracing() {
            self.push_trace(now, entry());
        }
    }

    fn push_trace(&mut self, now: Ms, entry: Entry) {
        let seq = self.traced.unwrap_or(0) + 1;
        self.traced = Some(seq);
        self.push(Effect::Trace(Box::new(TraceEvent {
            v: TRACE_VERSION,
            ts: String::new(),
            run_id: self.run_id().into(),
            gate_id: self.gate_id.clone(),
            seq,
            t: now,
            step_id: self.step_id.clone(),
            entry,
        })));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::samples::*;

    #[test]
    fn numbers_go_on_after_a_restore_and_errors_are_left_behind() {
        let mut first = Outbox::restore("g".into(), None, false, &State { lineage: "g".into(), ..State::default() });
        first.start(Work::Reset, 0);
        first.count_call(4);
        first.count_episode();
        first.stats_mut().last_probe_error = Some("a page's text".into());
        let mut second = Outbox::restore("h".into(), None, false, &first.save());
        assert_eq!((second.start(Work::Reset, 0), second.next_call(), second.count_episode()), (2, 5, 2));
        assert_eq!((second.episode_id(2), &second.stats().last_probe_error), ("g-2".into(), &None));
    }

    #[test]
    fn a_trace_is_numbered_and_built_only_for_a_listener() {
        outbox().trace(0, || panic!("nobody listens"));
        let mut outbox = Outbox::restore("g".into(), None, true, &State::default());
        for count in [1, 0, 3] {
            outbox.count_dropped(0, DropCause::Duplicate, count);
        }
        let effects = outbox.take_effects();
        assert!(matches!(&effects[..], [Effect::Trace(one), Effect::Trace(two)] if (one.seq, two.seq) == (1, 2)));
    }
}
