//! What the agent has yet to hear about one tab, and what it has heard.

use crate::formats::state as stored;
use crate::model::{Basis, Provider};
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

    pub fn set_stopped_on(&mut self, document: Option<u32>) {
        self.stopped_on = document;
    }

    /// A form widget gets one notice, and another if it is new or its token has expired.
    pub fn take_widget_notice(&mut self, status: &PageStatus, page: &PageMemory) -> bool {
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
    pub fn take_request_notice(&mut self, status: &PageStatus, page: &PageMemory) -> Option<Provider> {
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
