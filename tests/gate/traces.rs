//! What a trace holds, and its replay.

use crate::documents::{article, staffed, wall_in};
use crate::json::*;
use crate::world::*;
use captcha_gate::replay::{Replay, TraceReader};
use captcha_gate::{Decision, HoldCause, Input, Reading, Reply, Trail};
use serde_json::{Value as J, json};

pub fn replay(trace: &[J], overrides: &J) -> Result<Replay, String> {
    let mut reader = TraceReader::new(Json(overrides))?;
    trace.iter().try_for_each(|event| reader.read(&Json(event)))?;
    reader.finish()
}

/// A solve that takes 25 s, past the task timeout, and then a person who is given 3 s.
fn recorded() -> Vec<J> {
    let mut world = World::new(json!({ "onTrace": FUNCTION, "handler": FUNCTION, "runId": "run" }));
    world.probe_ms = 40;
    let page = |report| on("https://a.test/form?token=SECRET", report);
    world.feed(Input::Step { id: Some("submit".into()), index: None }).event(json!("junk"));
    let call = world.show(page(unsolved("turnstile"))).event(start("t", "turnstile")).at(1_000).call();
    let message = "see https://live.test/view?jwt=SECRET or key=SECRET, SECRETSECRETSECRETSECRETSECRETSECRET";
    world.at(21_000).answer(json!({ "timeoutMs": 3_000, "handledBy": "human", "message": message })).end(call);
    world.at(25_000).show(page(solved("turnstile"))).event(result("t", "turnstile", "success")).act();
    world.feed(Input::Close).trace.clone()
}

#[test]
fn a_trace_has_sentiences_events_and_no_secret() {
    let trace = recorded();
    assert!(!json!(trace).to_string().contains("SECRET"));
    assert!(
        trace.iter().zip(1..).all(|(event, seq)| event["seq"] == seq && event["v"] == 3 && event["run_id"] == "run")
    );
    assert!(trace.iter().any(|event| event["type"] == "dropped" && event["data"]["cause"] == "malformed"));
    let holds =
        trace.iter().filter(|event| event["type"] == "hold").map(|event| event["data"]["cause"].as_str().unwrap());
    assert_eq!(holds.collect::<Vec<_>>(), ["solver", "handler"]);
    let event = trace.iter().find(|event| event["data"]["label"] == "captcha_wait_timeout").unwrap();
    let (data, details) = (&event["data"], &event["data"]["details"]);
    assert_eq!(
        json!([event["type"], event["step_id"], data["kind"], data["passed"]]),
        json!(["verification", "submit", "captcha", false])
    );
    assert_eq!(
        json!([
            details["reason_code"],
            details["provider_hint"],
            details["captcha"]["confidence"],
            details["handled_by"]
        ]),
        json!(["captcha_wait_timeout", "turnstile", 1.0, "human"])
    );
    assert_eq!(details["message"], "see [removed] or [removed] [removed]");
    assert_eq!((&details["evidence"]["selector_hits"], data["reason"].is_string()), (&json!([]), true));
}

#[test]
fn replay_lays_out_the_run_and_finds_no_difference() {
    let run = &replay(&recorded(), &J::Null).unwrap().runs[0];
    assert!(run.calls.iter().all(|call| call.recorded.is_some() && !call.differs));
    let holds: Vec<_> = run.calls[0].holds.iter().map(|hold| (hold.from, hold.cause)).collect();
    assert_eq!(holds, [(1_000, HoldCause::Solver), (20_040, HoldCause::Handler)]);
    let lanes = serde_json::to_value(run).unwrap();
    assert_eq!(lanes["handoffs"], json!([{ "handler": 0, "from": 20_040, "to": 23_080, "end": "timeout" }]));
    assert_eq!(
        json!([lanes["tasks"][0]["from"], lanes["tasks"][0]["to"], lanes["tasks"][1]]),
        json!([0, 25_000, null])
    );
    assert_eq!(
        json!([lanes["pages"][0]["state"], lanes["pages"][1]["state"], lanes["pages"][2]]),
        json!(["not_clear", "clear", null])
    );
}

