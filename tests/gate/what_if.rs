//! A what-if is right, or says that it can't tell.

use crate::json::*;
use crate::simulator::{Referee, check, scenario};
use crate::traces::replay;
use crate::world::*;
use captcha_gate::detect::DetectionKind;
use captcha_gate::replay::{CallLane, Doubt, OptionEffect, Run};
use captcha_gate::{Action, Decision, Input, Ms, Reading, ReasonCode};
use proptest::sample::select;
use serde_json::{Value as J, json};

fn traced(options: J) -> World {
    World::new(options.with(json!({ "onTrace": FUNCTION })))
}

fn what_if(world: &World, overrides: J) -> Run {
    replay(&world.trace, &overrides).unwrap().runs.remove(0)
}

fn shop() -> Reading {
    live(DetectionKind::None, "https://shop.test/home")
}

type Ending = (Option<Ms>, Option<Decision>, Option<Doubt>);

fn ending(call: &CallLane) -> Ending {
    (call.to, call.verdict.as_ref().map(|verdict| verdict.decision), call.doubt)
}

/// Nobody solves the wall. The agent gives up at 5 s, and goes to another page.
fn gave_up() -> World {
    let mut world = traced(json!({ "timeoutMs": 5_000 }));
    world.show_view(wall()).act().blocked(5_000, ReasonCode::WaitTimeout);
    world.at(6_000).show_view(shop()).act().allowed(6_000);
    world
}

/// A person is asked at once, and clears the widget at 10 s.
fn person() -> World {
    let mut world = traced(json!({ "handler": FUNCTION }));
    let call = world.show(unsolved("hcaptcha")).call();
    world.at(100).answer(json!({ "handledBy": "human" }));
    world.at(10_000).show(solved("hcaptcha")).end(call).allowed(10_100);
    world
}

#[test]
fn a_longer_timeout_borrows_no_page_from_after_the_agent_gave_up() {
    let run = what_if(&gave_up(), json!({ "timeoutMs": 60_000 }));
    assert_eq!(ending(&run.calls[0]), (Some(60_000), Some(Decision::Block), Some(Doubt::HeldLonger)));
    assert_eq!(ending(&run.calls[1]), (Some(61_000), Some(Decision::Allow), Some(Doubt::AfterChange)));
    assert_eq!(run.first_change_at, Some(5_000));
}

#[test]
fn a_shorter_timeout_is_certain_up_to_the_first_change() {
    let run = what_if(&gave_up(), json!({ "timeoutMs": 2_500 }));
    assert_eq!(ending(&run.calls[0]), (Some(2_500), Some(Decision::Block), None));
    assert_eq!(run.calls[1].doubt, Some(Doubt::AfterChange));
}

#[test]
fn a_deadline_that_never_comes_cannot_be_told() {
    let run = what_if(&gave_up(), json!({ "timeoutMs": 9_007_199_254_740_991_i64 }));
    assert_eq!((run.calls[0].doubt, run.calls[0].differs), (Some(Doubt::PageNeeded), false));
}

#[test]
fn each_option_says_whether_it_matters() {
    let run = what_if(&gave_up(), json!({ "taskTimeoutMs": 1, "timeoutMs": 2_500 }));
    let effects: Vec<_> = run.what_if.iter().map(|change| (change.option.as_str(), change.effect)).collect();
    assert_eq!(effects, [("taskTimeoutMs", OptionEffect::None), ("timeoutMs", OptionEffect::Changes)]);
    assert_eq!((run.recorded_settings.unwrap().timeout_ms, run.settings.timeout_ms), (5_000, 2_500));
}

#[test]
fn a_person_who_is_not_asked_clears_nothing() {
    let mut world = traced(json!({ "handler": FUNCTION, "graceMs": 0 }));
    let call = world.show_view(wall()).call();
    world.at(100).answer(json!({ "handledBy": "human" }));
    world.at(10_000).show_view(shop()).end(call);
    let run = what_if(&world, json!({ "policy": "wait" }));
    assert_eq!(ending(&run.calls[0]), (Some(10_100), None, Some(Doubt::PageNeeded)));
}

#[test]
fn a_handler_that_the_recording_never_asked_is_in_doubt() {
    let run = what_if(&gave_up(), json!({ "policy": "callback", "graceMs": 0 }));
    assert_eq!((run.handoffs.len(), run.calls[0].doubt), (1, Some(Doubt::ReplyNotRecorded)));
}

#[test]
fn faster_polling_cannot_tell_when_the_page_changed() {
    let run = what_if(&person(), json!({ "pollMs": 100 }));
    assert_eq!((run.calls[0].differs, run.calls[0].doubt), (false, Some(Doubt::PageNotRead)));
    assert_eq!(run.what_if[0].effect, OptionEffect::Unknown);
}

#[test]
fn a_page_that_nobody_read_gives_no_verdict() {
    let mut world = traced(json!({ "look": "on-signal" }));
    world.show_view(wall()).act().allowed(0);
    assert_eq!(
        ending(&what_if(&world, json!({ "look": "always" })).calls[0]),
        (Some(0), None, Some(Doubt::PageNeeded))
    );
}

