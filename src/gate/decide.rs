//! The rules. Telemetry decides what to say; the page decides whether to interrupt.

use super::call::Call;
use super::episode::{Episode, Subject};
use super::handoff::Handoff;
use super::situation::Situation;
use crate::address::{host, host_matches};
use crate::ledger::Claim;
use crate::model::{Basis, CallKind, HoldCause, Policy, ReasonCode, Ruling, Stop};
use crate::page::{PageStatus, Role, Unread};

/// What a call faces if it needs the captcha out of its way. A hold for a handler while none has been asked means
/// that one is to be asked now.
pub fn decide(situation: &Situation) -> Ruling {
    let Situation { cx, status, .. } = *situation;
    if let Some(stop) = *cx.pending_stop {
        return Ruling::Stop(stop);
    }
    // While the session is being replaced, its page and its solver say nothing of use.
    if let Some((cause @ HoldCause::NewSession, until)) = situation.handoff().and_then(Handoff::hold) {
        return if cx.now < until { Ruling::Hold { cause, until } } else { block(ReasonCode::WaitTimeout) };
    }
    let episode = match (situation.episode, situation.is_dismissed(), status) {
        (Some(episode), false, _) => episode,
        (.., PageStatus::Loading { until }) => return Ruling::Hold { cause: HoldCause::PageLoad, until: *until },
        (_, true, _) => return Ruling::Allow(Basis::Dismissed),
        (None, false, _) => return Ruling::Allow(Basis::Page),
    };
    let clearance = situation.clearance();
    if let Some(stop) = stop_at_once(situation, clearance) {
        return Ruling::Stop(stop);
    }
    let holds = [
        situation.solver_hold(status),
        status.changing_until().map(|until| (HoldCause::PageLoad, until)),
        status.busy_until().map(|until| (HoldCause::Widget, until)),
        episode.handoff().hold().filter(|(_, until)| clearance.is_err() && cx.now < *until),
    ];
    // The strongest cause is told, and the earliest deadline is kept.
    if let Some((cause, until)) =
        holds.into_iter().flatten().reduce(|one, other| (one.0.min(other.0), one.1.min(other.1)))
    {
        return Ruling::Hold { cause, until };
    }
    match clearance {
        Ok(basis) => Ruling::Allow(basis),
        Err(reason) => apply_policy(situation, episode, reason),
    }
}

/// What one call faces, given the tab's ruling.
pub fn decide_for(call: &Call, ruling: Ruling, situation: &Situation) -> Ruling {
    let is_for_all = matches!(ruling, Ruling::Hold { cause: HoldCause::NewSession | HoldCause::Person, .. });
    if is_for_all || situation.cx.pending_stop.is_some() {
        return ruling;
    }
    let ruling = match ruling {
        Ruling::Allow(_) => ruling,
        Ruling::Hold { cause: HoldCause::PageLoad, .. } if call.manner.is_impatient && situation.episode.is_none() => {
            Ruling::Allow(Basis::Unverified)
        }
        _ if situation.can_pass(call) => pass(call, situation),
        // The page can be read, whatever the solver is working on.
        Ruling::Hold { cause, .. }
            if call.kind == CallKind::After
                && cause.is_solver()
                && situation.clearance().is_ok()
                && situation.status.is_known() =>
        {
            Ruling::Allow(Basis::Unverified)
        }
        _ => ruling,
    };
    match ruling {
        Ruling::Allow(_) if call.is_outdated(situation.page) => block(ReasonCode::PageChanged),
        Ruling::Allow(Basis::Dismissed) => ruling,
        Ruling::Allow(_) if would_undo_answer(call, situation) => block(ReasonCode::AlreadyAnswered),
        Ruling::Allow(_) if would_send_again(call, situation) => block(ReasonCode::AlreadySent),
        Ruling::Allow(Basis::Typed) if situation.status.is_covered() => ruling,
        // With a handler, a request for help on such a page has opened an episode.
        Ruling::Allow(_) if call.kind == CallKind::Help && !situation.has_all_clear => block(ReasonCode::NoHandler),
        _ => ruling,
    }
}

/// The action would overwrite what a person has typed, or untick a box that was ticked while the agent waited.
fn would_undo_answer(call: &Call, situation: &Situation) -> bool {
    let has_waited = call.has_met_captcha() || situation.has_all_clear;
    let is_solved = |id| situation.page.widget(id).is_some_and(|widget| widget.solved);
    call.operates().iter().any(|id| situation.page.has_typed_answer(id) || (has_waited && is_solved(id)))
}

