//! Judges a page by the rule table. The live probe and the HTML reader collect the same facts, and one judge weighs them.

mod custom;
mod facts;
mod general;
mod hits;
mod html;
mod judge;
mod plan;
mod providers;
mod rules;
mod scan;
mod selector;
mod sign;
#[cfg(test)]
mod tests;
mod widgets;
mod wording;

pub use custom::CustomRule;
pub use facts::{Mark, ProbeFacts, Shown};
pub use hits::Envelope;
pub use html::MAX_HTML;
pub use rules::Rules;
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
}

/// A widget that someone could operate now. Badges, hidden and idle invisible widgets are not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SeenWidget {
    pub provider: String,
    /// It holds its own token, and no puzzle of its own is open.
    pub solved: bool,
    /// False for one below the fold.
    pub in_view: bool,
    /// Differs when the token does, and cannot be turned back into it. The gate ages tokens by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_mark: Option<u32>,
}

/// The judgement of one live probe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    /// An open puzzle, or any captcha that covers the page, is a `Challenge`.
    pub detection: Detection,
    pub widgets: Vec<SeenWidget>,
    pub url: Option<String>,
    /// The document is empty or still loading, or a part that could hold a captcha was not read. Such a page is
    /// no evidence that a captcha has gone.
    pub unsettled: bool,
}
