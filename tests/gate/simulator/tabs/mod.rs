//! An agent, a person and a browser with three tabs: which action is held, on which page, and who is asked.

mod account;
mod browser;
mod known;
mod page;
mod referee;
mod scenario;

use super::check;
use crate::json::FUNCTION;
use crate::traces::replay;
use browser::{Browser, Logged};
use captcha_gate::detect::{Proof, Relation, Starts, WidgetState};
use captcha_gate::{CallKind, Ms, ReasonCode};
use page::{Captcha, Content, TABS, Target, Touch};
use proptest::prelude::any;
use proptest::sample::Index;
use referee::Referee;
use scenario::{Call, Move, Probes, Says, scenario};
use serde_json::{Value as J, json};

#[test]
fn the_rules_hold_on_every_tab() {
    check(scenario(), 2_000, |(options, moves)| {
        let browser = Browser::new(options).play(&moves).run_out();
        Referee::judge(&browser.log, &browser.gate.config().settings);
        assert_eq!(browser.waiting_calls(), [0; 0], "a call waits with no deadline");
        assert_eq!(browser.running_work(), [], "work goes on with nobody waiting");
    });
}

#[test]
fn closing_ends_every_call_and_job() {
    check(scenario(), 300, |(options, moves)| {
        let mut browser = Browser::new(options).play(&moves);
        browser.close();
        assert_eq!((browser.waiting_calls(), browser.running_work()), (vec![], vec![]));
    });
}

#[test]
fn every_trace_replays_to_the_same_verdicts() {
    check(scenario(), 30, |(options, moves)| assert_replays(options, &moves));
}

#[test]
fn a_restored_gate_behaves_as_the_original() {
    let each_tab = |kind, tabs: Vec<usize>| {
        let call =
            move |tab| Call { kind, tab: Some(tab), target: Target::None, by_model: false, max_hold_ms: Some(99) };
        tabs.into_iter().map(move |tab| (10, Move::Call(call(tab))))
    };
    let (cases, compared) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    check((scenario(), any::<Index>()), 300, |((mut options, mut moves), cut)| {
        // When a source was last asked for its news is no part of a snapshot.
        options["sources"] = J::Null;
        moves.retain(|(_, step)| !matches!(step, Move::Restart(_)));
        let (before, after) = moves.split_at(cut.index(moves.len() + 1));
        // A solve holds a tab that the snapshot doesn't have, so the gate is shown each one.
        let mut original = Browser::new(options)
            .play(&each_tab(CallKind::Observe, (0..TABS.len()).collect()).collect::<Vec<_>>())
            .play(before);
        original = original.play(&vec![(0, Move::CancelOldest); 40]).play(&[(60, Move::Probes(Probes::Take(0)))]);
        cases.set(cases.get() + 1);
        let Some(restored) = original.clone().with_restored_gate().filter(|_| !original.tabs(false).is_empty()) else {
            return;
        };
        compared.set(compared.get() + 1);
        // A restored tab rests until a call wakes it.
        let wake =
            each_tab(CallKind::Act, [original.tabs(false), original.tabs(true)].concat()).map(|(_, call)| (0, call));
        let after: Vec<_> = wake.chain([(100, Move::Probes(Probes::Take(0)))]).chain(after.iter().cloned()).collect();
        let [original, restored] = [original, restored].map(|mut browser| {
            browser.log.clear();
            let log = browser.play(&after).run_out().log;
            let is_told =
                |entry: &Logged| matches!(entry, Logged::Answered(..) | Logged::Asked { .. } | Logged::AskEnded { .. });
            log.into_iter().filter(|(_, entry)| is_told(entry)).map(|entry| format!("{entry:?}")).collect::<Vec<_>>()
        });
        let difference = original.iter().zip(&restored).find(|(one, other)| one != other);
        assert!(original == restored, "the gates have parted: {difference:#?}");
    });
    assert!(compared.get() * 2 > cases.get(), "only {compared:?} runs were compared");
}

