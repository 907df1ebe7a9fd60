//! Damages real events, reports, snapshots and traces. Whatever is accepted must then run without a panic or a hang.

use crate::json::*;
use crate::simulator::check;
use crate::traces::{replay, stored};
use crate::world::*;
use captcha_gate::{Gate, Input, Snapshot, read};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value as J, json};

fn damages() -> impl Strategy<Value = Vec<(Index, J)>> {
    let numbers =
        json!([0, -1, 1, 0.5, 4_294_967_295_u64, 9_007_199_254_740_991_u64, -9_007_199_254_740_991_i64, 1e308]);
    let others =
        json!([null, true, false, "", "success", "tick", "é\u{0}", "x".repeat(9_000), [], {}, [[]], { "type": 1 }]);
    let values =
        [numbers.clone(), numbers, others].iter().flat_map(|list| list.as_array().unwrap().clone()).collect::<Vec<_>>();
    prop::collection::vec((any::<Index>(), prop_oneof![4 => select(values), 1 => ".{0,9}".prop_map(J::from)]), 1..4)
}

fn pointers(value: &J, path: String, found: &mut Vec<String>) {
    match value {
        J::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| pointers(item, format!("{path}/{at}"), found))
        }
        J::Object(fields) => fields.iter().for_each(|(key, field)| pointers(field, format!("{path}/{key}"), found)),
        _ => {}
    }
    found.push(path);
}

fn damaged(mut value: J, damages: Vec<(Index, J)>) -> J {
    for (place, replacement) in damages {
        let mut found = Vec::new();
        pointers(&value, String::new(), &mut found);
        value.pointer_mut(place.get::<String>(&found)).into_iter().for_each(|slot| *slot = replacement.clone());
    }
    value
}

/// A damaged deadline may lie years ahead, so the call is cut short.
fn still_answers(world: &mut World) {
    let call = world.gate.next_call();
    world.feed(Input::Call { call, request: captcha_gate::Request { max_hold_ms: Some(3_000), ..Default::default() } });
    assert!(world.end(call).verdict.held_ms <= 3_001);
    serde_json::to_value(world.gate.snapshot(world.now, 0)).unwrap();
}

#[test]
fn events_and_reports() {
    let cases: J = serde_json::from_str(include_str!("../fixtures/timelines.json")).unwrap();
    check((select(cases.as_array().unwrap().clone()), damages()), 300, |(case, damages)| {
        let mut world = World::plain();
        for entry in damaged(case["timeline"].clone(), damages).as_array().into_iter().flatten() {
            world.page = read::report(&Json(&entry["page"]), &Default::default(), 0.7).ok();
            still_answers(world.event(entry["event"].clone()));
        }
    });
}

#[test]
fn snapshots() {
    let saved: J = serde_json::from_str(include_str!("../fixtures/snapshot-v1.json")).unwrap();
    check(damages(), 1_000, |damages| {
        if let Ok(snapshot) = Snapshot::read(&Json(&damaged(saved.clone(), damages))) {
            let gate = Gate::restore(config(json!({ "handler": FUNCTION })), "h".into(), snapshot, 1_800_000_010_000);
            let mut world = World::around(gate);
            still_answers(world.show(unsolved("hcaptcha")));
            still_answers(world.event(result("t2", "hcaptcha", "failure")).event(start("t3", "")).feed(Input::Dismiss));
        }
    });
}

#[test]
fn traces() {
    let intact: Vec<J> = stored().into_iter().take(60).collect();
    let verdicts = |trace: &[J], overrides: &J| -> Result<Vec<_>, String> {
        let calls = replay(trace, overrides)?.runs.into_iter().flat_map(|run| run.calls);
        Ok(calls.map(|call| call.verdict).collect())
    };
    let expected = verdicts(&intact, &J::Null).unwrap();
    check((damages(), any::<bool>()), 100, |(damages, what_if)| {
        let trace = damaged(intact.clone().into(), damages);
        let lines = trace.as_array().map_or(&[][..], Vec::as_slice);
        let overrides = if what_if { json!({ "timeoutMs": 9_000, "pollMs": 500 }) } else { J::Null };
        match verdicts(lines, &overrides) {
            Ok(_) if what_if => {}
            Ok(replayed) => {
                let before_damage = lines.iter().zip(&intact).take_while(|(line, original)| line == original);
                let kept = before_damage.filter(|(line, _)| line["type"] == "verdict").count();
                assert_eq!(replayed.get(..kept), expected.get(..kept), "damage changed an earlier verdict");
            }
            Err(cause) => {
                assert_ne!(lines, intact, "a whole trace was refused: {cause}");
                assert!(!cause.contains("xxx"), "the error quotes the damage: {cause}");
            }
        }
    });
}
