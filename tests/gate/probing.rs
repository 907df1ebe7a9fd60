//! When the page is read, and when it is not.

use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::{Action, Input, SourceState};

fn on_signal() -> World {
    World::new(json!({ "look": "on-signal", "sources": [{ "name": "s", "start": FUNCTION }] }))
}

#[test]
fn calls_waiting_together_share_one_probe_and_one_verdict() {
    let mut world = World::plain();
    world.probe_ms = 300;
    let calls =
        (world.event(observed("c", "geetest", "failure")).show(unsolved("geetest")).call(), world.at(100).call());
    let (first, second) = (world.end(calls.0), world.end(calls.1));
    assert_eq!(first.blocked(300, NotCleared).verdict.message, second.verdict.message);
    assert_eq!((world.probes(), world.stats()["holds"].as_i64()), (vec![0], Some(0)));
}

#[test]
fn a_held_page_is_read_at_each_poll_and_result_but_not_for_a_start() {
    let mut world = World::plain();
    let call = world.event(start("t", "geetest")).call();
    world.at(300).event(start("u", "geetest")).at(1_500).event(result("t", "geetest", "success"));
    world.at(2_600).event(result("u", "geetest", "success")).event(inferred("u", "geetest")).end(call);
    assert_eq!((world.probes(), world.wake), (vec![0, 1_000, 1_500, 2_500, 2_600], None));
    let watches = world.started(|work| work.kind() == captcha_gate::JobKind::Watch);
    assert_eq!(watches.iter().map(|watch| (watch.at, watch.stopped)).collect::<Vec<_>>(), [(0, Some((2_600, None)))]);
}

#[test]
fn a_probe_from_before_an_event_is_not_ruled_on() {
    let mut world = World::plain();
    world.probe_ms = 400;
    let call = world.show(unsolved("hcaptcha")).call();
    world.at(100).show(solved("hcaptcha")).event(observed("c", "hcaptcha", "solved")).end(call).allowed(800);
}

#[test]
fn a_flood_of_results_cannot_outlast_the_timeout() {
    let mut world = World::new(json!({ "timeoutMs": 1_000 }));
    world.probe_ms = 400;
    let call = world.call();
    (1..30).for_each(|index| _ = world.at(index * 100).event(inferred(&index.to_string(), "geetest")));
    world.end(call).allowed(1_200);
}

#[test]
fn a_change_on_the_page_is_read_at_once_but_not_without_pause() {
    let mut world = World::plain();
    world.probe_ms = 10;
    let call = world.show_view(wall()).call();
    world.at(200).feed(Input::Changed(None)).at(205).feed(Input::Changed(None)).at(240).feed(Input::Changed(None));
    world.at(400).show(empty()).feed(Input::Changed(None)).end(call).allowed(410);
    assert_eq!(world.probes(), [0, 200, 225, 250, 400]);
}

#[test]
fn on_signal_looks_only_with_cause() {
    let mut world = on_signal();
    world.show(unsolved("geetest")).act().allowed(0).silent().has(json!({ "page": "unchecked" }));
    assert!(world.gate.pass_idle());
    world.at(1).event(observed("c", "geetest", "failure"));
    assert!(!world.gate.pass_idle());
    world.act().blocked(1, NotCleared);
    world.at(2).act().blocked(2, NotCleared);
    world.at(3).show(empty()).act().allowed(3);
    world.at(4).act().silent();
    world.at(5).push(empty()).act();
    world.at(6).act();
    assert_eq!((world.probes(), world.stats()["calls"].as_i64()), (vec![1, 2, 3, 5], Some(8)));
}

#[test]
fn a_traced_call_takes_no_short_cut() {
    assert!(!World::new(json!({ "look": "on-signal", "onTrace": FUNCTION })).gate.pass_idle());
}

#[test]
fn a_deaf_source_is_cause_to_look() {
    let mut world = on_signal();
    world.health(SourceState::Deaf).act();
    world.at(1).health(SourceState::Live).act();
    assert_eq!(world.probes(), [0]);
}

#[test]
fn the_first_calls_give_an_opening_source_a_moment() {
    let mut world = on_signal();
    let call = world.health(SourceState::Connecting).call();
    world.at(300).aged(19_000, start("t", "geetest")).health(SourceState::Live).end(call).allowed(1_300);
    let mut world = World::new(json!({ "page": null, "sources": [{ "name": "s", "start": FUNCTION }] }));
    world.at(100).health(SourceState::Connecting).at(500).act().allowed(2_000).silent();
}

#[test]
fn observe_does_not_wait_for_a_slow_probe() {
    let mut world = World::plain();
    world.probe_ms = 3_000;
    world
        .event(observed("c", "geetest", "failure"))
        .ask(Action::Observe)
        .allowed(100)
        .says("failed")
        .says("not checked");
    assert_eq!((world.at(3_001).wake, world.probes()), (None, vec![0]));
}

#[test]
fn a_reading_that_is_too_late_for_one_observe_reaches_the_next() {
    for (page, words) in [(wall(), "is behind"), (view(&unsolved("altcha")), "unsolved")] {
        let mut world = World::plain();
        world.probe_ms = 150;
        world.show_view(page).ask(Action::Observe).allowed(100).silent();
        world.at(1_000).ask(Action::Observe).allowed(1_100).says(words);
        world.show(empty()).act().allowed(1_250).has(json!({ "page": "clear" }));
        world.ask(Action::Observe).silent();
    }
}

#[test]
fn a_late_timer_still_releases_an_observe() {
    let mut world = World::plain();
    world.probe_ms = 4_000;
    let call = world.begin(Action::Observe);
    world.at(1).now = 150;
    world.feed(Input::Tick).end(call).allowed(150);
}

#[test]
fn a_call_that_leaves_before_the_next_ruling_hears_of_the_latest_page() {
    let mut world = World::no_page();
    world.push(unsolved("hcaptcha")).event(start("t", "geetest")).call();
    world.at(500).push(solved("hcaptcha")).ask(Action::Observe).allowed(500).has(json!({ "page": "clear" }));
    assert!(world.work.is_empty(), "with no page there is nothing to probe or watch");
}

#[test]
fn a_navigation_past_a_held_call_is_no_hold() {
    let mut world = World::plain();
    world.show_view(wall()).call();
    world.at(500).ask(Action::Navigate).allowed(500);
    assert_eq!(world.stats()["holds"], 1);
}

#[test]
fn neither_a_failed_probe_nor_a_form_widget_is_cause_to_look_again() {
    for page in [None, Some(view(&unsolved("hcaptcha")))] {
        let mut world = on_signal();
        world.page = page;
        world.health(SourceState::Deaf).act().allowed(0);
        world.health(SourceState::Live).at(100).act().allowed(100);
        assert_eq!(world.probes(), [0]);
    }
}
