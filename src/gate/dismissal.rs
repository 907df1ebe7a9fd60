//! The captchas that the operator let the agent past.

use crate::formats::state as stored;
use crate::model::Provider;
use crate::page::{PageMemory, PageStatus};
use crate::storing::stored_as;

#[derive(Clone, Debug, Default)]
pub struct Dismissal {
    /// Empty until the next reading shows what was meant.
    providers: Vec<Provider>,
    address: Option<String>,
}

impl Dismissal {
    /// False once the page shows something else, which ends the dismissal.
    pub fn observe(&mut self, status: &PageStatus, page: &PageMemory) -> bool {
        if !status.is_known() {
            return true;
        }
        if self.providers.is_empty() {
            self.providers = page.unsolved_providers().cloned().collect();
            self.address = page.address().map(String::from);
        }
        let is_covered = |provider: &Provider| self.providers.iter().any(|dismissed| dismissed.is(provider));
        status.provider().is_some()
            && page.address() == self.address.as_deref()
            && page.unsolved_providers().all(is_covered)
    }

    /// Whether a reading has shown what it is about.
    pub fn has_subject(&self) -> bool {
        !self.providers.is_empty()
    }
}

stored_as!(struct Dismissal => stored::Dismissal { providers, address });

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;
    use crate::page::{Reading, Widget};
    use crate::storing::Storable;

    #[test]
    fn it_covers_the_first_captcha_that_it_sees_and_no_other() {
        let turnstile = Widget { provider: provider("turnstile"), ..widget(2) };
        for (next, lasts) in [
            (form(&[widget(1)]), true),
            (form(&[widget(1), turnstile]), false),
            (form(&[solved(1)]), false),
            (Reading { address: article(2).address, ..form(&[widget(1)]) }, false),
        ] {
            let (status, mut page) = seen(form(&[widget(1)]));
            let mut dismissal = Dismissal::default();
            assert!(dismissal.observe(&PageStatus::Unchecked, &page) && !dismissal.has_subject());
            assert!(dismissal.observe(&status, &page));
            let status = see(&mut page, next, 1);
            assert_eq!(Dismissal::restore(dismissal.save()).observe(&status, &page), lasts, "{status:?}");
        }
    }
}
