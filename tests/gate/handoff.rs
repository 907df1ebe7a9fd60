//! Handlers: escalation, chains, sight and the operator's limits.

use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::detect::DetectionKind;
use captcha_gate::{Action, EpisodeEnd, Input, Ms, Reply, Sight, SourceState, Work, read};
use serde_json::Value as J;

const PAGE: &str = "https://user:pw@Www.Shop.test:8443/pay?token=SECRET";

fn with_handler(options: J) -> World {
    let mut world = World::new(json!({ "policy": "callback", "handler": FUNCTION, "onTrace": FUNCTION }).with(options));
    world.show(on(PAGE, unsolved("hcaptcha")));
    world
}

/// A call that waits at 100 ms, with the first handler asked.
pub fn asked(options: J) -> (World, u64) {
    let mut world = with_handler(options);
    let call = world.call();
    world.at(100);
    (world, call)
}

pub fn turns(world: &World) -> Vec<(Ms, Ms, EpisodeEnd)> {
    let turn = |turn: &Started| turn.stopped.map(|(to, why)| (turn.at, to, why.unwrap())).unwrap();
    world.asked().iter().map(turn).collect()
}

#[test]
fn a_handler_is_asked_once_and_only_the_page_clears() {
    let mut world = with_handler(json!({ "runId": "run" }));
    world.feed(Input::Step { id: None, index: Some(4) }).feed(Input::Step { id: Some("pay".into()), index: None });
    let calls = [world.call(), world.call(), world.at(100).begin(Action::Navigate)];
    assert!(world.gate.holding(100));
    world.answer(J::Null).at(4_500).show(on(PAGE, solved("hcaptcha")));
    calls.iter().for_each(|call| _ = world.end(*call).allowed(5_100).says("holds a token"));
    assert_eq!(turns(&world), [(0, 5_100, EpisodeEnd::Cleared)]);
    let Work::Ask { facts, .. } = &world.asked()[0].work else { panic!() };
    assert_eq!((facts.run_id.as_str(), facts.episode_id.as_str(), facts.step_index), ("run", "g-1", 5));
    assert_eq!(
        (facts.url.as_deref(), facts.step_id.as_deref(), facts.time_left_ms),
        (Some(PAGE), Some("pay"), 120_000)
    );
    assert_eq!((facts.captcha.provider.as_deref(), facts.captcha.detected), (Some("hcaptcha"), true));
    assert_eq!(world.labels(), ["captcha_detected", "captcha_cleared", "captcha_resumed"]);
    assert_eq!(world.stats()["handoffs"], 1);
}

#[test]
fn looking_or_leaving_asks_nobody() {
    let mut world = with_handler(json!({}));
    world.ask(Action::Observe).allowed(0).says("Somebody is asked");
    world.ask(Action::Navigate).allowed(0);
    assert_eq!((world.asked().len(), world.wake), (0, None));
}

#[test]
fn a_hanging_handler_times_out_and_is_not_asked_again() {
    let (mut world, call) = asked(json!({}));
    world.end(call).blocked(120_000, WaitTimeout);
    world.answer(json!({ "action": "abort" })).act().blocked(120_000, WaitTimeout);
    assert_eq!(turns(&world), [(0, 120_000, EpisodeEnd::Timeout)]);
}

#[test]
fn a_handler_that_fails_tells_the_operator_and_not_the_model() {
    for (nonsense, cause) in [(json!(42), "object"), (json!({ "action": "solve" }), "action")] {
        let (mut world, call) = asked(json!({}));
        world.answer(nonsense).end(call).blocked(100, HandlerError).omits("resolution");
        let event = world.trace.iter().find(|event| event["data"]["label"] == "captcha_handler_error").unwrap();
        assert!(event["data"]["details"]["message"].as_str().unwrap().contains(cause));
        assert!(world.stats()["lastHandlerError"].as_str().unwrap().contains(cause));
    }
}

