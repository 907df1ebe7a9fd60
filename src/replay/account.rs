//! Collects a gate's own trace entries into lanes. It judges nothing itself.

use super::episodes::{Episodes, Lineage};
use super::forms::Forms;
use super::lanes::{CallLane, HandoffLane, HoldLane, PageLane, Run, TaskLane};
use super::moment::{Moment, Note, Role};
use super::{RECENT, take_if};
use crate::formats::trace::{EpisodeEntry, HoldEntry, PageEntry, TaskEntry, VerdictEntry};
use crate::gate::Input;
use crate::model::{Event, Job, Ms, Stats};
use std::collections::{BTreeMap, BTreeSet};

/// The newest tasks are kept when a part is taken, since later events may be about them. A gate keeps no more.
const OPEN_TASKS: usize = 4_096;

#[derive(Default)]
pub struct Account {
    now: Ms,
    step: Option<String>,
    tasks: BTreeMap<u32, TaskLane>,
    pages: Vec<PageLane>,
    handoffs: BTreeMap<Job, HandoffLane>,
    episodes: Episodes,
    forms: Forms,
    calls: BTreeMap<u64, CallLane>,
    /// The calls that a solver held before the page was read, and so before their episode began.
    held_early: BTreeSet<u64>,
    /// The counters that entries tell, for a run that no gate replays.
    stats: Stats,
}

impl Account {
    pub fn new(lineage: Lineage) -> Self {
        Self { episodes: Episodes::new(lineage), ..Self::default() }
    }

    pub fn add(&mut self, moment: Moment) {
        self.now = self.now.max(moment.at);
        let mut event = None;
        match moment.input {
            Some(Input::Event { event: reported, .. }) => event = Some(reported),
            Some(Input::Step { id, .. }) => self.step = id,
            Some(Input::Call { call, request }) => {
                self.stats.calls += 1;
                let name = self.step.clone();
                let (kind, tab) = (request.kind, request.tab);
                let lane =
                    CallLane { call, name, kind, action: kind.action(), tab, from: self.now, ..CallLane::default() };
                // Only a damaged line repeats a call's number.
                self.calls.entry(call).or_insert(lane);
            }
            Some(Input::Cancel(call)) => {
                if let Some(lane) = self.calls.get_mut(&call).filter(|lane| lane.to.is_none()) {
                    lane.to = Some(self.now);
                    self.episodes.end_call(lane, None, self.now);
                }
            }
            _ => {}
        }
        for note in moment.notes {
            self.add_note(note, event.as_ref());
        }
    }

    fn add_note(&mut self, note: Note, event: Option<&Event>) {
        let now = self.now;
        match note {
            Note::Hold(entry) => self.add_hold(&entry),
            Note::Verdict(entry) if self.calls.get(&entry.call).is_some_and(|lane| lane.verdict.is_some()) => {}
            Note::Verdict(entry) => self.add_verdict(*entry),
            Note::Task(entry) => self.add_task(entry, event),
            Note::Page(entry) => {
                let PageEntry { tab, state, kind, provider, blind, host } = entry;
                self.pages.push(PageLane { from: now, state, kind, provider, tab, host, blind });
            }
            Note::Episode(entry) => self.add_episode(entry),
            Note::Form(entry) => {
                self.episodes.note_form(&entry);
                self.forms.add(entry, now);
            }
            Note::Doubt { call, doubt } => lane_of(&mut self.calls, call, now).doubt = Some(doubt),
            Note::JobStart { job, role: Role::Ask { handler, .. }, episode } => {
                self.episodes.ask(episode, job, now);
                self.handoffs.insert(job, HandoffLane { handler, from: now, to: None, end: None });
            }
            Note::JobStart { .. } => {}
            Note::JobEnd { job, why } => {
                if let Some(lane) = self.handoffs.get_mut(&job) {
                    lane.to = Some(now);
                    lane.end = why;
                    self.episodes.end_turn(job, why);
                }
            }
            Note::Dropped(cause) => self.stats.count_dropped(cause, 1),
        }
    }

