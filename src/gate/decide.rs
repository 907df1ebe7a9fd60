//! What an `act` call faces now. Telemetry decides what to say; the page decides whether to interrupt.

use super::context::Context;
use super::dismissal::Dismissal;
use super::episode::Episode;
use super::handoff::Handoff;
use crate::address::{host, host_matches};
use crate::ledger::{Claim, Finding, TOKEN_DELAY_MS};
use crate::model::{Basis, HoldCause, Ms, Policy, Presence, Provider, ReasonCode, Ruling, Stop};
use crate::page::{PageMemory, PageStatus};

/// All that a ruling depends on.
pub struct Situation<'a> {
    pub cx: &'a Context<'a>,
    pub status: &'a PageStatus,
    pub page: &'a PageMemory,
    pub episode: Option<&'a Episode>,
    pub dismissal: Option<&'a Dismissal>,
    pub waiting: Waiting,
    /// A handler ran out of time at this very reading, which is therefore judged as strictly as those before it.
    pub handler_timed_out: bool,
}

/// Since when calls have waited.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waiting {
    pub any_since: Option<Ms>,
    pub acting_since: Option<Ms>,
}

/// A hold for a handler while none has been asked means that one is to be asked now.
pub fn decide(situation: &Situation) -> Ruling {
    let Situation { cx, status, .. } = *situation;
    if let Some(stop) = *cx.pending_stop {
        return Ruling::Stop(stop);
    }
    // While the session is being replaced, its page and its solver say nothing of use.
    if let Some((cause @ HoldCause::NewSession, until)) = situation.handoff().and_then(Handoff::hold) {
        return if cx.now < until { Ruling::Hold { cause, until } } else { block(ReasonCode::WaitTimeout) };
    }
    if situation.is_dismissed() {
        return Ruling::Allow(Basis::Dismissed);
    }
    let Some(episode) = situation.episode else { return Ruling::Allow(Basis::Page) };
    if matches!(status, PageStatus::Refused(_)) {
        return block(ReasonCode::SiteBlocked);
    }
    if cx.settings().policy == Policy::Abort && situation.triggers_policy() {
        return Ruling::Stop(Stop::abort(ReasonCode::PolicyAbort));
    }

    let clearance = situation.clearance();
    let settling = if let PageStatus::Settling { until } = *status { Some((HoldCause::PageLoad, until)) } else { None };
    let handler = episode.handoff().hold().filter(|(_, until)| clearance.is_err() && cx.now < *until);
    let holds = [situation.solver_hold(status), settling, handler].into_iter().flatten();
    if let Some((cause, until)) = holds.reduce(|one, other| (one.0.min(other.0), one.1.min(other.1))) {
        return Ruling::Hold { cause, until };
    }
    match clearance {
        Ok(basis) => Ruling::Allow(basis),
        Err(reason) => apply_policy(situation, episode, reason),
    }
}

fn block(reason: ReasonCode) -> Ruling {
    Ruling::Stop(Stop::block(reason))
}

/// A captcha is in the way, or may be, and no solver is working on it.
fn apply_policy(situation: &Situation, episode: &Episode, reason: ReasonCode) -> Ruling {
    if let Some((stop, _)) = episode.handoff().ending() {
        return Ruling::Stop(stop);
    }
    let lead = situation.lead();
    let unconfirmed = reason == ReasonCode::PageUnknown && lead.as_ref().is_none_or(|lead| lead.success);
    let solver_failed = lead.as_ref().is_some_and(|lead| !lead.success && lead.claim != Claim::Silence);
    match situation.cx.settings().policy {
        Policy::Abort if reason != ReasonCode::PageUnknown => {
            return Ruling::Stop(Stop::abort(ReasonCode::PolicyAbort));
        }
        Policy::Callback if !unconfirmed => return hand_off(situation, episode, lead.is_some()),
        Policy::Wait if !solver_failed => {
            if let Some(ruling) = wait_for_wall(situation, episode) {
                return ruling;
            }
        }
        _ => {}
    }
    let is_silent = reason == ReasonCode::NotCleared && lead.is_some_and(|lead| lead.claim == Claim::Silence);
    block(if is_silent { ReasonCode::WaitTimeout } else { reason })
}

