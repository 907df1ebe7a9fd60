//! Past a limit the gate evicts or refuses, and counts it.

use crate::json::*;
use crate::world::*;
use captcha_gate::{Input, read};
use serde_json::json;

#[test]
fn open_tasks_are_kept_up_to_their_limit() {
    let mut world = World::no_page();
    (0..12_003).for_each(|index| _ = world.event(start(&index.to_string(), "geetest")));
    assert_eq!(world.stats()["dropped"], json!({ "evicted": 3 }));
    (3..12_002).for_each(|index| _ = world.event(result(&index.to_string(), "geetest", "success")));
    assert!(world.gate.holding(0));
    let ended = world.event(result("12002", "geetest", "success")).act();
    assert_eq!(ended.allowed(0).says("not listed here: 12002.").verdict.outcomes.len(), 64);
    world.act().silent();
}

#[test]
fn finished_ids_are_remembered_up_to_their_limit() {
    let mut world = World::no_page();
    for index in 0..4_097 {
        world
            .event(of(&index.to_string(), result(&index.to_string(), "geetest", "success")))
            .at(index * 8_000 + 8_000)
            .act();
    }
    assert!(!world.event(start("1", "geetest")).gate.holding(0));
    assert!(world.event(start("0", "geetest")).gate.holding(0));
    assert_eq!(world.stats()["dropped"], json!({}));
}

#[test]
fn tasks_that_have_timed_out_make_room() {
    let mut world = World::plain();
    (0..4_100).for_each(|index| _ = world.at(index * 5).event(start(&index.to_string(), "geetest")));
    assert_eq!(world.stats()["dropped"], json!({ "evicted": 4 }));
}

#[test]
fn counters_keep_a_bounded_number_of_names() {
    let mut world = World::plain();
    world.event(result("p", "__proto__", "success"));
    (0..100).for_each(|index| _ = world.event(result(&index.to_string(), &format!("p{index}"), "success")));
    world.event(result("again", "p0", "success"));
    let outcomes = &world.stats()["outcomes"];
    assert_eq!(outcomes.as_object().unwrap().len(), 64);
    assert_eq!((&outcomes["other"]["success"], &outcomes["p0"]["success"]), (&json!(38), &json!(2)));
}

#[test]
fn a_report_that_is_wrong_or_too_long_is_refused() {
    let too_many = json!({ "widgets": vec!["altcha"; 257] });
    for report in [json!({}), json!({ "widgets": [4] }), json!({ "widgets": [], "blindTo": "human" }), too_many] {
        assert!(read::report(&Json(&report), &Default::default(), 0.7).unwrap_err().to_string().contains("widgets"));
    }
}

#[test]
fn a_page_that_was_partly_unread_is_counted() {
    let mut world = World::plain();
    let marks = |count: usize| vec![json!({ "matched": [], "path": [1] }); count];
    for (facts, total) in
        [(json!({ "marks": marks(256) }), 0), (json!({ "marks": marks(257) }), 1), (json!({ "incomplete": true }), 2)]
    {
        world.show(facts.with(json!({ "probe": 1 }))).act();
        assert_eq!(world.stats()["partialProbes"], total);
    }
}

#[test]
fn a_challenge_result_is_remembered_after_its_task_is_forgotten() {
    let mut world = World::no_page();
    let failure = || observed("c", "geetest", "failure");
    world.event(of("c", result("t", "geetest", "failure"))).event(failure()).act();
    (0..4_095).for_each(|index| _ = world.event(result(&index.to_string(), "geetest", "success")));
    assert_eq!(world.event(failure()).stats()["dropped"], json!({ "duplicate": 1 }));
}

#[test]
fn an_error_is_kept_up_to_300_characters() {
    let mut world = World::plain();
    world.feed(Input::Page { job: None, reading: None, error: Some("word ".repeat(100)) });
    assert_eq!(world.stats()["lastProbeError"], "word ".repeat(60).trim());
}
