//! What a call asks.

use super::{Action, CallKind, Ms, TabId};
use crate::text::hash;
use std::num::NonZeroU32;

/// The hash of a tab's id, so that a record's size doesn't depend on it.
pub type TabKey = NonZeroU32;

impl TabId {
    pub const MAX_LENGTH: usize = 256;

    pub fn new(id: &str) -> Self {
        Self(id.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn key(&self) -> TabKey {
        TabKey::new(hash(&[self.0.as_bytes()]) as u32).unwrap_or(TabKey::MIN)
    }
}

impl From<Action> for CallKind {
    fn from(action: Action) -> Self {
        match action {
            Action::Act => Self::Act,
            Action::Navigate => Self::Navigate,
            Action::Observe => Self::Observe,
        }
    }
}

impl CallKind {
    /// `checkAfter` and `requestHelp` do nothing to the page.
    pub fn action(self) -> Action {
        match self {
            Self::Act => Action::Act,
            Self::Navigate => Action::Navigate,
            Self::Observe | Self::After | Self::Help => Action::Observe,
        }
    }
}

/// What is known of a call's target before the page is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetKind {
    #[default]
    None,
    /// The action only fills or hovers, so it sends no form wherever it lands.
    Fill,
    Other,
}

/// How a caller goes about its action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Manner {
    /// It can put back what it filled in, and do its last action again.
    pub can_repeat: bool,
    /// It is doing so, as the last verdict asked.
    pub is_repeat: bool,
    /// This `checkAfter` only looks at the page while the agent waits, and follows no action.
    pub is_passive: bool,
    /// It has waited for the page as long as it wanted to.
    pub is_impatient: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub kind: CallKind,
    pub max_hold_ms: Option<Ms>,
    /// Without it, the call is for the tab that the page adapter reports.
    pub tab: Option<TabId>,
    pub target: TargetKind,
    /// A model chose the action, for the page that it last saw.
    pub by_model: bool,
    pub manner: Manner,
}

impl From<Action> for Request {
    fn from(action: Action) -> Self {
        Self { kind: action.into(), ..Self::default() }
    }
}