fn wait_for_wall(situation: &Situation, episode: &Episode) -> Option<Ruling> {
    let now = situation.cx.now;
    let is_wall = matches!(situation.status, PageStatus::Wall(_));
    let until = if is_wall { episode.wall_until().or(situation.act_deadline()) } else { episode.wall_until() };
    match until {
        // A wall may give way to a widget, or navigate in mid-probe.
        Some(until) if now < until => Some(Ruling::Hold { cause: HoldCause::Wall, until }),
        None if is_wall => Some(Ruling::Hold { cause: HoldCause::Wall, until: now + 1 }),
        _ => is_wall.then_some(block(ReasonCode::WaitTimeout)),
    }
}

/// A handler is asked once a solver has had its chance, and if the operator's limits allow.
fn hand_off(situation: &Situation, episode: &Episode, solver_has_tried: bool) -> Ruling {
    let cx = situation.cx;
    let settings = cx.settings();
    let solver_by = episode.since() + settings.grace_ms.min(settings.timeout_ms / 2);
    if !solver_has_tried && cx.now < solver_by && cx.sources.any_listening() {
        return Ruling::Hold { cause: HoldCause::SolverStart, until: solver_by };
    }
    let here = situation.page.address().and_then(host);
    let allows = |hosts: &Vec<String>| here.is_some_and(|here| hosts.iter().any(|host| host_matches(host, here)));
    if !settings.allowed_hosts.as_ref().is_none_or(allows) {
        return block(ReasonCode::HostNotAllowed);
    }
    if !cx.quota.allows_handoff(cx.now, settings) {
        return block(ReasonCode::HandoffLimit);
    }
    match situation.act_deadline() {
        // Looking at a page or leaving it is no reason to trouble anybody.
        None => Ruling::Hold { cause: HoldCause::SolverStart, until: cx.now + 1 },
        Some(until) if cx.now < until => Ruling::Hold { cause: HoldCause::Handler, until },
        Some(_) => block(ReasonCode::WaitTimeout),
    }
}

