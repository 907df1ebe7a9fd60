//! What a part of the gate is lent, for the unit tests.

use super::call::Call;
use super::calls::Calls;
use super::context::Context;
use super::episode::Episode;
use super::io::{Config, Effect, HandoffFacts, Work};
use super::loops::Loops;
use super::outbox::Outbox;
use super::quota::Quota;
use super::situation::Situation;
use super::sources::Sources;
use crate::formats::state::State;
use crate::ledger::Ledger;
use crate::model::{CallKind, EpisodeEnd, Handlers, Job, Ms, Policy, Request, Settings, Stop};
use crate::page::samples::seen;
use crate::page::{PageMemory, PageStatus, Reading};

pub fn outbox() -> Outbox {
    Outbox::restore("g".into(), None, false, &State::default())
}

/// The jobs that were started since the last look.
pub fn started(outbox: &mut Outbox) -> Vec<Work> {
    let work = |effect| if let Effect::Start { work, .. } = effect { Some(work) } else { None };
    outbox.take_effects().into_iter().filter_map(work).collect()
}

/// The jobs that were stopped since the last look.
pub fn stopped(outbox: &mut Outbox) -> Vec<(Job, Option<EpisodeEnd>)> {
    let stop = |effect| if let Effect::Stop { job, why } = effect { Some((job, why)) } else { None };
    outbox.take_effects().into_iter().filter_map(stop).collect()
}

/// It is made at 0, with the default settings.
pub fn call(id: u64, request: Request) -> Call {
    Call::new(id, &request, 0, &Settings::default())
}

pub fn kind(kind: CallKind) -> Request {
    Request { kind, ..Request::default() }
}

pub fn calls(requests: impl IntoIterator<Item = Request>) -> Calls {
    let mut calls = Calls::default();
    for (id, request) in (1..).zip(requests) {
        calls.add(call(id, request), false, false);
    }
    calls
}

pub fn facts() -> HandoffFacts {
    Scene::of(Reading::default()).judge(Policy::Wait, 0, |situation| situation.help_request(1, &outbox()).facts)
}

/// The parts that all tabs share.
pub struct Shared {
    pub config: Config,
    pub outbox: Outbox,
    pub pending_stop: Option<Stop>,
    sources: Sources,
    ledger: Ledger,
    quota: Quota,
    loops: Loops,
}

impl Shared {
    /// With a page adapter and a chain of two handlers.
    pub fn new(policy: Policy) -> Self {
        let mut config = Config { handlers: Handlers { count: 2, ..Handlers::default() }, ..Config::default() };
        config.settings.policy = policy;
        config.session.has_page = true;
        let (pending_stop, ledger, quota, loops) = Default::default();
        Self { config, outbox: outbox(), pending_stop, sources: Sources::new(0, 0), ledger, quota, loops }
    }

    pub fn at(&mut self, now: Ms) -> Context<'_> {
        let Self { config, outbox, pending_stop, sources, ledger, quota, loops } = self;
        Context {
            now,
            config,
            tab: None,
            other_waiting_tab: None,
            may_share_handler: false,
            sources,
            ledger,
            quota,
            loops,
            pending_stop,
            outbox,
        }
    }
}

/// One page, read at 0, with an open episode if it stops acts, and one waiting act.
pub struct Scene {
    pub status: PageStatus,
    pub page: PageMemory,
    pub episode: Option<Episode>,
    pub calls: Calls,
}

impl Scene {
    pub fn of(reading: Reading) -> Self {
        let (status, page) = seen(reading);
        let mut episode = Episode::new(0);
        episode.observe(&status, &page);
        Self { episode: status.stops_acts().then_some(episode), status, page, calls: calls([Request::default()]) }
    }

    pub fn judge<T>(&self, policy: Policy, now: Ms, judge: impl FnOnce(&Situation) -> T) -> T {
        let Shared { config, ledger, .. } = &Shared::new(policy);
        judge(&Situation {
            now,
            config,
            tab: None,
            holds: ledger.holds(None, now, &config.settings),
            outcomes: ledger.outcomes(None, now, &config.settings),
            hears_solver: false,
            order: None,
            may_hand_off: true,
            may_share_handler: false,
            is_loop: false,
            status: &self.status,
            page: &self.page,
            episode: self.episode.as_ref(),
            dismissal: None,
            calls: &self.calls,
            actions: &Default::default(),
            has_all_clear: false,
            handler_timed_out: false,
        })
    }
}
