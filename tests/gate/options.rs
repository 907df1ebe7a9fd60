//! A wrong option is named, with what it takes.

use crate::json::*;
use crate::world::*;
use captcha_gate::{Action, Policy, read};
use serde_json::json;

#[test]
fn each_wrong_option_is_named() {
    let source = json!({ "name": "s", "start": FUNCTION });
    for (name, values) in [
        ("look", json!(["never", 1])),
        ("policy", json!(["solve"])),
        ("taskTimeoutMs", json!([-1, "20", 1e300])),
        ("graceMs", json!([true])),
        ("timeoutMs", json!([{}])),
        ("maxHoldMs", json!([-0.5])),
        ("pollMs", json!([0])),
        ("probeTimeoutMs", json!([0, 1e300])),
        ("minConfidence", json!([1.1, -0.1])),
        ("maxRetriesNewSession", json!([1.5, -1, 100_001])),
        ("maxHandoffsPerHour", json!(["3"])),
        ("allowedHosts", json!(["a.test", ["https://a.test"], ["a.test:80"], ["*"], [""], ["[::1"]])),
        ("page", json!([{}, "page"])),
        ("sources", json!([{}, [{ "name": "s" }], [{ "start": FUNCTION }], vec![source; 33]])),
        ("handler", json!([{}, [], ["abort"], ["abort", FUNCTION], [FUNCTION, "wait"], vec![FUNCTION; 17]])),
        ("resetSession", json!([1])),
        ("onTrace", json!(["file.jsonl"])),
        ("runId", json!([1, "x".repeat(8_193)])),
        ("liveSessionUrl", json!([1])),
        ("meta", json!(["text", []])),
        ("rules", json!([{}, [{}], [{ "provider": "NO!" }]])),
    ] {
        for value in values.as_array().unwrap() {
            let error = read::config(&Json(&json!({ name: value }))).unwrap_err().to_string();
            assert!(error.starts_with(&format!("option \"{name}\" takes ")), "{error}");
        }
    }
}

#[test]
fn unknown_and_missing_options_are_named() {
    let error = |options| read::config(&Json(&options)).unwrap_err().to_string();
    assert!(error(json!({ "timeout": 5 })).starts_with("unknown option \"timeout\"; the options are look, policy"));
    assert!(error(json!({ "policy": "callback" })).contains("\"handler\""));
    assert!(error(json!([])).contains("must be an object"));
    assert!(
        error(json!({ "rules": [{ "provider": "a", "frames": [1] }] })).ends_with("\"0.frames.0\" must be a string")
    );
}

#[test]
fn a_handler_implies_the_callback_policy() {
    assert_eq!(config(json!({ "handler": FUNCTION })).settings.policy, Policy::Callback);
    assert_eq!(config(json!({ "handler": FUNCTION, "policy": "wait" })).settings.policy, Policy::Wait);
}

#[test]
fn calls_and_steps_are_checked_too() {
    let signal = json!({ "addEventListener": FUNCTION });
    let call =
        read::call(&Json(&json!({ "action": "observe", "maxHoldMs": 0.5, "signal": signal })), &Json(&json!({})), None);
    assert_eq!(call, Ok(captcha_gate::Request { max_hold_ms: Some(1), ..Action::Observe.into() }));
    for wrong in [json!({ "action": "click" }), json!({ "signal": {} }), json!({ "timeout": 1 }), json!("act")] {
        assert!(read::call(&Json(&wrong), &Json(&wrong), None).is_err());
    }
    assert_eq!(read::step(&Json(&json!({ "id": "pay", "index": 3 }))), Ok((Some("pay".into()), Some(3))));
    for wrong in [json!({ "index": 0.5 }), json!({ "index": -1 }), json!({ "name": "pay" })] {
        assert!(read::step(&Json(&wrong)).is_err());
    }
}
