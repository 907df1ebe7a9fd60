//! One reading of the page, from our own probe or from a host's list of widgets.

use super::widgets::WidgetId;
use crate::detect::{Detection, Proof, Readiness, RefusedRequest, Relation, Starts, WidgetState};
use crate::form::{Form, Submission, Trail};
use crate::formats::reading as stored;
use crate::model::{Provider, TabId};
use crate::storing::{Storable, stored_as};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Widget {
    pub provider: Provider,
    pub solved: bool,
    pub in_view: bool,
    /// It is in the document, and not displayed.
    pub hidden: bool,
    /// Differs when the token or the typed answer does.
    pub token_mark: Option<u32>,
    pub state: WidgetState,
    pub starts: Starts,
    pub proof: Proof,
    /// Its answer box has the focus.
    pub focused: bool,
    /// Its form has been submitted with the token or the answer that it holds.
    pub sent: bool,
    /// Names it within its document.
    pub element: Option<u32>,
    /// Its puzzle is open, and this is the puzzle's element.
    pub puzzle: Option<u32>,
}

impl Widget {
    pub(crate) fn id(&self) -> WidgetId {
        WidgetId { provider: self.provider.clone(), element: self.element }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub detection: Detection,
    pub widgets: Vec<Widget>,
    pub blind_to: Vec<Provider>,
    /// Our own probe made it, so it is blind to providers outside the rule table.
    pub live: bool,
    /// Only a page that was `Read` is evidence that a captcha has gone.
    pub readiness: Readiness,
    /// The document shows nothing.
    pub blank: bool,
    /// The document has no script, so nothing more will be drawn.
    pub inert: bool,
    /// The page is a wall with nothing to operate, which may clear by itself.
    pub automatic: bool,
    /// The wall is in another tab, which the call may be for.
    pub other_tab: bool,
    /// The tab is closed, or the browser is gone.
    pub closed: bool,
    pub refused_request: Option<RefusedRequest>,
    pub tab: Option<TabId>,
    /// Differs when the tab has loaded another document.
    pub document: Option<u32>,
    /// For each call whose target was found: its id, and the target's relation to each widget.
    pub targets: Vec<(u64, Vec<Relation>)>,
    /// Only around a captcha, and only from our own probe.
    pub forms: Vec<Form>,
    /// Only from an adapter that hears the tab's requests.
    pub trail: Option<Trail>,
    /// The URL without credentials, query and fragment.
    pub address: Option<String>,
    /// The whole URL goes to handlers, and is never stored.
    pub url: Option<String>,
}

impl Reading {
    /// Names a report's targets by the calls that the probe was started for.
    pub fn for_calls(mut self, calls: &[u64]) -> Self {
        self.targets.retain_mut(|(id, _)| calls.get(*id as usize).map(|call| *id = *call).is_some());
        self
    }

    pub(super) fn is_another_document(&self, before: Option<&Reading>) -> bool {
        before.and_then(|before| before.document).zip(self.document).is_some_and(|(before, now)| before != now)
    }

    /// A report that names no document has only its address to go by.
    pub(super) fn may_be_another_page(&self, before: Option<&Reading>) -> bool {
        let is_new_address = self.address.as_ref() != before.and_then(|before| before.address.as_ref());
        self.is_another_document(before) || (is_new_address && self.document.is_none())
    }

    pub(crate) fn submissions(&self) -> &[Submission] {
        self.trail.as_ref().map_or(&[], |trail| &trail.submissions)
    }

    pub(crate) fn widgets_of<'a>(&'a self, form: &'a Form) -> impl Iterator<Item = &'a Widget> {
        self.widgets.iter().filter(|widget| widget.element.is_some_and(|element| form.widgets.contains(&element)))
    }

    /// A widget outside every form may be any form's. It is taken for that of the one with the most filled in.
    pub(crate) fn form_of(&self, id: &WidgetId) -> Option<&Form> {
        let has_it = |form: &&Form| id.element.is_some_and(|element| form.widgets.contains(&element));
        self.forms.iter().filter(has_it).max_by_key(|form| form.count_entries())
    }

    pub(crate) fn provider(&self) -> Provider {
        self.detection.provider.clone().map_or(Provider::UNNAMED, Provider::from)
    }
}

stored_as!(struct Widget => stored::Widget {
    provider, solved, in_view, hidden, token_mark, state, starts, proof, focused, sent, element, puzzle
});

impl Storable for Reading {
    type Stored = stored::Reading;

    fn save(&self) -> stored::Reading {
        stored::Reading {
            detection: self.detection.clone(),
            unsettled: false,
            widgets: self.widgets.save(),
            blind_to: self.blind_to.save(),
            live: self.live.save(),
            readiness: self.readiness.save(),
            blank: self.blank.save(),
            inert: self.inert.save(),
            automatic: self.automatic.save(),
            other_tab: self.other_tab.save(),
            closed: self.closed.save(),
            refused_request: self.refused_request.save(),
            tab: self.tab.save(),
            document: self.document.save(),
            targets: self.targets.save(),
            forms: self.forms.save(),
            trail: self.trail.save(),
            address: self.address.save(),
        }
    }

    fn restore(stored: stored::Reading) -> Self {
        Self {
            readiness: if stored.unsettled { Readiness::Partial } else { Readiness::restore(stored.readiness) },
            widgets: Storable::restore(stored.widgets),
            blind_to: Storable::restore(stored.blind_to),
            refused_request: Storable::restore(stored.refused_request),
            targets: Storable::restore(stored.targets),
            forms: Storable::restore(stored.forms),
            trail: Storable::restore(stored.trail),
            detection: stored.detection,
            live: stored.live,
            blank: stored.blank,
            inert: stored.inert,
            automatic: stored.automatic,
            other_tab: stored.other_tab,
            closed: stored.closed,
            tab: stored.tab,
            document: stored.document,
            address: stored.address,
            url: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::samples::*;

    #[test]
    fn targets_are_named_by_their_calls_and_a_surplus_one_is_dropped() {
        let targets = vec![(1, vec![Relation::Sends]), (2, vec![Relation::Fills])];
        assert_eq!(Reading { targets, ..article(1) }.for_calls(&[7, 9]).targets, [(9, vec![Relation::Sends])]);
    }

    #[test]
    fn all_but_the_whole_url_is_stored() {
        let reading = Reading { automatic: true, tab: Some(TabId::new("a")), ..form(&[solved(3)]) };
        let with_url = Reading { url: Some("https://shop.test/?key=1".into()), ..reading.clone() };
        assert_eq!(Reading::restore(with_url.save()), reading);
    }

    #[test]
    fn version_ones_unsettled_page_is_a_partly_read_one() {
        let stored = stored::Reading { unsettled: true, ..article(1).save() };
        assert_eq!(Reading::restore(stored).readiness, Readiness::Partial);
    }
}
