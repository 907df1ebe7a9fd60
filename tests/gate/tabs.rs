//! An episode belongs to its tab.

use crate::documents::*;
use crate::handoff::turns;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::{Action, EpisodeEnd, Input, Reading, Request, TabId};
use serde_json::json;

fn act_in(tab: &str) -> Request {
    in_tab(tab, Request::default())
}

fn named(tab: &str, page: Reading) -> Reading {
    Reading { tab: Some(TabId::new(tab)), ..page }
}

fn closed() -> Reading {
    Reading { closed: true, ..Reading::default() }
}

/// Tab a has a wall, and tab b an ordinary page.
fn two_tabs(options: serde_json::Value) -> World {
    let mut world = staffed(options);
    world.show_in("a", wall_in(1)).show_in("b", article(2));
    world
}

#[test]
fn work_goes_on_in_another_tab_and_clears_nothing() {
    let mut world = two_tabs(json!({}));
    let held = world.request(act_in("a"));
    world.at(100).check(act_in("b")).allowed(100).silent();
    world.check(in_tab("b", Action::Observe.into())).allowed(100).silent();
    world.end(held).blocked(120_000, WaitTimeout);
    world.check(act_in("b")).allowed(120_000).silent();
    assert_eq!(world.asked().len(), 1);
}

#[test]
fn each_tab_has_its_own_handoff() {
    let mut world = two_tabs(json!({}));
    let calls = (world.show_in("b", wall_in(2)).request(act_in("a")), world.request(act_in("b")));
    world.at(500).show_in("b", article(3)).end(calls.1).allowed(2_000);
    world.end(calls.0).blocked(120_000, WaitTimeout);
    assert_eq!(turns(&world), [(0, 120_000, EpisodeEnd::Timeout), (0, 2_000, EpisodeEnd::Cleared)]);
}

#[test]
fn a_probe_that_follows_a_pop_up_does_not_end_the_hold() {
    let mut world = staffed(json!({}));
    let held = world.show_view(named("a", wall_in(1))).call();
    world.at(500).show_view(named("b", article(2))).at(5_500).act().allowed(5_500).silent();
    world.at(9_500).show_view(named("a", wall_in(1))).at(20_500).show_view(named("a", article(3)));
    world.end(held).allowed(21_500);
}

#[test]
fn a_call_with_no_tab_finds_the_episode_of_the_tab_that_is_reported() {
    let mut world = two_tabs(json!({ "maxHoldMs": 100 }));
    world.check(act_in("a")).blocked(100, StillWaiting);
    world.check(act_in("b")).allowed(100);
    world.show_view(named("a", wall_in(1))).act().blocked(200, StillWaiting);
    world.break_probe().act().blocked(300, StillWaiting);
    assert_eq!(world.asked().len(), 1);
}

#[test]
fn pushed_reports_are_kept_by_tab() {
    let mut world = World::new(json!({ "page": null, "policy": "abort" }));
    world.push(unsolved("altcha").with(json!({ "tab": "a" }))).push(empty().with(json!({ "tab": "b" })));
    world.act().allowed(0);
    world.check(act_in("a")).aborted(0, PolicyAbort);
}

#[test]
fn a_held_action_is_not_run_when_its_tab_closes() {
    for request in [act_in("a"), in_tab("a", after()), in_tab("a", help())] {
        let mut world = two_tabs(json!({}));
        let held = world.request(request);
        world.at(500).show_in("a", closed()).end(held).blocked(1_000, TabClosed).says("closed");
        world.check(in_tab("b", by_model())).allowed(1_000).silent();
        assert_eq!(turns(&world), [(0, 1_000, EpisodeEnd::TabClosed)]);
    }
    two_tabs(json!({})).show_in("a", closed()).check(in_tab("a", after())).allowed(0).silent();
}

#[test]
fn a_model_that_was_told_to_repeat_its_action_does_not_do_so_on_another_tab() {
    let mut world = two_tabs(json!({ "maxHoldMs": 100 }));
    world.check(in_tab("a", by_model())).blocked(100, StillWaiting);
    world.show_in("a", closed()).at(2_000).check(in_tab("b", by_model())).blocked(2_000, TabClosed);
    world.check(in_tab("b", by_model())).allowed(2_000);
}

