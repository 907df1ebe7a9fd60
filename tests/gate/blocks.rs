//! A block lasts, the agent has a way out, and no outcome is lost.

use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use serde_json::json;

use captcha_gate::detect::DetectionKind;
use captcha_gate::{Action, Input};

fn blocked_at(page: captcha_gate::Reading) -> World {
    let mut world = World::plain();
    world.show_view(page).event(observed("c", "hcaptcha", "failure")).act().blocked(0, NotCleared);
    world
}

fn blocked() -> World {
    blocked_at(view(&on("https://a.test/form?x=1", unsolved("hcaptcha"))))
}

#[test]
fn a_block_lasts_and_names_its_cause_each_time() {
    let mut world = blocked();
    world.at(900_000).show(on("https://a.test/form?x=2", unsolved("hcaptcha")));
    world.act().blocked(900_000, NotCleared).has(json!({ "status": "failure" }));
    world
        .show(solved("hcaptcha"))
        .act()
        .allowed(900_000)
        .has(json!({ "source": "page", "outcomes": [] }))
        .says("Continue");
    world.act().silent();
}

#[test]
fn observe_and_navigate_pass_a_block() {
    let mut world = blocked();
    world.ask(Action::Observe).allowed(0).says("Clicks and typing there are blocked").omits("not run");
    world.ask(Action::Navigate).allowed(0).says("before this navigation").omits("Clicks");
    world.act().blocked(0, NotCleared);
}

#[test]
fn navigate_waits_for_a_running_solve_and_for_nothing_else() {
    World::plain().event(start("t", "geetest")).ask(Action::Navigate).allowed(20_000);
    World::plain().event(round("t", "failure")).ask(Action::Navigate).allowed(8_000);
    World::plain().show(unsolved("geetest")).event(result("t", "geetest", "success")).ask(Action::Navigate).allowed(0);
    World::plain().show_view(wall()).ask(Action::Navigate).allowed(0);
}

#[test]
fn news_told_to_observe_still_reaches_the_calls_that_were_waiting() {
    let mut world = World::plain();
    let waiting = world.event(start("t", "geetest")).event(start("u", "geetest")).call();
    world
        .at(100)
        .event(result("t", "geetest", "failure"))
        .ask(Action::Observe)
        .allowed(100)
        .says("failed")
        .says("held");
    let later = world.call();
    world.ask(Action::Observe).omits("failed");
    world.at(200).event(result("u", "geetest", "success"));
    assert_eq!(world.end(waiting).says("failed").verdict.message, world.end(later).verdict.message);
    world.act().silent();
}

#[test]
fn a_failure_told_to_observe_still_blocks() {
    let mut world = World::plain();
    world.show(unsolved("geetest")).event(observed("c", "geetest", "failure")).ask(Action::Observe).says("failed");
    world.act().blocked(0, NotCleared).has(json!({ "status": "failure" }));
}

#[test]
fn a_widget_on_another_page_is_another_matter() {
    blocked().show(on("https://a.test/blog", unsolved("hcaptcha"))).act().allowed(0).says("rest of the page");
    let mut world = blocked();
    world.show(on("https://a.test/blog", unsolved("hcaptcha"))).event(observed("d", "hcaptcha", "failure"));
    world.act().blocked(0, NotCleared);
}

#[test]
fn a_wall_gets_a_new_wait_only_where_the_agent_has_moved() {
    let next = |url| live(DetectionKind::Challenge, url);
    blocked_at(wall()).show_view(next("https://shop.test/step2")).act().blocked(0, NotCleared);
    blocked_at(wall()).show_view(next("https://other.test/")).act().blocked(120_000, WaitTimeout);
    let mut world = blocked_at(wall());
    world.ask(Action::Navigate);
    world.show_view(next("https://shop.test/step2")).act().blocked(120_000, WaitTimeout);
}

#[test]
fn scrolling_away_lifts_a_block_only_until_the_widget_is_back() {
    let mut world = blocked_at(view(&unsolved("hcaptcha")));
    world.show_view(out_of_view("hcaptcha")).act().allowed(0).says("out of view");
    world.show(unsolved("hcaptcha")).act().blocked(0, NotCleared);
}

