//! Follows the captchas of one tab: what its page showed, the open episode, and what the agent has yet to hear.
//! This is the part of a tab that a snapshot keeps.

mod forms;
mod handlers;

use super::action::Actions;
use super::answer::Answers;
use super::call::Due;
use super::calls::Calls;
use super::context::Context;
use super::decide::decide;
use super::dismissal::Dismissal;
use super::episode::{Episode, Subject};
use super::handoff::Handoff;
use super::notices::Notices;
use super::obstacle::Obstacle;
use super::outbox::Outbox;
use super::policy::{Remedy, awaited};
use super::situation::Situation;
use super::standing::Standing;
use super::tab_trace::{TabTrace, checkpoint};
use crate::formats::state as stored;
use crate::formats::trace::Entry;
use crate::formats::verification::Checkpoint;
use crate::ledger::Holds;
use crate::model::{Basis, CallKind, EpisodeEnd, HoldCause, Ms, Policy, Provider, Ruling, Settings};
use crate::page::{Concern, PageMemory, PageStatus, Progress, Reading, ReviewTiming, Role, Typing};
use crate::storing::Storable;
use crate::text::scrub;

/// Under a handler, a captcha that merely vanished must stay away this long, or for one poll if that is shorter.
const CONFIRM_MS: Ms = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Tracker {
    page: PageMemory,
    /// What the latest reading came to.
    status: PageStatus,
    episode: Option<Episode>,
    /// The number of the open episode, or of the last.
    episode_number: u64,
    dismissal: Option<Dismissal>,
    actions: Actions,
    notices: Notices,
    /// The last episode was a wall that got real input.
    was_last_wall_touched: bool,
    trace: TabTrace,
}

impl Tracker {
    pub fn page(&self) -> &PageMemory {
        &self.page
    }

    pub fn status(&self) -> &PageStatus {
        &self.status
    }

    pub fn handoff(&self) -> Option<&Handoff> {
        self.episode.as_ref().map(Episode::handoff)
    }

    pub fn handoff_hold(&self) -> Option<(HoldCause, Ms)> {
        self.handoff()?.hold()
    }

    pub fn open_episode(&self) -> Option<u64> {
        self.episode.as_ref().map(|_| self.episode_number)
    }

    pub fn has_seen_captcha(&self) -> bool {
        self.episode.as_ref().is_some_and(|episode| episode.seen_at().is_some())
    }

    pub fn stopped_on(&self) -> Option<u32> {
        self.notices.stopped_on()
    }

    pub fn has_all_clear(&self) -> bool {
        self.notices.has_all_clear()
    }

    pub fn is_quiet(&self) -> bool {
        self.episode.is_none() && !self.has_all_clear() && self.actions.is_quiet()
    }

    pub fn was_interrupted(&self) -> bool {
        self.episode.as_ref().is_some_and(Episode::has_interrupted)
    }

    pub fn poll_ms(&self, settings: &Settings) -> Ms {
        self.handoff().map_or(settings.poll_ms, |handoff| handoff.poll_ms(settings))
    }

