//! Watches a gate, and lays out what happened as lanes on one time axis.

use crate::detect::DetectionKind;
use crate::gate::{Effect, Gate, Input, Step, Work};
use crate::model::{
    Action, Decision, EpisodeEnd, Event, EventType, HoldCause, Job, Ms, PageState, ReasonCode, Settings, Stats, Verdict,
};
use crate::page::Reading;
use serde::{Deserialize, Serialize};

/// How far back a result looks for its start.
const PAIRING_WINDOW: usize = 1_024;

/// One gate's life. Times are milliseconds on its clock.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub run_id: Option<String>,
    /// The wall clock at `from`, in ISO 8601.
    pub started_at: Option<String>,
    pub from: Ms,
    pub to: Ms,
    pub settings: Settings,
    pub tasks: Vec<TaskLane>,
    pub pages: Vec<PageLane>,
    pub handoffs: Vec<HandoffLane>,
    pub calls: Vec<CallLane>,
    pub stats: Stats,
}

/// A solver's task from its start to its result, or a challenge's result. A missing end was never reported.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct TaskLane {
    pub is_challenge: bool,
    pub id: Option<String>,
    pub provider: Option<String>,
    pub task_kind: Option<String>,
    pub from: Option<Ms>,
    pub to: Option<Ms>,
    pub status: Option<String>,
}

