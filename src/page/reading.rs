//! One reading of the page, from our own probe or from a host's list of widgets.

use crate::detect::Detection;
use crate::formats::reading as stored;
use crate::model::Provider;

#[derive(Clone, Debug, PartialEq)]
pub struct Widget {
    pub provider: Provider,
    pub solved: bool,
    pub in_view: bool,
    pub token_mark: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub detection: Detection,
    pub widgets: Vec<Widget>,
    pub blind_to: Vec<Provider>,
    /// Our own probe made it, so it is blind to providers outside the rule table.
    pub live: bool,
    /// Blank, loading or partly unread: no evidence that a captcha has gone.
    pub unsettled: bool,
    /// The URL without credentials, query and fragment.
    pub address: Option<String>,
    /// The whole URL goes to handlers, and is never stored.
    pub url: Option<String>,
}

impl Reading {
    pub(crate) fn provider(&self) -> Provider {
        self.detection.provider.clone().map_or(Provider::UNNAMED, Provider::from)
    }
}

impl From<&Reading> for stored::Reading {
    fn from(reading: &Reading) -> Self {
        let widget = |widget: &Widget| stored::Widget {
            provider: widget.provider.clone(),
            solved: widget.solved,
            in_view: widget.in_view,
            token_mark: widget.token_mark,
        };
        Self {
            detection: reading.detection.clone(),
            widgets: reading.widgets.iter().map(widget).collect(),
            blind_to: reading.blind_to.clone(),
            live: reading.live,
            unsettled: reading.unsettled,
            address: reading.address.clone(),
        }
    }
}

impl From<stored::Reading> for Reading {
    fn from(stored: stored::Reading) -> Self {
        let widget = |widget: stored::Widget| Widget {
            provider: widget.provider,
            solved: widget.solved,
            in_view: widget.in_view,
            token_mark: widget.token_mark,
        };
        Self {
            detection: stored.detection,
            widgets: stored.widgets.into_iter().map(widget).collect(),
            blind_to: stored.blind_to,
            live: stored.live,
            unsettled: stored.unsettled,
            address: stored.address,
            url: None,
        }
    }
}