/// The form went with its answer while the agent waited. After a wait for a solver alone, the agent may have sent it.
fn would_send_again(call: &Call, situation: &Situation) -> bool {
    let has_waited = match call.held_for() {
        Some(cause) => call.has_met_captcha() && !cause.is_solver(),
        None => situation.has_all_clear,
    };
    has_waited && call.sends().iter().any(|id| situation.page.widget(id).is_some_and(|widget| widget.sent))
}

/// An action that the captcha doesn't concern still waits for a solver, whose work it could spoil.
fn pass(call: &Call, situation: &Situation) -> Ruling {
    match situation.solver_hold(situation.status) {
        Some((cause, until)) if cause.is_work() && call.kind == CallKind::Act => Ruling::Hold { cause, until },
        _ => Ruling::Allow(if situation.status.is_covered() { Basis::Typed } else { Basis::Page }),
    }
}

fn block(reason: ReasonCode) -> Ruling {
    Ruling::Stop(Stop::block(reason))
}

/// What no waiting would change.
fn stop_at_once(situation: &Situation, clearance: Result<Basis, ReasonCode>) -> Option<Stop> {
    let Situation { cx, status, .. } = *situation;
    let must_abort = cx.settings().policy == Policy::Abort && situation.triggers_policy();
    let reason = match status {
        PageStatus::Refused(_) => ReasonCode::SiteBlocked,
        PageStatus::RateLimited(_) => ReasonCode::RateLimited,
        _ if must_abort && status.busy_until().is_none() => return Some(Stop::abort(ReasonCode::PolicyAbort)),
        PageStatus::Wall(_) if situation.is_handed_off() && is_loop(situation) => ReasonCode::Loop,
        // The browser may load the page again by itself, but there is nothing here for a person to do.
        PageStatus::Unknown(Unread::ErrorPage)
            if clearance.is_err() && situation.unknown_grace_until() <= Some(cx.now) =>
        {
            ReasonCode::PageUnknown
        }
        _ => return None,
    };
    Some(Stop::block(reason))
}

fn is_loop(situation: &Situation) -> bool {
    let is_wall = situation.episode.is_some_and(|episode| episode.subject() == Subject::Wall);
    is_wall && situation.cx.loops.is_loop(situation.page.address(), situation.cx.now)
}

/// A captcha is in the way, or may be, and nobody is working on it.
fn apply_policy(situation: &Situation, episode: &Episode, reason: ReasonCode) -> Ruling {
    let Situation { cx, status, .. } = *situation;
    match episode.handoff().ending() {
        // A refusal is told only while the page shows it.
        Some((Stop { reason: ReasonCode::RateLimited | ReasonCode::SiteBlocked, .. }, _)) => return block(reason),
        Some((stop, _)) => return Ruling::Stop(stop),
        None => {}
    }
    // A queue moves, so each call gets its whole time.
    if matches!(status, PageStatus::Queue(_)) {
        let until = situation.act_deadline().unwrap_or(0).max(cx.now + 1);
        return Ruling::Hold { cause: HoldCause::Queue, until };
    }
    // A wall that clears by itself may navigate in mid-probe.
    if let Some(until) =
        situation.unknown_grace_until().filter(|until| cx.now < *until && situation.is_automatic_wall())
    {
        return Ruling::Hold { cause: HoldCause::PageLoad, until };
    }
    let lead = situation.lead();
    let unconfirmed = reason == ReasonCode::PageUnknown && lead.as_ref().is_none_or(|lead| lead.success);
    let solver_failed = lead.as_ref().is_some_and(|lead| !lead.success && lead.claim != Claim::Silence);
    match cx.settings().policy {
        Policy::Abort if reason != ReasonCode::PageUnknown => {
            return Ruling::Stop(Stop::abort(ReasonCode::PolicyAbort));
        }
        Policy::Callback if !unconfirmed || situation.calls.asks_for_help() => {
            return hand_off(situation, episode, lead.is_some());
        }
        Policy::Wait if !solver_failed => {
            if let Some(ruling) = wait(situation, episode) {
                return ruling;
            }
        }
        _ => {}
    }
    let is_silent = reason == ReasonCode::NotCleared && lead.is_some_and(|lead| lead.claim == Claim::Silence);
    block(if is_silent { ReasonCode::WaitTimeout } else { reason })
}

