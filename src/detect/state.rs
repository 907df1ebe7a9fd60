//! What a widget is doing, what starts it, and how it shows that it is done.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WidgetState {
    #[default]
    Unsolved,
    /// Its container is there, and nothing is drawn in it yet.
    Loading,
    /// It is working out its own answer.
    Working,
    Solved,
    Expired,
    Failed,
    /// Its answer box is not empty.
    Typed,
}

/// What sets a widget to work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Starts {
    /// A person.
    #[default]
    Manual,
    OnLoad,
    OnFocus,
    OnSubmit,
    /// A script has set it to one of the two. It has not asked for a person.
    OnLoadOrSubmit,
}

/// How the page shows that a widget is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// By a token, or by the widget's own state.
    #[default]
    Token,
    /// By an answer in a box, which may be wrong.
    Typed,
    /// It cannot.
    None,
}
