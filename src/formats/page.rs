//! What a snapshot keeps of one tab's page. The module `page` explains the fields. Those with a default came after version 1.

use super::Ms;
use super::reading::{Reading, WidgetState};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub view: Option<Reading>,
    pub failed: bool,
    pub unsolved: Vec<Unsolved>,
    pub tokens: Vec<Token>,
    pub gone_since: Option<Ms>,
    #[serde(default)]
    pub widgets: Vec<Widget>,
    pub loading_since: Option<Ms>,
    #[serde(default)]
    pub spent: Spent,
    #[serde(default)]
    pub drawn: Vec<WidgetId>,
    pub finished_at: Option<Ms>,
    #[serde(default)]
    pub earlier_counts: (u32, u32),
    #[serde(default)]
    pub is_leaving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsolved {
    pub provider: String,
    pub wall: bool,
    pub seen_at: Ms,
    pub solved_at: Option<Ms>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub provider: String,
    pub mark: Option<u32>,
    pub since: Ms,
}

/// A provider, and an element's number.
pub type WidgetId = (String, Option<u32>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub id: WidgetId,
    pub state: WidgetState,
    pub mark: Option<u32>,
    pub since: Ms,
    pub first_seen: Ms,
    pub in_wall: bool,
    pub done: bool,
    pub used_at: Option<Ms>,
    pub invisible: bool,
    #[serde(default)]
    pub spent: bool,
    #[serde(default)]
    pub was_drawn: bool,
    #[serde(default)]
    pub in_view: bool,
    #[serde(default)]
    pub progress: Progress,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Progress {
    #[default]
    Unsolved,
    Expired,
    Spent,
    Idle,
    Busy {
        until: Ms,
    },
    Typing {
        until: Ms,
    },
    Answered(Evidence),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    NoWidget,
    Token,
    Typed,
    Word,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spent {
    pub last_submission: i64,
    pub answers: Vec<SpentAnswer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SpentAnswer {
    pub widget: WidgetId,
    pub mark: Option<u32>,
    pub was_refused: bool,
}