/// What the policy `wait` waits for on this page.
pub fn awaited(status: &PageStatus) -> Option<HoldCause> {
    match status {
        PageStatus::Wall(_) => Some(HoldCause::Wall),
        PageStatus::Widget(widget) if widget.role == Role::Targeted => Some(HoldCause::Widget),
        _ => None,
    }
}

fn wait(situation: &Situation, episode: &Episode) -> Option<Ruling> {
    let now = situation.cx.now;
    let Some(cause) = awaited(situation.status) else {
        // A wait that has begun outlasts a failed reading.
        let until = episode.wait_until().filter(|until| now < *until)?;
        return Some(Ruling::Hold { cause: HoldCause::Wall, until });
    };
    Some(match episode.wait_until().or(situation.act_deadline()) {
        Some(until) if now < until => Ruling::Hold { cause, until },
        Some(_) => block(ReasonCode::WaitTimeout),
        None => Ruling::Hold { cause, until: now + 1 },
    })
}

/// A handler is asked once the wall and a solver have had their chance, and if the operator's limits allow.
fn hand_off(situation: &Situation, episode: &Episode, solver_has_tried: bool) -> Ruling {
    let Situation { cx, status, .. } = *situation;
    let settings = cx.settings();
    let shown_at = status.widget().map_or(episode.since(), |widget| widget.first_seen.min(episode.since()));
    let grace_until = shown_at + settings.grace_ms.min(settings.timeout_ms / 2);
    if cx.now < grace_until && !solver_has_tried {
        if matches!(status, PageStatus::Wall(_)) && situation.is_automatic_wall() {
            return Ruling::Hold { cause: HoldCause::Wall, until: grace_until };
        }
        if cx.sources.any_listening() && !situation.calls.asks_for_help() {
            return Ruling::Hold { cause: HoldCause::SolverStart, until: grace_until };
        }
    }
    let here = situation.page.address().and_then(host);
    let allows = |hosts: &Vec<String>| here.is_some_and(|here| hosts.iter().any(|host| host_matches(host, here)));
    if !settings.allowed_hosts.as_ref().is_none_or(allows) {
        return block(ReasonCode::HostNotAllowed);
    }
    if is_loop(situation) {
        return block(ReasonCode::Loop);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::{DetectionKind, Reason};
    use crate::gate::samples::*;
    use crate::page::Reading;
    use crate::page::samples::*;

    fn rulings(reading: Reading, now: i64) -> [Ruling; 3] {
        let scene = Scene::of(reading);
        [Policy::Wait, Policy::Callback, Policy::Abort].map(|policy| scene.judge(policy, now, decide))
    }

    fn hold(cause: HoldCause, until: i64) -> Ruling {
        Ruling::Hold { cause, until }
    }

    fn with_reason(kind: DetectionKind, reason: Reason) -> Reading {
        let mut reading = showing(kind, 1);
        reading.detection.reason = Some(reason);
        reading
    }

    #[test]
    fn a_wall_goes_to_the_policy() {
        let abort = Ruling::Stop(Stop::abort(ReasonCode::PolicyAbort));
        assert_eq!(rulings(wall(1), 0), [hold(HoldCause::Wall, 120_000), hold(HoldCause::Handler, 120_000), abort]);
        assert_eq!(rulings(article(1), 0), [Ruling::Allow(Basis::Page); 3]);
    }

    #[test]
    fn a_wall_with_nothing_to_operate_gets_its_grace_first() {
        let at = |now| rulings(Reading { automatic: true, ..wall(1) }, now)[1];
        assert_eq!([7_999, 8_000].map(at), [hold(HoldCause::Wall, 8_000), hold(HoldCause::Handler, 120_000)]);
    }

    #[test]
    fn no_handler_gets_a_queue_or_a_refusal() {
        assert_eq!(
            rulings(with_reason(DetectionKind::Challenge, Reason::Queue), 0)[1],
            hold(HoldCause::Queue, 120_000)
        );
        assert_eq!(
            rulings(with_reason(DetectionKind::Blocked, Reason::RateLimit), 0),
            [block(ReasonCode::RateLimited); 3]
        );
        assert_eq!(rulings(showing(DetectionKind::Blocked, 1), 0), [block(ReasonCode::SiteBlocked); 3]);
    }
}
