//! What the agent has yet to hear about one tab, and what it has heard.

use super::call::Due;
use crate::formats::state as stored;
use crate::model::{Basis, CallKind, Provider};
use crate::page::{PageMemory, PageStatus, Progress};
use crate::text::hash;

#[derive(Clone, Debug, Default)]
pub struct Notices {
    /// How an episode that interrupted the agent ended.
    all_clear: Option<Basis>,
    /// Identifies the form widget that has had its notice.
    told_widget: Option<u32>,
    /// Identifies the refused request that has had its notice.
    told_request: Option<u32>,
    /// The document on which the agent was last stopped. It may repeat its action, and not know that the page is gone.
    stopped_on: Option<u32>,
}

/// The notices for calls that are answered together.
pub struct DueNotices {
    pub all_clear: Option<Basis>,
    pub widget: bool,
    pub refused_request: Option<Provider>,
}

impl Notices {
    pub fn has_all_clear(&self) -> bool {
        self.all_clear.is_some()
    }

    pub fn set_all_clear(&mut self, basis: Basis) {
        self.all_clear = Some(basis);
    }

    pub fn take_all_clear(&mut self) -> Option<Basis> {
        self.all_clear.take()
    }

    pub fn stopped_on(&self) -> Option<u32> {
        self.stopped_on
    }

    pub fn note_answer(&mut self, due: &Due, has_episode: bool, status: &PageStatus, page: &PageMemory) {
        let Due { call, stop, .. } = due;
        let is_leaving = stop.is_none() && call.kind == CallKind::Navigate;
        self.stopped_on = if !has_episode || is_leaving || (due.has_passed() && *status != PageStatus::Unchecked) {
            None
        } else if stop.is_none() && call.kind == CallKind::Observe {
            // The agent is about to see the present document.
            page.document().or(call.document())
        } else {
            call.document().or(page.document())
        };
    }

    /// `has_listener` says that one of the calls has a use for notices about the page.
    pub fn take(&mut self, has_listener: bool, is_allowed: bool, status: &PageStatus, page: &PageMemory) -> DueNotices {
        DueNotices {
            all_clear: if is_allowed { self.take_all_clear() } else { None },
            widget: is_allowed && has_listener && self.take_widget_notice(status, page),
            refused_request: if has_listener { self.take_request_notice(status, page) } else { None },
        }
    }

    /// A form widget gets one notice, and another if it is new or its token has expired.
    fn take_widget_notice(&mut self, status: &PageStatus, page: &PageMemory) -> bool {
        let widget = match status {
            PageStatus::Widget(widget) if widget.progress == Progress::Idle => None,
            PageStatus::Widget(widget) => {
                let parts = [widget.id.provider.id().as_bytes(), page.address().unwrap_or("").as_bytes()];
                let is_busy = matches!(widget.progress, Progress::Busy { .. });
                Some(hash(&parts) as u32 ^ u32::from(is_busy))
            }
            PageStatus::Clear(_) => None,
            _ => return false,
        };
        let is_new = widget.is_some() && widget != self.told_widget;
        self.told_widget = widget;
        is_new
    }

    /// The provider of a captcha that answered one of the page's own requests, once for each request.
    fn take_request_notice(&mut self, status: &PageStatus, page: &PageMemory) -> Option<Provider> {
        let request = page.current_reading()?.refused_request.as_ref().filter(|_| status.is_known())?;
        let id = Some(request.serial ^ page.document().unwrap_or(0));
        let is_new = std::mem::replace(&mut self.told_request, id) != id;
        is_new.then(|| request.provider.clone().map_or(Provider::UNNAMED, Provider::from))
    }

    pub fn save(&self, tab: &mut stored::Tab) {
        tab.all_clear = self.all_clear;
        tab.noticed = self.told_widget;
        tab.noticed_request = self.told_request;
        tab.stopped_on = self.stopped_on;
    }

    pub fn restore(tab: &stored::Tab) -> Self {
        Self {
            all_clear: tab.all_clear,
            told_widget: tab.noticed,
            told_request: tab.noticed_request,
            stopped_on: tab.stopped_on,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::RefusedRequest;
    use crate::page::Reading;
    use crate::page::samples::*;

    fn take(notices: &mut Notices, reading: Reading) -> DueNotices {
        let (status, page) = seen(reading);
        notices.take(true, true, &status, &page)
    }

    #[test]
    fn a_widget_is_told_once_and_again_after_it_was_clear() {
        let mut notices = Notices::default();
        let told =
            [widget(1), widget(1), solved(1), widget(1)].map(|widget| take(&mut notices, form(&[widget])).widget);
        assert_eq!(told, [true, false, false, true]);
    }

    #[test]
    fn each_refused_request_is_told_once() {
        let mut notices = Notices::default();
        let told = [1, 1, 2].map(|serial| {
            let reading = Reading { refused_request: Some(RefusedRequest { provider: None, serial }), ..article(1) };
            take(&mut notices, reading).refused_request.is_some()
        });
        assert_eq!(told, [true, false, true]);
    }

    #[test]
    fn the_all_clear_waits_for_a_call_that_is_allowed() {
        let (mut notices, (status, page)) = (Notices::default(), seen(article(1)));
        notices.set_all_clear(Basis::Page);
        let told = [false, true, true].map(|is_allowed| notices.take(true, is_allowed, &status, &page).all_clear);
        assert_eq!(told, [None, Some(Basis::Page), None]);
    }
}
