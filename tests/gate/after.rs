//! What an action led to: loading pages, walls, queues, rate limits, and a document that was replaced.

use crate::documents::*;
use crate::handoff::turns;
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::detect::Relation::{Fills, Sends};
use captcha_gate::detect::{DetectionKind, Readiness, Reason, RefusedRequest};
use captcha_gate::{Action, CallKind, EpisodeEnd, Input, Reading, Request, SourceState};
use serde_json::json;

fn with_reason(kind: DetectionKind, reason: Reason, retry_after_ms: Option<u32>) -> Reading {
    let mut page = Reading { automatic: true, ..document(1, kind) };
    (page.detection.reason, page.detection.retry_after_ms) = (Some(reason), retry_after_ms);
    page
}

#[test]
fn an_agent_that_only_reads_gets_help_with_a_wall() {
    let mut world = staffed(json!({}));
    let call = world.show_view(wall_in(1)).request(after());
    let ended = world.at(2_500).show_view(article(2)).end(call);
    ended.allowed(4_000).has(json!({ "pageChanged": true, "page": "clear" })).says("Continue");
    assert_eq!(turns(&world), [(0, 4_000, EpisodeEnd::Cleared)]);
}

#[test]
fn it_never_says_that_an_action_was_not_run() {
    let mut world = staffed(json!({ "timeoutMs": 5_000 }));
    let brief = Request { max_hold_ms: Some(100), ..after() };
    world.show_view(wall()).check(brief).blocked(100, StillWaiting).omits("not run").omits("repeat");
    world.check(after()).blocked(5_000, WaitTimeout).omits("not run");
}

#[test]
fn a_wall_with_nothing_to_operate_gets_the_grace_first() {
    let wall = Reading { automatic: true, ..wall_in(1) };
    let mut world = staffed(json!({}));
    let call = world.show_view(wall.clone()).request(after());
    world.at(1_500).break_probe().at(2_500).show_view(article(2)).end(call).allowed(3_000);
    assert!(world.asked().is_empty());

    for (next, asked_at) in [(wall.clone(), 8_000), (wall_in(1), 2_000)] {
        let mut world = staffed(json!({}));
        let call = world.show_view(wall.clone()).call();
        world.at(1_500).show_view(next).end(call);
        assert_eq!(world.asked()[0].at, asked_at);
    }
}

#[test]
fn a_loading_page_is_waited_for_and_then_judged() {
    for request in [after(), Request::default()] {
        let mut world = World::new(json!({ "timeoutMs": 20_000 }));
        let call = world.show_view(unread(Readiness::Loading, article(1))).request(request.clone());
        world.at(1_400).show_view(wall_in(1)).end(call).blocked(20_000, WaitTimeout);

        let mut world = World::plain();
        let call = world.show_view(unread(Readiness::Loading, article(1))).request(request);
        world.at(1_400).show_view(article(1)).end(call).allowed(1_500).silent();
        assert_eq!(world.stats()["holds"], 0);
    }
}

#[test]
fn a_page_that_never_finishes_loading_is_waited_for_once_and_is_never_clear() {
    let streaming = Reading { readiness: Readiness::Loading, ..article(1) };
    for (page, until) in [(streaming, 8_000), (unread(Readiness::Loading, article(1)), 30_000)] {
        let mut world = World::plain();
        world.show_view(page).check(Request { max_hold_ms: Some(10), ..after() }).allowed(10);
        world.act().allowed(until).has(json!({ "page": "unknown" }));
        world.act().allowed(until).has(json!({ "page": "unknown" }));
    }
}

#[test]
fn a_wall_that_turns_into_an_error_page_is_not_gone() {
    let mut world = staffed(json!({}));
    let call = world.show_view(wall_in(1)).call();
    let ended = world.at(500).show_view(unread(Readiness::ErrorPage, article(2))).end(call);
    ended.blocked(9_000, PageUnknown).says("failed to load").has(json!({ "page": "unknown" }));
    world.ask(Action::Navigate).allowed(9_000);
    world.show_view(wall_in(3)).check(after());
    assert_eq!(turns(&world), [(0, 9_000, EpisodeEnd::Blocked), (9_000, 129_000, EpisodeEnd::Timeout)]);
}

