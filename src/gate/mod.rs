//! The state machine.

mod answer;
mod calls;
mod context;
mod decide;
mod dismissal;
mod episode;
mod handoff;
mod io;
mod notices;
mod outbox;
mod prober;
mod quota;
mod sources;
mod tab;
mod timer;
mod tracker;

pub use io::{Config, Effect, Input, Step, Work};

use crate::formats::snapshot::Snapshot;
use crate::formats::state::State;
use crate::formats::trace::{Entry, Start};
use crate::ledger::Ledger;
use crate::message;
use crate::model::{
    Decision, DropCause, Event, EventType, HoldCause, Look, Ms, ReasonCode, Reply, Session, SourceState, Stats, Stop,
    Verdict,
};
use calls::Call;
use context::Context;
use outbox::Outbox;
use quota::Quota;
use sources::Sources;
use tab::Tab;

/// One gate. It does no I/O and reads no clock.
///
/// A host makes it with `new` or `restore`, and calls `step` once. From then on it passes every input to `handle`,
/// carries out the effects that come back, and sends `Input::Tick` at the time that the last step asked for. The
/// answers of jobs are inputs too.
#[derive(Clone, Debug)]
pub struct Gate {
    config: Config,
    now: Ms,
    ledger: Ledger,
    tab: Tab,
    sources: Sources,
    quota: Quota,
    pending_stop: Option<Stop>,
    outbox: Outbox,
    closed: bool,
}

impl Gate {
    /// `id` must be unique: it makes episode ids unique, and tells gates apart in a trace.
    pub fn new(config: Config, id: String) -> Self {
        let mut gate = Self::from_state(config, id.clone(), State { lineage: id, ..State::default() });
        gate.trace_start(false);
        gate
    }

    pub fn restore(config: Config, id: String, snapshot: Snapshot, unix_ms: Ms) -> Self {
        let mut gate = Self::from_state(config, id, snapshot.into_state(unix_ms));
        gate.trace_start(true);
        gate
    }

    fn from_state(config: Config, id: String, state: State) -> Self {
        Self {
            now: state.now,
            tab: Tab::restore(&state),
            sources: Sources::new(config.session.sources.len(), state.now),
            outbox: Outbox::restore(id, config.run_id.clone(), config.tracing, &state),
            quota: Quota::restore(state.handoffs_at, state.resets),
            ledger: Ledger::restore(state.ledger),
            pending_stop: state.owed,
            closed: false,
            config,
        }
    }

    /// Waiting calls belong to their callers, and are not in it.
    pub fn snapshot(&self, now: Ms, unix_ms: Ms) -> Snapshot {
        let (handoffs_at, resets) = self.quota.save();
        let (now, ledger) = (self.now.max(now), self.ledger.save());
        let mut state = State { now, ledger, owed: self.pending_stop, handoffs_at, resets, ..self.outbox.save() };
        self.tab.save(&mut state);
        Snapshot::new(state, unix_ms)
    }

    pub fn handle(&mut self, input: Input, now: Ms) -> Step {
        self.now = self.now.max(now);
        self.outbox.trace(self.now, || Entry::Input((&input).into()));
        let is_closed = self.closed;
        let (tab, cx) = &mut self.parts();
        match input {
            Input::Call { call, action, max_hold_ms } => {
                let call = Call::new(call, action, cx.now, max_hold_ms.or(cx.settings().max_hold_ms));
                self.on_call(call);
            }
            _ if is_closed => {}
            Input::Event { event, age_ms, source } => self.on_event(&event, age_ms, source),
            Input::Junk(cause) => cx.outbox.count_dropped(cx.now, cause, 1),
            Input::Cancel(call) => tab.on_cancel(call, cx),
            Input::Tick => tab.on_tick(cx),
            Input::Page { job: Some(job), reading, error } => tab.on_probed_page(job, reading, error, cx),
            Input::Page { job: None, reading, error } => tab.on_pushed_page(reading, error, cx),
            Input::Changed => tab.on_changed(),
            Input::Health { source, state, detail } => self.on_health(source, state, detail),
            // However late it comes, the old session is gone.
            Input::Reply { reply: Reply::Session(session), .. } => self.on_new_session(session),
            Input::Reply { job, reply } => tab.on_reply(job, reply, cx),
            Input::Step { id, index } => cx.outbox.begin_step(id, index),
            Input::Dismiss => tab.on_dismiss(cx),
            Input::Close => self.on_close(),
        }
        self.step()
    }

    /// The effects so far, and the next wake-up.
    pub fn step(&mut self) -> Step {
        let (tab, cx) = &mut self.parts();
        if tab.calls().is_empty() {
            cx.ledger.archive();
        }
        tab.rest_if_inactive(cx);
        Step { effects: self.outbox.take_effects(), wake: self.tab.timers(&self.config, &self.sources).next() }
    }

