//! The page is clear, not clear or unknown, and tokens belong to their widgets.

use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::detect::{Detection, DetectionKind};
use captcha_gate::{Input, Reading};

#[test]
fn a_widget_that_goes_or_gains_its_token_ends_an_open_solve() {
    for (solver, page) in [("recaptchaV2", "recaptcha"), ("human", "perimeterx"), ("other", "altcha"), ("Acme", "acme")]
    {
        for after in [empty(), solved(page)] {
            let mut world = World::plain();
            let call = world.show(unsolved(page)).event(start("t", solver)).call();
            world.at(1_500).show(after).end(call).allowed(2_000).has(json!({ "page": "clear" }));
        }
    }
}

#[test]
fn it_ends_no_solve_of_another_provider() {
    let mut world = World::plain();
    let call = world.show(unsolved("hcaptcha")).event(start("t", "geetest")).call();
    world.at(1_500).show(solved("hcaptcha")).end(call).allowed(20_000);
}

#[test]
fn a_token_from_before_a_solve_does_not_end_it() {
    World::plain().show(solved("turnstile")).event(start("t", "turnstile")).act().allowed(20_000);

    let mut world = World::plain();
    world.show(unsolved("turnstile")).act();
    world.at(1_000).show(solved("turnstile")).event(result("t", "turnstile", "success"));
    world.at(2_000).event(start("u", "turnstile")).act().allowed(22_000);
}

#[test]
fn a_widget_seen_before_a_solve_counts_only_if_it_gains_a_token() {
    for (after, until) in [(solved("turnstile"), 1_000), (empty(), 21_000)] {
        let mut world = World::plain();
        world.show(unsolved("turnstile")).act();
        world.at(1_000).event(start("t", "turnstile")).show(after).act().allowed(until);
    }
}

#[test]
fn a_wall_that_goes_while_watched_ends_the_solve_that_began_meanwhile() {
    let mut world = World::plain();
    let call = world.show_view(wall()).call();
    world.at(300).event(start("t", "geetest")).at(600).show(empty()).end(call).allowed(1_000);
}

#[test]
fn a_token_clears_no_sibling() {
    let both =
        json!({ "widgets": [{ "provider": "hcaptcha", "solved": true }, { "provider": "hcaptcha", "solved": false }] });
    World::plain().show(both).event(observed("c", "hcaptcha", "solved")).act().blocked(0, NotCleared).says("unsolved");
}

#[test]
fn a_visible_challenge_outranks_a_token() {
    let page = Reading { widgets: view(&solved("turnstile")).widgets, ..wall() };
    World::plain().show_view(page).act().blocked(120_000, WaitTimeout);
}

#[test]
fn a_token_ages_until_it_is_replaced() {
    let marked = |mark, url| {
        let mut page = view(&on(url, solved("recaptcha")));
        page.widgets[0].token_mark = mark;
        page
    };
    let aged = |mark| {
        let mut world = World::new(json!({ "policy": "abort" }));
        world.at(1_000).show_view(marked(mark, "https://a.test/")).act().silent();
        world.at(120_999).act().silent();
        world.at(121_000).act().aborted(121_000, PolicyAbort).says("expired");
        world
    };
    aged(Some(1)).show_view(marked(Some(2), "https://a.test/")).act().allowed(121_000);
    aged(Some(1)).event(observed("c", "recaptcha", "solved")).act().aborted(121_000, PolicyAbort);
    aged(None).event(observed("c", "recaptcha", "solved")).act().allowed(121_000);
    aged(None).event(observed("c", "hcaptcha", "solved")).act().aborted(121_000, PolicyAbort);
    aged(None).event(observed("c", "recaptcha", "failure")).act().aborted(121_000, PolicyAbort);
    aged(None).show_view(marked(None, "https://a.test/next")).act().allowed(121_000);
}

#[test]
fn an_unknown_page_allows_outside_an_episode_and_is_traced() {
    let mut world = World::new(json!({ "onTrace": FUNCTION }));
    world.break_probe().act().allowed(0).silent().has(json!({ "page": "unknown" }));
    assert!(world.trace.iter().any(|event| event["type"] == "page_unknown"));
    assert_eq!((&world.stats()["probes"], &world.stats()["failedProbes"]), (&json!(1), &json!(1)));
}

#[test]
fn an_unknown_page_blocks_an_episode_for_the_timeout_at_most() {
    let mut world = World::plain();
    world
        .break_probe()
        .at(1_000)
        .event(inferred("t", "geetest"))
        .act()
        .blocked(1_000, PageUnknown)
        .says("could not be read");
    world.at(120_999).act().blocked(120_999, PageUnknown);
    world.at(121_000).act().allowed(121_000).says("unknown");
}

