//! What a page amounts to, once its reading is compared with those before it.

use super::widgets::{OpenWidget, Role};
use crate::model::{Ms, PageState, Provider};

/// Why nothing is known of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    ProbeFailed,
    Blank,
    /// The browser shows its own error page.
    ErrorPage,
    TabClosed,
}

/// What shows that a page's widgets are done, weakest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    NoWidget,
    Token,
    Typed,
    Word,
}

/// The page as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PageStatus {
    /// There is no page to read, or it was not read for this call.
    #[default]
    Unchecked,
    Unknown(Unread),
    Refused(Provider),
    RateLimited(Provider),
    Wall(Provider),
    Queue(Provider),
    /// Of the form widgets that are not done, the one that matters most.
    Widget(OpenWidget),
    /// The page is worth waiting for, to see what it is.
    Loading {
        until: Ms,
    },
    /// The captcha is gone, but another may be about to load.
    Settling {
        until: Ms,
    },
    /// The part that could be read shows no captcha.
    PartlyRead,
    Clear(Evidence),
}

impl PageStatus {
    pub fn state(&self) -> PageState {
        match self {
            Self::Unchecked => PageState::Unchecked,
            Self::Clear(Evidence::NoWidget | Evidence::Token) => PageState::Clear,
            _ if self.provider().is_some() => PageState::NotClear,
            _ => PageState::Unknown,
        }
    }

    pub fn provider(&self) -> Option<&Provider> {
        match self {
            Self::Refused(provider) | Self::RateLimited(provider) | Self::Wall(provider) | Self::Queue(provider) => {
                Some(provider)
            }
            Self::Widget(widget) => Some(&widget.id.provider),
            _ => None,
        }
    }

    pub fn widget(&self) -> Option<&OpenWidget> {
        if let Self::Widget(widget) = self { Some(widget) } else { None }
    }

    /// How long a page that is between two states is waited for.
    pub fn changing_until(&self) -> Option<Ms> {
        if let Self::Loading { until } | Self::Settling { until } = self { Some(*until) } else { None }
    }

    /// How long a widget in the way, which is getting its answer without help, is waited for.
    pub fn busy_until(&self) -> Option<Ms> {
        self.widget()?.progress.busy_until().filter(|_| self.is_in_the_way())
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    /// The page was read, and is not between two states.
    pub fn is_known(&self) -> bool {
        *self != Self::Unchecked && !self.is_unknown() && self.changing_until().is_none()
    }

    /// There is nothing to clear.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::RateLimited(_))
    }

    /// A wall or a queue stands in the place of the page.
    pub fn is_covered(&self) -> bool {
        matches!(self, Self::Wall(_) | Self::Queue(_))
    }

    pub fn is_in_the_way(&self) -> bool {
        self.is_covered() || self.widget().is_some_and(|widget| widget.role != Role::Aside)
    }

    pub fn stops_acts(&self) -> bool {
        self.is_in_the_way() || self.is_refusal()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;

    #[test]
    fn only_a_token_or_no_widget_is_clear() {
        for status in [PageStatus::Clear(Evidence::NoWidget), PageStatus::Clear(Evidence::Token)] {
            assert_eq!(status.state(), PageState::Clear);
        }
        for status in [
            PageStatus::Clear(Evidence::Typed),
            PageStatus::Clear(Evidence::Word),
            PageStatus::PartlyRead,
            PageStatus::Loading { until: 1 },
            PageStatus::Settling { until: 1 },
            PageStatus::Unknown(Unread::ErrorPage),
        ] {
            assert_eq!(status.state(), PageState::Unknown, "{status:?}");
        }
    }

    #[test]
    fn a_widget_stops_acts_only_if_it_concerns_one() {
        let aside = seen(form(&[widget(1)])).0;
        let targeted = PageStatus::Widget(OpenWidget { role: Role::Targeted, ..aside.widget().unwrap().clone() });
        assert_eq!((aside.state(), aside.stops_acts(), targeted.stops_acts()), (PageState::NotClear, false, true));
    }
}
