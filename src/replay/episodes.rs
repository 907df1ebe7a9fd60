//! Follows a run's captchas, and counts the time that each cost the agent.

use super::lanes::{CallLane, EpisodeLane};
use super::{RECENT, take_if};
use crate::formats::snapshot::Snapshot;
use crate::formats::trace::{EpisodeEntry, FormEntry, Resolver};
use crate::model::{Basis, CallKind, Decision, EpisodeEnd, FormOutcome, HoldCause, Job, Ms, ReasonCode, Stop};
use std::collections::{BTreeMap, BTreeSet};

/// An agent that tries again later than this after a captcha's end was no longer stalled by it.
const RETRY_WITHIN_MS: Ms = 60_000;

/// The other reasons stop a call although the wait goes on, or has gone well.
fn is_failure(reason: ReasonCode) -> bool {
    use ReasonCode::{AlreadyAnswered, AlreadySent, PageChanged, StillWaiting};
    !matches!(reason, StillWaiting | PageChanged | AlreadyAnswered | AlreadySent)
}

#[derive(Default)]
struct Episode {
    lane: EpisodeLane,
    /// How many calls it holds now.
    held_calls: usize,
    stalled_since: Option<Ms>,
    /// The end of the last stall, so that parallel calls count once.
    counted_until: Ms,
    /// The latest handler's job.
    turn: Option<Job>,
    /// How the wait for it failed, unless the agent has waited for it again since.
    given_up: Option<EpisodeEnd>,
}

impl Episode {
    /// The gate ends an episode as cleared whenever the agent may go on. To an operator that is not always so.
    fn end(&mut self, end: EpisodeEnd, entry: &EpisodeEntry) {
        let is_passed = matches!(end, EpisodeEnd::Cleared | EpisodeEnd::Answered);
        let end = match self.given_up {
            Some(failure) if is_passed => failure,
            _ if is_passed && entry.basis == Some(Basis::Typed) => EpisodeEnd::Answered,
            _ => end,
        };
        let is_unexplained = entry.basis == Some(Basis::Unverified) && entry.cleared_by == Some(Resolver::Nobody);
        self.lane.end = Some(end);
        self.lane.cleared_by = entry.cleared_by.filter(|_| !is_unexplained);
    }

    /// A typed answer may be wrong, so it counts only once its form has gone through.
    fn into_lane(self) -> EpisodeLane {
        let is_cleared = match (self.lane.end, self.lane.form) {
            (_, Some(FormOutcome::Refused)) => false,
            (Some(EpisodeEnd::Answered), form) => form == Some(FormOutcome::Sent),
            (end, _) => end == Some(EpisodeEnd::Cleared),
        };
        EpisodeLane { cleared_by: self.lane.cleared_by.filter(|_| is_cleared), ..self.lane }
    }

    fn end_stall(&mut self, now: Ms) {
        if let Some(since) = self.stalled_since.take() {
            self.lane.time_lost_ms += (now - since).max(0);
            self.counted_until = now;
        }
    }
}

/// The gates that were restored from one another. They share one count of episodes.
#[derive(Clone, Default)]
pub struct Lineage {
    id: String,
    earlier_episodes: u64,
}

impl Lineage {
    pub fn of(gate_id: &str, restored: Option<&Snapshot>) -> Self {
        match restored.map(|snapshot| snapshot.clone().into_state(0)) {
            Some(state) => Self { id: state.lineage, earlier_episodes: state.episodes },
            None => Self { id: gate_id.into(), earlier_episodes: 0 },
        }
    }
}

#[derive(Default)]
pub struct Episodes {
    lineage: Lineage,
    episodes: BTreeMap<u64, Episode>,
    /// The episode that holds each call.
    holding: BTreeMap<u64, u64>,
    /// The episodes whose last call was told "still waiting". Their stall goes on until the agent's next answer.
    awaiting_retry: BTreeSet<u64>,
}

impl Episodes {
    pub fn new(lineage: Lineage) -> Self {
        Self { lineage, ..Self::default() }
    }

    pub fn update(&mut self, entry: EpisodeEntry, now: Ms) {
        let episode = self.episode(entry.episode, now);
        if let Some(end) = entry.end {
            episode.end(end, &entry);
        }
        let lane = &mut episode.lane;
        lane.tab = entry.tab.or(lane.tab.take());
        lane.host = entry.host.or(lane.host.take());
        lane.provider = entry.provider.or(lane.provider.take());
        lane.to = entry.end.map(|_| now);
    }

    pub fn note_form(&mut self, entry: &FormEntry) {
        if let Some(episode) = entry.episode.and_then(|number| self.episodes.get_mut(&number)) {
            episode.lane.form = Some(entry.outcome);
        }
    }