impl Situation<'_> {
    fn handoff(&self) -> Option<&Handoff> {
        self.episode.map(Episode::handoff)
    }

    fn is_handed_off(&self) -> bool {
        self.handler_timed_out || self.handoff().is_some_and(Handoff::is_asked)
    }

    fn seen_at(&self) -> Option<Ms> {
        self.episode.and_then(Episode::seen_at)
    }

    pub fn act_deadline(&self) -> Option<Ms> {
        self.waiting.acting_since.map(|since| since + self.cx.settings().timeout_ms)
    }

    fn lead(&self) -> Option<Finding> {
        self.cx.outcomes().lead(&|_| true)
    }

    pub fn presence(&self, status: &PageStatus, provider: &Provider) -> Presence {
        self.page.presence(status, provider, &self.cx.config.rules, self.seen_at().is_some())
    }

    fn triggers_policy(&self) -> bool {
        let widget_counts = self.cx.settings().policy != Policy::Wait;
        matches!(self.status, PageStatus::Wall(_)) || (widget_counts && self.status.is_in_the_way())
    }

    pub fn calls_for_episode(&self) -> bool {
        let has_cause = matches!(self.status, PageStatus::Refused(_)) || self.triggers_policy();
        (has_cause || self.episode.is_some() || self.cx.holds().is_active()) && !self.is_dismissed()
    }

    fn is_dismissed(&self) -> bool {
        let applies = |dismissal: &Dismissal| {
            self.status.is_known() || dismissal.has_subject() || self.cx.holds().is_all_released()
        };
        let is_solver_at_work = || self.solver_hold(&PageStatus::Unchecked).is_some_and(|(cause, _)| cause.is_work());
        self.dismissal.is_some_and(applies) && !is_solver_at_work()
    }

    /// A handler whose time is up has failed, unless the page has cleared or may be about to.
    pub fn has_handler_timed_out(&self) -> bool {
        let is_ruled_otherwise = matches!(self.status, PageStatus::Refused(_) | PageStatus::Settling { .. });
        self.handoff().is_some_and(|handoff| handoff.is_out_of_time(self.cx.now))
            && !is_ruled_otherwise
            && self.clearance().is_err()
    }

    /// A captcha that was scrolled out of view, or whose page has been unreadable for too long, stops blocking. Its
    /// episode stays open, so that the block is back when the captcha is.
    pub fn may_come_back(&self, basis: Basis) -> bool {
        if basis == Basis::Dismissed || self.seen_at().is_none() {
            return false;
        }
        // The solver's word ends an episode, and a handler's attempt with it, but only the page lifts a block.
        let is_blocked = !self.is_handed_off() && self.episode.is_some_and(Episode::has_blocked);
        match self.status {
            PageStatus::Widget { .. } => true,
            PageStatus::Unknown => basis == Basis::Unverified && (is_blocked || !self.was_observed_to_clear()),
            _ => false,
        }
    }

    /// Whether the agent may act as far as the page goes, or why not.
    fn clearance(&self) -> Result<Basis, ReasonCode> {
        let Self { cx, status, .. } = *self;
        let is_scrolled_away = matches!(status, PageStatus::Widget { .. }) && self.seen_at().is_some();
        let is_settling = matches!(status, PageStatus::Settling { .. });
        if status.is_in_the_way() || is_settling || (self.is_handed_off() && is_scrolled_away) {
            return Err(ReasonCode::NotCleared);
        }
        if let Some(gone) = self.handoff().and_then(|handoff| handoff.verified_gone(cx.now, cx.settings())) {
            return if gone { Ok(Basis::Sight) } else { Err(ReasonCode::NotCleared) };
        }
        if *status == PageStatus::Unknown {
            return if self.unknown_page_blocks() { Err(ReasonCode::PageUnknown) } else { Ok(Basis::Unverified) };
        }
        let Some(lead) = cx.outcomes().lead(&|provider| self.presence(status, provider) == Presence::Blind) else {
            return Ok(if *status == PageStatus::Unchecked { Basis::Unverified } else { Basis::Page });
        };
        let handoff_ended_at = self.handoff().and_then(Handoff::ending).map(|(_, at)| at);
        let block_from = handoff_ended_at.map_or(lead.final_at, |at| at.max(lead.final_at));
        // A call that waited through the failure is blocked even if the grace is 0.
        let is_recent = self.waiting.any_since.unwrap_or(cx.now) < block_from + cx.settings().grace_ms;
        if !lead.success && (self.is_handed_off() || is_recent) {
            Err(ReasonCode::NotCleared)
        } else {
            Ok(Basis::Unverified)
        }
    }

    /// By the solver, with no word from the page against it since.
    fn was_observed_to_clear(&self) -> bool {
        self.lead().is_some_and(|lead| lead.claim == Claim::Observed && lead.success && self.seen_at() < Some(lead.at))
    }

    fn unknown_page_blocks(&self) -> bool {
        if self.was_observed_to_clear() {
            return false;
        }
        let since = self.lead().map(|lead| lead.at).max(self.episode.and_then(Episode::unreadable_since));
        self.is_handed_off() || since.is_some_and(|since| self.cx.now < since + self.cx.settings().timeout_ms)
    }

    fn solver_hold(&self, status: &PageStatus) -> Option<(HoldCause, Ms)> {
        let cx = self.cx;
        if let Some(hold) = cx.holds().strongest(&|provider| self.presence(status, provider)) {
            return Some((hold.cause, hold.until));
        }
        if cx.config.session.has_page || !status.is_in_the_way() {
            return None;
        }
        // A pushed report from before a success doesn't contradict it; the next one is on its way.
        let lead = self.lead().filter(|lead| lead.success && self.page.read_at() < lead.at)?;
        let until = lead.at + TOKEN_DELAY_MS.min(cx.settings().grace_ms);
        (cx.now < until).then_some((HoldCause::Result, until))
    }
}
