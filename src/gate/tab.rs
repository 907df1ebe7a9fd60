//! One tab: decides when to read its page and when to rule. Nothing is due while nobody waits.

use super::call::{Call, Due};
use super::calls::{Calls, Wait};
use super::context::Context;
use super::handoff::Handoff;
use super::io::{Config, Work};
use super::outbox::Outbox;
use super::prober::{Probe, Prober};
use super::sources::Sources;
use super::timer::{Timer, Timers};
use super::tracker::Tracker;
use crate::formats::state as stored;
use crate::formats::trace::HoldEntry;
use crate::model::{
    Basis, CallKind, Decision, DropCause, EpisodeEnd, HoldCause, Job, Ms, Provider, ReasonCode, Reply, Ruling, Stop,
    TabId, Verdict,
};
use crate::page::{PageStatus, Reading, Unread};

/// A loading page is read at least this often, since a navigation is short and may go unannounced.
const LOADING_POLL_MS: Ms = 250;
/// The same while a form's outcome is awaited, since no watch hears of a change of text.
const OUTCOME_POLL_MS: Ms = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Life {
    #[default]
    Open,
    /// It comes from a snapshot, and the page adapter may know it by another id.
    Restored,
    /// It comes from a snapshot, has not been read since, and another tab has shown that ids are as they were.
    Unread,
    Closed {
        /// The agent was stopped on it and has not been told, so it may repeat its action on another tab.
        is_untold: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Tab {
    /// `None` until a call or a report names it.
    id: Option<TabId>,
    life: Life,
    tracker: Tracker,
    prober: Prober,
    calls: Calls,
    /// Why calls are held.
    held_for: Option<HoldCause>,
    /// A pushed report has not been ruled on.
    pushed: bool,
    /// The ruling on a reading that came after its `observe` call had left.
    late_ruling: Option<Ruling>,
}

impl Tab {
    pub fn id(&self) -> Option<&TabId> {
        self.id.as_ref()
    }

    pub fn set_id(&mut self, id: TabId) {
        self.id = Some(id);
    }

    /// It has no id, and is not in use for a tab that only a probe can name.
    pub fn takes_any_id(&self) -> bool {
        let page = self.tracker.page();
        let is_sought = self.calls.any_seeks_tab() || (page.was_read() && !self.tracker.is_quiet());
        self.id.is_none() && (page.reading().is_some() || !is_sought)
    }

    /// Both are one tab. This one is dropped, and its episode goes on if the other has none.
    pub fn give_way_to(&mut self, other: &mut Tab, now: Ms) {
        other.add_calls(self.calls.take_all(), true, now);
        if other.tracker.is_quiet() && !self.tracker.is_quiet() {
            std::mem::swap(&mut self.tracker, &mut other.tracker);
        }
        self.life = Life::Closed { is_untold: false };
    }

    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    pub fn held_for(&self) -> Option<HoldCause> {
        self.held_for
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.life, Life::Closed { .. })
    }

    pub fn has_closed_untold(&self) -> bool {
        self.life == Life::Closed { is_untold: true }
    }

    pub fn is_handed_off(&self, now: Ms) -> bool {
        self.tracker.handoff_hold().is_some_and(|(_, until)| now < until)
    }

    fn handoff_cause(&self) -> Option<HoldCause> {
        self.tracker.handoff_hold().map(|(cause, _)| cause)
    }

    /// A call is waiting, a handler is at work or waits to hear a form's outcome, or a late reading is awaited.
    pub fn is_active(&self) -> bool {
        let is_dormant = matches!(self.life, Life::Restored | Life::Unread)
            && self.tracker.handoff().is_none_or(Handoff::is_restored);
        let is_followed = self.handoff_cause().is_some() || self.tracker.outcome_awaited_until().is_some();
        !self.calls.is_empty() || self.prober.is_late() || (is_followed && !is_dormant)
    }

    /// Whether the tab itself gives cause to rule on a call.
    pub fn needs_ruling(&self, has_page: bool) -> bool {
        let page = self.tracker.page();
        let has_news = if has_page { page.is_unreadable_with_captcha() || self.pushed } else { page.was_read() };
        has_news || !self.tracker.is_quiet()
    }

    pub fn is_restored(&self) -> bool {
        self.life == Life::Restored
    }

    /// No new tab can be this one.
    pub fn keep_id(&mut self) {
        if self.is_restored() {
            self.life = Life::Unread;
        }
    }

    /// Whether it comes from a snapshot, and showed this page then.
    pub fn was_restored_at(&self, reading: &Reading) -> bool {
        self.is_restored() && self.calls.is_empty() && self.tracker.page().address() == reading.address.as_deref()
    }

    /// Goes on where the same tab, under an earlier id, left off.
    pub fn take_over(&mut self, earlier: Tab) {
        self.tracker = earlier.tracker;
    }

    pub fn timers(&self, config: &Config, sources: &Sources) -> Timers {
        if !self.is_active() {
            return Timers::default();
        }
        Timers::new(|timer| match timer {
            Timer::ProbeTimeout => self.prober.running_since().map(|since| since + config.settings.probe_timeout_ms),
            Timer::Read if self.held_for.is_some() => self.prober.next_read(),
            Timer::Read => {
                let only_observes = self.calls.iter().all(|call| call.kind == CallKind::Observe);
                let refreshed_at = if only_observes { None } else { sources.refreshing_until() };
                let sources_ready_at = sources.connecting_until(&config.settings).max(refreshed_at);
                self.prober.next_read().map(|at| at.max(sources_ready_at.unwrap_or(at)))
            }
            Timer::Verify => self.tracker.handoff().and_then(Handoff::next_verify),
            Timer::CallLimit => self.calls.next_limit(),
        })
    }

    pub fn on_tick(&mut self, cx: &mut Context) {
        for timer in self.timers(cx.config, cx.sources).due(cx.now) {
            match timer {
                Timer::ProbeTimeout => {
                    self.prober.cancel_probe(cx.now, cx.outbox);
                    self.read(None, Some("the probe passed its deadline".into()), cx.now, cx.now, cx.outbox);
                    self.rule(cx);
                }
                Timer::Read => {
                    let calls = self.calls.begin_probe();
                    if cx.config.session.has_page && self.handoff_cause() != Some(HoldCause::NewSession) {
                        let tab = if self.calls.any_seeks_tab() { None } else { self.id.clone() };
                        self.prober.start(tab, calls, cx.now, cx.outbox);
                    } else {
                        self.rule(cx);
                    }
                }
                Timer::Verify => self.tracker.verify(cx.settings(), cx.now, cx.outbox),
                // A probe that has just begun gets the chance to answer at once.
                Timer::CallLimit if self.prober.running_since() == Some(cx.now) => {
                    self.calls.postpone_limit(cx.now + 1)
                }
                Timer::CallLimit => {
                    let calls = self.calls.take_past_limit(cx.now);
                    if self.held_for.is_none() && calls.iter().any(|call| call.held_for().is_none()) {
                        self.prober.mark_late();
                    }
                    self.answer_early(calls, cx);
                }
            }
        }
    }

    /// With `seeks_tab`, the call named no tab, and is this one's unless the probe reports another.
    pub fn on_call(&mut self, mut call: Call, seeks_tab: bool, cx: &mut Context) {
        let may_move = seeks_tab && self.id.is_some();
        if !may_move {
            call.note_document(self.tracker.stopped_on());
        }
        // A running task holds whatever the page shows, so the call is held before the probe answers.
        let solving = cx.holds().is_running().then_some(HoldCause::Solver);
        let own_hold = self.held_for.or(self.handoff_cause());
        if let Some(cause) = own_hold.or(solving) {
            let is_observe = call.kind == CallKind::Observe;
            if is_observe && !call.waits_for(cause) {
                return self.answer_early(vec![call], cx);
            }
            let depends_on_reading = !is_observe && (call.needs_own_reading() || may_move);
            if call.waits_for(cause) && !depends_on_reading {
                let task = cx.awaited_task().filter(|_| cause.is_solver());
                let entry = HoldEntry { call: call.id, cause, episode: self.tracker.open_episode(), task };
                call.hold(entry, cx.now, cx.outbox);
                // A tab that already holds is being watched, so its last reading is of the call's document.
                if !may_move && own_hold.is_some() {
                    call.note_document(self.tracker.page().document());
                }
                self.tracker.note_interruption();
            }
        }
        // An action must not go by a reading that began for an earlier call.
        if call.kind != CallKind::Observe && self.calls.is_empty() && self.prober.is_late() {
            self.prober.cancel_probe(cx.now, cx.outbox);
        }
        // Another tab may have come to the front since the running probe began.
        let awaits_probe = call.needs_own_reading() || (may_move && self.is_probing());
        self.calls.add(call, awaits_probe, seeks_tab);
        if self.prober.running_since().is_none() {
            self.prober.read_by(cx.now);
        }
    }

    pub fn has_targeted_call(&self) -> bool {
        self.calls.iter().any(Call::has_target)
    }

    pub fn take_calls_seeking_tab(&mut self, now: Ms) -> Vec<Call> {
        self.prober.read_by(now);
        self.calls.take_those_seeking_tab()
    }

    pub fn take_calls(&mut self) -> Vec<Call> {
        self.calls.take_all()
    }

    /// Takes calls that turned out to be for this tab. With `awaits_probe`, they need a new reading.
    pub fn add_calls(&mut self, calls: Vec<Call>, awaits_probe: bool, now: Ms) {
        for call in calls {
            self.calls.add(call, awaits_probe, false);
        }
        self.prober.read_by(now);
    }

    pub fn on_cancel(&mut self, call: u64, now: Ms, outbox: &mut Outbox) {
        self.calls.cancel(call, now, outbox);
    }

    /// A start can only lengthen a hold, so it costs no probe until its own deadline.
    pub fn on_solver_start(&mut self, deadline: Ms, is_new_work: bool) {
        if is_new_work {
            self.tracker.note_solver_start();
        }
        self.prober.read_by(deadline);
    }

    pub fn on_solver_success(&mut self, provider: &Provider, at: Ms) {
        self.tracker.note_solver_success(provider, at);
    }

    pub fn read_again(&mut self, now: Ms) {
        self.prober.read_again(now);
    }

    pub fn on_changed(&mut self) {
        self.prober.page_changed();
    }

    pub fn is_probing(&self) -> bool {
        self.prober.running_since().is_some()
    }

    /// Gives nothing unless this is the tab's running probe.
    pub fn finish_probe(&mut self, job: Job) -> Option<Probe> {
        self.prober.finish(job)
    }

    fn read(&mut self, reading: Option<Reading>, error: Option<String>, taken_at: Ms, now: Ms, outbox: &mut Outbox) {
        if reading.is_some() {
            self.life = Life::Open;
        }
        self.calls.note_reading(reading.as_ref(), self.tracker.stopped_on());
        self.tracker.read(reading, error, taken_at, now, outbox);
    }

    pub fn on_pushed_page(&mut self, reading: Option<Reading>, error: Option<String>, cx: &mut Context) {
        if reading.as_ref().is_some_and(|reading| reading.closed) {
            return self.on_tab_closed(cx);
        }
        cx.outbox.count_dropped(cx.now, DropCause::Malformed, reading.is_none().into());
        self.tracker.read(reading, error, cx.now, cx.now, cx.outbox);
        self.review(cx);
        self.life = Life::Open;
        self.pushed = true;
        self.read_again(cx.now);
    }

    pub fn on_probed_page(&mut self, probe: &Probe, reading: Option<Reading>, error: Option<String>, cx: &mut Context) {
        if reading.as_ref().is_some_and(|reading| reading.closed) {
            return self.on_tab_closed(cx);
        }
        self.read(reading, error, probe.started_at, cx.now, cx.outbox);
        let is_overdue = self.calls.next_deadline().is_some_and(|deadline| cx.now >= deadline);
        if probe.outdated && !is_overdue {
            // A call that leaves before the next ruling must not be told of an older page.
            self.review(cx);
        } else {
            self.rule(cx);
        }
        // A solver that polls may have started on what the page shows.
        if self.is_active() && self.tracker.status().is_in_the_way() {
            cx.sources.refresh(cx.config, cx.now, cx.outbox);
        }
    }

    /// The reading was made for other calls, so it places none of those that wait here, and rules on none.
    pub fn on_earlier_page(&mut self, reading: Reading, taken_at: Ms, cx: &mut Context) {
        if !reading.closed {
            self.life = Life::Open;
            self.tracker.read(Some(reading), None, taken_at, cx.now, cx.outbox);
            self.review(cx);
        }
    }

    fn on_tab_closed(&mut self, cx: &mut Context) {
        let had_episode = self.tracker.open_episode().is_some();
        let due: Vec<Due> = self.calls.take_all().into_iter().map(|call| call.leave_closed_tab(had_episode)).collect();
        let is_told = due.iter().any(|due| due.stop.is_some());
        self.life = Life::Closed { is_untold: had_episode && self.tracker.was_interrupted() && !is_told };
        let ruling = Ruling::Stop(Stop::block(ReasonCode::TabClosed));
        self.tracker.tell(&due, ruling, &PageStatus::Unknown(Unread::TabClosed), cx);
        self.tracker.end_episode(EpisodeEnd::TabClosed, None, cx);
        self.tracker.drop_actions(cx);
        self.prober.cancel_jobs(cx.now, cx.outbox);
    }

    pub fn on_reply(&mut self, job: Job, reply: Reply, cx: &mut Context) {
        if self.tracker.on_reply(job, reply, cx) {
            match self.handoff_cause() {
                Some(HoldCause::NewSession) => self.prober.cancel_jobs(cx.now, cx.outbox),
                // Reads wait from this moment, and not from the next ruling.
                Some(HoldCause::Person) => self.held_for = Some(HoldCause::Person),
                _ => {}
            }
            self.read_again(cx.now);
        }
    }

    pub fn on_dismiss(&mut self, cx: &mut Context) {
        self.tracker.dismiss(cx);
        self.read_again(cx.now);
    }

    /// Ends the tab's episode and its jobs, before the tab is dropped.
    pub fn end(&mut self, why: EpisodeEnd, cx: &mut Context) {
        if why != EpisodeEnd::Left || self.tracker.open_episode().is_some() {
            self.tracker.end_episode(why, None, cx);
        }
        self.tracker.drop_actions(cx);
        self.prober.cancel_jobs(cx.now, cx.outbox);
    }

    pub fn answer_all(&mut self, verdict: &Verdict, now: Ms, outbox: &mut Outbox) {
        for call in self.calls.take_all() {
            call.answer(verdict.clone(), self.id.as_ref(), None, now, outbox);
        }
    }

    pub fn rest_if_inactive(&mut self, now: Ms, outbox: &mut Outbox) {
        if !self.is_active() {
            self.prober.rest(now, outbox);
            self.calls = Calls::default();
            self.held_for = None;
        }
    }

    fn review(&mut self, cx: &mut Context) {
        let is_watched = self.prober.watched_until().is_some_and(|until| cx.now <= until);
        self.tracker.review(is_watched || !cx.config.session.has_page, &self.calls, cx);
    }

    fn rule(&mut self, cx: &mut Context) {
        if let Some(deadline) = self.tracker.handoff().and_then(Handoff::extended_deadline) {
            self.calls.extend_to(deadline);
        }
        self.review(cx);
        let (ruling, rulings) = self.tracker.rule(&self.calls, cx);
        let is_news = self.tracker.status().provider().is_some() || self.tracker.has_all_clear();
        self.late_ruling = (is_news && self.calls.is_empty()).then_some(ruling);
        self.pushed = false;
        self.answer(ruling, &rulings, cx);

        // A call that a form's captcha doesn't concern may wait for a solver, whatever the others face.
        let hold = [ruling].iter().chain(&rulings).find_map(|ruling| match *ruling {
            Ruling::Hold { cause, until } => Some((cause, until)),
            _ => None,
        });
        self.held_for = hold.map(|(cause, _)| cause).filter(|cause| *cause != HoldCause::Form);
        match hold.or(self.tracker.outcome_awaited_until().map(|until| (HoldCause::Form, until))) {
            Some((cause, until)) => self.schedule_next_read(cause, until, cx.config, cx.now, cx.outbox),
            None => self.prober.end_hold(),
        }
        if self.calls.any_awaits_probe() {
            self.prober.read_by(cx.now);
        }
    }

    fn schedule_next_read(&mut self, cause: HoldCause, hold_until: Ms, config: &Config, now: Ms, outbox: &mut Outbox) {
        let is_loading = matches!(self.tracker.status(), PageStatus::Loading { .. });
        let poll_ms = self.tracker.poll_ms(&config.settings);
        // A solver that is polled is asked for its news with each reading.
        let may_slow_down = self.tracker.page().announces_changes() && !config.session.can_refresh;
        let (poll_ms, deadline) = match cause {
            HoldCause::Form => (poll_ms.min(OUTCOME_POLL_MS), None),
            _ if is_loading => (poll_ms.min(LOADING_POLL_MS), self.calls.next_deadline()),
            _ if may_slow_down => (self.prober.slowed(poll_ms, now), self.calls.next_deadline()),
            _ => (poll_ms, self.calls.next_deadline()),
        };
        let poll_at = now + poll_ms;
        let until = deadline.map_or(hold_until, |deadline| deadline.min(hold_until));
        self.prober.hold(until, poll_at + config.settings.probe_timeout_ms);
        if config.session.has_page && self.is_active() {
            self.prober.poll(poll_at);
            self.prober.watch(Work::Watch { tab: self.id.clone() }, now, outbox);
        }
    }

    fn answer(&mut self, ruling: Ruling, rulings: &[Ruling], cx: &mut Context) {
        let (episode, document) = (self.tracker.open_episode(), self.tracker.page().document());
        let wait = Wait { episode, document, task: cx.awaited_task() };
        let due = self.calls.apply(rulings, wait, *cx.pending_stop, cx.now, cx.outbox);
        if self.tracker.is_at_wall() {
            self.calls.note_wall(self.tracker.page());
        }
        if self.calls.ready().next().is_some() {
            self.tracker.note_interruption();
        }
        // Only a call that is stopped has heard an abort; any that may go on to act must hear of a new session.
        let is_abort = cx.pending_stop.is_some_and(|stop| stop.decision == Decision::Abort);
        if due.iter().any(|due| due.stop.is_some() || (due.call.kind == CallKind::Navigate && !is_abort)) {
            *cx.pending_stop = None;
        }
        let status = self.tracker.status().clone();
        self.tracker.tell(&due, ruling, &status, cx);
    }

    /// Answers calls that cannot wait for a probe, with what was last known.
    fn answer_early(&mut self, calls: Vec<Call>, cx: &mut Context) {
        if calls.is_empty() {
            return;
        }
        let held_for = self.held_for.or(calls.iter().find_map(Call::held_for)).or(self.handoff_cause());
        let solving = cx.holds().is_solving().then_some(HoldCause::Solver);
        let late_ruling = self.late_ruling.take();
        let ruling = match (*cx.pending_stop, held_for.or(solving)) {
            (Some(stop), _) => Ruling::Stop(stop),
            (None, Some(cause)) => Ruling::Hold { cause, until: cx.now },
            (None, None) => late_ruling.unwrap_or(Ruling::Allow(Basis::Unverified)),
        };
        let is_current = self.held_for.is_some() || late_ruling.is_some();
        let status = if is_current { self.tracker.status().clone() } else { PageStatus::Unchecked };
        let due: Vec<Due> = calls.into_iter().map(|call| call.leave_early(ruling)).collect();
        self.tracker.tell(&due, ruling, &status, cx);
    }

    pub fn save(&self) -> stored::Tab {
        stored::Tab { id: self.id.clone(), watched_until: self.prober.watched_until(), ..self.tracker.save() }
    }

    pub fn restore(stored: stored::Tab) -> Self {
        Self {
            id: stored.id.clone(),
            life: if stored.id.is_some() { Life::Restored } else { Life::Open },
            prober: Prober::restore(stored.watched_until),
            tracker: Tracker::restore(stored),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests;
