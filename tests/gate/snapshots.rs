//! A gate survives a restart.

use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::{Gate, Input, MAX_SAFE_INTEGER, Snapshot, Work};
use serde_json::Value as J;

#[test]
fn a_hold_and_an_untold_outcome_survive_and_the_time_away_counts() {
    let mut world = World::plain();
    world.event(result("t", "geetest", "failure")).event(start("u", "geetest")).at(3_000);
    let mut restored = world.restored(json!({}), 12_000);
    restored.event(start("t", "geetest")).act().allowed(20_000).has(json!({ "heldMs": 5_000 })).says("failed");
    assert_eq!(restored.stats()["outcomes"], json!({ "geetest": { "failure": 1 } }));
    world.restored(json!({}), -60_000).act().has(json!({ "heldMs": 17_000 }));
}

#[test]
fn nobody_is_asked_twice() {
    let options = json!({ "handler": FUNCTION });
    let mut world = World::new(options.clone());
    world.show(unsolved("altcha")).call();
    let mut restored = world.at(100).restored(options, 900);
    restored.act().blocked(120_000, WaitTimeout);
    assert_eq!((world.asked().len(), restored.asked().len()), (1, 0));
}

#[test]
fn a_snapshot_holds_no_query_string() {
    let mut world = World::plain();
    world.show(on("https://u:SECRET@a.test/p;id=SECRET?t=SECRET#SECRET", unsolved("altcha"))).act();
    let saved = serde_json::to_string(&world.gate.snapshot(0, 0)).unwrap();
    assert!(saved.contains("\"https://a.test/p\"") && !saved.contains("SECRET"));
}

fn stored() -> J {
    serde_json::from_str(include_str!("../fixtures/snapshot-v1.json")).unwrap()
}

#[test]
fn a_damaged_or_newer_snapshot_gets_a_clear_error() {
    for (pointer, value, words) in [
        ("/format", json!("other"), "this is no snapshot"),
        ("/version", json!(3), "format version 3, which is newer"),
        ("/version", json!(0), "no valid format version"),
        ("/state", J::Null, "damaged: \"state\" is missing"),
        ("/state/now", json!(-1), "clock is out of range"),
        ("/state/now", json!(1_u64 << 52), "clock is out of range"),
        ("/state/now", json!(1.5), "\"state.now\" must be a whole number"),
        ("/state/ledger/records/0/kind", json!("x"), "\"state.ledger.records[0].kind\" must be one of \"task"),
        ("/state/ledger/records/0/key", json!(0), "\"state.ledger.records[0].key\" must be a"),
        ("/state/ledger/records", json!(vec![&stored()["state"]["ledger"]["records"][0]; 12_001]), "more tasks"),
    ] {
        let mut damaged = stored();
        *damaged.pointer_mut(pointer).unwrap() = value;
        let error = Snapshot::read(&Json(&damaged)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

/// The file was saved by the first release, with a handler at work, an untold failure and a running task.
#[test]
fn the_stored_version_1_snapshot_opens_whole() {
    let snapshot = Snapshot::read(&Json(&stored())).unwrap();
    let saved_at = stored()["savedAt"].as_i64().unwrap();
    let mut world =
        World::around(Gate::restore(config(json!({ "handler": FUNCTION })), "h".into(), snapshot, saved_at));
    let mut counters = stored()["state"]["stats"].clone();
    counters["sources"] = json!({});
    assert_eq!((world.stats(), world.gate.next_call(), world.now), (counters, 7, 18_500));
    world.clone().show(unsolved("hcaptcha")).act().blocked(127_400, WaitTimeout);
    let now = world.now;
    assert!(world.gate.holding(now) && world.gate.pending(now));
    let call = world.show(unsolved("hcaptcha")).feed(Input::Tick).call();
    world.at(now + 500).show(solved("hcaptcha")).event(observed("c2", "hcaptcha", "solved"));
    world.end(call).allowed(now + 500).has(json!({ "joined": true })).says("failed");
    assert!(world.asked().is_empty());

    // It remembers the ids that it saw, the step, and the handoff that counts against the hourly limit.
    world.event(result("t0", "turnstile", "success").with(json!({ "timeMs": 1_800_000_004_900_i64 })));
    assert_eq!(world.stats()["dropped"]["duplicate"], 1);
    let handler = |limit| json!({ "handler": FUNCTION, "maxHandoffsPerHour": limit });
    world.restored(handler(1), 0).show(unsolved("altcha")).act().blocked(now + 500, HandoffLimit);
    let mut next = world.restored(handler(2), 0);
    next.show(unsolved("altcha")).act();
    let Work::Ask { facts, .. } = &next.asked()[0].work else { panic!() };
    assert_eq!((facts.step_id.as_deref(), facts.step_index), (Some("pay"), 3));
    assert_eq!(facts.episode_id, "1a3185c5000d6babb16b15090f94927-3");
}

#[test]
fn the_longest_timeouts_leave_every_stored_number_safe_for_javascript() {
    fn is_safe(value: &J) -> bool {
        match value {
            J::Number(number) => number.as_f64().unwrap().abs() < MAX_SAFE_INTEGER as f64,
            J::Array(items) => items.iter().all(is_safe),
            J::Object(fields) => fields.values().all(is_safe),
            _ => true,
        }
    }
    let longest = json!({ "timeoutMs": MAX_SAFE_INTEGER, "pollMs": MAX_SAFE_INTEGER });
    let options = longest.clone().with(json!({ "handler": [FUNCTION, FUNCTION], "probeTimeoutMs": MAX_SAFE_INTEGER }));
    let mut world = World::new(options.clone());
    world.at(5_000).show(unsolved("altcha")).call();
    world.at(6_000).answer(longest).at(7_000);
    assert!(is_safe(&serde_json::to_value(world.gate.snapshot(world.now, 0)).unwrap()));
    assert!(world.restored(options, 0).gate.holding(1 << 40));
}
