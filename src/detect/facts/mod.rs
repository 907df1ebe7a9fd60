//! What is collected from a page. Nothing here is a judgement.

mod live;
pub mod path;
mod prompt;

pub use live::*;
pub use prompt::{AnswerBy, Picture, Prompt};
use serde::Deserialize;

use crate::detect::limits::MAX_DEPTH;

/// The version of `ProbeFacts`. A report in another is no evidence of a clear page.
pub const FORMAT: u32 = 1;

/// What the live probe collected. A report is taken as this when it has the key `probe`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "camelCase")]
pub struct ProbeFacts {
    /// The format version.
    pub probe: u32,
    #[cfg_attr(test, ts(optional))]
    pub url: Option<String>,
    #[serde(default)]
    pub title: String,
    /// The visible text of a page too short to be content, without that of its widgets.
    #[serde(default)]
    pub text: String,
    /// Counting may stop once the page is known to be content.
    #[serde(default)]
    pub text_length: u32,
    #[serde(default)]
    pub links: u32,
    /// Visible controls to fill in, other than a captcha's own.
    #[serde(default)]
    pub fields: u32,
    #[serde(default)]
    pub script_files: u32,
    /// The document is empty or loading, or a part of it in view was not read.
    #[serde(default)]
    pub incomplete: bool,
    /// The plan's patterns found in script addresses, form actions and refresh targets.
    #[serde(default)]
    pub resources: Vec<String>,
    /// The plan's patterns found in inline scripts.
    #[serde(default)]
    pub scripts: Vec<String>,
    /// In document order.
    #[serde(default)]
    pub marks: Vec<Mark>,
    /// The visible text of a layer that covers the middle of the viewport and holds little else.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub overlay_text: String,
    /// The part of the counts that is in the site's header, navigation and footer.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub landmarks: Landmarks,
    /// Names the tab.
    #[cfg_attr(test, ts(optional))]
    pub tab: Option<String>,
    /// Changes with each new document, and not with `pushState` or `replaceState`.
    #[cfg_attr(test, ts(optional))]
    pub document: Option<String>,
    /// The tab is closed, or the browser is gone.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub closed: bool,
    /// The document is still being parsed, or a navigation has begun that will replace it.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub loading: bool,
    /// The document is the browser's own error page.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub error_page: bool,
    /// An alert, a confirm or a prompt is open, so the rest is what the page showed when it was last read.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub dialog: bool,
    /// What the document was served with.
    #[cfg_attr(test, ts(optional))]
    pub response: Option<ResponseFacts>,
    /// Scripts have replaced most of the text that the document came with, so its response no longer describes it.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub rewritten: bool,
    /// The page's own recent requests that were turned down, oldest first.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub denied_requests: Vec<DeniedRequest>,
    /// One for each target that was asked about, in order.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub targets: Vec<TargetFacts>,
    /// The elements around the targets and the marks. Only collected when there is a target.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub containers: Vec<Container>,
    /// The other tabs, from an adapter that cannot know which tab a call acts on.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub others: Vec<ProbeFacts>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct Landmarks {
    pub text_length: u32,
    pub links: u32,
    pub fields: u32,
}

/// An element that matched the plan.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(default, rename_all = "camelCase")]
pub struct Mark {
    /// The selectors that it matches and, for a frame, the patterns found in its address.
    pub matched: Vec<String>,
    /// A number for each ancestor from the root down, then its own. An element keeps its number within a document.
    pub path: Vec<u32>,
    pub shown: Shown,
    pub in_form: bool,
    /// It is in a layer that covers the page and holds little else.
    pub covers: bool,
    /// For a filled field, a hash of the value. For one that is typed in, it is always 1.
    #[cfg_attr(test, ts(optional))]
    pub value_hash: Option<u32>,
    /// The value starts with a dot, as a state does and no token.
    pub dotted: bool,
    /// The number of the form that it belongs to.
    #[cfg_attr(test, ts(optional))]
    pub form: Option<u32>,
    /// For a field that can be typed in, how often it has been edited.
    #[cfg_attr(test, ts(optional))]
    pub edits: Option<u32>,
    /// It is a field, and has the focus or is losing it to a button that is being pressed.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub focused: bool,
    /// It is a field whose form has been submitted with the value that it has now.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub sent: bool,
    /// It is a frame that did not answer in time.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub unread: bool,
    /// For a control that may answer a site's own captcha, what stands around it.
    #[cfg_attr(test, ts(optional))]
    pub prompt: Option<Prompt>,
}

impl Mark {
    /// No real element matches more patterns, and a report may come from anywhere.
    pub fn matches(&self) -> &[String] {
        self.matched.get(..24).unwrap_or(&self.matched)
    }

    /// Its path, cut to the limit.
    pub fn levels(&self) -> &[u32] {
        self.path.get(..=MAX_DEPTH).unwrap_or(&self.path)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    /// Not displayed, transparent, tiny, or parked where no scrolling reaches.
    #[default]
    Hidden,
    /// In markup that does not hide it. Only layout could tell more.
    Unknown,
    OutOfView,
    InView,
}