fn assert_replays(mut options: J, moves: &[(Ms, Move)]) {
    options["onTrace"] = FUNCTION.into();
    let browser = Browser::new(options).play(moves).run_out();
    let runs = replay(&browser.trace, &J::Null).unwrap().runs;
    let calls: Vec<_> = runs.into_iter().flat_map(|run| run.calls).filter(|call| call.verdict.is_some()).collect();
    assert!(calls.iter().all(|call| !call.differs));
    assert_eq!(calls.len(), browser.log.iter().filter(|(_, entry)| matches!(entry, Logged::Answered(..))).count());
}

fn act(tab: Option<usize>, by_model: bool) -> Move {
    Move::Call(Call { kind: CallKind::Act, tab, target: Target::None, by_model, max_hold_ms: None })
}

#[test]
fn two_probes_that_name_no_tab_replay_each_to_its_own_call() {
    let [untabbed, in_first] = [None, Some(0)].map(|tab| act(tab, false));
    let moves = [Move::BringToFront(1), untabbed.clone(), untabbed.clone(), in_first, untabbed];
    assert_replays(json!({}), &[0, 0, 250, 0, 0].into_iter().zip(moves).collect::<Vec<_>>());
}

#[test]
fn an_act_that_joins_a_hold_knows_its_document_before_the_next_reading() {
    let load = || Move::Load(0, Content::Plain, Vec::new());
    let moves = [Move::Show(0, Content::Wall), act(None, false), act(Some(0), true), load(), load()];
    let moves: Vec<_> = [0, 0, 250, 0, 0].into_iter().zip(moves).collect();
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    let reason = browser.log.iter().find_map(|(_, entry)| match entry {
        Logged::Answered(2, verdict) => verdict.reason_code,
        _ => None,
    });
    assert_eq!(reason, Some(ReasonCode::PageChanged));
}

#[test]
fn a_submit_is_not_ruled_on_by_a_reading_that_did_not_look_for_its_target() {
    let picture = Captcha {
        starts: Starts::Manual,
        proof: Proof::Typed,
        state: WidgetState::Unsolved,
        in_view: false,
        hidden: false,
        focused: false,
        mark: 0,
    };
    let target = Target::At(0, Relation::Sends);
    let moves = [
        (0, Move::Load(0, Content::Wall, vec![picture])),
        (0, Move::Call(Call { kind: CallKind::Act, tab: None, target, by_model: false, max_hold_ms: None })),
        (250, act(Some(1), false)),
        (0, Move::Touch(0, 0, Touch::Solve)),
        (0, Move::Show(0, Content::Plain)),
        (0, act(None, false)),
    ];
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    let answered_at = browser.log.iter().find(|(_, entry)| matches!(entry, Logged::Answered(1, _))).unwrap().0;
    assert_eq!(answered_at, 15_250, "it waits until the typing has paused");
}

#[test]
fn a_person_who_is_typing_is_not_asked_anew_when_the_wall_around_their_box_goes() {
    let (starts, state) = (Starts::Manual, WidgetState::Unsolved);
    let picture =
        Captcha { starts, proof: Proof::Typed, state, in_view: false, hidden: false, focused: false, mark: 0 };
    let target = Target::At(0, Relation::Sends);
    let moves = [
        (0, Move::Load(0, Content::Wall, vec![picture])),
        (0, Move::Call(Call { kind: CallKind::Act, tab: None, target, by_model: false, max_hold_ms: None })),
        (250, Move::Handler(0, Says::Working)),
        (0, Move::Touch(0, 0, Touch::Solve)),
        (0, Move::Show(0, Content::Plain)),
    ];
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    assert_eq!(browser.log.iter().filter(|(_, entry)| matches!(entry, Logged::Asked { .. })).count(), 1);
}

