//! One tab: decides when to read its page and when to rule. Nothing is due while nobody waits.

use super::calls::{Call, Calls, Due};
use super::context::Context;
use super::decide::Waiting;
use super::handoff::Handoff;
use super::io::Config;
use super::prober::Prober;
use super::sources::Sources;
use super::timer::{Timer, Timers};
use super::tracker::Tracker;
use crate::formats::state::State;
use crate::model::{
    Action, Basis, Decision, DropCause, EpisodeEnd, HoldCause, Job, Ms, Provider, Reply, Ruling, Verdict,
};
use crate::page::{PageStatus, Reading};

#[derive(Clone, Debug, Default)]
pub struct Tab {
    tracker: Tracker,
    prober: Prober,
    calls: Calls,
    /// The status of the page while calls are held, and why they are.
    hold: Option<(PageStatus, HoldCause)>,
    /// A pushed report has not been ruled on.
    pushed: bool,
    /// A reading that came after its `observe` call had left, and what was ruled on it.
    late: Option<(PageStatus, Ruling)>,
}

impl Tab {
    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    pub fn held_for(&self) -> Option<HoldCause> {
        self.hold.as_ref().map(|(_, cause)| *cause)
    }

    pub fn is_handed_off(&self, now: Ms) -> bool {
        self.tracker.handoff_hold().is_some_and(|(_, until)| now < until)
    }

    fn handoff_cause(&self) -> Option<HoldCause> {
        self.tracker.handoff_hold().map(|(cause, _)| cause)
    }

    /// A call is waiting, a handler is at work, or a late reading is awaited.
    fn is_active(&self) -> bool {
        !self.calls.is_empty() || self.handoff_cause().is_some() || self.prober.is_late()
    }

    /// Whether the tab itself gives cause to rule on a call.
    pub fn needs_ruling(&self, has_page: bool) -> bool {
        let page = self.tracker.page();
        let has_news = if has_page { page.is_unreadable_with_captcha() || self.pushed } else { page.was_read() };
        has_news || !self.tracker.is_quiet()
    }

    pub fn timers(&self, config: &Config, sources: &Sources) -> Timers {
        if !self.is_active() {
            return Timers::default();
        }
        Timers::new(|timer| match timer {
            Timer::ProbeTimeout => self.prober.running_since().map(|since| since + config.settings.probe_timeout_ms),
            Timer::Read => match sources.connecting_until(&config.settings) {
                Some(until) if self.hold.is_none() => self.prober.next_read().map(|at| at.max(until)),
                _ => self.prober.next_read(),
            },
            Timer::Verify => self.tracker.handoff().and_then(Handoff::next_verify),
            Timer::CallLimit => self.calls.next_limit(),
        })
    }

    pub fn on_tick(&mut self, cx: &mut Context) {
        for timer in self.timers(cx.config, cx.sources).due(cx.now) {
            match timer {
                Timer::ProbeTimeout => {
                    self.prober.cancel_probe(cx.outbox);
                    self.tracker.read(None, Some("the probe passed its deadline".into()), cx.now, cx);
                    self.rule(cx);
                }
                Timer::Read if cx.config.session.has_page && self.handoff_cause() != Some(HoldCause::NewSession) => {
                    self.prober.start(cx.now, cx.outbox);
                }
                Timer::Read => self.rule(cx),
                Timer::Verify => self.tracker.verify(cx),
                // A probe that has just begun gets the chance to answer at once.
                Timer::CallLimit if self.prober.running_since() == Some(cx.now) => {
                    self.calls.postpone_limit(cx.now + 1)
                }
                Timer::CallLimit => {
                    let due = self.calls.take_past_limit(cx.now);
                    if self.hold.is_none() && due.iter().any(|due| due.call.action == Action::Observe) {
                        self.prober.mark_late();
                    }
                    self.answer_early(&due, cx);
                }
            }
        }
    }

    pub fn on_call(&mut self, mut call: Call, cx: &mut Context) {
        // A running task holds whatever the page shows, so the call is held before the probe answers.
        let solving = cx.holds().is_running().then_some(HoldCause::Solver);
        match self.held_for().or(self.handoff_cause()).or(solving) {
            Some(_) if call.action == Action::Observe => return self.answer_early(&[call.leave_early()], cx),
            Some(cause) if call.waits_for(cause) => {
                call.hold(cause, cx.now, cx.outbox);
                self.tracker.note_interruption();
            }
            _ => {}
        }
        // An action must not go by a reading that began for an earlier call.
        if call.action != Action::Observe && self.calls.is_empty() && self.prober.is_late() {
            self.prober.cancel_probe(cx.outbox);
        }
        self.calls.add(call);
        if self.prober.running_since().is_none() {
            self.prober.read_by(cx.now);
        }
    }

