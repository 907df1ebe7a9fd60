//! A tab's actions in a snapshot. `gate::action` explains the fields. They came with version 3.

use super::Ms;
use super::form::Form;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Actions {
    pub list: Vec<Action>,
    pub last_call: LastCall,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum LastCall {
    #[default]
    Other,
    Navigation,
    Press {
        id: u64,
        at: Ms,
        place: Place,
        last_submission: i64,
        run: Run,
        provider: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub id: u64,
    pub stage: Stage,
    pub form: Form,
    pub place: Place,
    pub last_submission: i64,
    pub attempts: Attempts,
    pub is_wanted: bool,
    pub is_checked: bool,
    pub is_told: bool,
    pub is_asked: bool,
    pub episode: Option<u64>,
    pub provider: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Stage {
    Held(Hold),
    Running { run: Run, until: Option<Ms> },
    Settled { outcome: Outcome, had_captcha: bool, until: Option<Ms> },
    Failed(Outcome),
    GivenUp(Outcome),
    Gone,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Outcome {
    Unknown,
    Sent,
    Invalid,
    Unsent,
    Refused { is_named: bool },
    RefusedWithoutForm,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub document: Option<u32>,
    #[serde(default, deserialize_with = "super::masked")]
    pub address: Option<String>,
    pub departures: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempts {
    pub number: i64,
    pub was_sent: bool,
    pub has_resent_password: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub pause_ms: Ms,
    pub ready_at: Option<Ms>,
    pub missing_until: Option<Ms>,
    pub damage: Option<Damage>,
    pub has_changed_field: bool,
    pub changes_told: u8,
    pub is_edited: bool,
    pub last_press: i64,
    #[serde(default)]
    pub had_answer: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Damage {
    Reloaded,
    Incomplete,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub since: Option<Ms>,
    #[serde(default)]
    pub press_due: Option<Ms>,
    pub had_captcha: bool,
    pub may_start_captcha: bool,
    pub had_puzzle: bool,
    pub token_at: Option<Ms>,
    pub answered_at: Option<Ms>,
    pub error: Option<ShownError>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownError {
    pub since: Ms,
    pub outcome: Outcome,
    pub submission: Option<i64>,
}