#[test]
fn replay_finds_a_verdict_that_was_altered() {
    for (field, value) in [("decision", json!("allow")), ("status", json!("success")), ("heldMs", json!(5))] {
        let mut trace = recorded();
        trace.iter_mut().find(|event| event["type"] == "verdict").unwrap()["data"]["verdict"][field] = value;
        assert!(replay(&trace, &J::Null).unwrap().runs[0].calls[0].differs);
    }
}

#[test]
fn other_options_answer_what_if() {
    let run = &replay(&recorded(), &json!({ "taskTimeoutMs": 30_000 })).unwrap().runs[0];
    let first = &run.calls[0];
    assert_eq!(
        (first.to, first.verdict.as_ref().unwrap().decision, first.differs),
        (Some(25_040), Decision::Allow, true)
    );
    assert!(run.handoffs.is_empty());
    assert!(replay(&recorded(), &json!({ "graceMs": 7_000 })).unwrap().runs[0].calls.iter().all(|call| !call.differs));
}

#[test]
fn a_damaged_trace_is_explained() {
    let without = |index| [&recorded()[..index], &recorded()[index + 1..]].concat();
    assert!(replay(&without(0), &J::Null).unwrap_err().contains("\"start\" event is missing"));
    assert!(replay(&without(4), &J::Null).unwrap_err().contains("lines are missing"));
    assert!(replay(&[recorded()[0].clone().with(json!({ "v": 4 }))], &J::Null).unwrap_err().contains("newer"));
    assert!(
        replay(&[json!({ "v": 1, "type": "step_start" })], &J::Null).unwrap_err().contains("no captcha-gate events")
    );
}

pub fn stored() -> Vec<J> {
    include_str!("../fixtures/trace-v1.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_stored_version_1_trace_replays_whole() {
    let runs = replay(&stored(), &J::Null).unwrap().runs;
    assert_eq!(runs.iter().map(|run| run.calls.len()).collect::<Vec<_>>(), [6, 1]);
    assert!(
        runs.iter()
            .flat_map(|run| &run.calls)
            .all(|call| !call.differs && call.verdict.is_some() == call.recorded.is_some())
    );
}

#[test]
fn the_stored_version_2_trace_replays_whole() {
    assert_replays_whole(include_str!("../fixtures/trace-v2.jsonl"));
}

/// A script's form is refused, reloaded, and then sent by the person.
#[test]
fn the_stored_version_3_trace_replays_whole() {
    let run = serde_json::to_value(&assert_replays_whole(include_str!("../fixtures/trace-v3.jsonl")).runs[0]).unwrap();
    let outcomes: Vec<_> = run["forms"].as_array().unwrap().iter().map(|form| &form["outcome"]).collect();
    assert_eq!(outcomes, ["refused", "sent"]);
}

fn assert_replays_whole(text: &str) -> Replay {
    let events: Vec<J> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let replay = replay(&events, &J::Null).unwrap();
    let calls: Vec<_> = replay.runs.iter().flat_map(|run| &run.calls).filter(|call| call.verdict.is_some()).collect();
    assert_eq!(calls.len(), events.iter().filter(|event| event["type"] == "verdict").count());
    assert_eq!(calls.iter().find(|call| call.differs).map(|call| format!("{call:?}")), None);
    replay
}

#[test]
fn a_wall_is_put_down_to_a_person_only_if_somebody_worked_on_it() {
    let touched = |touches, page| Reading { trail: Some(Trail { touches, ..Trail::default() }), ..page };
    // The last page's touches, whether the person takes over, and who gets the credit.
    for (touches, takes_over, resolver) in [(4, false, "nobody"), (5, false, "person"), (4, true, "person")] {
        let mut world = staffed(json!({ "onTrace": FUNCTION }));
        let call = world.show_view(touched(4, wall_in(1))).call();
        world.at(100).answer(json!({ "handledBy": "human" }));
        if takes_over {
            world.reply(Reply::Working);
        }
        world.at(3_000).show_view(touched(touches, article(2))).end(call);
        let end = world.trace.iter().rfind(|event| event["type"] == "episode").unwrap();
        assert_eq!((&end["data"]["end"], &end["data"]["clearedBy"]), (&json!("cleared"), &json!(resolver)));
    }
}

#[test]
fn with_no_listener_nothing_is_traced() {
    let mut world = World::plain();
    world.event(start("t", "hcaptcha")).act();
    assert_eq!(world.trace, [J::Null; 0]);
}
