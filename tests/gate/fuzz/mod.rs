//! Damages real events, reports, snapshots and traces. Whatever is accepted must then run without a panic or a hang.

mod inputs;

use crate::json::*;
use crate::simulator::check;
use crate::traces::replay;
use crate::world::*;
use captcha_gate::{Gate, Input, Request, Snapshot, TargetKind, read};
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
    world.feed(Input::Call { call, request: Request { max_hold_ms: Some(3_000), ..Default::default() } });
    assert!(world.end(call).verdict.held_ms <= 3_001);
    serde_json::to_value(world.gate.snapshot(world.now, 0)).unwrap();
}

#[test]
fn events_and_reports() {
    let cases: J = serde_json::from_str(include_str!("../../fixtures/timelines.json")).unwrap();
    check((select(cases.as_array().unwrap().clone()), damages()), 300, |(case, damages)| {
        let mut world = World::plain();
        for entry in damaged(case["timeline"].clone(), damages).as_array().into_iter().flatten() {
            world.page = read::report(&Json(&entry["page"]), &Default::default(), 0.7).ok();
            still_answers(world.event(entry["event"].clone()));
        }
    });
}

#[test]
fn the_probes_facts() {
    let mark = json!({ "matched": [".h-captcha"], "path": [1, 2, 3], "shown": "in_view", "inForm": true, "covers": false,
        "valueHash": 0, "form": 1, "edits": 2, "focused": true });
    let element = json!({ "path": [1, 2, 4], "control": "submit", "form": 1, "label": "sends" });
    let facts = json!({
        "probe": 1, "url": "https://shop.test/", "title": "Sign in", "text": "Verify you are human", "textLength": 900,
        "tab": "a", "document": "d", "closed": false, "loading": false, "errorPage": false, "marks": [mark],
        "response": { "status": 429, "headers": "retry-after: 30" },
        "deniedRequests": [{ "serial": 1, "status": 403, "headers": "cf-mitigated: challenge", "body": "" }],
        "targets": [{ "gesture": "click", "key": "enter", "element": element }],
        "containers": [{ "element": 2, "fields": 1, "buttons": 1, "senders": 1 }],
        "others": [{ "probe": 1, "title": "Just a moment...", "marks": [mark] }],
    });
    let report = |facts: &J| read::report(&Json(facts), &Default::default(), 0.7);
    assert_eq!(report(&facts).unwrap().targets.len(), 1);
    check(damages(), 500, |damages| {
        let mut world = World::new(json!({ "handler": FUNCTION }));
        world.page = report(&damaged(facts.clone(), damages)).ok();
        let relations = world.page.iter().flat_map(|page| &page.targets).map(|(_, relations)| relations.clone());
        world.targets.extend((1..).zip(relations));
        let request = Request { target: TargetKind::Other, max_hold_ms: Some(3_000), ..Request::default() };
        assert!(world.check(request).verdict.held_ms <= 3_001);
        still_answers(&mut world);
    });
}

#[test]
fn snapshots() {
    let files = [
        include_str!("../../fixtures/snapshot-v1.json"),
        include_str!("../../fixtures/snapshot-v2.json"),
        include_str!("../../fixtures/snapshot-v3.json"),
    ];
    let saved: [J; 3] = files.map(|text| serde_json::from_str(text).unwrap());
    check((0..saved.len(), damages()), 1_500, |(version, damages)| {
        if let Ok(snapshot) = Snapshot::read(&Json(&damaged(saved[version].clone(), damages))) {
            let gate = Gate::restore(config(json!({ "handler": FUNCTION })), "h".into(), snapshot, 1_800_000_010_000);
            let mut world = World::around(gate);
            // Several restored tabs may be probed at once.
            world.show_in("a", wall());
            still_answers(world.show(unsolved("hcaptcha")));
            still_answers(world.event(result("t2", "hcaptcha", "failure")).event(start("t3", "")).feed(Input::Dismiss));
        }
    });
}

#[test]
fn traces() {
    damage_trace(include_str!("../../fixtures/trace-v1.jsonl"));
    damage_trace(include_str!("../../fixtures/trace-v2.jsonl"));
    damage_trace(include_str!("../../fixtures/trace-v3.jsonl"));
}

fn damage_trace(text: &str) {
    let intact: Vec<J> = text.lines().take(90).map(|line| serde_json::from_str(line).unwrap()).collect();
    let verdicts = |trace: &[J], overrides: &J| -> Result<Vec<_>, String> {
        let calls = replay(trace, overrides)?.runs.into_iter().flat_map(|run| run.calls);
        Ok(calls.map(|call| (call.call, call.verdict)).collect())
    };
    let expected = verdicts(&intact, &J::Null).unwrap();
    check((damages(), any::<bool>()), 60, |(damages, what_if)| {
        let trace = damaged(intact.clone().into(), damages);
        let lines = trace.as_array().map_or(&[][..], Vec::as_slice);
        let overrides = if what_if { json!({ "timeoutMs": 9_000, "pollMs": 500 }) } else { J::Null };
        match verdicts(lines, &overrides) {
            Ok(_) if what_if => {}
            Ok(replayed) => {
                let before_damage = lines.iter().zip(&intact).take_while(|(line, original)| line == original);
                for (line, _) in before_damage.filter(|(line, _)| line["type"] == "verdict") {
                    let [now, before] = [&replayed, &expected]
                        .map(|calls| calls.iter().find(|(call, _)| line["data"]["call"] == *call));
                    assert_eq!(now, before, "damage changed an earlier verdict");
                }
            }
            Err(cause) => {
                assert_ne!(lines, intact, "a whole trace was refused: {cause}");
                assert!(!cause.contains("xxx"), "the error quotes the damage: {cause}");
            }
        }
    });
}
