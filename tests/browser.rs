//! The async driver in a real browser: `wasm-pack test --headless --chrome`.
#![cfg(target_arch = "wasm32")]

use captcha_gate::wasm::gate::Core;
use js_sys::{Function, JSON, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::AbortController;

wasm_bindgen_test_configure!(run_in_browser);

const START: &str = r#"{ "type": "solve_started", "taskId": "t", "provider": "hcaptcha" }"#;
const FAILED: &str = r#"{ "type": "challenge_finished", "taskId": "t", "inferred": true, "status": "failure" }"#;

fn js(expression: &str) -> JsValue {
    Function::new_no_args(&format!("return {expression}")).call0(&JsValue::NULL).unwrap()
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap()
}

/// A gate whose page is `host.report`. `host.probed` resolves at the first probe.
fn open(options: &str) -> (Core, JsValue) {
    let host = js(r#"((host) => Object.assign(host, { probed: new Promise((resolve) => (host.onProbe = resolve)) }))({
        report: { widgets: ["hcaptcha"] },
        async probe(_tab, _calls, signal) { this.signal = signal; this.onProbe(); return this.report },
        async watch() {},
        async ask(_job, _handler, _facts, signal) { this.turn = signal; this.report = { widgets: ["hcaptcha"], tokenPresent: true } },
    })"#);
    let core = Core::new(js(&format!("{{ page() {{}}, {options} }}")), host.clone().unchecked_into()).unwrap();
    (core, host)
}

fn check(core: &Core, options: JsValue) -> JsFuture {
    core.check(options, JsValue::UNDEFINED, "check").unwrap().unwrap().into()
}

async fn probed(host: &JsValue) {
    JsFuture::from(Promise::from(get(host, "probed"))).await.unwrap();
}

#[wasm_bindgen_test]
async fn an_event_during_a_wait_settles_every_call() {
    let (core, host) = open("taskTimeoutMs: 600000, pollMs: 600000");
    core.ingest(JSON::parse(START).unwrap(), -1, 0.0);
    let calls = [check(&core, JsValue::UNDEFINED), check(&core, JsValue::UNDEFINED)];
    probed(&host).await;
    assert!(core.holding());
    core.ingest(JSON::parse(FAILED).unwrap(), -1, 0.0);
    for call in calls {
        let verdict = call.await.unwrap();
        assert_eq!([get(&verdict, "decision"), get(&verdict, "status")], ["block", "failure"]);
    }
}

#[wasm_bindgen_test]
async fn timers_end_a_task_and_a_probe_that_hang() {
    let (core, host) = open("taskTimeoutMs: 30, probeTimeoutMs: 20");
    Reflect::set(&host, &"report".into(), &js("new Promise(() => {})")).unwrap();
    core.ingest(JSON::parse(START).unwrap(), -1, 0.0);
    let verdict = check(&core, JsValue::UNDEFINED).await.unwrap();
    assert_eq!(get(&verdict, "reasonCode"), "captcha_page_unknown");
    assert_eq!(get(&get(&host, "signal"), "aborted"), true);
}

#[wasm_bindgen_test]
async fn an_abort_rejects_with_its_reason_and_close_settles_the_rest() {
    let (core, host) = open("taskTimeoutMs: 600000");
    core.ingest(JSON::parse(START).unwrap(), -1, 0.0);
    let (controller, options) = (AbortController::new().unwrap(), js("{}"));
    Reflect::set(&options, &"signal".into(), &controller.signal()).unwrap();
    let (aborted, other) = (check(&core, options), check(&core, JsValue::UNDEFINED));
    probed(&host).await;
    controller.abort_with_reason(&"enough".into());
    assert_eq!(aborted.await.unwrap_err(), "enough");
    core.close();
    assert_eq!(get(&other.await.unwrap(), "reasonCode"), "captcha_gate_closed");
}

#[wasm_bindgen_test]
async fn a_handler_is_told_when_the_page_has_cleared() {
    let (core, host) = open("handler() {}");
    assert_eq!(get(&check(&core, JsValue::UNDEFINED).await.unwrap(), "decision"), "allow");
    assert_eq!(get(&get(&host, "turn"), "reason"), "cleared");
}
