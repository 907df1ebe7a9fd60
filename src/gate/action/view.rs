//! The latest reading, as it concerns one action's form.

use crate::form::{Form, Submission};
use crate::formats::action as stored;
use crate::model::Ms;
use crate::page::{PageMemory, PageStatus, Widget};
use crate::storing::stored_as;

/// Where an action's form was last seen.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub document: Option<u32>,
    pub address: Option<String>,
    pub departures: Option<u32>,
}

impl Place {
    pub fn of(page: &PageMemory) -> Self {
        Self { document: page.document(), address: page.address().map(String::from), departures: page.departures() }
    }
}

pub struct FormView<'a> {
    pub now: Ms,
    pub status: &'a PageStatus,
    pub page: &'a PageMemory,
    /// The same form as the page has it now.
    pub form: Option<&'a Form>,
    /// The form's latest submission in this attempt. One that may have left comes before one that has not.
    pub submission: Option<&'a Submission>,
    pub is_same_document: bool,
    /// Somebody has followed a link to another page. A form that is on every page is not the same one there.
    pub has_departed: bool,
}

impl<'a> FormView<'a> {
    /// Only submissions after `last_submission` count.
    pub fn new(form: &Form, place: &Place, last_submission: i64, tab: &TabView<'a>) -> Self {
        let TabView { now, status, page } = *tab;
        let is_same_document = !page.has_replaced(place.document);
        let has_departed = page.has_departed(place.departures);
        let reading = page.current_reading();
        let present = reading.into_iter().flat_map(|reading| &reading.forms);
        let same = present.filter(|later| !has_departed && form.is_same(later, is_same_document));
        let submissions = reading.into_iter().flat_map(|reading| reading.submissions());
        let own = submissions.filter(|sent| sent.id > last_submission && form.is_same(&sent.form, true));
        Self {
            now,
            status,
            page,
            form: same.max_by_key(|later| (!later.widgets.is_empty(), later.element == form.element)),
            submission: own.max_by_key(|sent| (sent.has_left(), sent.may_have_left())),
            is_same_document,
            has_departed,
        }
    }

    pub fn widgets(&self) -> impl Iterator<Item = &'a Widget> + use<'a> {
        self.page.reading().zip(self.form).into_iter().flat_map(|(reading, form)| reading.widgets_of(form))
    }
}

pub struct TabView<'a> {
    pub now: Ms,
    pub status: &'a PageStatus,
    pub page: &'a PageMemory,
}

impl TabView<'_> {
    /// The id of the latest submission for which `counts` holds, or 0.
    pub fn last_submission(&self, counts: impl Fn(&Submission) -> bool) -> i64 {
        let submissions = self.page.reading().into_iter().flat_map(|reading| reading.submissions());
        submissions.filter(|sent| counts(sent)).map(|sent| sent.id).max().unwrap_or(0)
    }
}

stored_as!(struct Place => stored::Place { document, address, departures });
