//! What the gate decides about a page, before it is worded for each call.

use super::{Basis, Decision, EpisodeEnd, FormOutcome, HoldCause, Ms, NextStep, ReasonCode};

/// What happens to an `act` call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Allow(Basis),
    Hold {
        cause: HoldCause,
        until: Ms,
    },
    Stop(Stop),
    /// The action can't go on as it is, whatever the page allows.
    Divert {
        reason: ReasonCode,
        next: Option<NextStep>,
    },
}

/// What a call hears of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormNews {
    Sent,
    SentWithoutCaptcha,
    /// The browser's own validation stopped it.
    Invalid,
    InvalidWithoutCaptcha,
    /// It stopped at its captcha.
    Unsent,
    /// The same, in its last attempt.
    NeverSent,
    Refused,
    /// The same, in its last attempt.
    Rejected,
    /// The same, on a page that doesn't have the form.
    RefusedWithoutForm,
    Reloaded,
    FieldChanged,
}

impl FormNews {
    pub fn outcome(self) -> Option<FormOutcome> {
        match self {
            Self::Sent | Self::SentWithoutCaptcha => Some(FormOutcome::Sent),
            Self::Invalid | Self::InvalidWithoutCaptcha | Self::Unsent | Self::NeverSent => Some(FormOutcome::Unsent),
            Self::Refused | Self::Rejected | Self::RefusedWithoutForm => Some(FormOutcome::Refused),
            Self::Reloaded | Self::FieldChanged => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub decision: Decision,
    pub reason: ReasonCode,
}

impl Stop {
    pub const fn block(reason: ReasonCode) -> Self {
        Self { decision: Decision::Block, reason }
    }

    pub const fn abort(reason: ReasonCode) -> Self {
        Self { decision: Decision::Abort, reason }
    }

    /// "Still waiting" ends a call, but not its wait.
    pub fn is_final(self) -> bool {
        self.reason != ReasonCode::StillWaiting
    }

    /// What a handler at work is told.
    pub fn episode_end(self) -> EpisodeEnd {
        match (self.decision, self.reason) {
            (Decision::Abort, _) => EpisodeEnd::Aborted,
            (_, ReasonCode::WaitTimeout) => EpisodeEnd::Timeout,
            (_, ReasonCode::HandlerError) => EpisodeEnd::Failed,
            (_, ReasonCode::Declined) => EpisodeEnd::Declined,
            (_, ReasonCode::Loop) => EpisodeEnd::Loop,
            _ => EpisodeEnd::Blocked,
        }
    }
}

impl HoldCause {
    /// Somebody is working on the page, so that even leaving it would spoil their work.
    pub(crate) fn is_work(self) -> bool {
        self <= Self::NextRound
    }

    pub(crate) fn is_solver(self) -> bool {
        matches!(self, Self::Solver | Self::NextRound | Self::Result)
    }
}

/// The page as evidence about one provider's captcha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It is still there, or may be.
    Unresolved,
    Token,
    Absent,
    Blind,
}