#[test]
fn a_form_widget_earns_one_notice() {
    let mut world = World::plain();
    world.show(on("https://a.test/1", unsolved("altcha"))).ask(Action::Navigate).silent();
    world
        .act()
        .allowed(0)
        .says("Do not try to solve it")
        .has(json!({ "source": "page", "status": "unknown", "provider": "altcha" }));
    world.act().silent().has(json!({ "page": "not_clear" }));
    world.break_probe().act();
    world.show(on("https://a.test/1", unsolved("altcha"))).act().silent();
    world.show(on("https://a.test/2", unsolved("altcha"))).act().says("unsolved");
    world.show(on("https://a.test/2", solved("altcha"))).act().silent();
    world.show(on("https://a.test/2", unsolved("altcha"))).act().says("unsolved");
}

#[test]
fn dismiss_lets_the_agent_past_the_present_captcha_only() {
    let dismissed = || {
        let mut world = World::plain();
        let call = world.show_view(wall()).event(start("t", "turnstile")).call();
        world.at(500).feed(Input::Dismiss).end(call).allowed(500).says("operator has let you past");
        world.act().allowed(500).silent();
        world
    };
    dismissed().event(result("t", "turnstile", "failure")).act().allowed(500).says("failed");
    dismissed().break_probe().act().allowed(500);
    dismissed().event(start("u", "turnstile")).act().blocked(120_500, WaitTimeout);
    dismissed().show_view(live(DetectionKind::Challenge, "https://shop.test/2")).act().blocked(120_500, WaitTimeout);
    let another = captcha_gate::Reading { widgets: view(&unsolved("geetest")).widgets, ..wall() };
    dismissed().show_view(another).act().blocked(120_500, WaitTimeout);
    let mut world = dismissed();
    world.show(on("https://shop.test/", empty())).act();
    world.show_view(wall()).act().blocked(120_500, WaitTimeout);
}

#[test]
fn dismiss_with_no_captcha_does_nothing() {
    World::plain().feed(Input::Dismiss).show_view(wall()).act().blocked(120_000, WaitTimeout);
}

#[test]
fn dismiss_works_on_telemetry_alone() {
    let mut world = World::no_page();
    world.event(start("t", "geetest")).feed(Input::Dismiss).act().allowed(0);
    world.event(result("t", "geetest", "failure")).act().allowed(0).says("failed");
    world.event(start("u", "geetest")).event(result("u", "geetest", "failure")).act().blocked(0, NotCleared);
}

#[test]
fn a_block_outlives_an_observed_clear_that_the_page_could_not_confirm() {
    for look in ["always", "on-signal"] {
        let mut world = World::new(json!({ "look": look }));
        world.show(unsolved("hcaptcha")).event(observed("c", "hcaptcha", "failure")).act().blocked(0, NotCleared);
        world.at(1_000).break_probe().event(observed("d", "hcaptcha", "solved")).act().allowed(1_000).says("unknown");
        world.act().allowed(1_000).silent();
        world.at(2_000).show(unsolved("hcaptcha")).act().blocked(2_000, NotCleared);
    }
}

#[test]
fn a_dismissal_outlasts_late_results_and_an_unreadable_page() {
    let mut world = blocked();
    world.feed(Input::Dismiss).act().allowed(0);
    world.event(result("late", "hcaptcha", "failure")).act().allowed(0).says("operator");
    world.break_probe().event(result("later", "hcaptcha", "failure")).act().allowed(0).says("operator");
}

#[test]
fn with_no_page_a_dismissal_does_not_cover_the_next_failure() {
    let mut world = World::no_page();
    world.event(start("t", "hcaptcha")).feed(Input::Dismiss).act().allowed(0);
    world.event(result("u", "hcaptcha", "failure")).act().blocked(0, NotCleared);
}

#[test]
fn a_solve_that_starts_after_a_dismissal_is_held_for() {
    for untrusted in [false, true] {
        let mut world = blocked();
        world.feed(Input::Dismiss).act().allowed(0);
        let call = world.event(start("t", "hcaptcha").with(json!({ "untrusted": untrusted }))).call();
        assert_eq!(world.end(call).at, 20_000);
    }
}

#[test]
fn the_late_start_of_a_finished_task_does_not_undo_a_dismissal() {
    for ending in [of("c", result("t", "hcaptcha", "failure")), observed("c", "hcaptcha", "failure")] {
        let mut world = World::new(json!({ "handler": FUNCTION, "timeoutMs": 20_000 }));
        world.show(unsolved("hcaptcha")).event(sent(5_000, ending)).act().blocked(20_000, WaitTimeout);
        world.feed(Input::Dismiss).act().allowed(20_000);
        world.event(sent(1_000, of("c", start("t", "hcaptcha")))).act().allowed(20_000);
        assert_eq!(world.asked().len(), 1);
    }
}
