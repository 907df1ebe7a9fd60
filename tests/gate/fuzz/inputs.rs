//! Inputs that no sound host would send: any answer to any job, reports about any tab, and all in any order.

use crate::documents::*;
use crate::json::*;
use crate::simulator::check;
use crate::world::config;
use captcha_gate::detect::{Readiness, Relation};
use captcha_gate::*;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use std::collections::BTreeSet;

fn tab() -> impl Strategy<Value = Option<TabId>> {
    prop::option::of(select(&["a", "a", "b", "c", ""][..]).prop_map(TabId::new))
}

fn reading() -> impl Strategy<Value = Reading> {
    let pages = select(vec![
        article(1),
        wall_in(2),
        Reading { automatic: true, other_tab: true, ..wall_in(3) },
        form([altcha(1), altcha(1), with_token(altcha(2))]),
        unread(Readiness::Loading, form([altcha(1)])),
        unread(Readiness::ErrorPage, wall_in(1)),
        Reading { closed: true, ..wall_in(2) },
    ]);
    let relations = prop::collection::vec(select(&[Relation::Sends, Relation::Widget, Relation::Fills][..]), 0..5);
    (pages, tab(), prop::collection::vec((0..8_u64, relations), 0..3)).prop_map(|(page, tab, targets)| Reading {
        tab,
        targets,
        ..page
    })
}

fn request() -> impl Strategy<Value = Request> {
    use CallKind::*;
    let kind = select(&[Act, Act, Navigate, Observe, After, Help][..]);
    let target = select(&[TargetKind::None, TargetKind::Fill, TargetKind::Other][..]);
    (kind, prop::option::of(0..2_000_i64), tab(), target, any::<bool>()).prop_map(
        |(kind, max_hold_ms, tab, target, by_model)| Request {
            kind,
            max_hold_ms,
            tab,
            target,
            by_model,
            ..Request::default()
        },
    )
}

fn reply() -> impl Strategy<Value = Reply> {
    let answers =
        [json!(null), json!({ "action": "retry_new_session" }), json!({ "verify": FUNCTION, "timeoutMs": 0 })];
    let answers = answers.map(|answer| Reply::Answer(read::answer(&Json(&answer)).unwrap()));
    let others = [Reply::Done, Reply::Decline, Reply::Working, Reply::Refreshed, Reply::Sight(Sight::Gone)];
    let session = Reply::Session(Session { has_page: true, ..Session::default() });
    select(answers.into_iter().chain(others).chain([Reply::Error("down".into()), session]).collect::<Vec<_>>())
}

/// A job is counted back from the newest, and a call gets its id when it is made.
fn input() -> impl Strategy<Value = Input> {
    let progress = start("t", "altcha").with(json!({ "type": "solve_progress", "tab": "b" }));
    let events = [start("t", "altcha").with(json!({ "tab": "a" })), progress, result("t", "other", "failure")];
    let events =
        events.map(|event| Input::Event { event: read::event(&Json(&event)).unwrap(), age_ms: 0, source: Some(0) });
    prop_oneof![
        4 => request().prop_map(|request| Input::Call { call: 0, request }),
        4 => Just(Input::Tick),
        6 => (prop::option::weighted(0.8, 0..3_u64), prop::option::weighted(0.9, reading()))
            .prop_map(|(job, reading)| Input::Page { job, reading, error: None }),
        3 => (0..6_u64, reply()).prop_map(|(job, reply)| Input::Reply { job, reply }),
        1 => select(events.to_vec()),
        1 => prop_oneof![tab().prop_map(Input::Changed), (0..8_u64).prop_map(Input::Cancel), Just(Input::Dismiss)],
    ]
}

struct Host {
    gate: Gate,
    now: Ms,
    wake: Option<Ms>,
    newest_job: Job,
    waiting: BTreeSet<u64>,
}

impl Host {
    fn feed(&mut self, mut input: Input) {
        match &mut input {
            Input::Call { call, .. } => {
                *call = self.gate.next_call();
                self.waiting.insert(*call);
            }
            Input::Cancel(call) => _ = self.waiting.remove(call),
            Input::Page { job: Some(job), .. } | Input::Reply { job, .. } => {
                *job = self.newest_job.saturating_sub(*job)
            }
            _ => {}
        }
        let step = self.gate.handle(input, self.now);
        self.wake = step.wake;
        for effect in step.effects {
            match effect {
                Effect::Verdict { call, .. } => assert!(self.waiting.remove(&call), "call {call} ended twice"),
                Effect::Start { job, .. } => self.newest_job = job,
                _ => {}
            }
        }
    }
}

#[test]
fn every_call_still_ends_and_the_state_can_be_restored() {
    let source = json!({ "name": "s", "start": FUNCTION, "refresh": FUNCTION });
    let options = select(vec![
        json!({ "handler": [FUNCTION, FUNCTION], "resetSession": FUNCTION, "sources": [source] }),
        json!({ "handler": FUNCTION, "page": null }),
        json!({ "look": "on-signal" }),
    ]);
    let inputs = prop::collection::vec((select(&[0, 0, 100, 4_000][..]), input()), 0..60);
    check((options, inputs), 500, |(options, inputs)| {
        let gate = Gate::new(config(options.with(json!({ "timeoutMs": 10_000 }))), "g".into());
        let mut host = Host { gate, now: 0, wake: None, newest_job: 0, waiting: BTreeSet::new() };
        for (pause, input) in inputs {
            host.now += pause;
            host.feed(input);
        }
        Snapshot::read(&Json(&serde_json::to_value(host.gate.snapshot(host.now, 0)).unwrap())).unwrap();
        // From here on the host answers nothing.
        for _ in 0..2_000 {
            let Some(wake) = host.wake else { break };
            host.now = host.now.max(wake);
            host.feed(Input::Tick);
        }
        assert_eq!((host.wake, host.waiting.first()), (None, None), "the gate spins, or a call waits for ever");
    });
}
