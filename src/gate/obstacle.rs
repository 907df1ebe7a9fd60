//! What is in an action's way. Telemetry decides what to say; the page decides whether to interrupt.

use super::call::Call;
use super::handoff::Handoff;
use super::policy::{self, Remedy};
use super::situation::Situation;
use crate::model::{Basis, CallKind, HoldCause, Ms, Policy, ReasonCode, Stop};
use crate::page::{PageStatus, Unread};

/// After a person or a solver has completed a widget, the page gets this long to send its form by itself.
const PAUSE_MS: Ms = 1_000;
/// The same, after a widget that needed nobody.
const SHORT_PAUSE_MS: Ms = 250;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// With the evidence for that.
    Nothing(Basis),
    /// An abort or a new session, which the agent must hear of whatever the page shows.
    Order(Stop),
    /// The session is being replaced.
    NewSession { until: Ms },
    /// A person is operating the tab.
    Person { until: Ms },
    /// A solver is at work, or its result is on its way.
    Solver { cause: HoldCause, until: Ms },
    /// A widget is getting its answer with nobody asked.
    BusyWidget { until: Ms },
    /// The page is between two states.
    PageLoad { until: Ms },
    /// The site refuses, or limits the rate.
    Refusal(ReasonCode),
    /// A wall, a queue, a widget, or an unread page that may have one.
    Captcha(Remedy),
}

impl Obstacle {
    /// What is in the way of an action that needs the whole page, and every widget that any call needs.
    pub fn find(situation: &Situation) -> Self {
        let Situation { now, status, .. } = *situation;
        if let Some(stop) = situation.order {
            return Self::Order(stop);
        }
        // While the session is being replaced, its page and its solver say nothing of use.
        if let Some((HoldCause::NewSession, until)) = situation.handoff().and_then(Handoff::hold) {
            return if now < until { Self::NewSession { until } } else { give_up(ReasonCode::WaitTimeout) };
        }
        let episode = match (situation.episode, situation.is_dismissed(), status) {
            (Some(episode), false, _) => episode,
            (.., PageStatus::Loading { until } | PageStatus::Settling { until }) if situation.waits_for_page() => {
                return Self::PageLoad { until: *until };
            }
            (_, true, _) => return Self::Nothing(Basis::Dismissed),
            (None, false, _) => return Self::Nothing(Basis::Page),
        };
        let clearance = situation.clearance();
        if let Some(obstacle) = dead_end(situation, clearance) {
            return obstacle;
        }
        let holds = [
            situation.solver_hold(status),
            status.changing_until().map(|until| (HoldCause::PageLoad, until)),
            status.busy_until().map(|until| (HoldCause::Widget, until)),
            episode.handoff().hold().filter(|(_, until)| clearance.is_err() && now < *until).map(|(cause, until)| {
                // A person who has said Done at a wall has left its answer to the agent.
                let has_left_it = status.is_covered() && situation.page.has_unsent_answer();
                (if has_left_it && cause == HoldCause::Person { HoldCause::Handler } else { cause }, until)
            }),
        ];
        // The strongest cause is told, and the earliest deadline is kept.
        match (holds.into_iter().flatten().reduce(|one, other| (one.0.min(other.0), one.1.min(other.1))), clearance) {
            (Some((HoldCause::Person, until)), _) => Self::Person { until },
            (Some((HoldCause::PageLoad, until)), _) => Self::PageLoad { until },
            (Some((HoldCause::Widget, until)), _) => Self::BusyWidget { until },
            (Some((cause, until)), _) if cause.is_solver() => Self::Solver { cause, until },
            (Some((cause, until)), _) => Self::Captcha(Remedy::Wait { cause, until }),
            (None, Ok(basis)) => Self::Nothing(basis),
            (None, Err(reason)) => Self::Captcha(policy::remedy(situation, episode, reason)),
        }
    }