#[test]
fn a_resolution_overrides_the_timeout_and_the_poll() {
    for timeout in [5_000, 300_000] {
        let (mut world, call) = asked(json!({}));
        world.answer(json!({ "timeoutMs": timeout, "pollMs": 2_000 })).end(call).blocked(timeout, WaitTimeout);
        assert_eq!(world.probes()[..3], [0, 100, 2_100]);
    }
}

#[test]
fn a_captcha_that_vanishes_must_stay_away() {
    let (mut world, call) = asked(json!({ "pollMs": 3_000 }));
    world.show(empty()).at(3_500).show(unsolved("hcaptcha")).at(5_000).show(empty()).end(call).allowed(8_000);
    assert_eq!(world.asked().len(), 1);
}

#[test]
fn neither_scrolling_nor_a_failed_probe_ends_a_turn() {
    let (mut world, call) = asked(json!({ "timeoutMs": 9_000 }));
    world.show_view(out_of_view("hcaptcha")).at(4_000).break_probe().end(call).blocked(9_000, WaitTimeout);
}

#[test]
fn a_turn_goes_on_between_calls() {
    let (mut world, call) = asked(json!({ "maxHoldMs": 500 }));
    world.end(call).blocked(500, StillWaiting).says("has been asked");
    world.at(2_500).show(solved("hcaptcha")).at(9_000);
    assert_eq!((turns(&world), world.wake), (vec![(0, 3_000, EpisodeEnd::Cleared)], None));
    world.act().allowed(9_000).says("Continue");
}

#[test]
fn the_solver_goes_first() {
    for (ending, asked_at) in [(Some(observed("c", "hcaptcha", "failure")), 3_000), (None, 20_000)] {
        let mut world = with_handler(json!({ "sources": [{ "name": "s", "start": FUNCTION }] }));
        let call = world.event(of("c", start("t", "hcaptcha"))).call();
        ending.into_iter().for_each(|event| _ = world.at(3_000).event(event));
        world.end(call).blocked(120_000, WaitTimeout);
        assert_eq!(turns(&world), [(asked_at, 120_000, EpisodeEnd::Timeout)]);
    }
}

#[test]
fn a_solver_that_never_starts_gets_the_grace_unless_its_source_is_deaf() {
    for (timeout, deaf, asked_at) in [(120_000, false, 9_000), (6_000, false, 4_000), (120_000, true, 1_100)] {
        let mut world = with_handler(json!({ "timeoutMs": timeout, "sources": [{ "name": "s", "start": FUNCTION }] }));
        let call = world.at(1_000).call();
        world.at(1_100).health(if deaf { SourceState::Deaf } else { SourceState::Live }).end(call);
        assert_eq!(world.asked()[0].at, asked_at);
    }
}

#[test]
fn a_failure_that_the_page_cannot_check_is_escalated() {
    let mut world = with_handler(json!({ "page": null }));
    let call = world.event(observed("c", "human", "failure")).call();
    world.at(50_000).event(observed("d", "human", "solved")).end(call).allowed(50_000);
    let Work::Ask { facts, .. } = &world.asked()[0].work else { panic!() };
    assert_eq!((facts.captcha.provider.as_deref(), facts.captcha.kind), (Some("perimeterx"), DetectionKind::None));

    world.event(observed("e", "human", "failure")).act().blocked(170_000, WaitTimeout);
    world.at(178_000).act().allowed(178_000);
    let mut world = with_handler(json!({}));
    world.break_probe().event(inferred("t", "geetest")).act().blocked(0, PageUnknown);
    world.event(observed("c", "geetest", "failure")).act().blocked(120_000, WaitTimeout);
}

