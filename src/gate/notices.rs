//! What the next allowed call is told, once.

use crate::model::Basis;
use crate::page::{PageMemory, PageStatus};
use crate::text::hash;

#[derive(Clone, Debug, Default)]
pub struct Notices {
    /// How an episode that interrupted the agent ended.
    all_clear: Option<Basis>,
    /// Identifies the form widget that has had its notice.
    told_widget: Option<u32>,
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

    /// A form widget gets one notice, and another if it is new or its token has expired.
    pub fn take_widget_notice(&mut self, status: &PageStatus, page: &PageMemory) -> bool {
        let widget = match status {
            PageStatus::Widget { provider, .. } => {
                Some(hash(&[provider.id().as_bytes(), page.address().unwrap_or("").as_bytes()]) as u32)
            }
            PageStatus::Clear { .. } => None,
            _ => return false,
        };
        let is_new = widget.is_some() && widget != self.told_widget;
        self.told_widget = widget;
        is_new
    }

    pub fn save(&self) -> (Option<Basis>, Option<u32>) {
        (self.all_clear, self.told_widget)
    }

    pub fn restore(all_clear: Option<Basis>, told_widget: Option<u32>) -> Self {
        Self { all_clear, told_widget }
    }
}