/// So the referee counts Done until a probe that began after it, and not just until the next one to end.
#[test]
fn a_reading_that_began_before_done_is_no_answer_to_it() {
    let (starts, state) = (Starts::Manual, WidgetState::Unsolved);
    let mute = Captcha { starts, proof: Proof::None, state, in_view: true, hidden: false, focused: false, mark: 0 };
    let moves = [
        (0, Move::Load(0, Content::Wall, Vec::new())),
        (0, act(Some(0), false)),
        (500, Move::Probes(Probes::Take(400))),
        // A probe of the wall runs from 1,000 to 1,400. Meanwhile the person passes it, and the captcha behind it.
        (600, Move::Load(0, Content::Plain, vec![mute])),
        (100, Move::Handler(0, Says::Done)),
    ];
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    let asks = browser.log.iter().filter(|(_, entry)| matches!(entry, Logged::Asked { .. })).count();
    let verdict = browser.log.iter().find_map(|(_, entry)| match entry {
        Logged::Answered(1, verdict) => Some(verdict.reason_code),
        _ => None,
    });
    assert_eq!((asks, verdict), (1, Some(None)), "the person was asked again for what they had done");
}

#[test]
fn a_tab_that_no_probe_can_name_shares_its_handler_with_one_that_it_may_be() {
    let moves = [Move::Probes(Probes::Take(60_000)), act(None, false), Move::SolverStarts(None), act(Some(0), false)];
    let moves: Vec<_> = moves.into_iter().map(|step| (0, step)).collect();
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    assert_eq!(browser.log.iter().filter(|(_, entry)| matches!(entry, Logged::Asked { .. })).count(), 1);
}

#[test]
fn a_call_that_names_no_tab_is_not_placed_by_a_reading_that_began_before_it() {
    let (starts, state) = (Starts::Manual, WidgetState::Unsolved);
    let captcha =
        Captcha { starts, proof: Proof::Token, state, in_view: false, hidden: false, focused: false, mark: 0 };
    let target = Target::At(0, Relation::Sends);
    let moves = [
        (0, Move::Probes(Probes::Take(400))),
        (0, act(None, false)),
        (250, Move::Load(0, Content::Plain, vec![captcha])),
        (0, Move::BringToFront(1)),
        (0, act(Some(0), false)),
        (0, Move::Call(Call { kind: CallKind::Act, tab: None, target, by_model: false, max_hold_ms: None })),
    ];
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    assert!(!browser.log.iter().any(|(_, entry)| matches!(entry, Logged::Asked { .. })));
}

#[test]
fn a_call_that_names_no_tab_does_not_join_a_probe_of_the_tab_that_was_in_front() {
    let moves = [
        (0, act(None, false)),
        (250, Move::Load(0, Content::Wall, Vec::new())),
        (0, Move::Probes(Probes::Take(400))),
        (0, act(None, false)),
        (100, Move::BringToFront(1)),
        (0, act(None, false)),
    ];
    let browser = Browser::new(json!({})).play(&moves).run_out();
    let is_allowed = |entry: &Logged| matches!(entry, Logged::Answered(3, verdict) if verdict.reason_code.is_none());
    assert!(browser.log.iter().any(|(_, entry)| is_allowed(entry)));
}

#[test]
fn a_widget_that_was_seen_before_its_tab_had_a_name_is_not_cleared_by_hiding() {
    let captcha = Captcha {
        starts: Starts::Manual,
        proof: Proof::Token,
        state: WidgetState::Unsolved,
        in_view: false,
        hidden: false,
        focused: false,
        mark: 0,
    };
    let moves = [
        (0, Move::Load(0, Content::Plain, vec![captcha])),
        (0, Move::Probes(Probes::Take(400))),
        (0, act(None, false)),
        (250, Move::Touch(0, 0, Touch::Hide)),
        (0, act(Some(0), false)),
        (0, act(None, false)),
    ];
    let browser = Browser::new(json!({ "handler": FUNCTION })).play(&moves).run_out();
    Referee::judge(&browser.log, &browser.gate.config().settings);
}
