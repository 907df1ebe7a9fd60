//! The ruling on one call, from how its action stands and what is in its way. docs/actions.md has the same in tables.

use super::obstacle::Obstacle;
use super::policy::Remedy;
use super::standing::Standing;
use crate::model::{Basis, HoldCause, NextStep, ReasonCode, Ruling, Stop};

/// What a caller can do about an action that can't go on as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// It can put its values back, and repeat its action.
    Script,
    /// It can be told what to do.
    Model,
    ByHand,
}

/// `has_run` says that the call asks what an action led to, and not whether one may run.
pub fn decide(standing: Standing, obstacle: Obstacle, caller: Caller, has_run: bool) -> Ruling {
    use {Caller::*, NextStep::*, Obstacle::*, ReasonCode::*, Standing::*};
    let divert = |reason, next| Ruling::Divert { reason, next };
    match (standing, obstacle, caller) {
        (_, Order(_) | NewSession { .. }, _) => obstacle.ruling(),

        // What has become of the action comes before whatever the page shows now.
        (Sent, ..) => divert(AlreadySent, Some(Skip)),
        (LeftWall { can_go_again: true }, ..) => divert(PageChanged, Some(Repeat)),
        (Gone | LeftWall { .. }, ..) => divert(PageChanged, None),
        (Reloaded { .. }, _, Script) => divert(PageChanged, Some(Refill)),
        (Reloaded { .. }, _, Model) | (Reloaded { has_lost_values: true }, _, ByHand) => divert(PageChanged, None),
        (Failed(reason), _, Script) => divert(reason, Some(Repeat)),
        (GivenUp(reason), ..) if caller != ByHand || !has_run => divert(reason, None),

        (Awaiting { until }, Nothing(_), _) => Ruling::Hold { cause: HoldCause::Form, until },
        (Altered, Nothing(_), Script) => divert(PageChanged, Some(Refill)),
        (Outdated, Nothing(_), _) => divert(PageChanged, None),
        (_, Nothing(Basis::Dismissed), _) => obstacle.ruling(),
        (UndoesAnswer, Nothing(_), _) => divert(AlreadyAnswered, Some(Skip)),
        // With a handler, a request for help on such a page has opened an episode.
        (Unhelped, Nothing(basis), _) if basis != Basis::Typed => Ruling::Stop(Stop::block(NoHandler)),

        _ => obstacle.ruling(),
    }
}

impl Obstacle {
    /// For an action that is ready.
    pub fn ruling(self) -> Ruling {
        let hold = |cause, until| Ruling::Hold { cause, until };
        match self {
            Self::Nothing(basis) => Ruling::Allow(basis),
            Self::NewSession { until } => hold(HoldCause::NewSession, until),
            Self::Person { until } => hold(HoldCause::Person, until),
            Self::BusyWidget { until } => hold(HoldCause::Widget, until),
            Self::PageLoad { until } => hold(HoldCause::PageLoad, until),
            Self::Solver { cause, until } | Self::Captcha(Remedy::Wait { cause, until }) => hold(cause, until),
            Self::Captcha(Remedy::Ask { until }) => hold(HoldCause::Handler, until),
            Self::Refusal(reason) => Ruling::Stop(Stop::block(reason)),
            Self::Order(stop) | Self::Captcha(Remedy::GiveUp(stop)) => Ruling::Stop(stop),
        }
    }
}
