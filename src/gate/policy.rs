//! What the operator's policy does about a captcha that nobody is working on.

use super::episode::Episode;
use super::situation::Situation;
use crate::address::{host, host_matches};
use crate::detect::Readiness;
use crate::ledger::Claim;
use crate::model::{HoldCause, Ms, Policy, ReasonCode, Stop};
use crate::page::{PageStatus, Role};

/// Nobody is asked about a wall that is still loading, for this long.
const WALL_LOAD_MS: Ms = 2_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    Wait {
        cause: HoldCause,
        until: Ms,
    },
    /// A handler is to be asked now.
    Ask {
        until: Ms,
    },
    GiveUp(Stop),
}

fn block(reason: ReasonCode) -> Remedy {
    Remedy::GiveUp(Stop::block(reason))
}

/// A captcha is in the way, or may be, and nobody is working on it.
pub fn remedy(situation: &Situation, episode: &Episode, reason: ReasonCode) -> Remedy {
    let Situation { now, status, .. } = *situation;
    match episode.handoff().ending() {
        // A refusal is told only while the page shows it.
        Some((Stop { reason: ReasonCode::RateLimited | ReasonCode::SiteBlocked, .. }, _)) => return block(reason),
        Some((stop, _)) => return Remedy::GiveUp(stop),
        None => {}
    }
    // A queue moves, so each call gets its whole time.
    if matches!(status, PageStatus::Queue(_)) {
        let until = situation.act_deadline().unwrap_or(0).max(now + 1);
        return Remedy::Wait { cause: HoldCause::Queue, until };
    }
    // A wall that clears by itself may navigate in mid-probe.
    if let Some(until) = situation.unknown_grace_until().filter(|until| now < *until && situation.is_automatic_wall()) {
        return Remedy::Wait { cause: HoldCause::PageLoad, until };
    }
    let lead = situation.lead();
    let unconfirmed = reason == ReasonCode::PageUnknown && lead.as_ref().is_none_or(|lead| lead.success);
    let solver_failed = lead.as_ref().is_some_and(|lead| !lead.success && lead.claim != Claim::Silence);
    match situation.settings().policy {
        Policy::Abort if reason != ReasonCode::PageUnknown => {
            return Remedy::GiveUp(Stop::abort(ReasonCode::PolicyAbort));
        }
        Policy::Callback if !unconfirmed || situation.calls.asks_for_help() => {
            return hand_off(situation, episode, lead.is_some());
        }
        Policy::Wait if !solver_failed => {
            if let Some(remedy) = wait(situation, episode) {
                return remedy;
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

fn wait(situation: &Situation, episode: &Episode) -> Option<Remedy> {
    let now = situation.now;
    let Some(cause) = awaited(situation.status) else {
        // A wait that has begun outlasts a failed reading.
        let until = episode.wait_until().filter(|until| now < *until)?;
        return Some(Remedy::Wait { cause: HoldCause::Wall, until });
    };
    Some(match episode.wait_until().or(situation.act_deadline()) {
        Some(until) if now < until => Remedy::Wait { cause, until },
        Some(_) => block(ReasonCode::WaitTimeout),
        None => Remedy::Wait { cause, until: now + 1 },
    })
}

/// A handler is asked once the wall and a solver have had their chance, and if the operator's limits allow.
fn hand_off(situation: &Situation, episode: &Episode, solver_has_tried: bool) -> Remedy {
    let Situation { now, status, .. } = *situation;
    let settings = situation.settings();
    let shown_at = status.widget().map_or(episode.since(), |widget| widget.first_seen.min(episode.since()));
    let grace_until = shown_at + settings.grace_ms.min(settings.timeout_ms / 2);
    if now < grace_until && !solver_has_tried {
        if matches!(status, PageStatus::Wall(_)) && situation.is_automatic_wall() {
            return Remedy::Wait { cause: HoldCause::Wall, until: grace_until };
        }
        if situation.hears_solver && !situation.calls.asks_for_help() {
            return Remedy::Wait { cause: HoldCause::SolverStart, until: grace_until };
        }
    }
    // The start of an ordinary page with a captcha looks like a wall.
    let is_loading = situation.page.reading().is_some_and(|reading| reading.readiness == Readiness::Loading);
    let loaded_by = grace_until.min(shown_at + WALL_LOAD_MS);
    if is_loading && matches!(status, PageStatus::Wall(_)) && now < loaded_by {
        return Remedy::Wait { cause: HoldCause::Wall, until: loaded_by };
    }
    let here = situation.page.address().and_then(host);
    let allows = |hosts: &Vec<String>| here.is_some_and(|here| hosts.iter().any(|host| host_matches(host, here)));
    if !settings.allowed_hosts.as_ref().is_none_or(allows) {
        return block(ReasonCode::HostNotAllowed);
    }
    if situation.is_loop {
        return block(ReasonCode::Loop);
    }
    if !situation.may_hand_off {
        return block(ReasonCode::HandoffLimit);
    }
    match situation.act_deadline() {
        // Looking at a page or leaving it is no reason to trouble anybody.
        None => Remedy::Wait { cause: HoldCause::SolverStart, until: now + 1 },
        Some(until) if now < until && situation.may_share_handler => Remedy::Wait { cause: HoldCause::Handler, until },
        Some(until) if now < until => Remedy::Ask { until },
        Some(_) => block(ReasonCode::WaitTimeout),
    }
}