#[test]
fn that_timeout_counts_from_when_a_seen_captcha_was_lost_from_sight() {
    let mut world = World::plain();
    world.show(unsolved("hcaptcha")).event(observed("c", "hcaptcha", "solved")).act().blocked(0, NotCleared);
    world.at(200_000).break_probe().act().blocked(200_000, PageUnknown);
    world.at(319_999).act().blocked(319_999, PageUnknown);
    world.at(320_000).act().allowed(320_000).says("unknown");
    world.act().silent();
    world.show(unsolved("hcaptcha")).act().blocked(320_000, NotCleared);
}

#[test]
fn an_observed_clear_outweighs_an_unknown_page() {
    for (status, allowed) in [("solved", true), ("abandoned", false)] {
        let mut world = World::plain();
        let call = world.show(unsolved("hcaptcha")).event(of("c", start("t", "hcaptcha"))).call();
        let ended = world.at(500).break_probe().event(observed("c", "hcaptcha", status)).end(call);
        if allowed {
            ended.allowed(500)
        } else {
            ended.blocked(500, PageUnknown)
        };
    }
}

#[test]
fn a_late_probe_is_unknown() {
    let mut world = World::plain();
    world.probe_ms = 5_001;
    world.event(inferred("t", "geetest")).act().blocked(5_000, PageUnknown);
}

#[test]
fn with_no_page_a_success_allows_and_anything_else_blocks_for_the_grace() {
    World::no_page()
        .event(result("t", "geetest", "success"))
        .act()
        .allowed(0)
        .says("page was not checked")
        .says("before you rely");
    World::no_page().event(of("c", result("t", "hcaptcha", "success"))).act().allowed(8_000);
    for (event, from) in
        [(of("c", result("t", "geetest", "failure")), 0), (round("t", "failure"), 8_000), (start("t", ""), 20_000)]
    {
        let mut world = World::no_page();
        assert_eq!(world.event(event).act().says("page was not checked").at, from);
        assert!(world.at(from + 7_999).act().verdict.reason_code.is_some());
        world.at(from + 8_000).act().allowed(from + 8_000);
    }
}

#[test]
fn a_probe_is_blind_to_what_it_says_and_to_what_is_outside_the_rules() {
    let blind = empty().with(json!({ "blindTo": ["human"] }));
    let failed = |provider| observed("c", provider, "failure");
    let mut world = World::plain();
    world.show(blind.clone()).event(failed("perimeterx")).event(observed("d", "geetest", "solved"));
    world.act().blocked(0, NotCleared).says("cannot see").has(json!({ "page": "unchecked" }));
    World::plain().show(blind).event(failed("geetest")).act().allowed(0).has(json!({ "page": "clear" }));
    World::plain().event(failed("binance")).act().allowed(0);

    let clear = live(DetectionKind::None, "https://shop.test/");
    World::plain().show_view(clear.clone()).event(failed("binance")).act().blocked(0, NotCleared);
    World::plain().show_view(clear.clone()).event(failed("other")).act().allowed(0);
    World::plain().show_view(clear.clone()).event(failed("human")).act().allowed(0);
    let mut world = World::plain();
    world.show_view(wall()).event(failed("binance")).act();
    world.show_view(clear).act().allowed(0).has(json!({ "page": "clear" }));
}

#[test]
fn a_blank_moment_between_two_walls_is_not_clearance() {
    let blank = Reading {
        readiness: captcha_gate::detect::Readiness::Partial,
        ..live(DetectionKind::None, "https://shop.test/")
    };
    let mut world = World::plain();
    let call = world.show_view(wall()).call();
    world.at(500).show_view(blank.clone()).at(4_500).show_view(wall()).at(9_500).show_view(blank.clone());
    world.end(call).allowed(18_000).has(json!({ "page": "unknown" })).says("Only part of the page");
    World::plain().show_view(blank).act().allowed(0);
}

#[test]
fn a_token_on_a_page_that_is_still_loading_counts_at_once() {
    let mut world = World::plain();
    let call = world.show(unsolved("altcha")).event(start("t", "")).call();
    world
        .at(500)
        .show_view(Reading { readiness: captcha_gate::detect::Readiness::Partial, ..view(&solved("altcha")) })
        .end(call)
        .allowed(1_000);
}

#[test]
fn pushed_reports_stand_for_the_page() {
    let mut world = World::no_page();
    let call = world.push(unsolved("hcaptcha")).event(start("t", "hcaptcha")).call();
    world.at(700).push(solved("hcaptcha")).end(call).allowed(700).says("holds a token");

    // The report from before a success gets a moment to be replaced.
    world
        .push(unsolved("hcaptcha"))
        .at(1_000)
        .event(observed("c", "hcaptcha", "solved"))
        .act()
        .blocked(3_000, NotCleared);
    world
        .at(4_000)
        .event(observed("d", "hcaptcha", "solved"))
        .push(unsolved("hcaptcha"))
        .act()
        .blocked(4_000, NotCleared);
    world.at(5_000).event(observed("e", "hcaptcha", "failure")).act().blocked(5_000, NotCleared);
    world.feed(Input::Page { job: None, reading: None, error: None }).act().blocked(5_000, PageUnknown);
    assert_eq!((world.probes(), &world.stats()["dropped"]), (vec![], &json!({ "malformed": 1 })));
}