#[test]
fn a_rate_limit_says_how_long_to_wait_and_asks_nobody() {
    for (wait, words) in [(Some(30_000), "Wait 30 seconds"), (Some(3_600_000), "Wait 60 minutes"), (None, "not say")] {
        let mut world = staffed(json!({}));
        world.show_view(with_reason(DetectionKind::Blocked, Reason::RateLimit, wait));
        world.check(after()).blocked(0, RateLimited).has(json!({ "retryAfterMs": wait })).says(words);
        world.ask(Action::Observe).allowed(0).has(json!({ "retryAfterMs": wait })).says(words);
        world.check(help()).blocked(0, RateLimited);
        assert!(world.asked().is_empty());
    }
}

#[test]
fn a_queue_is_waited_in_by_each_call_and_asks_nobody() {
    let mut world = staffed(json!({}));
    world.show_view(with_reason(DetectionKind::Challenge, Reason::Queue, None));
    world.check(after()).blocked(120_000, Queue).says("waiting room");
    let call = world.request(help());
    world.at(130_500).show_view(article(2)).end(call).allowed(131_000);
    assert!(world.asked().is_empty());
}

#[test]
fn a_captcha_that_answers_the_pages_own_request_is_told_once() {
    let refused = |serial| Reading {
        refused_request: Some(RefusedRequest { provider: Some("datadome".into()), serial }),
        ..article(1)
    };
    let mut world = staffed(json!({}));
    world
        .show_view(refused(1))
        .check(after())
        .allowed(0)
        .says("own requests with the DataDome")
        .omits("shows no captcha");
    world.check(after()).silent();
    world.show_view(refused(2)).act().has(json!({ "page": "not_clear", "provider": "datadome" }));
}

#[test]
fn a_solver_holds_it_only_where_the_page_may_be_a_wall() {
    World::plain().show_view(form([altcha(1)])).event(start("t", "altcha")).check(after()).allowed(0);
    World::plain().show_view(article(1)).event(start("t", "altcha")).check(after()).allowed(0);
    assert_eq!(World::no_page().event(start("t", "altcha")).check(after()).at, 20_000);
}

#[test]
fn a_script_runs_on_the_page_behind_a_wall_and_a_model_looks_again() {
    let held = |request, next| {
        let mut world = staffed(json!({}));
        let call = world.show_view(wall_in(1)).request(request);
        (world.at(500).show_view(next).end(call), world)
    };
    held(Request::default(), article(2)).0.allowed(2_000).has(json!({ "pageChanged": true }));
    let (ended, mut world) = held(by_model(), article(2));
    ended.blocked(2_000, PageChanged).has(json!({ "pageChanged": true })).says("Look at the page again");
    world.check(by_model()).allowed(2_000).silent();
    held(by_model(), article(1)).0.allowed(2_000).has(json!({ "pageChanged": null }));

    // Nobody is asked about a form for an action that won't run.
    let (ended, world) = held(by_model(), Reading { document: Some(2), ..form([altcha(1)]) });
    assert_eq!((ended.blocked(1_000, PageChanged).at, world.asked().len()), (1_000, 1));
}

#[test]
fn a_model_that_repeats_its_action_is_stopped_unless_it_has_looked() {
    for look in [None, Some(CallKind::Observe), Some(CallKind::Help), Some(CallKind::After)] {
        let mut world = staffed(json!({ "maxHoldMs": 100 }));
        world.show_view(wall_in(1)).check(by_model()).blocked(100, StillWaiting);
        world.show_view(article(2)).at(5_000);
        match look {
            Some(kind) => {
                _ = world.check(Request { kind, ..by_model() }).allowed(5_000).has(json!({ "pageChanged": true }))
            }
            None => _ = world.check(by_model()).blocked(5_000, PageChanged),
        }
        world.check(by_model()).allowed(5_000).silent();
        assert_eq!(world.asked().len(), 1);
    }
}

#[test]
fn a_form_behind_a_wall_has_a_handoff_of_its_own() {
    let mut world = staffed(json!({}));
    let call = world.show_view(wall_in(2)).request(after());
    world.at(500).show_view(form([altcha(1)])).end(call).allowed(1_000).says("out of the way");
    world.act_on(&[Fills]).allowed(1_000);
    world.act_on(&[Sends]).blocked(121_000, WaitTimeout);
    assert_eq!(turns(&world), [(0, 1_000, EpisodeEnd::Cleared), (1_000, 121_000, EpisodeEnd::Timeout)]);
}