    fn add_hold(&mut self, entry: &HoldEntry) {
        let task_id = entry.task.and_then(|task| self.tasks.get(&task)?.id.clone());
        let lane = lane_of(&mut self.calls, entry.call, self.now);
        if lane.holds.last().is_none_or(|last| last.cause != entry.cause || last.task_id != task_id) {
            lane.holds.push(HoldLane { cause: entry.cause, from: self.now, task_id });
        }
        if let Some(episode) = entry.episode {
            self.episodes.hold(lane, episode, self.now);
            self.episodes.wait_again(episode, entry.cause, self.now);
            self.held_early.remove(&entry.call);
        } else {
            self.held_early.insert(entry.call);
        }
    }

    fn add_episode(&mut self, entry: EpisodeEntry) {
        self.held_early.retain(|call| {
            let Some(lane) = self.calls.get(call).filter(|lane| lane.to.is_none()) else { return false };
            let is_its_episode = entry.end.is_none() && (lane.tab.is_none() || lane.tab == entry.tab);
            if is_its_episode {
                self.episodes.hold(lane, entry.episode, self.now);
            }
            !is_its_episode
        });
        self.episodes.update(entry, self.now);
    }

    fn add_verdict(&mut self, entry: VerdictEntry) {
        let lane = lane_of(&mut self.calls, entry.call, self.now);
        // The call's own line may be missing.
        lane.from = self.now.saturating_sub(entry.verdict.held_ms).clamp(0, self.now);
        lane.action = entry.action;
        lane.kind = entry.kind.unwrap_or(entry.action.into());
        lane.tab = entry.tab.or(lane.tab.take());
        lane.to = Some(self.now);
        lane.verdict = Some(entry.verdict);
        self.held_early.remove(&entry.call);
        self.episodes.end_call(lane, entry.episode, self.now);
    }

    /// The gate keeps only a hash of a task's id, so the id comes from the event that the entry follows.
    fn add_task(&mut self, entry: TaskEntry, event: Option<&Event>) {
        let TaskEntry { task, is_challenge, provider, task_kind, tab, started_at, ended_at, status } = entry;
        let id = match self.tasks.remove(&task) {
            Some(earlier) => earlier.id,
            None if is_challenge => event.and_then(|event| event.challenge_id.clone().or(event.task_id.clone())),
            None => event.and_then(|event| event.task_id.clone()),
        };
        let lane = TaskLane { is_challenge, id, provider, task_kind, tab, from: started_at, to: ended_at, status };
        self.tasks.insert(task, lane);
    }

    /// Takes out what can no longer change. A call that has ended stays until `is_settled`.
    pub fn take_finished(&mut self, is_settled: impl Fn(u64) -> bool) -> Run {
        let old_tasks = self.tasks.len().saturating_sub(OPEN_TASKS);
        let oldest_call = self.calls.values().find(|lane| lane.to.is_none()).map_or(Ms::MAX, |lane| lane.from);
        Run {
            to: self.now,
            tasks: (0..old_tasks).filter_map(|_| self.tasks.pop_first()).map(|(_, lane)| lane).collect(),
            pages: std::mem::take(&mut self.pages),
            handoffs: take_if(&mut self.handoffs, |lane| lane.to.is_some()),
            episodes: self.episodes.take_finished(oldest_call),
            forms: self.forms.take(RECENT),
            calls: take_if(&mut self.calls, |lane| lane.to.is_some() && is_settled(lane.call)),
            stats: self.stats.clone(),
            ..Run::default()
        }
    }

    pub fn take_all(mut self) -> Run {
        Run {
            to: self.now,
            tasks: self.tasks.into_values().collect(),
            pages: self.pages,
            handoffs: self.handoffs.into_values().collect(),
            episodes: self.episodes.take_all(self.now),
            forms: self.forms.take(0),
            calls: self.calls.into_values().collect(),
            stats: self.stats,
            ..Run::default()
        }
    }
}

fn lane_of(calls: &mut BTreeMap<u64, CallLane>, call: u64, now: Ms) -> &mut CallLane {
    calls.entry(call).or_insert_with(|| CallLane { call, from: now, ..CallLane::default() })
}