#[test]
fn a_captcha_that_was_seen_to_go_was_checked_whatever_the_solver_calls_it() {
    let mut world = World::plain();
    let call = world.show_view(wall()).event(start("t", "binance")).call();
    world.at(500).show_view(live(DetectionKind::None, "https://shop.test/")).event(result("t", "binance", "success"));
    world.end(call).allowed(500).has(json!({ "page": "clear" })).says("shows no captcha");
}

#[test]
fn a_success_that_the_probe_cannot_check_ends_the_episode() {
    let mut world = World::plain();
    let call = world.show(unsolved("hcaptcha")).event(start("t", "human")).call();
    world.at(500).show(empty().with(json!({ "blindTo": ["human"] }))).event(result("t", "human", "success"));
    world.end(call).allowed(500).has(json!({ "page": "unchecked" }));
    world.show(unsolved("hcaptcha")).act().allowed(500).says("rest of the page");
}

#[test]
fn a_pushed_report_is_heeded_with_no_telemetry() {
    let mut world = World::new(json!({ "page": null, "policy": "abort" }));
    world.event(result("t", "geetest", "success")).act().allowed(0).has(json!({ "page": "unchecked" }));
    world.push(unsolved("hcaptcha")).act().aborted(0, PolicyAbort);
}

#[test]
fn the_live_probes_facts_are_judged_by_the_rule_table() {
    let mark = json!({ "matched": ["altcha-widget"], "path": [1], "shown": "in_view", "inForm": true });
    let page = view(&json!({ "probe": 1, "url": "https://shop.test/?id=1", "fields": 2, "marks": [mark] }));
    assert_eq!((page.detection.kind, page.live), (DetectionKind::Widget, true));
    assert_eq!((page.widgets[0].provider.name(), page.address.as_deref()), ("altcha", Some("https://shop.test/")));
}

#[test]
fn a_list_of_widgets_is_detected_as_its_first_unsolved_one() {
    let page = view(&json!({ "widgets": [{ "provider": "turnstile", "solved": true }, "hcaptcha"] }));
    let evidence = Default::default();
    let (kind, provider) = (DetectionKind::Widget, Some("hcaptcha".into()));
    assert_eq!(
        page.detection,
        Detection { kind, detected: true, provider, confidence: 1.0, evidence, ..Detection::default() }
    );
}

#[test]
fn an_observed_clear_ends_an_episode_that_blocked_nothing() {
    let mut world = World::plain();
    let call = world.show(unsolved("hcaptcha")).event(of("c", start("t", "hcaptcha"))).call();
    world.at(500).break_probe().event(observed("c", "hcaptcha", "solved")).end(call).allowed(500);
    world.show(unsolved("hcaptcha")).act().allowed(500).says("rest of the page");
}

#[test]
fn a_widget_that_went_unwatched_does_not_end_a_later_solve() {
    let mut world = World::plain();
    let call = world.show(unsolved("hcaptcha")).event(start("t", "hcaptcha")).call();
    world.at(500).feed(Input::Cancel(call)).show(empty());
    world.at(60_000).event(start("u", "hcaptcha")).act().allowed(80_000);
}

#[test]
fn an_unread_page_is_never_clear() {
    let unread = json!({ "probe": 1, "incomplete": true });
    World::plain().show(unread.clone()).act().allowed(0).has(json!({ "page": "unknown" }));
    let ended = World::plain().show(unread).event(observed("c", "hcaptcha", "failure")).act();
    ended.blocked(0, PageUnknown).has(json!({ "page": "unknown" })).omits("no captcha");
}

#[test]
fn a_form_widget_behind_a_wall_is_a_new_matter() {
    for url in ["https://shop.test/", "https://shop.test/sign-in"] {
        let mut world = World::plain();
        let call = world.show_view(wall()).call();
        world.at(2_500).show(on(url, unsolved("turnstile"))).end(call).allowed(3_000).says("rest of the page");
    }
}

#[test]
fn a_partly_read_page_does_not_contradict_a_failure() {
    let partial = json!({ "probe": 1, "incomplete": true, "textLength": 5_000 });
    let mut world = World::plain();
    world.show(partial).event(observed("c", "hcaptcha", "failure"));
    world.act().blocked(0, NotCleared).has(json!({ "page": "unknown" })).says("Only part of the page");
    world.at(8_000).act().allowed(8_000).has(json!({ "page": "unknown" })).omits("no captcha");
}
