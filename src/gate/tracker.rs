//! Follows the captchas of one tab: what its page showed, the open episode, and what the agent has yet to hear.
//! This is the part of a tab that a snapshot keeps.

use super::answer::{News, compose};
use super::calls::Due;
use super::context::Context;
use super::decide::{Situation, Waiting, decide};
use super::dismissal::Dismissal;
use super::episode::Episode;
use super::handoff::Handoff;
use super::io::HandoffFacts;
use super::notices::Notices;
use crate::detect::Detection;
use crate::formats::state::State;
use crate::formats::trace::Entry;
use crate::formats::verification::{Checkpoint, Verification};
use crate::message;
use crate::model::{
    Action, Basis, EpisodeEnd, HoldCause, Job, Ms, Policy, Provider, ReasonCode, Reply, Ruling, Stop, Verdict,
};
use crate::page::{PageMemory, PageStatus, Reading, ReviewTiming};
use crate::text::scrub;

/// Under a handler, a captcha that merely vanished must stay away this long, or for one poll if that is shorter.
const CONFIRM_MS: Ms = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Tracker {
    page: PageMemory,
    episode: Option<Episode>,
    dismissal: Option<Dismissal>,
    notices: Notices,
}

impl Tracker {
    pub fn page(&self) -> &PageMemory {
        &self.page
    }

    pub fn handoff(&self) -> Option<&Handoff> {
        self.episode.as_ref().map(Episode::handoff)
    }

    pub fn handoff_hold(&self) -> Option<(HoldCause, Ms)> {
        self.handoff()?.hold()
    }

    pub fn is_quiet(&self) -> bool {
        self.episode.is_none() && !self.notices.has_all_clear()
    }

    pub fn poll_ms(&self, cx: &Context) -> Ms {
        self.handoff().map_or(cx.settings().poll_ms, |handoff| handoff.poll_ms(cx.settings()))
    }

    /// Takes a reading, or the failure of one.
    pub fn read(&mut self, reading: Option<Reading>, error: Option<String>, taken_at: Ms, cx: &mut Context) {
        let stats = cx.outbox.stats_mut();
        if let Some(reading) = reading {
            stats.partial_probes += u64::from(reading.unsettled);
            return self.page.store(reading, taken_at);
        }
        self.page.fail(taken_at);
        stats.failed_probes += 1;
        stats.last_probe_error = error.map(|error| scrub(&error));
        cx.outbox.trace(cx.now, || Entry::PageUnknown { during_episode: self.episode.is_some() });
    }

    /// Judges the latest reading, and ends the waits for captchas that it shows to have gone.
    pub fn review(&mut self, watched: bool, cx: &mut Context) -> PageStatus {
        let is_handed_off = self.handoff().is_some_and(Handoff::is_asked);
        let confirm_ms = if is_handed_off { self.poll_ms(cx).min(CONFIRM_MS) } else { 0 };
        let unsettled_ms = cx.settings().grace_ms.max(confirm_ms);
        let timing = ReviewTiming { now: cx.now, watched, confirm_ms, unsettled_ms };
        let (status, gone) = self.page.review(&timing, &cx.config.rules);
        for captcha in gone {
            cx.ledger.release(&captcha.provider, captcha.begun_by);
        }
        status
    }

    /// Updates the episode, decides, and carries the decision out.
    pub fn rule(&mut self, status: &PageStatus, waiting: Waiting, cx: &mut Context) -> Ruling {
        if cx.pending_stop.is_some() {
            return decide(&self.situation(status, waiting, cx));
        }
        let mut handler_timed_out = false;
        if !self.handoff().is_some_and(Handoff::is_resetting) && self.update_episode(status, waiting, cx) {
            handler_timed_out = self.expire_handler(status, waiting, cx);
        }
        let ruling = decide(&Situation { handler_timed_out, ..self.situation(status, waiting, cx) });
        self.carry_out(ruling, status, waiting, cx)
    }

