//! One reading of a page, as snapshots and traces hold it. `forms`, `trail` and `inert` came with version 3, and the
//! other fields that have a default with version 2.

use super::detection::Detection;
use super::form::{Form, Trail};
use super::is_default;
use super::words::TabId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub detection: Detection,
    pub widgets: Vec<Widget>,
    pub blind_to: Vec<String>,
    pub live: bool,
    /// Version 1 has only this in place of `readiness`.
    #[serde(default, skip_serializing)]
    pub unsettled: bool,
    #[serde(default)]
    pub readiness: Readiness,
    #[serde(default, skip_serializing_if = "is_default")]
    pub blank: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inert: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub automatic: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_tab: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused_request: Option<RefusedRequest>,
    #[serde(default, deserialize_with = "super::masked", skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<u32>,
    /// A call's id, and its target's relation to each widget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<(u64, Vec<Relation>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forms: Vec<Form>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Trail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub provider: String,
    pub solved: bool,
    pub in_view: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_mark: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: WidgetState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub starts: Starts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub proof: Proof,
    #[serde(default, skip_serializing_if = "is_default")]
    pub focused: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RefusedRequest {
    pub provider: Option<String>,
    pub serial: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    #[default]
    Read,
    Partial,
    Loading,
    Blank,
    ErrorPage,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Elsewhere,
    Fills,
    Sends,
    Widget,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WidgetState {
    #[default]
    Unsolved,
    Loading,
    Working,
    Solved,
    Expired,
    Failed,
    Typed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Starts {
    #[default]
    Manual,
    OnLoad,
    OnFocus,
    OnSubmit,
    OnLoadOrSubmit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    #[default]
    Token,
    Typed,
    None,
}
