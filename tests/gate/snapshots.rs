//! A gate survives a restart.

use crate::documents::*;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::{Gate, Input, MAX_SAFE_INTEGER, Reading, Reply, Request, Snapshot, TabId, Trail, Work};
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

fn act_in(world: &mut World, tab: &str) -> Ended {
    world.check(Request { tab: Some(TabId::new(tab)), max_hold_ms: Some(1_000), ..Request::default() })
}

#[test]
fn another_tabs_token_releases_no_restored_solve_whatever_the_tabs_are_now_called() {
    let other_form =
        |widget| Reading { widgets: vec![widget], ..document(2, captcha_gate::detect::DetectionKind::Widget) };
    for [solving, other] in [["a", "b"], ["new a", "new b"]] {
        let mut world = World::plain();
        world.show_in("a", form([altcha(1)])).show_in("b", other_form(altcha(1)));
        world.event(start("t", "altcha").with(json!({ "tab": "a" })));
        for tab in ["a", "b"] {
            act_in(&mut world, tab);
        }
        let mut world = world.restored(json!({}), 0);
        world.show_in(solving, form([altcha(1)])).show_in(other, other_form(with_token(altcha(1))));
        act_in(&mut world, other);
        assert_eq!(act_in(&mut world, solving).verdict.reason_code, Some(StillWaiting));
        assert_eq!(act_in(&mut world, other).verdict.reason_code, None);
        world.show_in(solving, form([with_token(altcha(1))]));
        assert_eq!(act_in(&mut world, solving).verdict.reason_code, None);
    }
}

#[test]
fn a_restored_solve_holds_a_tab_that_may_be_its_own_under_another_id() {
    let mut world = World::plain();
    world.show_in("a", article(1)).event(start("t", "other").with(json!({ "tab": "a" })));
    act_in(&mut world, "a");
    let mut world = world.restored(json!({}), 0);
    assert_eq!(act_in(world.show_in("c", article(3)), "c").verdict.reason_code, Some(StillWaiting));
    act_in(&mut world, "a");
    assert_eq!(act_in(world.show_in("d", article(4)), "d").verdict.reason_code, None);
}

#[test]
fn a_person_at_work_is_remembered() {
    let mut world = staffed(json!({}));
    world.show_view(wall_in(1)).call();
    world.at(100).reply(Reply::Working);
    let mut restored = world.restored(json!({ "handler": FUNCTION }), 0);
    let read = restored.begin(captcha_gate::Action::Observe);
    assert_eq!(restored.at(200).gate.held_calls().collect::<Vec<_>>(), [(read, captcha_gate::HoldCause::Person)]);
}

#[test]
fn a_link_from_a_wall_is_noticed_though_the_new_adapter_counts_from_zero() {
    let left = |departures, page| Reading { trail: Some(Trail { departures, ..Trail::default() }), ..page };
    let mut world = staffed(json!({}));
    world.show_view(left(3, wall_in(1))).call();
    let mut restored = world.at(100).restored(json!({ "handler": FUNCTION }), 0);
    let call = restored.show_view(left(0, wall_in(1))).call();
    assert_eq!(restored.at(500).show_view(left(1, article(2))).end(call).verdict.reason_code, Some(PageChanged));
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
        ("/version", json!(4), "format version 4, which is newer"),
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

/// Each value that is not `null` in `file` is in `saved` too.
fn lost(file: &J, saved: &J, path: String) -> Vec<String> {
    match file {
        J::Object(fields) => {
            fields.iter().flat_map(|(key, value)| lost(value, &saved[key], format!("{path}/{key}"))).collect()
        }
        J::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| lost(item, &saved[at], format!("{path}/{at}"))).collect()
        }
        _ if file.is_null() || file == saved || (file.is_number() && file.as_f64() == saved.as_f64()) => Vec::new(),
        _ => vec![path],
    }
}

/// Restores a stored file, and gives what a new snapshot lacks of it.
fn reopen(text: &str) -> (World, Vec<String>) {
    let file: J = serde_json::from_str(text).unwrap();
    let (snapshot, saved_at) = (Snapshot::read(&Json(&file)).unwrap(), file["savedAt"].as_i64().unwrap());
    let gate = Gate::restore(config(json!({ "handler": FUNCTION })), "h".into(), snapshot, saved_at);
    let saved = serde_json::to_value(gate.snapshot(0, saved_at)).unwrap();
    (World::around(gate), lost(&file["state"], &saved["state"], String::new()))
}

/// The file was saved by the second release, with a person asked about tab "b", and a running task.
#[test]
fn the_stored_version_2_snapshot_opens_whole() {
    let (mut world, lost) = reopen(include_str!("../fixtures/snapshot-v2.json"));
    assert_eq!(lost, ["/loops/0/passed"], "a wall that was passed is no longer counted at all");
    world.show(on("https://shop.example/checkout", unsolved("hcaptcha"))).act().blocked(125_602, WaitTimeout);
    assert!(world.asked().is_empty());
}

/// People are at work on a wall that has come back and on a form's second attempt, and a solver on a third tab.
#[test]
fn the_stored_version_3_snapshot_opens_whole() {
    let (world, lost) = reopen(include_str!("../fixtures/snapshot-v3.json"));
    assert_eq!(lost, [""; 0]);
    assert!(world.gate.holding(world.now));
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
