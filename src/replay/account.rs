//! Collects a gate's own trace entries into lanes.

use super::lanes::{CallLane, HandoffLane, HoldLane, PageLane, Run, TaskLane};
use super::moment::{Moment, Note, Role};
use crate::detect::DetectionKind;
use crate::gate::Input;
use crate::model::{Event, EventType, Job, Ms, PageState, Stats};
use crate::page::Reading;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Account {
    now: Ms,
    step: Option<String>,
    tasks: Vec<TaskLane>,
    pages: Vec<PageLane>,
    handoffs: BTreeMap<Job, HandoffLane>,
    calls: BTreeMap<u64, CallLane>,
    /// The counters that entries tell, for a run that no gate replays.
    stats: Stats,
}

impl Account {
    pub fn add(&mut self, moment: Moment) {
        self.now = self.now.max(moment.at);
        match moment.input {
            Some(Input::Event { event, age_ms, .. }) => self.add_event(&event, (self.now - age_ms).max(0)),
            Some(Input::Page { reading, .. }) => self.add_page(reading.as_ref(), self.now),
            Some(Input::Step { id, .. }) => self.step = id,
            Some(Input::Call { call, request }) => {
                let action = request.kind.action();
                self.stats.calls += 1;
                let lane = CallLane { call, name: self.step.clone(), action, from: self.now, ..CallLane::default() };
                self.calls.insert(call, lane);
            }
            Some(Input::Cancel(call)) => {
                if let Some(lane) = self.calls.get_mut(&call) {
                    lane.to.get_or_insert(self.now);
                }
            }
            _ => {}
        }
        for note in moment.notes {
            self.add_note(note);
        }
    }

    fn add_note(&mut self, note: Note) {
        let now = self.now;
        match note {
            Note::Hold { call, cause } => self.call(call).holds.push(HoldLane { cause, from: now, task_id: None }),
            Note::Verdict { call, action, verdict } => {
                let lane = self.call(call);
                // The call's own line may be missing.
                lane.from = now.saturating_sub(verdict.held_ms).clamp(0, now);
                lane.action = action;
                lane.to = Some(now);
                lane.verdict = Some(*verdict);
            }
            Note::Doubt { call, doubt } => self.call(call).doubt = Some(doubt),
            Note::JobStart { job, role: Role::Ask { handler } } => {
                self.handoffs.insert(job, HandoffLane { handler, from: now, to: None, end: None });
            }
            Note::JobStart { .. } => {}
            Note::JobEnd { job, why } => {
                if let Some(lane) = self.handoffs.get_mut(&job) {
                    lane.to = Some(now);
                    lane.end = why;
                }
            }
            Note::Dropped(cause) => self.stats.count_dropped(cause, 1),
        }
    }

    fn call(&mut self, call: u64) -> &mut CallLane {
        self.calls.entry(call).or_insert_with(|| CallLane { call, from: self.now, ..CallLane::default() })
    }

    fn add_event(&mut self, event: &Event, at: Ms) {
        let is_challenge = event.kind == EventType::ChallengeFinished;
        let (from, to) = if event.kind == EventType::SolveStarted { (Some(at), None) } else { (None, Some(at)) };
        let id = event.challenge_id.clone().filter(|_| is_challenge).or(event.task_id.clone());
        let status = event.status.as_ref().map(|status| status.as_str().to_owned());
        let is_other_half = |lane: &&mut TaskLane| {
            let has_room = if from.is_some() { lane.from.is_none() && id.is_some() } else { lane.to.is_none() };
            !is_challenge && !lane.is_challenge && lane.id == id && has_room
        };
        if let Some(lane) = self.tasks.iter_mut().rev().take(1_024).find(is_other_half) {
            // A start that comes after its result has no length to show.
            (lane.from, lane.to, lane.status) = (lane.from.or(lane.to), lane.to.or(to), lane.status.take().or(status));
            return;
        }
        let provider = event.provider.as_ref().map(|provider| provider.name().into());
        let task_kind = event.task_kind.as_ref().map(|kind| kind.as_str().into());
        self.tasks.push(TaskLane { is_challenge, id, provider, task_kind, tab: None, from, to, status });
    }

    fn add_page(&mut self, view: Option<&Reading>, from: Ms) {
        let detection = view.map(|view| view.detection.clone()).unwrap_or_default();
        let is_wall = detection.detected && matches!(detection.kind, DetectionKind::Challenge | DetectionKind::Blocked);
        let state = match view {
            None => PageState::Unknown,
            Some(view) if is_wall || view.widgets.iter().any(|widget| !widget.solved) => PageState::NotClear,
            Some(_) => PageState::Clear,
        };
        let (kind, provider) = (detection.kind, detection.provider);
        let lane = PageLane { from, state, kind, provider, tab: None, host: None, blind: false };
        if self.pages.last().is_none_or(|last| PageLane { from, ..last.clone() } != lane) {
            self.pages.push(lane);
        }
    }

    /// Takes out what can no longer change. A call that has ended stays until `is_settled`.
    pub fn take_finished(&mut self, is_settled: impl Fn(u64) -> bool) -> Run {
        Run {
            to: self.now,
            handoffs: take_if(&mut self.handoffs, |lane| lane.to.is_some()),
            calls: take_if(&mut self.calls, |lane| lane.to.is_some() && is_settled(lane.call)),
            stats: self.stats.clone(),
            ..Run::default()
        }
    }

    pub fn take_all(self) -> Run {
        Run {
            to: self.now,
            tasks: self.tasks,
            pages: self.pages,
            handoffs: self.handoffs.into_values().collect(),
            calls: self.calls.into_values().collect(),
            stats: self.stats,
            ..Run::default()
        }
    }
}

fn take_if<K: Ord, Lane>(lanes: &mut BTreeMap<K, Lane>, is_finished: impl Fn(&Lane) -> bool) -> Vec<Lane> {
    let mut finished = Vec::new();
    for (key, lane) in std::mem::take(lanes) {
        if is_finished(&lane) {
            finished.push(lane);
        } else {
            lanes.insert(key, lane);
        }
    }
    finished
}
