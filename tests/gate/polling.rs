//! Sources that poll, and the deadlines that vendors bring.

use crate::json::*;
use crate::world::*;
use captcha_gate::{Action, Input, Reply, Work};
use serde_json::{Value as J, json};

fn with_source(source: J, options: J) -> World {
    World::new(json!({ "sources": [json!({ "name": "s", "start": FUNCTION }).with(source)] }).with(options))
}

fn progress(event: J) -> J {
    event.with(json!({ "type": "solve_progress" }))
}

#[test]
fn a_sources_deadline_counts_unless_the_user_has_set_one() {
    for (options, until) in [(json!({}), 60_000), (json!({ "taskTimeoutMs": 20_000 }), 20_000)] {
        let mut world = with_source(json!({ "taskTimeoutMs": 60_000 }), options.clone());
        world.event(start("t", "geetest"));
        world.restored(options, 0).act().allowed(until);
        world.act().allowed(until);
    }
}

#[test]
fn progress_renews_a_task_up_to_the_timeout() {
    for task in [start("t", "geetest"), json!({ "type": "solve_started", "scope": "s" })] {
        for (last, until) in [(30, 50_000), (115, 120_000)] {
            let mut world = World::plain();
            let call = world.event(task.clone()).call();
            (1..=last).for_each(|second| _ = world.at(second * 1_000).event(progress(task.clone())));
            assert_eq!((world.end(call).at, world.end(call).verdict.outcomes.len()), (until, 1));
        }
    }
}

#[test]
fn progress_starts_an_unknown_task_and_reopens_no_finished_one() {
    World::plain().event(progress(start("t", "geetest"))).act().allowed(20_000);
    World::plain().event(result("t", "geetest", "success")).event(progress(start("t", "geetest"))).act().allowed(0);
}

#[test]
fn a_call_waits_briefly_for_a_polling_sources_news() {
    let polled = || with_source(json!({ "refresh": FUNCTION }), json!({ "look": "on-signal" }));
    let mut world = polled();
    let call = world.call();
    let job = world.started(|work| *work == Work::Refresh)[0].job;
    world.at(300).event(start("t", "geetest")).feed(Input::Reply { job, reply: Reply::Refreshed });
    world.end(call).allowed(20_300);
    assert_eq!(world.probes()[0], 300);

    polled().act().allowed(2_000);
    polled().ask(Action::Observe).allowed(0);
}

#[test]
fn a_captcha_on_a_held_page_is_cause_to_poll() {
    let mut world = with_source(json!({ "refresh": FUNCTION }), json!({ "timeoutMs": 7_000 }));
    world.show_view(wall()).act();
    let refreshes: Vec<_> = world.started(|work| *work == Work::Refresh).iter().map(|work| work.at).collect();
    assert_eq!(refreshes, [0, 2_000, 4_000, 6_000]);
}
