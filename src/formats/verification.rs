//! The trace's `verification` events, in the shape that Sentience's SDK gives its own.

use super::detection::{Detection, DetectionKind};
use super::verdict::ReasonCode;
use super::words::HandledBy;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, rename = "TraceLabel"))]
pub enum Checkpoint {
    #[serde(rename = "captcha_detected")]
    Detected,
    #[serde(rename = "captcha_cleared")]
    Cleared,
    #[serde(rename = "captcha_resumed")]
    Resumed,
    #[serde(untagged)]
    Stopped(ReasonCode),
}

/// Has the fields that Sentience's code writes and those that its documentation shows.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export))]
pub struct Verification {
    #[cfg_attr(test, ts(type = "\"captcha\""))]
    kind: &'static str,
    /// Always false, as in Sentience: a captcha is never a passed assertion.
    passed: bool,
    label: Checkpoint,
    reason: String,
    #[cfg_attr(test, ts(inline))]
    details: Details,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Details {
    reason_code: Checkpoint,
    episode_id: String,
    /// Our own id, as in a detection.
    provider: Option<String>,
    /// Sentience's spelling: `awswaf`, and `unknown` for none.
    provider_hint: String,
    confidence: f64,
    #[cfg_attr(test, ts(inline))]
    evidence: Hits,
    #[cfg_attr(test, ts(inline))]
    captcha: Diagnostics,
    handled_by: Option<HandledBy>,
    /// The handler's own message, or why it failed.
    message: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Diagnostics {
    detected: bool,
    kind: DetectionKind,
    provider_hint: String,
    confidence: f64,
    #[cfg_attr(test, ts(inline))]
    evidence: Hits,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Hits {
    text_hits: Vec<String>,
    selector_hits: Vec<String>,
    iframe_src_hits: Vec<String>,
    url_hits: Vec<String>,
}

impl Verification {
    pub(crate) fn new(
        label: Checkpoint,
        reason: &'static str,
        episode_id: String,
        detection: Detection,
        handled_by: Option<HandledBy>,
        message: Option<String>,
    ) -> Self {
        let Detection { kind, detected, provider, confidence, evidence, .. } = detection;
        let provider_hint = String::from(match provider.as_deref() {
            Some("aws-waf") => "awswaf",
            other => other.unwrap_or("unknown"),
        });
        // Formatting a float would add several kilobytes to the module.
        let percent = (confidence * 100.0).round() as u32;
        let reason = format!("{reason} Provider: {provider_hint}, confidence: {}.{:02}.", percent / 100, percent % 100);
        let evidence = Hits {
            text_hits: evidence.text_hits,
            selector_hits: evidence.selector_hits,
            iframe_src_hits: evidence.iframe_src_hits,
            url_hits: evidence.url_hits,
        };
        let captcha = Diagnostics {
            detected,
            kind,
            provider_hint: provider_hint.clone(),
            confidence,
            evidence: evidence.clone(),
        };
        let details = Details {
            reason_code: label,
            episode_id,
            provider,
            provider_hint,
            confidence,
            evidence,
            captcha,
            handled_by,
            message,
        };
        Self { kind: "captcha", passed: false, label, reason, details }
    }
}
