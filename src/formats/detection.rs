//! What a page is judged to be.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum DetectionKind {
    /// A wall in place of the content; it can be cleared.
    Challenge,
    /// A refusal; there is nothing to clear.
    Blocked,
    /// An ordinary page with a captcha in a form.
    Widget,
    /// Only invisible or background checks.
    Passive,
    #[default]
    None,
}

/// Why a page keeps a visitor out, when no captcha is the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Too many requests. The kind is `blocked`.
    RateLimit,
    /// A waiting room. The kind is `challenge`.
    Queue,
}

/// Names of the rules that hit. It holds no text from the page, so it may go into a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct Evidence {
    pub text_hits: Vec<String>,
    pub selector_hits: Vec<String>,
    pub iframe_src_hits: Vec<String>,
    pub url_hits: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, optional_fields))]
pub struct Detection {
    pub kind: DetectionKind,
    /// True for `challenge`, `blocked` and `widget`.
    pub detected: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    pub confidence: f64,
    pub evidence: Evidence,
    /// Part of the page was not read: it was past a limit, or had not loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// How long the site asks a visitor to wait, from `Retry-After`.
    #[serde(rename = "retryAfterMs", skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u32>,
}