#[test]
fn a_hung_page_cannot_tell_what_a_longer_probe_would_find() {
    let mut world = traced(json!({}));
    world.probe_ms = 60_000;
    world.act().allowed(5_000);
    assert_eq!(what_if(&world, json!({ "probeTimeoutMs": 9_000 })).calls[0].doubt, Some(Doubt::PageNeeded));
    let shorter = what_if(&world, json!({ "probeTimeoutMs": 2_000 }));
    assert_eq!(ending(&shorter.calls[0]), (Some(2_000), Some(Decision::Allow), None));
}

#[test]
fn a_late_success_counts_only_on_the_page_that_the_agent_stayed_on() {
    for (later_url, decision, doubt) in [
        ("https://a.test/form", Some(Decision::Allow), Doubt::BetweenCalls),
        ("https://a.test/other", None, Doubt::PageNeeded),
    ] {
        let mut world = traced(json!({}));
        world.show(on("https://a.test/form", unsolved("turnstile"))).event(start("t", "turnstile")).act();
        world.at(25_000).event(result("t", "turnstile", "success"));
        world.at(40_000).show(on(later_url, solved("turnstile"))).act();
        let run = what_if(&world, json!({ "taskTimeoutMs": 30_000 }));
        assert_eq!(ending(&run.calls[0]), (Some(25_000), decision, Some(doubt)));
    }
}

#[test]
fn a_hold_goes_on_through_the_agents_retries_but_not_past_its_leaving() {
    for (next, decision) in [(Action::Act, Decision::Allow), (Action::Navigate, Decision::Block)] {
        let mut world = traced(json!({ "maxHoldMs": 2_000, "timeoutMs": 20_000 }));
        world.show_view(wall()).act().blocked(2_000, ReasonCode::StillWaiting);
        world.at(4_000).show_view(shop()).ask(next);
        let run = what_if(&world, json!({ "maxHoldMs": 60_000 }));
        let (_, what_if_decision, doubt) = ending(&run.calls[0]);
        assert_eq!((what_if_decision, doubt.is_some()), (Some(decision), true));
    }
}

#[test]
fn a_task_timeout_replaces_that_of_a_source() {
    let mut world = traced(json!({ "sources": [{ "name": "slow", "start": FUNCTION, "taskTimeoutMs": 45_000 }] }));
    world.health(captcha_gate::SourceState::Live).show(unsolved("hcaptcha")).event(start("t", "hcaptcha")).act();
    let run = what_if(&world, json!({ "taskTimeoutMs": 20_000 }));
    assert_eq!((run.recorded_settings.unwrap().task_timeout_ms, run.calls[0].to), (45_000, Some(20_000)));
}

#[test]
fn late_ticks_do_not_make_an_unreached_deadline_matter() {
    let mut world = traced(json!({}));
    world.probe_ms = 37;
    let call = world.show(unsolved("hcaptcha")).event(start("t", "hcaptcha")).call();
    for late in [400, 2_100, 3_900] {
        world.now = late;
        world.feed(Input::Tick).at(late + 38);
    }
    world.show(solved("hcaptcha")).event(result("t", "hcaptcha", "success"));
    let verdict = world.end(call).verdict;
    let run = what_if(&world, json!({ "timeoutMs": 500_000, "taskTimeoutMs": 15_000, "maxHoldMs": 9_000 }));
    assert_eq!((run.calls[0].verdict.as_ref(), run.calls[0].doubt), (Some(&verdict), None));
    assert!(run.what_if.iter().all(|change| change.effect == OptionEffect::None));
}

/// The simulator's world goes its way whatever the gate does, so a second run shows what other options really do.
#[test]
fn a_verdict_that_is_not_in_doubt_is_the_true_one() {
    let change = select(vec![
        json!({ "taskTimeoutMs": 6_000 }),
        json!({ "graceMs": 2_000 }),
        json!({ "timeoutMs": 12_000 }),
        json!({ "probeTimeoutMs": 9_000 }),
        json!({ "maxHandoffsPerHour": 2 }),
        json!({ "look": "always" }),
    ]);
    check((scenario(), change), 60, |((options, moves), change)| {
        let run = |options: J| Referee::new(options.with(json!({ "onTrace": FUNCTION }))).play(&moves).run_out().world;
        let (recorded, truth) = (run(options.clone()), run(options.with(change.clone())));
        // A restored gate starts from the recorded snapshot, which the other options would have changed.
        let run = what_if(&recorded, change);
        for call in run.calls.iter().take_while(|call| call.doubt.is_none()) {
            let Some(told) = &call.verdict else { continue };
            let (_, real) = &truth.verdicts[&call.call];
            assert_eq!((told.decision, told.reason_code), (real.decision, real.reason_code), "{call:#?}");
            assert!((told.held_ms - real.held_ms).abs() <= 250, "it was held {} ms: {call:#?}", real.held_ms);
        }
    });
}