#[test]
fn a_puzzle_that_a_widget_opens_is_the_same_matter() {
    let puzzle = Reading { widgets: vec![altcha(9)], ..document(1, DetectionKind::Challenge) };
    let mut world = staffed(json!({}));
    let call = world.show_view(form([altcha(1)])).aim(&[Sends], by_model());
    world.at(500).show_view(puzzle).at(2_500).show_view(form([altcha(1)]));
    world.at(4_500).show_view(form([with_token(altcha(1))])).end(call).allowed(5_000);
    assert_eq!(world.asked().len(), 1);
}

#[test]
fn a_models_navigation_is_told_nothing_about_the_page_before() {
    let mut world = World::plain();
    world.show_view(wall()).event(observed("c", "turnstile", "failure"));
    let ended = world.check(Request { kind: CallKind::Navigate, ..by_model() });
    ended.allowed(0).has(json!({ "message": null, "status": "failure" }));
}

#[test]
fn a_sites_blank_page_gets_a_moment_to_draw_a_wall() {
    let mut world = staffed(json!({}));
    let call = world.show_view(unread(Readiness::Blank, article(1))).request(after());
    world.at(700).show_view(wall_in(1)).end(call);
    assert_eq!(world.asked()[0].at, 750);

    let mut world = World::plain();
    world.show_view(unread(Readiness::Blank, article(1))).check(after()).allowed(2_000).silent();
    world.act().allowed(2_000).has(json!({ "page": "unknown" }));
    let new_tab = Reading { address: None, ..unread(Readiness::Blank, article(2)) };
    world.show_view(new_tab).act().allowed(2_000);
}

#[test]
fn a_wall_gets_its_grace_whatever_the_tab_showed_before() {
    for before in [with_reason(DetectionKind::Blocked, Reason::RateLimit, None), form([altcha(1)])] {
        let mut world = staffed(json!({ "sources": [{ "name": "s", "start": FUNCTION }] }));
        let call = world.health(SourceState::Live).show_view(before).call();
        world.at(100).feed(Input::Cancel(call)).at(60_000);
        world.show_view(Reading { automatic: true, ..wall_in(2) }).check(after());
        assert_eq!(world.asked()[0].at, 68_000);
    }
}

#[test]
fn a_refusal_that_ended_a_handoff_is_told_only_while_the_page_shows_it() {
    let mut world = staffed(json!({}));
    let call = world.show_view(wall_in(1)).call();
    world.at(500).show_view(with_reason(DetectionKind::Blocked, Reason::RateLimit, None));
    world.end(call).blocked(1_000, RateLimited);
    world.break_probe().act().blocked(1_000, PageUnknown);
    world.show_view(wall_in(2)).act().blocked(121_000, WaitTimeout);
    assert_eq!(world.asked().len(), 2);
}

#[test]
fn a_person_who_is_asked_behind_a_queue_is_not_told_that_its_wall_has_cleared() {
    let mut world = staffed(json!({ "timeoutMs": 30_000, "graceMs": 0 }));
    world.show_view(with_reason(DetectionKind::Challenge, Reason::Queue, None)).call();
    let call = world.at(500).break_probe().request(help());
    world.at(2_000).show_view(wall_in(2)).end(call);
    assert_eq!(turns(&world), [(500, 30_000, EpisodeEnd::Timeout)]);
}

#[test]
fn a_script_waits_briefly_for_a_page_that_has_stalled_and_fully_for_one_that_has_yet_to_come() {
    let look = || Request { manner: captcha_gate::Manner { is_passive: true, ..Default::default() }, ..after() };
    let loading = |blank| Reading { blank, ..unread(Readiness::Loading, article(1)) };
    World::plain().show_view(loading(false)).check(look()).allowed(500);
    World::plain().show_view(loading(true)).check(look()).allowed(2_000);

    let mut world = World::plain();
    world.show_view(article(1)).act();
    let call = world.show_view(loading(true)).request(look());
    world.at(5_000).show_view(article(2)).end(call).allowed(5_000);
}