#[test]
fn telemetry_holds_its_own_tab_or_with_none_named_all() {
    let in_a = |event: serde_json::Value| event.with(json!({ "tab": "a" }));
    let mut world = World::plain();
    world.show_in("a", article(1)).show_in("b", article(2)).event(in_a(start("t", "geetest")));
    world.check(act_in("b")).allowed(0).silent();
    let held = world.request(act_in("a"));
    world.at(500).event(result("t", "geetest", "failure")).check(act_in("b")).silent();
    world.end(held).allowed(500).says("failed");

    let calls = (world.event(start("u", "geetest")).request(act_in("a")), world.request(act_in("b")));
    world.end(calls.0).allowed(20_500);
    world.end(calls.1).allowed(20_500);
}

#[test]
fn a_clear_tab_does_not_end_another_tabs_wait_for_its_token() {
    let mut world = World::plain();
    world.show_in("a", form([altcha(1)])).show_in("b", article(2));
    let held = world.event(start("t", "altcha")).request(act_in("a"));
    world.at(500).event(result("t", "altcha", "success")).at(600).check(act_in("b")).allowed(600);
    world.at(3_000).show_in("a", form([with_token(altcha(1))])).end(held).allowed(3_500).says("returned a token");
}

#[test]
fn news_of_a_tab_that_is_never_used_is_dropped_in_time() {
    let mut world = World::new(json!({ "look": "on-signal" }));
    world.show_in("b", article(2)).event(result("t", "geetest", "failure").with(json!({ "tab": "a" })));
    world.at(200_000).check(act_in("b")).silent();
    assert!(world.gate.pass_idle() && !world.gate.pending(world.now));
}

#[test]
fn a_dismissal_and_a_close_reach_every_tab() {
    for (input, why) in [(Input::Dismiss, EpisodeEnd::Dismissed), (Input::Close, EpisodeEnd::Closed)] {
        let mut world = two_tabs(json!({}));
        let calls = [world.show_in("b", wall_in(2)).request(act_in("a")), world.request(act_in("b"))];
        world.at(100).feed(input);
        assert_eq!((calls.map(|call| world.end(call).at), turns(&world)), ([100; 2], vec![(0, 100, why); 2]));
    }
}

#[test]
fn a_restored_gate_knows_a_tab_under_a_new_id() {
    let options = json!({ "handler": FUNCTION, "maxHoldMs": 100 });
    let mut world = two_tabs(options.clone());
    world.check(act_in("a"));
    let mut restored = world.restored(options, 1_000);
    restored.show_in("x", article(2)).show_in("y", wall_in(1)).check(act_in("x")).allowed(1_100);
    restored.check(act_in("y")).blocked(1_200, StillWaiting);
    assert!(restored.asked().is_empty());
}

#[test]
fn tabs_without_end_are_forgotten_and_a_waiting_one_is_kept() {
    let mut world = two_tabs(json!({}));
    let held = world.request(act_in("a"));
    for tab in (0..200).map(|number| number.to_string()) {
        world.show_in(&tab, form([altcha(1)])).event(observed(&tab, "altcha", "failure").with(json!({ "tab": tab })));
        world.check(in_tab(&tab, Action::Navigate.into())).allowed(0);
    }
    let saved = serde_json::to_value(world.gate.snapshot(0, 0)).unwrap();
    assert_eq!(saved["state"]["tabs"].as_array().unwrap().len(), 64);
    world.end(held).blocked(120_000, WaitTimeout);
}

#[test]
fn a_handler_that_is_asked_on_a_restored_tab_gets_its_deadline() {
    let mut world = staffed(json!({}));
    world.show_in("a", article(1)).check(act_in("a"));
    let mut world = world.restored(json!({ "handler": FUNCTION }), 0);
    world.tabs.clear();
    world.break_probe().check(in_tab("a", Request { max_hold_ms: Some(0), ..help() }));
    assert_eq!(turns(world.at(200_000)), [(0, 120_000, EpisodeEnd::Timeout)]);
}
