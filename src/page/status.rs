//! What a page amounts to, once its reading is compared with those before it.

use crate::model::{Ms, PageState, Provider};

/// The page as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PageStatus {
    /// There is no page to read, or it was not read for this call.
    #[default]
    Unchecked,
    Unknown,
    Refused(Provider),
    Wall(Provider),
    Widget {
        provider: Provider,
        in_view: bool,
        expired: bool,
    },
    /// The captcha is gone, but another may be about to load.
    Settling {
        until: Ms,
    },
    Clear {
        token: bool,
    },
}

impl PageStatus {
    pub fn state(&self) -> PageState {
        match self {
            Self::Unchecked => PageState::Unchecked,
            Self::Unknown | Self::Settling { .. } => PageState::Unknown,
            Self::Clear { .. } => PageState::Clear,
            _ => PageState::NotClear,
        }
    }

    pub fn provider(&self) -> Option<&Provider> {
        match self {
            Self::Refused(provider) | Self::Wall(provider) | Self::Widget { provider, .. } => Some(provider),
            _ => None,
        }
    }

    /// The page was read, and is not between two states.
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unchecked | Self::Unknown | Self::Settling { .. })
    }

    pub fn stops_acts(&self) -> bool {
        self.is_in_the_way() || matches!(self, Self::Refused(_))
    }

    pub fn is_in_the_way(&self) -> bool {
        matches!(self, Self::Wall(_) | Self::Widget { in_view: true, .. })
    }
}
