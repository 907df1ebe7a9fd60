//! The forms of a reading, and what became of them. It has no name, value or text of the page's. It came with version 3.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Form {
    pub element: u32,
    pub place: u32,
    pub route: u32,
    pub buttons: u32,
    pub fields: Vec<Field>,
    pub widgets: Vec<u32>,
}

/// A hash of its name, its kind, and the number of its value.
pub type Field = (u32, FieldKind, u32);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    Password,
    OneTimeCode,
    Choice,
    File,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trail {
    pub departures: u32,
    pub touches: u32,
    #[serde(default)]
    pub document_touches: u32,
    #[serde(default)]
    pub announces_changes: bool,
    pub submissions: Vec<Submission>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Submission {
    pub id: i64,
    pub form: Form,
    pub had_captcha: bool,
    pub in_document: bool,
    pub progress: Progress,
    pub is_busy: bool,
    pub is_posted_back: bool,
    pub answers: Vec<u32>,
    pub signs: Signs,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Invalid,
    Pressed,
    Unclear,
    InFlight,
    Answered,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Signs {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub captcha_error: Option<CaptchaError>,
    pub other_outcome: bool,
    pub news: News,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaptchaError {
    Marked,
    Hinted,
    Named,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    Nothing,
    InForm,
    More,
}