#[test]
fn a_chain_shares_the_time_and_ends_in_abort() {
    let chain = json!({ "handler": [FUNCTION, FUNCTION, FUNCTION, "abort"] });
    let (mut world, call) = asked(chain.clone());
    world.at(10_000).reply(Reply::Error("down".into())).end(call).aborted(120_000, PolicyAbort);
    let (next, timeout) = (EpisodeEnd::Escalated, EpisodeEnd::Timeout);
    assert_eq!(turns(&world), [(0, 10_000, next), (10_000, 65_000, next), (65_000, 120_000, timeout)]);

    let (mut world, call) = asked(chain.clone());
    world.answer(json!({ "timeoutMs": 100_000 })).end(call).aborted(180_000, PolicyAbort);
    let (mut world, call) = asked(chain);
    world.answer(json!({ "timeoutMs": 1_000 })).end(call).aborted(120_000, PolicyAbort);
    assert_eq!(turns(&world)[1], (1_000, 60_500, next));
}

#[test]
fn an_abort_reaches_the_agent_even_if_the_page_has_cleared() {
    let (mut world, call) = asked(json!({}));
    world.feed(Input::Cancel(call)).answer(json!({ "action": "abort" })).show(empty());
    assert!(world.gate.pending(100));
    world.ask(Action::Observe).allowed(100).says("ends the run");
    world.ask(Action::Navigate).aborted(100, PolicyAbort);
    world.act().allowed(100);
}

#[test]
fn sight_must_say_gone_and_the_page_must_not_contradict_it() {
    let (mut world, call) = asked(json!({}));
    world.answer(json!({ "verify": FUNCTION, "pollMs": 2_000 })).at(200).reply(Reply::Sight(Sight::Gone));
    world.at(2_200).reply(Reply::Error("no model".into())).show(empty());
    world.at(9_000).reply(Reply::Sight(Sight::Unsure)).at(9_100).reply(Reply::Sight(Sight::Showing));
    world.at(11_500).reply(Reply::Sight(Sight::Gone)).end(call).allowed(11_500).says("screenshot");
    let checks = world.started(|work| matches!(work, Work::Verify { .. }));
    assert_eq!(checks.iter().map(|check| check.at).collect::<Vec<_>>(), [100, 2_100, 4_100, 9_000, 11_000]);
    assert_eq!(world.stats()["lastHandlerError"], "no model");
}

#[test]
fn a_captcha_that_sight_never_saw_go_blocks_for_the_grace() {
    let (mut world, call) = asked(json!({}));
    world.answer(json!({ "verify": FUNCTION })).show(empty()).end(call).blocked(120_000, WaitTimeout);
    assert!(world.work.iter().all(|work| work.stopped.is_some() || work.work.kind() == captcha_gate::JobKind::Probe));
    world.at(128_000).act().blocked(128_000, WaitTimeout);
    world.at(128_001).act().allowed(128_001);
}

#[test]
fn handlers_run_only_on_allowed_hosts() {
    for (hosts, url, allowed) in [
        (json!(["www.shop.test"]), PAGE, true),
        (json!(["other.test", "*.SHOP.test"]), PAGE, true),
        (json!(["shop.test"]), PAGE, false),
        (json!(["shop.test"]), "https://shop.test./", true),
        (json!(["[::1]"]), "http://[::1]:80/", true),
        (json!(["*.shop.test"]), "https://evilshop.test/", false),
        (json!(["shop.test"]), "https://shop.test@evil.test/shop.test", false),
        (json!(["shop.test"]), "https://evil.test\\@shop.test/", false),
        (json!(["shop.test"]), "https://evil.test?@shop.test/", false),
        (json!(["shop.test"]), "data:text/html,https://shop.test/", false),
        (json!(["shop.test"]), "", false),
    ] {
        let ended =
            with_handler(json!({ "allowedHosts": hosts, "timeoutMs": 1 })).show(on(url, unsolved("hcaptcha"))).act();
        assert_eq!(ended.verdict.reason_code, Some(if allowed { WaitTimeout } else { HostNotAllowed }), "{url}");
    }
}

