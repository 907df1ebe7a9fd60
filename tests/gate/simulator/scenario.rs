//! Random options, and a random life for a gate.

use crate::json::*;
use crate::world::{live, out_of_view, view, wall};
use captcha_gate::detect::DetectionKind;
use captcha_gate::{Action, Ms, Reading, Reply, Session, Sight, SourceState};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as J, json};

const SPAN_MS: Ms = 60_000;
pub const LONGEST_OVERRIDE_MS: Ms = 40_000;

#[derive(Clone, Debug)]
pub enum Move {
    Event(J),
    /// An index into `pages`.
    Show(usize),
    ProbeTakes(Ms),
    Call(Action, Option<Ms>),
    CancelOldest,
    Answer(J),
    Reply(Reply),
    Health(SourceState),
    Changed,
    Tick,
    Dismiss,
    Restart(Ms),
}

impl Move {
    pub fn brings_a_function(&self) -> bool {
        matches!(self, Self::Answer(answer) if !answer["verify"].is_null())
    }
}

pub const PAGES: usize = 12;

pub fn page(index: usize) -> Option<Reading> {
    let clear = || live(DetectionKind::None, "https://shop.test/");
    Some(match index {
        0 => view(&empty()),
        1 | 2 => view(&unsolved("hcaptcha")),
        3 => view(&solved("hcaptcha")),
        4 => view(&on("https://other.test/", unsolved("turnstile"))),
        5 => view(&empty().with(json!({ "blindTo": ["hcaptcha"] }))),
        6 => out_of_view("hcaptcha"),
        7 => wall(),
        8 => live(DetectionKind::Blocked, "https://shop.test/"),
        9 => clear(),
        10 => Reading { readiness: captcha_gate::detect::Readiness::Partial, ..clear() },
        _ => return None,
    })
}

/// The events of up to three challenges, some of them lost. Each result has a duration of its own, to be known by.
pub fn episodes() -> impl Strategy<Value = Vec<(Ms, J)>> {
    let task = (0..9_000_i64, 0..1_500_i64, select(&["success", "failure", "timeout", "odd"][..]), 0..10_u8);
    let provider = select(&["hcaptcha", "hcaptcha", "turnstile", "other", "binance"][..]);
    let ending = select(&["solved", "failure", "abandoned", "inferred", "lost"][..]);
    let challenge = (0..SPAN_MS / 2, provider, 0..3_u8, any::<bool>(), prop::collection::vec(task, 0..4), ending);
    prop::collection::vec(challenge, 0..4).prop_map(|challenges| {
        let mut events = Vec::new();
        for (number, (mut at, provider, id, rounds, tasks, ending)) in challenges.into_iter().enumerate() {
            // The id may be missing, or reused by another challenge of the same provider.
            let challenge = if id == 0 { String::new() } else { format!("{provider}{id}") };
            let mut task = String::new();
            let mut add = |at, duration: Ms, event: J| {
                let fields = json!({ "durationMs": duration as f64 + events.len() as f64 / 64.0, "timeMs": at as f64 + number as f64 / 8.0 });
                events.push((at, event.with(fields)));
            };
            for (index, (duration, pause, status, loss)) in tasks.into_iter().enumerate() {
                task = format!("t{number}-{index}");
                let fields = json!({ "challengeId": challenge, "taskKind": if rounds { "image_challenge" } else { "token" } });
                if loss != 0 {
                    add(at, 0, start(&task, provider).with(fields.clone()));
                }
                if loss != 1 {
                    add(at + duration, duration, result(&task, provider, status).with(fields));
                }
                at += duration + pause;
            }
            match ending {
                "lost" => {}
                "inferred" => add(at, 0, inferred(&task, provider)),
                status => add(at, 0, observed(&challenge, provider, status)),
            }
        }
        events
    })
}

fn options() -> impl Strategy<Value = J> {
    let policy = select(vec![
        json!({}),
        json!({}),
        json!({ "policy": "abort" }),
        json!({ "handler": FUNCTION, "resetSession": FUNCTION }),
        json!({ "handler": [FUNCTION, FUNCTION, "abort"], "sources": [{ "name": "s", "start": FUNCTION }] }),
        json!({ "handler": FUNCTION, "allowedHosts": ["shop.test"], "maxHandoffsPerHour": 1 }),
    ]);
    let page = select(vec![json!({}), json!({}), json!({ "look": "on-signal" }), json!({ "page": null })]);
    let times = (
        select(&[0, 3_000, 20_000][..]),
        select(&[0, 8_000][..]),
        select(&[0, 7_000, 30_000][..]),
        select(&[700, 9_000][..]),
    );
    (policy, page, times).prop_map(|(policy, page, (task, grace, timeout, poll))| {
        policy.with(page).with(json!({ "taskTimeoutMs": task, "graceMs": grace, "timeoutMs": timeout, "pollMs": poll }))
    })
}

fn any_move() -> impl Strategy<Value = Move> {
    let actions = select(&[Action::Act, Action::Act, Action::Act, Action::Navigate, Action::Observe][..]);
    let answers = [
        J::Null,
        json!("nonsense"),
        json!({ "action": "abort" }),
        json!({ "action": "retry_new_session" }),
        json!({ "timeoutMs": 500 }),
        json!({ "timeoutMs": LONGEST_OVERRIDE_MS, "pollMs": 2_000 }),
        json!({ "verify": FUNCTION }),
    ];
    let hints =
        [start("", ""), result("", "", "success")].map(|hint| hint.with(json!({ "untrusted": true, "scope": "tab" })));
    let rare = [Move::CancelOldest, Move::Changed, Move::Tick, Move::Dismiss, Move::Restart(0), Move::Restart(6_000)]
        .into_iter()
        .chain([Sight::Gone, Sight::Unsure].map(|sight| Move::Reply(Reply::Sight(sight))))
        .chain([Move::Reply(Reply::Error("down".into())), Move::Reply(Reply::Session(Session::default()))])
        .chain([SourceState::Connecting, SourceState::Live, SourceState::Deaf].map(Move::Health))
        .chain([0, 400, 60_000].map(Move::ProbeTakes))
        .chain(hints.map(Move::Event));
    prop_oneof![
        4 => (actions, select(&[None, None, None, Some(0), Some(2_500)][..])).prop_map(|(action, hold)| Move::Call(action, hold)),
        3 => (0..PAGES).prop_map(Move::Show),
        1 => select(answers.to_vec()).prop_map(Move::Answer),
        4 => select(rare.collect::<Vec<_>>()),
    ]
}

pub fn scenario() -> impl Strategy<Value = (J, Vec<(Ms, Move)>)> {
    // Each event's copies come after these delays.
    let delay = prop_oneof![4 => Just(0), 1 => 0..30_000_i64];
    let deliveries = prop::collection::vec(prop::collection::vec(delay, 1..3), 7);
    // Coarse times make things happen at the same moment.
    let moves = prop::collection::vec(((0..SPAN_MS / 250).prop_map(|step| step * 250), any_move()), 0..30);
    (options(), episodes(), deliveries, moves).prop_map(|(options, events, deliveries, mut moves)| {
        for ((at, event), delays) in events.into_iter().zip(deliveries.iter().cycle()) {
            moves.extend(delays.iter().map(|delay| (at + delay, Move::Event(event.clone()))));
        }
        moves.sort_by_key(|(at, _)| *at);
        (options, moves)
    })
}