    /// Allows a call without the cost of an input, if it could be told nothing and no trace needs it.
    pub fn pass_idle(&mut self) -> bool {
        let passes = !self.config.tracing && self.is_idle();
        self.outbox.stats_mut().calls += u64::from(passes);
        passes
    }

    pub fn next_call(&self) -> u64 {
        self.outbox.next_call()
    }

    pub fn now(&self) -> Ms {
        self.now
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn holding(&self, now: Ms) -> bool {
        let now = now.max(self.now);
        self.tab.is_handed_off(now) || self.ledger.holds(now, &self.config.settings).is_solving()
    }

    pub fn pending(&self, now: Ms) -> bool {
        let has_untold = self.ledger.outcomes(now.max(self.now), &self.config.settings).has_untold();
        !self.closed && (has_untold || self.pending_stop.is_some())
    }

    pub fn held_calls(&self) -> impl Iterator<Item = (u64, HoldCause)> {
        self.tab.calls().iter().filter_map(|call| Some((call.id, call.held_for()?)))
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.outbox.stats().clone();
        for (name, health) in self.config.session.sources.iter().zip(self.sources.health()) {
            stats.add_source(name, health.clone());
        }
        stats
    }

    pub fn closed_verdict() -> Verdict {
        Verdict {
            decision: Decision::Abort,
            message: Some(message::CLOSED.into()),
            reason_code: Some(ReasonCode::GateClosed),
            ..Verdict::default()
        }
    }

    fn parts(&mut self) -> (&mut Tab, Context<'_>) {
        let Self { config, now, ledger, tab, sources, quota, pending_stop, outbox, .. } = self;
        (tab, Context { now: *now, config, sources, ledger, quota, pending_stop, outbox })
    }

    fn is_idle(&self) -> bool {
        let Config { settings, session, .. } = &self.config;
        let must_read = if session.has_page {
            settings.look == Look::Always || !self.sources.all_live()
        } else {
            self.sources.connecting_until(settings).is_some()
        };
        let has_news = !self.ledger.is_quiet() || self.pending_stop.is_some();
        !self.closed && !must_read && !has_news && !self.tab.needs_ruling(session.has_page)
    }

    fn on_call(&mut self, call: Call) {
        self.outbox.count_call(call.id);
        if self.closed {
            call.answer(Self::closed_verdict(), self.now, &mut self.outbox);
        } else if self.is_idle() {
            call.answer(Verdict::default(), self.now, &mut self.outbox);
        } else {
            let (tab, cx) = &mut self.parts();
            tab.on_call(call, cx);
        }
    }

    fn on_event(&mut self, event: &Event, age_ms: Ms, source: Option<u32>) {
        if let Some(source) = source {
            self.sources.count_event(source);
        }
        let at = self.now - age_ms;
        let entered = match self.ledger.enter(event, at, &self.config.settings) {
            Ok(entered) => entered,
            Err(cause) => return self.outbox.count_dropped(self.now, cause, 1),
        };
        self.outbox.count_dropped(self.now, DropCause::Evicted, entered.evicted);
        if event.kind == EventType::SolveStarted {
            let is_new_work = entered.is_running && event.untrusted.is_none();
            return self.tab.on_solver_start(at + self.config.settings.task_timeout_ms, is_new_work);
        }
        let status = event.status.as_ref().map_or("unknown", |status| status.as_str());
        self.outbox.stats_mut().count_outcome(entered.provider.name(), status);
        if entered.success {
            self.tab.on_solver_success(&entered.provider, at);
        }
        self.tab.read_again(self.now);
    }

    fn on_health(&mut self, source: u32, state: SourceState, detail: Option<String>) {
        if self.sources.set_state(source, state, detail) && self.tab.held_for() == Some(HoldCause::SolverStart) {
            self.tab.read_again(self.now);
        }
    }

    fn on_new_session(&mut self, session: Session) {
        let (tab, cx) = &mut self.parts();
        tab.on_new_session(cx);
        // Sources that are kept go on as they were; the host reports on new ones.
        if session.sources == self.config.session.sources {
            self.sources.restart(self.now);
        } else {
            self.sources = Sources::new(session.sources.len(), self.now);
        }
        self.config.session = session;
        self.outbox.push(Effect::Reconnect);
        self.pending_stop = Some(Stop::block(ReasonCode::RetryNewSession));
    }

    fn on_close(&mut self) {
        let (tab, cx) = &mut self.parts();
        tab.on_close(&Self::closed_verdict(), cx);
        self.ledger = Ledger::default();
        self.sources.end_all();
        self.outbox.stop_tracing();
        self.closed = true;
    }

    fn trace_start(&mut self, is_restored: bool) {
        if !self.outbox.is_tracing() {
            return;
        }
        let start = Start {
            settings: self.config.settings.clone(),
            handlers: self.config.handlers.clone(),
            session: self.config.session.clone(),
            rules: self.config.custom_rules.clone(),
            restored: is_restored.then(|| self.snapshot(self.now, 0)),
        };
        self.outbox.trace(self.now, || Entry::Start(Box::new(start)));
    }
}
