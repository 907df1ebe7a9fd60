//! One reading of a page, as snapshots and traces hold it. The fields with a default came with version 2.

use crate::detect::{Detection, Proof, Readiness, RefusedRequest, Relation, Starts, WidgetState};
use crate::form::{Form, Trail};
use crate::model::{Provider, TabId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub detection: Detection,
    pub widgets: Vec<Widget>,
    pub blind_to: Vec<Provider>,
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
    pub provider: Provider,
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

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
