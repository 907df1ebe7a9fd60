//! Judges what a page adapter saw of forms: which one is the same as before, whether it was sent, and what the page
//! says of that. The page's text is judged here and dropped, and no field's value ever arrives.

mod answer_boxes;
mod facts;
mod signs;
mod submission;
mod words;

pub use answer_boxes::AnswerBoxes;
pub use facts::{FormFacts, TrailFacts};
pub use signs::{CaptchaError, News, Signs};
pub use submission::{Progress, Submission};

use serde::Deserialize;

/// A page may have any number of forms and fields, and a report may come from anywhere.
pub const MAX_FORMS: usize = 16;
const MAX_FIELDS: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    #[default]
    Text,
    Password,
    /// A code that works only once, such as one from a text message.
    OneTimeCode,
    /// A tick box, a radio button or a list.
    Choice,
    File,
}

/// A field that is displayed, and is no part of a vendor's widget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "FormField"))]
#[serde(default)]
pub struct Field {
    /// A hash of its name and type.
    pub key: u32,
    pub kind: FieldKind,
    /// 0 if it is empty. The adapter numbers each different value that it has seen in the field.
    pub value: u32,
}

/// A form element, or else all the fields of a document that are in none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    /// Names it within its document.
    pub element: u32,
    /// A hash of the origin and the path that it is sent to.
    pub place: u32,
    /// How often its document has changed its own address.
    pub route: u32,
    /// A hash of its buttons' labels.
    pub buttons: u32,
    pub fields: Vec<Field>,
    /// The elements of its widgets.
    pub widgets: Vec<u32>,
}

impl Form {
    /// It has no widgets yet.
    pub fn new(facts: &FormFacts) -> Self {
        let FormFacts { element, place, route, buttons, .. } = *facts;
        Self {
            element,
            place,
            route,
            buttons,
            fields: facts.fields.iter().take(MAX_FIELDS).copied().collect(),
            widgets: Vec::new(),
        }
    }

    fn filled(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.value != 0)
    }

    fn value_of(&self, field: &Field) -> Option<u32> {
        self.fields.iter().find(|own| own.key == field.key).map(|own| own.value)
    }

    fn has_values(&self) -> bool {
        self.filled().next().is_some()
    }

    /// A list or a tick box may have had its value from the start.
    pub fn count_entries(&self) -> usize {
        self.filled().filter(|field| field.kind != FieldKind::Choice).count()
    }

    pub fn has_password(&self) -> bool {
        self.filled().any(|field| field.kind == FieldKind::Password)
    }

    /// Whether `later` is this form, perhaps drawn or loaded afresh. A wizard's next step is another form.
    pub fn is_same(&self, later: &Form, in_same_document: bool) -> bool {
        let has_fields = self.filled().all(|field| later.value_of(field).is_some());
        // A framework may reuse the elements of one route for the next, but not its widget.
        let is_same_element = in_same_document
            && self.element == later.element
            && (self.route == later.route || self.widgets.iter().any(|widget| later.widgets.contains(widget)));
        let is_alike = self.place == later.place && (self.has_values() || self.buttons == later.buttons);
        has_fields && (is_same_element || is_alike)
    }

    /// Whether a field that had a value has another in `later`, or none.
    pub fn differs_from(&self, later: &Form) -> bool {
        self.filled().any(|field| later.value_of(field) != Some(field.value))
    }

    /// Whether `later` lacks something that was typed or attached here.
    pub fn has_lost_value_in(&self, later: &Form) -> bool {
        self.filled().any(|field| field.kind != FieldKind::Choice && later.value_of(field).unwrap_or(0) == 0)
    }

    /// Whether `later` still has the text that was typed here. Sites empty passwords and files in any case.
    pub fn has_kept_text_in(&self, later: &Form) -> bool {
        self.filled().all(|field| field.kind != FieldKind::Text || later.value_of(field).unwrap_or(0) != 0)
    }

    /// Whether the site has filled in a field that was empty here, as a calculator does with its result.
    pub fn has_gained_value_in(&self, later: &Form) -> bool {
        later.filled().any(|field| field.kind == FieldKind::Text && self.value_of(field) == Some(0))
    }
}

/// What has happened in a tab, from an adapter that follows it from one document to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    /// How often somebody has gone to another page by a link or through the history.
    pub departures: u32,
    /// Rises with real input to the page, or to a frame in it.
    pub touches: u32,
    /// How many of those were to the present document.
    pub document_touches: u32,
    /// The adapter's watch will tell when this page's captcha changes.
    pub announces_changes: bool,
    /// The latest ones, oldest first.
    pub submissions: Vec<Submission>,
}

impl Trail {
    pub fn new(facts: &TrailFacts) -> Self {
        let TrailFacts { departures, touches, document_touches, announces_changes, .. } = *facts;
        Self { departures, touches, document_touches, announces_changes, submissions: submission::judge_all(facts) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(element: u32, place: u32, route: u32, fields: &[(u32, u32)]) -> Form {
        let fields = fields.iter().map(|&(key, value)| Field { key, value, ..Field::default() }).collect();
        Form { element, place, route, fields, ..Form::default() }
    }

    #[test]
    fn the_same_form_goes_to_the_same_place_and_has_each_filled_field() {
        let filled = form(1, 7, 0, &[(10, 1), (11, 0)]);
        let later = [form(5, 7, 0, &[(10, 0)]), form(5, 8, 0, &[(10, 0)]), form(1, 7, 0, &[(11, 0), (12, 0)])];
        assert_eq!(later.map(|later| filled.is_same(&later, true)), [true, false, false]);
    }

    #[test]
    fn an_element_that_the_next_route_reuses_is_another_form() {
        let pay = Form { widgets: vec![3], buttons: 1, ..form(1, 7, 0, &[]) };
        assert!(!pay.is_same(&Form { buttons: 2, ..form(1, 7, 1, &[]) }, true));
        assert!(pay.is_same(&Form { widgets: vec![3], ..form(1, 8, 1, &[]) }, true));
        assert!(pay.is_same(&Form { buttons: 2, ..form(1, 7, 0, &[]) }, true));
        assert!(!pay.is_same(&Form { buttons: 2, ..form(1, 7, 0, &[]) }, false));
    }
}