    pub fn ask(&mut self, number: Option<u64>, job: Job, now: Ms) {
        if let Some(episode) = number.map(|number| self.episode(number, now)) {
            (episode.turn, episode.given_up) = (Some(job), None);
        }
    }

    /// A handler's time may run out while no call waits.
    pub fn end_turn(&mut self, job: Job, why: Option<EpisodeEnd>) {
        let failure = why.filter(|why| matches!(why, EpisodeEnd::Timeout | EpisodeEnd::Declined | EpisodeEnd::Failed));
        if let Some(episode) = self.episodes.values_mut().find(|episode| episode.turn == Some(job)) {
            episode.given_up = failure.or(episode.given_up);
        }
    }

    /// A call waits for the captcha itself, and not merely for the page behind it.
    pub fn wait_again(&mut self, number: u64, cause: HoldCause, now: Ms) {
        if cause != HoldCause::PageLoad {
            self.episode(number, now).given_up = None;
        }
    }

    /// The entry that opened it may be missing.
    fn episode(&mut self, number: u64, now: Ms) -> &mut Episode {
        self.episodes.entry(number).or_insert_with(|| {
            let (id, is_restored) = (format!("{}-{number}", self.lineage.id), number <= self.lineage.earlier_episodes);
            Episode { lane: EpisodeLane { id, is_restored, from: now, ..EpisodeLane::default() }, ..Episode::default() }
        })
    }

    /// A call's first episode also gets the time that it took to find the captcha.
    pub fn hold(&mut self, call: &CallLane, number: u64, now: Ms) {
        let since = match self.holding.get(&call.call) {
            Some(holder) if *holder == number => return,
            Some(_) => now,
            None => call.from,
        };
        self.release(call.call, false, now);
        self.holding.insert(call.call, number);
        self.awaiting_retry.remove(&number);
        self.end_retries(since);
        let episode = self.episode(number, now);
        episode.held_calls += 1;
        episode.stalled_since.get_or_insert(since.max(episode.counted_until));
    }

    /// The call has been answered or cancelled. `told_of` is the episode that its verdict is about.
    pub fn end_call(&mut self, call: &CallLane, told_of: Option<u64>, now: Ms) {
        let stop = call.verdict.as_ref().filter(|verdict| verdict.decision != Decision::Allow);
        let reason = stop.and_then(|verdict| verdict.reason_code);
        let is_still_waiting = reason == Some(ReasonCode::StillWaiting);
        if let Some(number) = told_of.filter(|_| stop.is_some() || !call.holds.is_empty()) {
            self.hold(call, number, now);
            if reason.is_some_and(is_failure) {
                let episode = self.episode(number, now);
                episode.lane.reason_code = reason;
                let failure = reason.filter(|reason| *reason != ReasonCode::Queue).map(Stop::block);
                episode.given_up = failure.map(Stop::episode_end);
            }
        }
        self.release(call.call, is_still_waiting, now);
        if call.kind != CallKind::Observe && !is_still_waiting {
            self.end_retries(now);
        }
    }

    fn release(&mut self, call: u64, is_still_waiting: bool, now: Ms) {
        let Some(number) = self.holding.remove(&call) else { return };
        let episode = self.episode(number, now);
        episode.held_calls = episode.held_calls.saturating_sub(1);
        if episode.held_calls > 0 {
            return;
        }
        if is_still_waiting {
            self.awaiting_retry.insert(number);
        } else {
            episode.end_stall(now);
        }
    }

    fn end_retries(&mut self, now: Ms) {
        for number in std::mem::take(&mut self.awaiting_retry) {
            let episode = self.episode(number, now);
            episode.end_stall(episode.lane.to.filter(|end| now - end > RETRY_WITHIN_MS).unwrap_or(now));
        }
    }

    /// `oldest_call` is when the oldest open call began. Its verdict may yet name an episode that has ended since.
    pub fn take_finished(&mut self, oldest_call: Ms) -> Vec<EpisodeLane> {
        let is_over =
            |episode: &Episode| episode.stalled_since.is_none() && episode.lane.to.is_some_and(|end| end < oldest_call);
        let Some(&oldest_recent) = self.episodes.keys().nth_back(RECENT) else { return Vec::new() };
        let mut recent = self.episodes.split_off(&oldest_recent);
        let finished = take_if(&mut self.episodes, is_over);
        self.episodes.append(&mut recent);
        finished.into_iter().map(Episode::into_lane).collect()
    }

    pub fn take_all(self, now: Ms) -> Vec<EpisodeLane> {
        let finish = |mut episode: Episode| {
            episode.end_stall(episode.lane.to.filter(|_| episode.held_calls == 0).unwrap_or(now));
            episode.into_lane()
        };
        self.episodes.into_values().map(finish).collect()
    }
}
