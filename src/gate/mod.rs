//! The state machine.

mod action;
mod answer;
mod call;
mod calls;
mod clearance;
mod context;
mod decide;
mod dismissal;
mod episode;
mod handoff;
mod io;
mod loops;
mod notices;
mod obstacle;
mod outbox;
mod policy;
mod prober;
mod quota;
#[cfg(test)]
mod samples;
mod situation;
mod sources;
mod standing;
mod tab;
mod tab_trace;
mod tabs;
mod timer;
mod tracker;

pub use io::{Config, Effect, Input, Step, Work};

use crate::formats::snapshot::Snapshot;
use crate::formats::state::State;
use crate::formats::trace::{Entry, Start, TaskEntry};
use crate::ledger::Ledger;
use crate::message;
use crate::model::{
    CallKind, Decision, DropCause, EpisodeEnd, Event, EventType, HoldCause, Job, Look, Ms, PageState, ReasonCode,
    Reply, Request, Session, SourceState, Stats, Stop, TabId, Verdict,
};
use crate::page::Reading;
use crate::storing::Storable;
use call::Call;
use context::Context;
use loops::Loops;
use outbox::Outbox;
use quota::Quota;
use sources::Sources;
use tab::Tab;
use tabs::{Route, TabIndex, Tabs};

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
    tabs: Tabs,
    sources: Sources,
    quota: Quota,
    loops: Loops,
    pending_stop: Option<Stop>,
    /// The agent's tab closed while it was told to wait, so a model may repeat its action on another.
    tab_closed: bool,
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
        let restored_tabs = state.tabs.iter().filter_map(|tab| tab.id.as_ref().map(TabId::key)).collect();
        Self {
            now: state.now,
            sources: Sources::new(config.session.sources.len(), state.now),
            outbox: Outbox::restore(id, config.run_id.clone(), config.tracing, &state),
            tabs: Tabs::restore(state.tabs),
            quota: Quota::restore(state.handoffs_at, state.resets),
            loops: Loops::restore(&state.loops),
            ledger: Ledger::restore(state.ledger, restored_tabs),
            pending_stop: Option::restore(state.owed),
            tab_closed: state.tab_closed,
            closed: false,
            config,
        }
    }

    /// Waiting calls belong to their callers, and are not in it.
    pub fn snapshot(&self, now: Ms, unix_ms: Ms) -> Snapshot {
        let (handoffs_at, resets) = self.quota.save();
        let state = State {
            now: self.now.max(now),
            ledger: self.ledger.save(),
            tabs: self.tabs.save(),
            owed: self.pending_stop.save(),
            tab_closed: self.tab_closed,
            handoffs_at,
            resets,
            loops: self.loops.save(),
            ..self.outbox.save()
        };
        Snapshot::new(state, unix_ms)
    }

    pub fn handle(&mut self, input: Input, now: Ms) -> Step {
        self.now = self.now.max(now);
        self.outbox.trace(self.now, || Entry::Input((&input).into()));
        match input {
            Input::Call { call, request } => self.on_call(call, &request),
            _ if self.closed => {}
            Input::Event { event, age_ms, source } => self.on_event(&event, age_ms, source),
            Input::Junk(cause) => self.outbox.count_dropped(self.now, cause, 1),
            Input::Cancel(call) => self.tabs.iter_mut().for_each(|tab| tab.on_cancel(call, self.now, &mut self.outbox)),
            Input::Tick => self.on_each_tab(&mut Tab::on_tick),
            Input::Page { job: Some(job), reading, error } => self.on_probed_page(job, reading, error),
            Input::Page { job: None, reading, error } => self.on_pushed_page(reading, error),
            Input::Changed(tab) => self.tabs.concerned(tab.as_ref().map(TabId::key)).for_each(Tab::on_changed),
            Input::Health { source, state, detail } => self.on_health(source, state, detail),
            // However late it comes, the old session is gone.
            Input::Reply { reply: Reply::Session(session), .. } => self.on_new_session(session),
            Input::Reply { job, reply } => self.on_reply(job, reply),
            Input::Step { id, index } => self.outbox.begin_step(id, index),
            Input::Dismiss => self.on_dismiss(),
            Input::Close => self.on_close(),
        }
        self.step()
    }

    /// The effects so far, and the next wake-up.
    pub fn step(&mut self) -> Step {
        self.drop_unwanted_tabs();
        if self.tabs.iter().all(|tab| tab.calls().is_empty()) {
            self.ledger.archive();
        }
        for tab in self.tabs.iter_mut() {
            tab.rest_if_inactive(self.now, &mut self.outbox);
        }
        let wake = self.tabs.iter().filter_map(|tab| tab.timers(&self.config, &self.sources).next()).min();
        Step { effects: self.outbox.take_effects(), wake }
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
        self.tabs.iter().any(|tab| tab.is_handed_off(now))
            || self.ledger.holds(None, now, &self.config.settings).is_solving()
    }

    pub fn pending(&self, now: Ms) -> bool {
        let has_untold = self.ledger.outcomes(None, now.max(self.now), &self.config.settings).has_untold();
        !self.closed && (has_untold || self.pending_stop.is_some())
    }

    /// When the turn of the handler with this job ends.
    pub fn deadline_of(&self, job: Job) -> Option<Ms> {
        let (_, until) = self.tabs.iter().nth(self.tabs.asking(job)?)?.tracker().handoff_hold()?;
        Some(until)
    }

    pub fn held_calls(&self) -> impl Iterator<Item = (u64, HoldCause)> {
        self.tabs.iter().flat_map(|tab| tab.calls().iter()).filter_map(|call| Some((call.id, call.held_for()?)))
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

    fn lend(&mut self, index: TabIndex) -> Option<(&mut Tab, Context<'_>)> {
        let other_waiting_tab = self.tabs.other_waiting(index);
        let may_share_handler = self.tabs.may_share_handler(index);
        let Self { config, now, ledger, tabs, sources, quota, loops, pending_stop, outbox, .. } = self;
        let tab = tabs.get_mut(index)?;
        let id = tab.id().cloned();
        Some((
            tab,
            Context {
                now: *now,
                config,
                tab: id,
                other_waiting_tab,
                may_share_handler,
                sources,
                ledger,
                quota,
                loops,
                pending_stop,
                outbox,
            },
        ))
    }

    fn on_each_tab(&mut self, visit: &mut dyn FnMut(&mut Tab, &mut Context)) {
        for index in self.tabs.indexes() {
            if let Some((tab, mut cx)) = self.lend(index) {
                visit(tab, &mut cx);
            }
        }
    }

    fn drop_unwanted_tabs(&mut self) {
        let closed = self.tabs.iter().position(Tab::is_closed);
        let Some(index) = closed.or(self.tabs.surplus()) else { return };
        let is_current = index == self.tabs.current();
        let Some((tab, mut cx)) = self.lend(index) else { return };
        tab.end(EpisodeEnd::Left, &mut cx);
        self.tab_closed |= is_current && tab.has_closed_untold();
        self.tabs.remove(index);
    }

    fn is_idle(&self) -> bool {
        let Config { settings, session, .. } = &self.config;
        let must_read = if session.has_page {
            settings.look == Look::Always || !self.sources.all_live()
        } else {
            self.sources.connecting_until(settings).is_some()
        };
        let has_news = !self.ledger.is_quiet() || self.pending_stop.is_some() || self.tab_closed;
        let needs_ruling = || self.tabs.iter().any(|tab| tab.needs_ruling(session.has_page));
        !self.closed && !must_read && !session.can_refresh && !has_news && !needs_ruling()
    }

    fn on_call(&mut self, id: u64, request: &Request) {
        self.outbox.count_call(id);
        let call = Call::new(id, request, self.now, &self.config.settings);
        if let Some(verdict) = self.verdict_without_page(request) {
            return call.answer(verdict, request.tab.as_ref(), None, self.now, &mut self.outbox);
        }
        self.retire_unasked_outcomes();
        self.sources.refresh(&self.config, self.now, &mut self.outbox);
        let index = self.tabs.select(request.tab.as_ref());
        let seeks_tab = request.tab.is_none() && self.config.session.has_page;
        if let Some((tab, mut cx)) = self.lend(index) {
            tab.on_call(call, seeks_tab, &mut cx);
        }
    }

    fn verdict_without_page(&mut self, request: &Request) -> Option<Verdict> {
        if self.closed {
            return Some(Self::closed_verdict());
        }
        let may_be_repeat = request.kind == CallKind::Help || (request.kind == CallKind::Act && request.by_model);
        if std::mem::take(&mut self.tab_closed) && may_be_repeat {
            return Some(Verdict {
                decision: Decision::Block,
                message: Some(message::TAB_CLOSED.into()),
                reason_code: Some(ReasonCode::TabClosed),
                page: PageState::Unknown,
                ..Verdict::default()
            });
        }
        (request.kind != CallKind::Help && self.is_idle()).then(Verdict::default)
    }

    /// A solver also reports on tabs that the agent never uses.
    fn retire_unasked_outcomes(&mut self) {
        let settings = &self.config.settings;
        let before = self.now - settings.timeout_ms - settings.task_timeout_ms - settings.grace_ms;
        let is_in_use = |tab: &Tab, key| {
            tab.id().is_none_or(|id| id.key() == key) && (tab.is_active() || tab.tracker().open_episode().is_some())
        };
        self.ledger.retire(before, &|key| !self.tabs.iter().any(|tab| is_in_use(tab, key)));
    }

    fn on_event(&mut self, event: &Event, age_ms: Ms, source: Option<u32>) {
        if let Some(source) = source {
            self.sources.count_event(source);
        }
        let at = self.now - age_ms;
        let timeout_ms = source.and_then(|source| *self.config.session.task_timeouts_ms.get(source as usize)?);
        let entered = match self.ledger.enter(event, at, timeout_ms, &self.config.settings) {
            Ok(entered) => entered,
            Err(cause) => return self.outbox.count_dropped(self.now, cause, 1),
        };
        self.outbox.count_dropped(self.now, DropCause::Evicted, entered.evicted);
        if let Some(task) = self.outbox.is_tracing().then(|| self.ledger.describe(&entered)).flatten() {
            self.outbox.trace(self.now, || Entry::Task(TaskEntry { tab: event.tab.clone(), ..task }));
        }
        let tabs = self.tabs.concerned(entered.tab);
        if matches!(event.kind, EventType::SolveStarted | EventType::SolveProgress) {
            let is_new_work = entered.is_running && event.untrusted.is_none();
            return tabs.for_each(|tab| tab.on_solver_start(entered.deadline.max(self.now), is_new_work));
        }
        let status = event.status.as_ref().map_or("unknown", |status| status.as_str());
        self.outbox.stats_mut().count_outcome(entered.provider.name(), status);
        for tab in tabs {
            if entered.success {
                tab.on_solver_success(&entered.provider, at);
            }
            tab.read_again(self.now);
        }
    }

    fn on_pushed_page(&mut self, reading: Option<Reading>, error: Option<String>) {
        let mut index = self.tabs.select(reading.as_ref().and_then(|reading| reading.tab.as_ref()));
        if let Some(reading) = &reading {
            index = self.recognise(index, reading);
        }
        if let Some((tab, mut cx)) = self.lend(index) {
            tab.on_pushed_page(reading, error, &mut cx);
        }
    }

    fn on_probed_page(&mut self, job: Job, mut reading: Option<Reading>, mut error: Option<String>) {
        let Some((mut index, probe)) = self.tabs.finish_probe(job) else { return };
        match reading.as_ref().map(|reading| (self.tabs.route(index, &probe, reading, self.now), reading)) {
            Some((Route::To(tab), reading)) => index = self.recognise(tab, reading),
            Some((Route::WrongTab, _)) => {
                reading = None;
                error = Some("the report is about another tab".into());
            }
            Some((Route::Superseded, _)) => return,
            Some((Route::Earlier(tab), reading)) => {
                index = self.recognise(tab, reading);
                if let Some((tab, mut cx)) = self.lend(index) {
                    tab.on_earlier_page(reading.clone(), probe.started_at, &mut cx);
                }
                return;
            }
            None => {}
        }
        if let Some((tab, mut cx)) = self.lend(index) {
            tab.on_probed_page(&probe, reading, error, &mut cx);
        }
    }

    /// If the reading is the first of a tab that the snapshot had, that tab's episode and solves go on.
    fn recognise(&mut self, index: TabIndex, reading: &Reading) -> TabIndex {
        let (index, earlier) = self.tabs.recognise(index, reading);
        if let Some((earlier, now)) = earlier.zip(reading.tab.as_ref().map(TabId::key)) {
            self.ledger.find_tab(earlier, now);
        }
        index
    }

    fn on_reply(&mut self, job: Job, reply: Reply) {
        if self.sources.finish_refresh(job) {
            return;
        }
        if let Some((tab, mut cx)) = self.tabs.asking(job).and_then(|index| self.lend(index)) {
            tab.on_reply(job, reply, &mut cx);
        }
    }

    fn on_health(&mut self, source: u32, state: SourceState, detail: Option<String>) {
        if self.sources.set_state(source, state, detail) {
            let waiting = self.tabs.iter_mut().filter(|tab| tab.held_for() == Some(HoldCause::SolverStart));
            waiting.for_each(|tab| tab.read_again(self.now));
        }
    }

    /// Dismissing one tab closes the solves that name no tab, so all are asked first.
    fn on_dismiss(&mut self) {
        let mut concerned = Vec::new();
        self.on_each_tab(&mut |tab, cx| concerned.push(tab.tracker().has_something_to_dismiss(&cx.holds())));
        let mut concerned = concerned.into_iter();
        self.on_each_tab(&mut |tab, cx| {
            if concerned.next() == Some(true) {
                tab.on_dismiss(cx);
            }
        });
    }

    fn on_new_session(&mut self, session: Session) {
        let mut calls = Vec::new();
        self.on_each_tab(&mut |tab, cx| {
            tab.end(EpisodeEnd::NewSession, cx);
            calls.extend(tab.take_calls());
        });
        self.ledger.close_episode(None, None);
        self.tabs = Tabs::default();
        self.tabs.iter_mut().for_each(|tab| tab.add_calls(std::mem::take(&mut calls), false, self.now));
        self.sources.cancel_refresh(self.now, &mut self.outbox);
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
        self.on_each_tab(&mut |tab, cx| {
            tab.end(EpisodeEnd::Closed, cx);
            tab.answer_all(&Self::closed_verdict(), cx.now, cx.outbox);
        });
        self.ledger = Ledger::default();
        self.sources.cancel_refresh(self.now, &mut self.outbox);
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
            handlers: self.config.handlers.save(),
            session: self.config.session.save(),
            rules: self.config.custom_rules.clone(),
            restored: is_restored.then(|| self.snapshot(self.now, 0)),
        };
        self.outbox.trace(self.now, || Entry::Start(Box::new(start)));
    }
}