#[test]
fn handoffs_are_capped_in_any_hour() {
    let mut world = with_handler(json!({ "maxHandoffsPerHour": 2, "timeoutMs": 10 }));
    for at in [1_000, 2_000] {
        world.at(at).show(unsolved("hcaptcha")).act().blocked(at + 10, WaitTimeout);
        world.show(empty()).act();
    }
    world.at(3_600_999).show(unsolved("hcaptcha")).act().blocked(3_600_999, HandoffLimit);
    world.at(3_601_000).act().blocked(3_601_010, WaitTimeout);
}

#[test]
fn a_turn_is_told_why_it_ended() {
    for (input, why) in [(Input::Dismiss, EpisodeEnd::Dismissed), (Input::Close, EpisodeEnd::Closed)] {
        assert_eq!(turns(asked(json!({})).0.feed(input)), [(0, 100, why)]);
    }
    let (mut world, call) = asked(json!({}));
    world.show_view(live(DetectionKind::Blocked, PAGE)).end(call).blocked(1_000, SiteBlocked);
    assert_eq!(turns(&world), [(0, 1_000, EpisodeEnd::Blocked)]);
}

#[test]
fn an_observed_clear_ends_a_turn_on_an_unreadable_page_and_the_next_call_looks_again() {
    let mut world = World::new(json!({ "handler": FUNCTION, "look": "on-signal" }));
    world.show_view(live(DetectionKind::Blocked, "https://shop.test/")).event(observed("c", "hcaptcha", "failure"));
    world.act().blocked(0, SiteBlocked);
    let call = world.show(unsolved("hcaptcha")).call();
    world.at(500).break_probe().event(observed("d", "hcaptcha", "solved")).end(call).allowed(500);
    assert_eq!(world.asked()[0].stopped, Some((500, Some(EpisodeEnd::Cleared))));
    world.show(unsolved("hcaptcha")).call();
    assert_eq!(world.at(600).asked().len(), 2);
}

#[test]
fn a_handler_whose_turn_is_over_has_no_say() {
    let (mut world, call) = asked(json!({ "handler": [FUNCTION, FUNCTION] }));
    let job = world.asked()[0].job;
    let abort = read::answer(&Json(&json!({ "action": "abort" }))).unwrap();
    world.at(61_000).feed(Input::Reply { job, reply: Reply::Answer(abort) });
    world.feed(Input::Reply { job, reply: Reply::Error("late".into()) });
    assert!(world.gate.holding(119_999) && !world.gate.holding(120_000));
    world.end(call).blocked(120_000, WaitTimeout);
    assert_eq!(world.stats()["lastHandlerError"], J::Null);
}

#[test]
fn a_longer_timeout_extends_a_call_by_that_much_and_no_more() {
    let (mut world, call) = asked(json!({ "timeoutMs": 1_000 }));
    world.answer(json!({ "timeoutMs": 5_000 })).event(start("t", "hcaptcha")).at(4_000).show(solved("hcaptcha"));
    world.event(start("u", "geetest")).end(call).blocked(5_000, WaitTimeout);
}

#[test]
fn a_token_that_comes_at_the_deadline_counts() {
    let (mut world, call) = asked(json!({ "timeoutMs": 5_000 }));
    world.at(5_000).show(on(PAGE, solved("hcaptcha"))).end(call).allowed(5_000);
    assert_eq!(turns(&world), [(0, 5_000, EpisodeEnd::Cleared)]);
}

#[test]
fn a_success_on_an_unreadable_page_troubles_nobody() {
    let mut world = with_handler(json!({}));
    let call = world.event(start("t", "hcaptcha")).call();
    world.at(500).break_probe().event(result("t", "hcaptcha", "success")).end(call).blocked(8_500, PageUnknown);
    assert!(world.asked().is_empty());
}

#[test]
fn with_no_page_a_turn_that_ran_out_blocks_for_the_grace() {
    let mut world = with_handler(json!({ "page": null }));
    world.event(observed("c", "hcaptcha", "failure")).act().blocked(120_000, WaitTimeout);
    world.at(127_999).act().blocked(127_999, WaitTimeout);
    world.at(128_000).act().allowed(128_000);
}
