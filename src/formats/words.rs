//! The API's names for tabs, calls, waits and their ends, which a trace shows as they are.

use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// A page adapter's name for a tab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, type = "string"))]
pub struct TabId(pub(crate) Rc<str>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    #[default]
    Act,
    Navigate,
    Observe,
    /// `checkAfter`.
    After,
    /// `requestHelp`.
    Help,
}

/// What a held call is waiting for, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum HoldCause {
    NewSession,
    /// A person is operating the tab.
    Person,
    Handler,
    Solver,
    NextRound,
    Result,
    SolverStart,
    Wall,
    Queue,
    /// A form's widget.
    Widget,
    PageLoad,
    /// The page may send a form by itself, or has yet to show what became of one.
    Form,
}

/// The evidence on which an action is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Page,
    /// An answer in the captcha's box, which may be wrong.
    Typed,
    /// The person said that they are done, and the page can't show it.
    Word,
    /// A handler's check of a screenshot.
    Sight,
    Dismissed,
    /// The page could not confirm anything.
    Unverified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum HandledBy {
    Human,
    CustomerSystem,
    Unknown,
}

/// Why an episode, or a handler's turn in it, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum EpisodeEnd {
    /// The page showed that the captcha was passed.
    Cleared,
    /// An answer was typed or sent, or the person says so. Only the site can tell whether it is right.
    Answered,
    /// Its puzzle closed, and gave no token.
    Unsolved,
    Timeout,
    Escalated,
    /// The run ends.
    Aborted,
    /// The action was blocked, and the run goes on.
    Blocked,
    /// The handler threw or gave up.
    Failed,
    Declined,
    /// The wall kept coming back.
    Loop,
    TabClosed,
    /// The agent went to another page or form.
    Left,
    Dismissed,
    NewSession,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
#[serde(rename_all = "snake_case")]
pub enum DropCause {
    Malformed,
    UnknownType,
    OtherCategory,
    Duplicate,
    Oversized,
    Evicted,
    Untrusted,
}
