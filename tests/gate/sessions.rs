//! A handler may ask for a new browser session, which the gate then follows.

use crate::handoff::{asked, turns};
use crate::json::*;
use crate::world::*;
use captcha_gate::ReasonCode::*;
use captcha_gate::{Action, EpisodeEnd, Input, Reply, Session, SourceState, Work};
use serde_json::json;

fn retry(world: &mut World) -> &mut World {
    world.at(world.now + 100).answer(json!({ "action": "retry_new_session" }))
}

fn session(has_page: bool) -> Reply {
    Reply::Session(Session { has_page, sources: vec!["new".into()], ..Session::default() })
}

#[test]
fn a_new_session_is_followed_up_to_the_limit() {
    let (mut world, call) = asked(json!({ "resetSession": FUNCTION }));
    retry(&mut world).event(start("t", "hcaptcha")).show(empty()).at(5_000);
    assert_eq!(world.probes(), [0]);
    world.reply(session(true)).end(call).blocked(5_000, RetryNewSession).says("new session").says("Start again");
    assert_eq!((turns(&world), world.reconnects), (vec![(0, 200, EpisodeEnd::NewSession)], 1));
    world.act().allowed(5_000).silent();

    let call = world.health(SourceState::Ended).show(unsolved("hcaptcha")).call();
    retry(&mut world).end(call).aborted(5_100, RetryExhausted);
    world.show(solved("hcaptcha")).act().allowed(5_100);
    let call = world.show(unsolved("hcaptcha")).call();
    retry(&mut world).reply(session(false)).end(call).blocked(5_200, RetryNewSession);
}

#[test]
fn a_session_that_cannot_be_replaced_ends_the_run() {
    let (mut world, call) = asked(json!({}));
    retry(&mut world).end(call).aborted(200, RetryNewSession).says("could not be started");
    assert!(world.stats()["lastHandlerError"].as_str().unwrap().contains("resetSession"));
    let (mut world, call) = asked(json!({ "resetSession": FUNCTION }));
    retry(&mut world).reply(Reply::Error("quota".into())).end(call).aborted(200, RetryNewSession);
}

#[test]
fn a_session_that_comes_too_late_is_still_followed() {
    let (mut world, call) = asked(json!({ "resetSession": FUNCTION }));
    retry(&mut world).end(call).blocked(120_000, WaitTimeout);
    world.reply(session(true)).ask(Action::Navigate).allowed(120_000).says("new session");
    world.show(empty()).act().silent();
}

#[test]
fn while_a_session_is_replaced_the_old_page_releases_nothing() {
    let (mut world, call) = asked(json!({ "resetSession": FUNCTION }));
    retry(&mut world).push(solved("hcaptcha")).at(5_000);
    world.reply(session(true)).end(call).blocked(5_000, RetryNewSession);
}

#[test]
fn an_act_hears_of_a_new_session_even_if_an_observe_came_first() {
    let (mut world, call) = asked(json!({ "resetSession": FUNCTION }));
    retry(&mut world).feed(Input::Cancel(call)).reply(session(true)).show(empty());
    world.ask(Action::Observe).allowed(200).says("new session").says("Start again");
    world.act().blocked(200, RetryNewSession);
}

#[test]
fn only_new_sources_start_with_a_clean_record() {
    for (name, events) in [("old", 1), ("new", 0)] {
        let sources = json!([{ "name": "old", "start": FUNCTION }]);
        let (mut world, _) = asked(json!({ "resetSession": FUNCTION, "sources": sources, "graceMs": 0 }));
        retry(&mut world).event(start("t", "hcaptcha"));
        world.reply(Reply::Session(Session { has_page: true, sources: vec![name.into()], ..Session::default() }));
        assert_eq!(world.stats()["sources"], json!({ name: { "state": "live", "events": events } }));
    }
}

#[test]
fn the_old_page_is_no_longer_read_or_watched() {
    let (mut world, _) = asked(json!({ "resetSession": FUNCTION }));
    world.probe_ms = 4_000;
    retry(world.at(1_100));
    let of_the_page = world.started(|work| matches!(work, Work::Probe { .. } | Work::Watch { .. }));
    let stopped: Vec<_> = of_the_page.iter().skip(1).map(|work| work.stopped).collect();
    assert_eq!(stopped, [Some((1_200, None)); 2]);
}