    fn situation<'a>(&'a self, calls: &'a Calls, cx: &'a Context) -> Situation<'a> {
        let is_wall = self.episode.as_ref().is_some_and(|episode| episode.subject() == Subject::Wall);
        Situation {
            now: cx.now,
            config: cx.config,
            tab: cx.tab.as_ref(),
            holds: cx.holds(),
            outcomes: cx.outcomes(),
            hears_solver: cx.sources.any_listening(),
            order: *cx.pending_stop,
            may_hand_off: cx.quota.allows_handoff(cx.now, cx.settings()),
            may_share_handler: cx.may_share_handler,
            is_loop: is_wall && cx.loops.is_loop(self.page.address(), cx.now),
            status: &self.status,
            page: &self.page,
            episode: self.episode.as_ref(),
            dismissal: self.dismissal.as_ref(),
            calls,
            actions: &self.actions,
            has_all_clear: self.has_all_clear(),
            handler_timed_out: false,
        }
    }

    /// Takes a reading, or the failure of one.
    pub fn read(
        &mut self,
        reading: Option<Reading>,
        error: Option<String>,
        taken_at: Ms,
        now: Ms,
        outbox: &mut Outbox,
    ) {
        let stats = outbox.stats_mut();
        if let Some(reading) = reading {
            stats.partial_probes += u64::from(reading.readiness != Default::default());
            return self.page.store(reading, taken_at);
        }
        self.page.fail(taken_at);
        stats.failed_probes += 1;
        stats.last_probe_error = error.map(|error| scrub(&error));
        outbox.trace(now, || Entry::PageUnknown { during_episode: self.episode.is_some() });
    }

    /// Judges the latest reading, and ends the waits for captchas that it shows to have gone.
    pub fn review(&mut self, watched: bool, calls: &Calls, cx: &mut Context) {
        let is_handed_off = self.handoff().is_some_and(Handoff::is_asked);
        let confirm_ms = if is_handed_off { self.poll_ms(cx.settings()).min(CONFIRM_MS) } else { 0 };
        let word = self.episode.as_ref().filter(|episode| episode.handoff().has_said_done()).map(|episode| {
            let mut word = Concern { in_view: episode.concern().in_view, ..episode.own_widgets() };
            // A form may ask several questions.
            word.add(false, &self.actions.current_widgets(&self.situation(calls, cx).view()));
            word
        });
        let typing = self.handoff().map(Handoff::typing).unwrap_or_default();
        let timing = ReviewTiming { now: cx.now, watched, confirm_ms, typing };
        let (status, gone) = self.page.review(&timing, word.as_ref(), &cx.config.rules, cx.settings());
        for captcha in gone {
            cx.ledger.release(cx.tab_key(), &captcha.provider, captcha.begun_by);
        }
        self.dismissal.take_if(|dismissal| !dismissal.observe(&status, &self.page));
        if status.is_known() && !status.stops_acts() {
            cx.loops.note_page(self.page.address());
        }
        self.status = status;
        self.follow_actions(calls, cx);
        self.find_widget_in_the_way(calls, cx);
        self.bind_calls_without_target(calls, cx);
        self.trace_with(cx, TabTrace::page);
    }

    fn find_widget_in_the_way(&mut self, calls: &Calls, cx: &Context) {
        if !self.status.is_known() || self.status.is_covered() || self.status.is_refusal() {
            return;
        }
        let mut concern = self.situation(calls, cx).concern(calls.ready());
        // A widget that calls wait for and that is at work comes first, or another would be asked about for them.
        for in_view in [false, concern.in_view] {
            let status = self.page.foremost_widget(&Concern { in_view, ..concern.clone() }).map(PageStatus::Widget);
            if let Some(status) = status.filter(|status| status.busy_until().is_some() && self.handoff_hold().is_none())
            {
                self.status = status;
                return;
            }
        }
        match self.episode.as_ref().map(Episode::concern) {
            Some(own) => concern.add(own.in_view, &own.widgets),
            None => concern.add(cx.holds().is_active(), &[]),
        }
        let Some(mut widget) = self.page.foremost_widget(&concern) else { return };
        let can_be_asked_about = cx.settings().policy == Policy::Callback && widget.progress != Progress::Idle;
        if can_be_asked_about && calls.asks_for_help_anew() && !self.notices.has_all_clear() && self.episode.is_none() {
            widget.role = Role::Targeted;
        }
        self.status = PageStatus::Widget(widget);
    }

    /// Updates the episode, decides, and carries the decision out. Gives the tab's ruling, and each ready call's.
    pub fn rule(&mut self, calls: &Calls, cx: &mut Context) -> (Ruling, Vec<Ruling>) {
        let mut obstacle = self.rule_on_page(calls, cx);
        let is_unhelped = |call| Standing::of(call, &self.situation(calls, cx)) == Standing::Unhelped;
        let wants_help = cx.settings().policy == Policy::Callback && calls.asks_for_help();
        if wants_help && matches!(obstacle, Obstacle::Nothing(_)) && calls.ready().any(is_unhelped) {
            self.end_episode(EpisodeEnd::Left, None, cx);
            self.dismissal = None;
            self.find_widget_in_the_way(calls, cx);
            self.open(Episode::unseen(cx.now, &self.page), cx);
            obstacle = self.rule_on_page(calls, cx);
        }
        if let Some(number) = self.open_episode() {
            self.actions.note_episode(number, &self.page);
        }
        let rule_on_call = |call| {
            let obstacle = obstacle.for_call(call, &self.situation(calls, cx));
            self.actions.note_obstacle(call, obstacle, cx.now);
            let standing = Standing::of(call, &self.situation(calls, cx));
            decide(standing, obstacle, call.caller(), call.kind != CallKind::Act)
        };
        (obstacle.ruling(), calls.ready().map(rule_on_call).collect())
    }

    fn rule_on_page(&mut self, calls: &Calls, cx: &mut Context) -> Obstacle {
        if let Some(stop) = *cx.pending_stop {
            return Obstacle::Order(stop);
        }
        let mut handler_timed_out = false;
        if !self.handoff().is_some_and(Handoff::is_resetting) {
            self.end_past_episode(calls, cx);
            self.update_episode(calls, cx);
            handler_timed_out = self.follow_handler(calls, cx);
        }
        let obstacle = Obstacle::find(&Situation { handler_timed_out, ..self.situation(calls, cx) });
        self.carry_out(obstacle, calls, cx)
    }

    /// Ends an episode that is no longer about what the page shows or the calls ask.
    fn end_past_episode(&mut self, calls: &Calls, cx: &mut Context) {
        let Some(episode) = &self.episode else { return };
        let typing = episode.handoff().typing();
        if episode.is_passed(&self.status, &self.page) && !episode.is_wall_abandoned(&self.status, &self.page) {
            cx.ledger.release(cx.tab_key(), &Provider::UNNAMED, episode.seen_at().unwrap_or(0));
            // A solver that began after the wall went is at work on the form.
            if !cx.holds().is_solving() {
                self.finish_episode(Basis::Page, cx);
            }
        } else if self.situation(calls, cx).is_episode_left() {
            self.end_episode(EpisodeEnd::Left, None, cx);
        }
        match (&self.episode, typing) {
            // Typed answers were judged by a rule that has ended with the episode.
            (None, Typing::NeedsDone) => self.review(false, calls, cx),
            (None, _) => self.find_widget_in_the_way(calls, cx),
            _ => {}
        }
    }

    fn update_episode(&mut self, calls: &Calls, cx: &mut Context) {
        if !self.situation(calls, cx).calls_for_episode() {
            return;
        }
        if self.episode.is_none() {
            self.open(Episode::new(cx.now), cx);
        }
        if self.status.stops_acts() {
            self.notices.take_all_clear();
        }
        let Some(episode) = &mut self.episode else { return };
        if episode.observe(&self.status, &self.page) && episode.handoff().may_have_person() {
            cx.loops.note_return(self.page.address(), cx.now);
        }
        let number = self.episode_number;
        self.trace_with(cx, |trace, situation| trace.episode(number, situation));
    }

    fn open(&mut self, episode: Episode, cx: &mut Context) {
        self.episode = Some(episode);
        self.episode_number = cx.outbox.count_episode();
        self.notices.take_all_clear();
        self.trace_checkpoint(Checkpoint::Detected, cx);
    }

    fn carry_out(&mut self, obstacle: Obstacle, calls: &Calls, cx: &mut Context) -> Obstacle {
        let situation = self.situation(calls, cx);
        let ruling = obstacle.ruling();
        let wait_until = situation.start_of_wait(ruling, awaited(&self.status));
        match (obstacle, ruling) {
            (Obstacle::Nothing(basis), _) if !situation.may_come_back(basis) => self.finish_episode(basis, cx),
            (Obstacle::Nothing(basis), _) => {
                if self.status.is_unknown() && self.episode.as_mut().is_some_and(Episode::take_interruption) {
                    self.notices.set_all_clear(basis);
                }
            }
            (Obstacle::Captcha(Remedy::Ask { until }), _) if self.handoff_hold().is_none() => {
                let mut request = situation.help_request(self.episode_number, cx.outbox);
                request.facts.follows_person = self.was_last_wall_touched.then_some(true);
                if let Some(episode) = &mut self.episode {
                    self.actions.note_handoff(&self.page);
                    cx.quota.count_handoff(cx.now, cx.settings());
                    let until = episode.hand_off(until, request, cx.now, cx.outbox);
                    return Obstacle::Captcha(Remedy::Wait { cause: HoldCause::Handler, until });
                }
            }
            (_, Ruling::Stop(stop)) => {
                if let Some(episode) = &mut self.episode {
                    episode.handoff_mut().end(stop, stop.episode_end(), cx.now, cx.outbox);
                }
            }
            _ => {}
        }
        if let (Some(episode), Some(until)) = (&mut self.episode, wait_until) {
            episode.wait_at_most_until(until);
        }
        obstacle
    }

    /// The agent may go on.
    fn finish_episode(&mut self, basis: Basis, cx: &mut Context) {
        if self.episode.is_some() && self.has_closed_puzzle(cx.now) {
            self.end_episode(EpisodeEnd::Unsolved, None, cx);
            return;
        }
        if basis == Basis::Sight || (basis == Basis::Page && self.has_seen_captcha()) {
            self.trace_checkpoint(Checkpoint::Cleared, cx);
            cx.quota.clear_resets();
            cx.ledger.reset_untrusted_budget();
        }
        let why = match basis {
            Basis::Dismissed => EpisodeEnd::Dismissed,
            Basis::Typed | Basis::Word => EpisodeEnd::Answered,
            Basis::Page | Basis::Sight | Basis::Unverified => EpisodeEnd::Cleared,
        };
        if self.end_episode(why, Some(basis), cx) {
            self.notices.set_all_clear(basis);
        }
    }

    /// Every episode ends here. True if it had interrupted the agent.
    pub fn end_episode(&mut self, why: EpisodeEnd, basis: Option<Basis>, cx: &mut Context) -> bool {
        if let Some(number) = self.open_episode() {
            self.trace_with(cx, |trace, situation| trace.episode_end(number, why, basis, situation));
        }
        match why {
            // A solve that names no tab may be another tab's.
            EpisodeEnd::TabClosed if cx.tab.is_some() => {
                let tab = cx.tab_key();
                cx.ledger.retire(Ms::MAX, &|other| Some(other) == tab);
            }
            EpisodeEnd::Cleared if !self.has_seen_captcha() => {
                cx.ledger.close_episode(cx.tab_key(), cx.other_waiting_tab)
            }
            // A solver that began later is at work on the new page.
            EpisodeEnd::Left => cx.ledger.close_begun_by(cx.tab_key(), None, self.page.changed_by()),
            _ => cx.ledger.close_episode(cx.tab_key(), None),
        }
        if let Some(episode) = self.episode.as_ref().filter(|_| self.page.trail().is_some()) {
            self.was_last_wall_touched = episode.subject() == Subject::Wall && !episode.is_untouched_wall(&self.page);
        }
        self.episode.take().is_some_and(|episode| episode.end(why, cx.now, cx.outbox))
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

    pub fn has_something_to_dismiss(&self, holds: &Holds) -> bool {
        self.episode.is_some() || holds.is_active() || self.page.unsolved_providers().next().is_some()
    }

    pub fn dismiss(&mut self, cx: &mut Context) {
        self.dismissal = Some(Dismissal::default());
        *cx.pending_stop = None;
        self.drop_actions(cx);
        self.finish_episode(Basis::Dismissed, cx);
    }

    /// Words the ruling for each call that is due, and answers it. `status` is the page that they are told of.
    pub fn tell(&mut self, due: &[Due], ruling: Ruling, status: &PageStatus, cx: &mut Context) {
        let Some(oldest) = due.first() else { return };
        let is_allowed = matches!(ruling, Ruling::Allow(_));
        let notices = self.notices.take(due.iter().any(Due::takes_notices), is_allowed, status, &self.page);
        let has_all_clear = notices.all_clear.is_some();
        let mut answers = Answers::new(oldest.call.id, notices);
        for due in due {
            let form = self.answer_for_actions(due, cx);
            let (verdict, is_new) =
                answers.verdict(due, form, &Situation { status, ..self.situation(&Calls::default(), cx) });
            if let Some(stop) = due.stop.filter(|stop| is_new && stop.is_final() && !is_allowed) {
                self.trace_checkpoint(Checkpoint::Stopped(stop.reason), cx);
            }
            let is_about_episode = has_all_clear || (!due.has_passed() && self.episode.is_some());
            let episode = is_about_episode.then_some(self.episode_number);
            due.call.answer(verdict, cx.tab.as_ref(), episode, cx.now, cx.outbox);

            if due.stop.is_none() {
                self.page.note_form_used(&due.call.forms_used());
            }
            if let Some(episode) = &mut self.episode {
                episode.note_answer(due, &self.page);
            }
            self.notices.note_answer(due, self.episode.is_some(), status, &self.page);
        }
        if has_all_clear {
            self.trace_checkpoint(Checkpoint::Resumed, cx);
        }
        cx.ledger.mark_told(cx.tab_key(), cx.outbox.next_call(), cx.now, &cx.config.settings);
    }

    fn trace_with(&mut self, cx: &mut Context, entry: impl FnOnce(&mut TabTrace, &Situation) -> Option<Entry>) {
        if !cx.outbox.is_tracing() {
            return;
        }
        let mut trace = std::mem::take(&mut self.trace);
        if let Some(entry) = entry(&mut trace, &self.situation(&Calls::default(), cx)) {
            cx.outbox.trace(cx.now, || entry);
        }
        self.trace = trace;
    }

    fn trace_checkpoint(&mut self, label: Checkpoint, cx: &mut Context) {
        if cx.outbox.is_tracing() {
            let entry =
                checkpoint(label, cx.outbox.episode_id(self.episode_number), &self.situation(&Calls::default(), cx));
            cx.outbox.trace(cx.now, || entry);
        }
    }

    pub fn save(&self) -> stored::Tab {
        let mut tab = stored::Tab {
            page: self.page.save(),
            read_at: self.page.read_at(),
            episode: self.episode.save(),
            last_episode: self.episode_number,
            dismissal: self.dismissal.save(),
            actions: self.actions.save(),
            ..stored::Tab::default()
        };
        self.notices.save(&mut tab);
        tab
    }

    pub fn restore(tab: stored::Tab) -> Self {
        Self {
            notices: Notices::restore(&tab),
            page: PageMemory::restore(tab.page, tab.read_at),
            episode: tab.episode.map(Episode::restore),
            episode_number: tab.last_episode,
            dismissal: tab.dismissal.map(Dismissal::restore),
            actions: Actions::restore(tab.actions),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests;
