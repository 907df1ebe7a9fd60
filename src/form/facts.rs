//! What a page adapter collects about forms. Nothing here is a judgement.

use super::Field;
use serde::Deserialize;

/// The fields are explained in `Form`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct FormFacts {
    pub element: u32,
    pub place: u32,
    pub route: u32,
    pub buttons: u32,
    pub fields: Vec<Field>,
    pub prompts: Vec<FieldPrompt>,
}

/// A field that could be a captcha's answer box.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default)]
pub struct FieldPrompt {
    pub key: u32,
    pub element: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct TrailFacts {
    /// How often a link or the history has led to another page than the one that the tab showed or had asked for.
    pub departures: u32,
    /// Rises with real input to the page, or to a frame in it.
    pub touches: u32,
    /// How many of those were to the present document.
    pub document_touches: u32,
    /// The adapter's watch will tell when this page's captcha changes, so polls are only a safeguard.
    pub announces_changes: bool,
    /// The document has gone on to a download, and not by a link to another address.
    pub downloaded: bool,
    /// The latest ones, oldest first.
    pub submissions: Vec<SubmissionFacts>,
    /// The lines of the page that are new since the last form was first submitted, or that are marked as messages.
    pub lines: Vec<Line>,
}

/// A moment at which a form may have set out: a press, a call of `submit()`, or a new token.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct SubmissionFacts {
    /// On the page's clock, in Unix milliseconds.
    pub at: f64,
    pub form: FormFacts,
    /// The form had a captcha, or the page had one outside every form.
    pub had_captcha: bool,
    pub trigger: Trigger,
    /// The captcha held a token.
    pub had_token: bool,
    /// The `valueHash` of each token, and the `edits` of each answer box.
    pub answers: Vec<u32>,
    /// The browser's own validation found fault with a field that is not the captcha's.
    pub invalid: bool,
    /// Its document is still the tab's.
    pub in_document: bool,
    /// Those that began after it and before the next one.
    pub requests: Vec<RequestFacts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// A button that commits the form, or Enter in a field.
    Press,
    /// A button whose label doesn't say what it does, beside one that commits the form.
    Button,
    /// A button such as Preview.
    Auxiliary,
    /// A script read the form's data, or its widget gained a token.
    #[default]
    Script,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct RequestFacts {
    pub kind: RequestKind,
    /// Since the submission.
    pub delay_ms: f64,
    /// Its host, path and the names of its parameters, in lower case.
    pub address: String,
    pub has_body: bool,
    pub same_site: bool,
    pub pending: bool,
    pub redirected: bool,
    /// The keys of the form's fields whose values it has.
    pub fields: Vec<u32>,
    /// It has the captcha's token, or an answer that is in none of those fields.
    pub has_answer: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    /// The browser's own sending of the form.
    Form,
    /// A navigation that a script began.
    Navigation,
    /// A `fetch`, an `XMLHttpRequest` or a beacon.
    #[default]
    Fetch,
    Socket,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "PageLine"))]
#[serde(default, rename_all = "camelCase")]
pub struct Line {
    /// Its start. It is empty for what could be an answer box, and is marked as invalid.
    pub text: String,
    /// It was not there when the form was first submitted.
    pub is_new: bool,
    /// When it was last drawn, on the page's clock.
    pub shown_at: f64,
    pub style: LineStyle,
    pub place: LinePlace,
    /// The key of the field that it stands by.
    #[cfg_attr(test, ts(optional))]
    pub field: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum LineStyle {
    #[default]
    Plain,
    /// An alert or a notice of no known kind.
    Alert,
    Error,
    Success,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum LinePlace {
    /// With the captcha, and no other field.
    Captcha,
    /// With one field.
    Field,
    Form,
    #[default]
    Page,
}
