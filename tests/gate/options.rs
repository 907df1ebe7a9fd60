//! What the core makes of options. tests/js/options.test.mjs has their checks.

use crate::json::*;
use crate::world::*;
use captcha_gate::{Action, Policy, Request, read};
use serde_json::json;

#[test]
fn a_handler_implies_the_callback_policy() {
    assert_eq!(config(json!({ "handler": FUNCTION })).settings.policy, Policy::Callback);
    assert_eq!(config(json!({ "handler": FUNCTION, "policy": "wait" })).settings.policy, Policy::Wait);
}

#[test]
fn times_are_whole_and_in_range() {
    let settings = config(json!({ "pollMs": 0, "graceMs": -1, "timeoutMs": 1e300 })).settings;
    assert_eq!((settings.poll_ms, settings.grace_ms, settings.timeout_ms), (1, 0, 1 << 46));
    let call = read::call(&Json(&json!({ "action": "observe", "maxHoldMs": 0.5 })), &Json(&json!({})), None);
    assert_eq!(call, Ok(Request { max_hold_ms: Some(1), ..Action::Observe.into() }));
}
