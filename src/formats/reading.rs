//! One reading of a page, as snapshots and traces hold it.

use crate::detect::Detection;
use crate::model::Provider;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub detection: Detection,
    pub widgets: Vec<Widget>,
    pub blind_to: Vec<Provider>,
    pub live: bool,
    pub unsettled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub provider: Provider,
    pub solved: bool,
    pub in_view: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_mark: Option<u32>,
}