    fn situation<'a>(&'a self, status: &'a PageStatus, waiting: Waiting, cx: &'a Context) -> Situation<'a> {
        let (episode, dismissal) = (self.episode.as_ref(), self.dismissal.as_ref());
        Situation { cx, status, page: &self.page, episode, dismissal, waiting, handler_timed_out: false }
    }

    /// True if an episode is open and not dismissed.
    fn update_episode(&mut self, status: &PageStatus, waiting: Waiting, cx: &mut Context) -> bool {
        if self.episode.as_ref().is_some_and(|episode| episode.is_left_behind(status, &self.page)) {
            let is_handed_off = self.handoff_hold().is_some_and(|(_, until)| cx.now < until);
            if !is_handed_off && !cx.holds().is_solving() && !cx.outcomes().has_untold() {
                self.end_episode(EpisodeEnd::Timeout, cx);
            }
        }
        if self.episode.as_ref().is_some_and(|episode| episode.has_passed_wall(status)) && !cx.holds().is_solving() {
            self.finish_episode(Basis::Page, cx);
        }
        self.dismissal.take_if(|dismissal| !dismissal.observe(status, &self.page));
        if !self.situation(status, waiting, cx).calls_for_episode() {
            return false;
        }
        if self.episode.is_none() {
            self.episode = Some(Episode::new(cx.now));
            self.notices.take_all_clear();
            cx.outbox.count_episode();
            self.trace_checkpoint(Checkpoint::Detected, cx);
        }
        if status.stops_acts() {
            self.notices.take_all_clear();
        }
        if let Some(episode) = &mut self.episode {
            episode.observe(status, &self.page);
        }
        true
    }

    fn expire_handler(&mut self, status: &PageStatus, waiting: Waiting, cx: &mut Context) -> bool {
        if !self.situation(status, waiting, cx).has_handler_timed_out() {
            return false;
        }
        let facts = self.handoff_facts(cx);
        if let Some(episode) = &mut self.episode {
            episode.handoff_mut().escalate(ReasonCode::WaitTimeout, facts, cx);
        }
        true
    }

    fn carry_out(&mut self, ruling: Ruling, status: &PageStatus, waiting: Waiting, cx: &mut Context) -> Ruling {
        let situation = self.situation(status, waiting, cx);
        let act_deadline = situation.act_deadline();
        match ruling {
            Ruling::Allow(basis) if !situation.may_come_back(basis) => self.finish_episode(basis, cx),
            Ruling::Allow(basis) => {
                if *status == PageStatus::Unknown && self.episode.as_mut().is_some_and(Episode::take_interruption) {
                    self.notices.set_all_clear(basis);
                }
            }
            Ruling::Hold { cause: cause @ HoldCause::Handler, until } if self.handoff_hold().is_none() => {
                let facts = self.handoff_facts(cx);
                if let Some(episode) = &mut self.episode {
                    return Ruling::Hold { cause, until: episode.handoff_mut().begin(until, facts, cx) };
                }
            }
            Ruling::Stop(stop) => {
                if let Some(episode) = &mut self.episode {
                    episode.handoff_mut().end(stop, stop.episode_end(), cx);
                }
            }
            Ruling::Hold { .. } => {}
        }
        let waits_for_wall = matches!(ruling, Ruling::Hold { cause: HoldCause::Wall, .. })
            || (cx.settings().policy == Policy::Wait && ruling == Ruling::Stop(Stop::block(ReasonCode::WaitTimeout)));
        if let (true, PageStatus::Wall(_), Some(episode), Some(until)) =
            (waits_for_wall, status, &mut self.episode, act_deadline)
        {
            episode.wait_for_wall(until);
        }
        ruling
    }

    /// The agent may go on.
    fn finish_episode(&mut self, basis: Basis, cx: &mut Context) {
        let was_seen = self.episode.as_ref().is_some_and(|episode| episode.seen_at().is_some());
        if basis == Basis::Sight || (basis == Basis::Page && was_seen) {
            self.trace_checkpoint(Checkpoint::Cleared, cx);
            cx.quota.clear_resets();
            cx.ledger.reset_untrusted_budget();
        }
        let why = if basis == Basis::Dismissed { EpisodeEnd::Dismissed } else { EpisodeEnd::Cleared };
        if self.end_episode(why, cx) {
            self.notices.set_all_clear(basis);
        }
    }

    /// Every episode ends here. True if it had interrupted the agent.
    pub fn end_episode(&mut self, why: EpisodeEnd, cx: &mut Context) -> bool {
        cx.ledger.close_episode();
        self.episode.take().is_some_and(|episode| episode.end(why, cx.outbox))
    }

    pub fn forget_page(&mut self) {
        self.page = PageMemory::default();
        self.dismissal = None;
    }

    pub fn note_solver_start(&mut self) {
        self.dismissal = None;
    }

    pub fn note_solver_success(&mut self, provider: &Provider, at: Ms) {
        self.page.note_success(provider, at);
    }

    pub fn note_interruption(&mut self) {
        if let Some(episode) = &mut self.episode {
            episode.note_interruption();
        }
    }

    /// False if there is nothing to dismiss.
    pub fn dismiss(&mut self, cx: &mut Context) -> bool {
        if self.episode.is_none() && !cx.holds().is_active() && self.page.unsolved_providers().next().is_none() {
            return false;
        }
        self.dismissal = Some(Dismissal::default());
        *cx.pending_stop = None;
        self.finish_episode(Basis::Dismissed, cx);
        true
    }

    /// True if the page is to be ruled on again.
    pub fn on_reply(&mut self, job: Job, reply: Reply, cx: &mut Context) -> bool {
        let facts = self.handoff_facts(cx);
        self.episode.as_mut().is_some_and(|episode| episode.handoff_mut().on_reply(job, reply, facts, cx))
    }

    pub fn verify(&mut self, cx: &mut Context) {
        if let Some(episode) = &mut self.episode {
            episode.handoff_mut().verify(cx);
        }
    }

    /// Words the ruling for each call that is due, and answers it.
    pub fn tell(&mut self, due: &[Due], ruling: Ruling, status: &PageStatus, cx: &mut Context) {
        let Some(oldest) = due.first().map(|due| due.call.id) else { return };
        let is_allowed = matches!(ruling, Ruling::Allow(_));
        let all_clear = if is_allowed { self.notices.take_all_clear() } else { None };
        // A notice about a form is of no use to an agent that is leaving it.
        let stays = due.iter().any(|due| due.call.action != Action::Navigate);
        let widget_notice = is_allowed && stays && self.notices.take_widget_notice(status, &self.page);
        // Calls that fare alike get one verdict.
        let mut composed: Vec<(News, Verdict)> = Vec::new();
        for Due { call, stop } in due {
            let leaving = stop.is_none() && call.action == Action::Navigate;
            let news = News { oldest_call: oldest, ruling, stop: *stop, leaving, all_clear, widget_notice };
            let verdict = match composed.iter().find(|(same, _)| *same == news) {
                Some((_, verdict)) => verdict.clone(),
                None => {
                    let verdict = compose(&news, &self.situation(status, Waiting::default(), cx));
                    if let Some(stop) = stop.filter(|stop| stop.is_final()) {
                        self.trace_checkpoint(Checkpoint::Stopped(stop.reason), cx);
                    }
                    composed.push((news, verdict.clone()));
                    verdict
                }
            };
            call.answer(verdict, cx.now, cx.outbox);
            if let (false, Some(episode)) = (is_allowed, &mut self.episode) {
                episode.note_interruption();
                if stop.is_some_and(Stop::is_final) {
                    episode.note_block();
                } else if leaving {
                    episode.note_navigation();
                }
            }
        }
        if all_clear.is_some() {
            self.trace_checkpoint(Checkpoint::Resumed, cx);
        }
        cx.ledger.mark_told(cx.outbox.next_call(), cx.now, &cx.config.settings);
    }

    /// The page's own detection or, where it sees nothing, the provider that the solver names.
    fn detection(&self, cx: &Context) -> Detection {
        let seen = self.page.reading().map(|reading| reading.detection.clone()).unwrap_or_default();
        match cx.holds().newest_provider() {
            Some(provider) if !seen.detected => {
                Detection { provider: provider.is_named().then(|| provider.id().into()), ..Detection::default() }
            }
            _ => seen,
        }
    }

    fn handoff_facts(&self, cx: &Context) -> HandoffFacts {
        let (step_id, step_index) = cx.outbox.step();
        HandoffFacts {
            episode_id: cx.outbox.episode_id(),
            run_id: cx.outbox.run_id().into(),
            step_index,
            step_id,
            url: self.page.reading().and_then(|reading| reading.url.clone().or(reading.address.clone())),
            captcha: self.detection(cx),
            time_left_ms: 0,
        }
    }

    fn trace_checkpoint(&self, checkpoint: Checkpoint, cx: &mut Context) {
        if !cx.outbox.is_tracing() {
            return;
        }
        let reason = match checkpoint {
            Checkpoint::Detected => "A captcha was detected.",
            Checkpoint::Cleared => "The captcha was seen to clear.",
            Checkpoint::Resumed => "The agent resumed.",
            Checkpoint::Stopped(reason) => message::cause_of(reason),
        };
        let (handled_by, note) = self.handoff().map(Handoff::account).unwrap_or_default();
        let event = Verification::new(checkpoint, reason, cx.outbox.episode_id(), self.detection(cx), handled_by, note);
        cx.outbox.trace(cx.now, || Entry::Verification(event));
    }

    pub fn save(&self, state: &mut State) {
        state.page = self.page.save();
        state.read_at = self.page.read_at();
        state.episode = self.episode.as_ref().map(Episode::save);
        state.dismissal = self.dismissal.as_ref().map(Dismissal::save);
        (state.all_clear, state.noticed) = self.notices.save();
    }

    pub fn restore(state: &State) -> Self {
        Self {
            page: PageMemory::restore(state.page.clone(), state.read_at),
            episode: state.episode.clone().map(Episode::restore),
            dismissal: state.dismissal.clone().map(Dismissal::restore),
            notices: Notices::restore(state.all_clear, state.noticed),
        }
    }
}
