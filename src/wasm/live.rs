//! Shows what the gate makes of a probe's facts, for the probe's tests. It is in the replayer's module, which no agent
//! loads and which has the same rules.

use wasm_bindgen::prelude::*;

use super::value::{Js, to_js};
use crate::Settings;
use crate::data::Data;
use crate::detect::{ProbeFacts, Rules};

#[wasm_bindgen(js_name = judgeFacts)]
pub fn judge_facts(facts: JsValue, min_confidence: Option<f64>) -> Result<JsValue, JsValue> {
    let facts: ProbeFacts = Js(facts).decode().map_err(|cause| cause.to_string())?;
    let min_confidence = min_confidence.unwrap_or(Settings::default().min_confidence);
    to_js(&Rules::default().judge(&facts, min_confidence))
}