/// What the page showed, from this reading until the next that differed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct PageLane {
    pub from: Ms,
    pub state: PageState,
    pub kind: DetectionKind,
    pub provider: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct HandoffLane {
    /// The handler's place in the chain, from 0.
    pub handler: u32,
    pub from: Ms,
    pub to: Option<Ms>,
    pub end: Option<EpisodeEnd>,
    #[serde(skip)]
    job: Job,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct HoldLane {
    pub cause: HoldCause,
    pub from: Ms,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct CallLane {
    pub call: u64,
    /// A timeline's name for the call, or the step that the agent was at.
    pub name: Option<String>,
    pub action: Action,
    pub from: Ms,
    /// With no verdict, the caller cancelled. With neither, the trace ended first.
    pub to: Option<Ms>,
    /// Each lasts until the next, or until `to`.
    pub holds: Vec<HoldLane>,
    pub verdict: Option<Verdict>,
    pub recorded: Option<RecordedVerdict>,
    pub differs: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct RecordedVerdict {
    pub decision: Decision,
    pub reason_code: Option<ReasonCode>,
    pub source: Option<crate::model::OutcomeSource>,
    pub status: Option<String>,
    pub joined: Option<bool>,
    pub held_ms: Ms,
    /// What the model was told. It is not compared, since a later release may word it better.
    pub message: Option<String>,
}

impl CallLane {
    pub(super) fn compare(&mut self, recorded: RecordedVerdict, slack_ms: Ms) {
        self.differs = !self.verdict.as_ref().is_some_and(|verdict| {
            (verdict.decision, verdict.reason_code) == (recorded.decision, recorded.reason_code)
                && (verdict.source, &verdict.status, verdict.joined)
                    == (recorded.source, &recorded.status, recorded.joined)
                && (verdict.held_ms - recorded.held_ms).abs() <= slack_ms
        });
        self.recorded = Some(recorded);
    }
}

impl Run {
    pub(super) fn call_mut(&mut self, call: u64) -> Option<&mut CallLane> {
        let index = self.calls.binary_search_by_key(&call, |lane| lane.call).ok()?;
        self.calls.get_mut(index)
    }
}

pub struct Recorder {
    pub gate: Gate,
    pub run: Run,
    step: Option<String>,
}

impl Recorder {
    pub fn new(gate: Gate) -> Self {
        let (from, settings) = (gate.now(), gate.config().settings.clone());
        Self { run: Run { from, to: from, settings, ..Run::default() }, gate, step: None }
    }

    pub fn feed(&mut self, input: Input, now: Ms) -> Step {
        let now = now.max(self.gate.now());
        self.note_input(&input, now);
        let step = self.gate.handle(input, now);
        step.effects.iter().for_each(|effect| self.note_effect(effect, now));
        for (call, cause) in self.gate.held_calls() {
            let holds = self.run.call_mut(call).map(|lane| &mut lane.holds);
            if let Some(holds) = holds.filter(|holds| holds.last().is_none_or(|hold| hold.cause != cause)) {
                holds.push(HoldLane { cause, from: now });
            }
        }
        self.run.to = now;
        step
    }

    pub fn finish(self) -> Run {
        Run { stats: self.gate.stats(), ..self.run }
    }

    fn note_input(&mut self, input: &Input, now: Ms) {
        match input {
            Input::Event { event, age_ms, .. } => self.note_event(event, (now - age_ms).max(self.run.from)),
            Input::Page { reading: view, .. } => self.note_page(view.as_ref(), now),
            Input::Step { id, .. } => self.step.clone_from(id),
            &Input::Call { call, action, .. } => {
                self.run.calls.push(CallLane {
                    call,
                    name: self.step.clone(),
                    action,
                    from: now,
                    ..CallLane::default()
                });
            }
            Input::Cancel(call) => self.run.call_mut(*call).into_iter().for_each(|lane| _ = lane.to.get_or_insert(now)),
            _ => {}
        }
    }

    fn note_event(&mut self, event: &Event, at: Ms) {
        let is_challenge = event.kind == EventType::ChallengeFinished;
        let (from, to) = if event.kind == EventType::SolveStarted { (Some(at), None) } else { (None, Some(at)) };
        let id = event.challenge_id.clone().filter(|_| is_challenge).or(event.task_id.clone());
        let status = event.status.as_ref().map(|status| status.as_str().to_owned());
        let is_other_half = |lane: &&mut TaskLane| {
            let has_room = if from.is_some() { lane.from.is_none() && id.is_some() } else { lane.to.is_none() };
            !is_challenge && !lane.is_challenge && lane.id == id && has_room
        };
        if let Some(lane) = self.run.tasks.iter_mut().rev().take(PAIRING_WINDOW).find(is_other_half) {
            // A start that comes after its result has no length to show.
            (lane.from, lane.to, lane.status) = (lane.from.or(lane.to), lane.to.or(to), lane.status.take().or(status));
            return;
        }
        let provider = event.provider.as_ref().map(|provider| provider.name().into());
        let task_kind = event.task_kind.as_ref().map(|kind| kind.as_str().into());
        self.run.tasks.push(TaskLane { is_challenge, id, provider, task_kind, from, to, status });
    }

    fn note_page(&mut self, view: Option<&Reading>, from: Ms) {
        let detection = view.map(|view| view.detection.clone()).unwrap_or_default();
        let is_wall = detection.detected && matches!(detection.kind, DetectionKind::Challenge | DetectionKind::Blocked);
        let state = match view {
            None => PageState::Unknown,
            Some(view) if is_wall || view.widgets.iter().any(|widget| !widget.solved) => PageState::NotClear,
            Some(_) => PageState::Clear,
        };
        let lane = PageLane { from, state, kind: detection.kind, provider: detection.provider };
        if self.run.pages.last().is_none_or(|last| PageLane { from, ..last.clone() } != lane) {
            self.run.pages.push(lane);
        }
    }

    fn note_effect(&mut self, effect: &Effect, now: Ms) {
        match effect {
            Effect::Verdict { call, verdict } => {
                if let Some(lane) = self.run.call_mut(*call) {
                    (lane.to, lane.verdict) = (Some(now), Some(*verdict.clone()));
                }
            }
            &Effect::Start { job, work: Work::Ask { handler, .. } } => {
                self.run.handoffs.push(HandoffLane { handler, from: now, to: None, end: None, job });
            }
            Effect::Stop { job, why } => {
                if let Some(lane) = self.run.handoffs.last_mut().filter(|lane| lane.job == *job) {
                    (lane.to, lane.end) = (Some(now), *why);
                }
            }
            _ => {}
        }
    }
}