    /// What is left of it for one call, which may need less.
    pub fn for_call(self, call: &Call, situation: &Situation) -> Self {
        let Situation { status, .. } = *situation;
        match self {
            Self::Nothing(_) | Self::Order(_) | Self::NewSession { .. } | Self::Person { .. } => self,
            Self::PageLoad { until }
                if situation.episode.is_none() && !situation.actions.waits_for_page(call, &situation.view()) =>
            {
                let until = call.patience(situation.page).map_or(until, |own| own.min(until));
                if situation.now < until { Self::PageLoad { until } } else { Self::Nothing(Basis::Unverified) }
            }
            // An action that the captcha doesn't concern still waits for a solver, whose work it could spoil.
            _ if situation.can_pass(call) => match situation.solver_hold(status) {
                Some((cause, until)) if cause.is_work() && call.kind == CallKind::Act => Self::Solver { cause, until },
                _ => Self::Nothing(if status.is_covered() { Basis::Typed } else { Basis::Page }),
            },
            // The page can be read, whatever the solver is working on.
            Self::Solver { .. }
                if call.kind == CallKind::After && situation.clearance().is_ok() && status.is_known() =>
            {
                Self::Nothing(Basis::Unverified)
            }
            _ => self,
        }
    }

    /// How long the page gets to send a form by itself once this has gone. Nothing, if nothing is in the way.
    pub fn pause_ms(self) -> Option<Ms> {
        match self {
            Self::Nothing(_) => None,
            Self::Person { .. } | Self::Solver { .. } | Self::Captcha(_) => Some(PAUSE_MS),
            Self::BusyWidget { .. } => Some(SHORT_PAUSE_MS),
            _ => Some(0),
        }
    }
}

fn give_up(reason: ReasonCode) -> Obstacle {
    Obstacle::Captcha(Remedy::GiveUp(Stop::block(reason)))
}

/// What no waiting would change.
fn dead_end(situation: &Situation, clearance: Result<Basis, ReasonCode>) -> Option<Obstacle> {
    let Situation { now, status, .. } = *situation;
    let must_abort = situation.settings().policy == Policy::Abort && situation.triggers_policy();
    Some(match status {
        PageStatus::Refused(_) => Obstacle::Refusal(ReasonCode::SiteBlocked),
        PageStatus::RateLimited(_) => Obstacle::Refusal(ReasonCode::RateLimited),
        _ if must_abort && status.busy_until().is_none() => {
            Obstacle::Captcha(Remedy::GiveUp(Stop::abort(ReasonCode::PolicyAbort)))
        }
        PageStatus::Wall(_) if situation.is_handed_off() && situation.is_loop => give_up(ReasonCode::Loop),
        // The browser may load the page again by itself, but there is nothing here for a person to do.
        PageStatus::Unknown(Unread::ErrorPage)
            if clearance.is_err() && situation.unknown_grace_until() <= Some(now) =>
        {
            give_up(ReasonCode::PageUnknown)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::{DetectionKind, Readiness, Reason};
    use crate::gate::samples::*;
    use crate::model::Ruling;
    use crate::page::Reading;
    use crate::page::samples::*;

    fn rulings(reading: Reading, now: i64) -> [Ruling; 3] {
        let scene = Scene::of(reading);
        [Policy::Wait, Policy::Callback, Policy::Abort]
            .map(|policy| scene.judge(policy, now, |situation| Obstacle::find(situation).ruling()))
    }

    fn block(reason: ReasonCode) -> Ruling {
        Ruling::Stop(Stop::block(reason))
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
    fn a_wall_that_is_still_loading_may_yet_turn_out_to_be_a_form() {
        let at = |now| rulings(Reading { readiness: Readiness::Loading, ..wall(1) }, now)[1];
        assert_eq!([1_999, 2_000].map(at), [hold(HoldCause::Wall, 2_000), hold(HoldCause::Handler, 120_000)]);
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
