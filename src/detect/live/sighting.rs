//! What the gate is told about a live page.

use serde::{Deserialize, Serialize};

use crate::detect::detection::Detection;
use crate::detect::state::{Proof, Starts, WidgetState};

/// The judgement of one live probe.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    /// An open puzzle, or any captcha that covers the page, is a `Challenge`.
    pub detection: Detection,
    /// The widgets that are displayed, in view or not, and those that are still loading.
    pub widgets: Vec<SeenWidget>,
    /// The widgets that are in the document and not displayed. An invisible one starts `OnSubmit`.
    pub hidden: Vec<SeenWidget>,
    pub url: Option<String>,
    pub tab: Option<String>,
    pub document: Option<String>,
    /// The tab is closed, or the browser is gone.
    pub closed: bool,
    pub readiness: Readiness,
    /// The document shows nothing, whether or not it is still loading.
    pub blank: bool,
    /// The page is a wall that shows something for a person to operate.
    pub interactive: bool,
    /// The first wall or refusal among the other tabs that the adapter reported.
    pub wall_in_other_tab: Option<Detection>,
    pub refused_request: Option<RefusedRequest>,
    /// For each target, its relation to each of `widgets` and then each of `hidden`. `None` if the target is unknown.
    pub targets: Vec<Option<Vec<Relation>>>,
}

/// How much of the document could be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    #[default]
    Read,
    /// It is past a limit, or a frame in view did not answer.
    Partial,
    /// It is still being parsed, or is about to be replaced.
    Loading,
    /// It has loaded, and shows nothing.
    Blank,
    /// It is the browser's own error page.
    ErrorPage,
}

/// A request of the page's own that was answered with a captcha.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RefusedRequest {
    pub provider: Option<String>,
    /// Differs from one request to the next.
    pub serial: u32,
}

/// One captcha widget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SeenWidget {
    pub provider: String,
    /// It holds its own token or shows success, and no puzzle of its own is open.
    pub solved: bool,
    /// False for one below the fold.
    pub in_view: bool,
    /// Differs when the token does, and cannot be turned back into it. For a typed answer, it counts the edits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_mark: Option<u32>,
    pub state: WidgetState,
    pub starts: Starts,
    pub proof: Proof,
    /// Its answer box has the focus.
    pub focused: bool,
    /// Its form has been submitted with the token or the answer that it holds.
    pub sent: bool,
    /// Names it within its document, for the page adapter's `showCaptcha`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<u32>,
    /// Its puzzle is open, and this is the puzzle's element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle: Option<u32>,
    /// The element that its answer is typed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_box: Option<u32>,
}

/// What an action does to a widget or its form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    #[default]
    Elsewhere,
    Fills,
    Sends,
    /// It is aimed at the widget itself, or types into its answer box.
    Widget,
}