    pub fn on_cancel(&mut self, call: u64, cx: &mut Context) {
        self.calls.cancel(call, cx.now, cx.outbox);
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

    pub fn on_pushed_page(&mut self, reading: Option<Reading>, error: Option<String>, cx: &mut Context) {
        cx.outbox.count_dropped(cx.now, DropCause::Malformed, reading.is_none().into());
        self.tracker.read(reading, error, cx.now, cx);
        self.review_without_ruling(cx);
        self.pushed = true;
        self.read_again(cx.now);
    }

    pub fn on_probed_page(&mut self, job: Job, reading: Option<Reading>, error: Option<String>, cx: &mut Context) {
        let Some(probe) = self.prober.finish(job) else { return };
        self.tracker.read(reading, error, probe.started_at, cx);
        let is_overdue = self.call_deadline(cx).is_some_and(|deadline| cx.now >= deadline);
        if probe.outdated && !is_overdue {
            self.review_without_ruling(cx);
        } else {
            self.rule(cx);
        }
    }

    pub fn on_reply(&mut self, job: Job, reply: Reply, cx: &mut Context) {
        if self.tracker.on_reply(job, reply, cx) {
            if self.handoff_cause() == Some(HoldCause::NewSession) {
                self.prober.cancel_jobs(cx.outbox);
            }
            self.read_again(cx.now);
        }
    }

    pub fn on_dismiss(&mut self, cx: &mut Context) {
        if self.tracker.dismiss(cx) {
            self.read_again(cx.now);
        }
    }

    pub fn on_new_session(&mut self, cx: &mut Context) {
        self.tracker.end_episode(EpisodeEnd::NewSession, cx);
        self.tracker.forget_page();
        self.prober.cancel_jobs(cx.outbox);
        self.read_again(cx.now);
    }

    pub fn on_close(&mut self, verdict: &Verdict, cx: &mut Context) {
        self.tracker.end_episode(EpisodeEnd::Closed, cx);
        for call in self.calls.take_all() {
            call.answer(verdict.clone(), cx.now, cx.outbox);
        }
    }

    pub fn rest_if_inactive(&mut self, cx: &mut Context) {
        if !self.is_active() {
            self.prober.rest(cx.outbox);
            self.calls = Calls::default();
            self.hold = None;
        }
    }

    /// A handler's own `timeoutMs` extends the calls that wait for it.
    fn call_timeout_ms(&self, cx: &Context) -> Ms {
        cx.settings().timeout_ms + self.tracker.handoff().map_or(0, Handoff::extension_ms)
    }

    fn call_deadline(&self, cx: &Context) -> Option<Ms> {
        self.calls.oldest_since().map(|since| since + self.call_timeout_ms(cx))
    }

    fn review(&mut self, cx: &mut Context) -> PageStatus {
        let is_watched = self.prober.watched_until().is_some_and(|until| cx.now <= until);
        self.tracker.review(is_watched || !cx.config.session.has_page, cx)
    }

    /// A call that leaves before the next ruling must not be told of an older page.
    fn review_without_ruling(&mut self, cx: &mut Context) {
        let status = self.review(cx);
        if let Some((held_status, _)) = &mut self.hold {
            *held_status = status;
        }
    }

    fn rule(&mut self, cx: &mut Context) {
        let status = self.review(cx);
        let waiting = Waiting { any_since: self.calls.oldest_since(), acting_since: self.calls.acting_since() };
        let ruling = self.tracker.rule(&status, waiting, cx);
        let is_news = status.provider().is_some() && self.calls.is_empty();
        self.late = is_news.then(|| (status.clone(), ruling));
        self.answer(ruling, &status, cx);
        self.pushed = false;
        match ruling {
            Ruling::Hold { cause, until } => {
                self.hold = Some((status, cause));
                self.schedule_next_read(until, cx);
            }
            _ => {
                self.hold = None;
                self.prober.end_hold();
            }
        }
    }

    fn schedule_next_read(&mut self, hold_until: Ms, cx: &mut Context) {
        let poll_at = cx.now + self.tracker.poll_ms(cx);
        let until = self.call_deadline(cx).map_or(hold_until, |deadline| deadline.min(hold_until));
        self.prober.hold(until, poll_at + cx.settings().probe_timeout_ms);
        if cx.config.session.has_page && self.is_active() {
            self.prober.poll(poll_at, cx.outbox);
        }
    }

    fn answer(&mut self, ruling: Ruling, status: &PageStatus, cx: &mut Context) {
        let due = self.calls.apply(ruling, self.call_timeout_ms(cx), *cx.pending_stop, cx.now, cx.outbox);
        if !self.calls.is_empty() {
            self.tracker.note_interruption();
        }
        // Only a call that is stopped has heard an abort; any that may go on to act must hear of a new session.
        let is_abort = cx.pending_stop.is_some_and(|stop| stop.decision == Decision::Abort);
        if due.iter().any(|due| due.stop.is_some() || (due.call.action == Action::Navigate && !is_abort)) {
            *cx.pending_stop = None;
        }
        self.tracker.tell(&due, ruling, status, cx);
    }

    /// Answers calls that cannot wait for a probe, with what was last known.
    fn answer_early(&mut self, due: &[Due], cx: &mut Context) {
        let held_for = self.held_for().or(due.iter().find_map(|due| due.call.held_for()));
        let solving = cx.holds().is_solving().then_some(HoldCause::Solver);
        let late = self.late.take_if(|_| !due.is_empty());
        let ruling = match (*cx.pending_stop, held_for.or(self.handoff_cause()).or(solving)) {
            (Some(stop), _) => Ruling::Stop(stop),
            (None, Some(cause)) => Ruling::Hold { cause, until: cx.now },
            (None, None) => late.as_ref().map_or(Ruling::Allow(Basis::Unverified), |(_, ruling)| *ruling),
        };
        let status = self.hold.as_ref().map(|(status, _)| status.clone());
        let status = status.or(late.map(|(status, _)| status)).unwrap_or_default();
        self.tracker.tell(due, ruling, &status, cx);
    }

    pub fn save(&self, state: &mut State) {
        self.tracker.save(state);
        state.watched_until = self.prober.watched_until();
    }

    pub fn restore(state: &State) -> Self {
        Self { tracker: Tracker::restore(state), prober: Prober::restore(state.watched_until), ..Self::default() }
    }
}
