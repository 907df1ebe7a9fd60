//! Exports for detection without a gate.

use wasm_bindgen::prelude::*;

use super::value::Js;
use crate::Settings;
use crate::data::Data;
use crate::detect::{CustomRule, Envelope, MAX_HTML, Rules};

#[wasm_bindgen(js_name = maxHtmlBytes)]
pub fn max_html_bytes() -> usize {
    MAX_HTML
}

/// `html` is UTF-8, and `headers` has one `name: value` a line. Throws a string when a rule is wrong.
#[wasm_bindgen]
pub fn detect(
    html: &[u8],
    is_cut: bool,
    status: Option<u16>,
    headers: &str,
    url: Option<String>,
    rules: JsValue,
    min_confidence: Option<f64>,
) -> Result<JsValue, JsValue> {
    let custom: Vec<CustomRule> = Js(rules).decode().map_err(|cause| format!("in \"rules\", {cause}"))?;
    let envelope = Envelope { url: url.as_deref(), status, headers, is_cut };
    let min_confidence = min_confidence.unwrap_or(Settings::default().min_confidence);
    Ok(serde_wasm_bindgen::to_value(&Rules::new(&custom)?.detect(html, &envelope, min_confidence))?)
}
