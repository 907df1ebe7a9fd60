//! An agent sends a form on a site that may refuse it, beside a person who errs, hurries and wanders off.

mod site;
mod visit;

use super::check;
use crate::json::FUNCTION;
use crate::traces::replay;
use captcha_gate::detect::Proof;
use captcha_gate::{AttemptEnd, Decision, FormOutcome, Ms, ReasonCode};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as J, json};
use site::{Design, Page, Received};
use visit::{Agent, Move, Visit};

const RIGHT: Move = Move::Answer { is_right: true };
const WRONG: Move = Move::Answer { is_right: false };
const PICTURE: Design = Design {
    proof: Proof::Typed,
    in_place: false,
    sends_itself_ms: None,
    captcha_comes_late: false,
    names_error: true,
    refuses_password: false,
    answers_in_ms: 300,
};

fn designs() -> impl Strategy<Value = Design> {
    let kinds =
        select(vec![(Proof::Typed, None), (Proof::Token, None), (Proof::Token, Some(0)), (Proof::Token, Some(400))]);
    (kinds, any::<[bool; 3]>(), prop::bool::weighted(0.2), select(vec![1, 300, 4_000])).prop_map(
        |((proof, sends_itself_ms), [in_place, is_late, names_error], refuses_password, answers_in_ms)| Design {
            proof,
            in_place,
            sends_itself_ms,
            captcha_comes_late: is_late,
            names_error,
            refuses_password,
            answers_in_ms,
        },
    )
}

fn moves() -> impl Strategy<Value = Vec<(Ms, Move)>> {
    let a_move = prop_oneof![
        4 => Just(RIGHT),
        4 => Just(WRONG),
        3 => Just(Move::Done),
        3 => Just(Move::Send),
        4 => select(vec![Move::TakeOver, Move::Reload, Move::FollowLink, Move::ChangeName]),
    ];
    prop::collection::vec((select(vec![50, 600, 4_000, 20_000]), a_move), 0..12)
}

fn judge(visit: &Visit, agent: Agent) {
    let received = &visit.site.received;
    assert!(visit.pressed_on.iter().all(|page| *page == Page::Form), "the action ran on another control");
    for (index, form) in received.iter().enumerate().filter(|(_, form)| form.by_agent) {
        let earlier = &received[..index];
        assert!(form.answer.is_some() || !form.had_captcha, "the form was sent with no answer");
        assert!(!earlier.iter().any(|old| old.answer == form.answer), "one answer was sent twice");
        assert!(!earlier.iter().any(Received::passes_captcha), "a form that had passed its captcha was sent again");
        assert!(form.is_whole || agent == Agent::Model, "a script's form lacked its values");
    }
    let answers = received.iter().filter(|form| form.by_agent && form.had_captcha).count();
    assert!(answers <= 3, "there were more attempts than maxAnswers");

    let (verdict, has_passed) = (visit.last(), received.iter().any(Received::passes_captcha));
    assert!(verdict.form != Some(FormOutcome::Refused) || !has_passed, "a form that passed was called refused");
    assert!(verdict.form != Some(FormOutcome::Sent) || !received.is_empty(), "an unsent form was called sent");
    // A person who sends again and again can keep the outcome from showing within its bound.
    let is_past_bound = visit.site.is_sending() && verdict.held_ms >= 9_000;
    if agent == Agent::Script && !is_past_bound {
        assert_eq!(verdict.decision == Decision::Allow, has_passed, "the script's click has the wrong result");
    }
}

#[test]
fn a_form_is_sent_at_most_once_for_each_answer_and_never_by_another_control() {
    check((designs(), select(vec![Agent::Script, Agent::Model]), moves()), 1_000, |(design, agent, moves)| {
        judge(&Visit::play(design, agent, &moves), agent);
    });
}

#[test]
fn a_gate_that_is_restored_before_each_call_follows_the_action_as_the_original_does() {
    let visits = (designs(), select(vec![Agent::Script, Agent::Model]), moves(), select(vec![None, Some(7_000)]));
    check(visits, 100, |(design, agent, moves, max_hold_ms)| {
        let [original, restored] = [false, true].map(|restores| {
            let visit = Visit::play_with(json!({ "maxHoldMs": max_hold_ms }), restores, design, agent, &moves);
            (visit.world.asked().len(), visit.site.received.len(), visit.world.attempts, visit.verdicts)
        });
        assert_eq!(original, restored);
    });
}

#[test]
fn every_trace_replays_to_the_same_verdicts_and_attempts() {
    check((designs(), select(vec![Agent::Script, Agent::Model]), moves()), 30, |(design, agent, moves)| {
        let visit = Visit::play_with(json!({ "onTrace": FUNCTION }), false, design, agent, &moves);
        let run = replay(&visit.world.trace, &J::Null).unwrap().runs.remove(0);
        assert!(run.calls.into_iter().filter_map(|call| call.verdict).eq(visit.verdicts));
        let attempts = visit.world.trace.iter().filter(|event| event["type"] == "form");
        assert_eq!(attempts.count() == 0, run.forms.is_empty());
    });
}

#[test]
fn a_traces_attempt_names_the_episode_that_held_it_and_its_provider() {
    let moves = [WRONG, Move::Done, RIGHT, Move::Send].map(|a_move| (2_000, a_move));
    let design = Design { captcha_comes_late: true, ..PICTURE };
    let visit = Visit::play_with(json!({ "onTrace": FUNCTION }), false, design, Agent::Script, &moves);
    let forms = visit.world.trace.iter().filter(|event| event["type"] == "form").map(|event| &event["data"]);
    let attempts: Vec<_> = forms.map(|form| json!([form["outcome"], form["episode"], form["provider"]])).collect();
    assert_eq!(json!(attempts), json!([["refused", null, "altcha"], ["refused", 1, "altcha"], ["sent", 2, "altcha"]]));
}

fn script(design: Design, moves: &[Move]) -> Visit {
    let visit = Visit::play(design, Agent::Script, &moves.iter().map(|a_move| (2_000, *a_move)).collect::<Vec<_>>());
    judge(&visit, Agent::Script);
    visit
}

#[test]
fn a_wrong_answer_gets_another_attempt_with_the_values_put_back() {
    for in_place in [false, true] {
        let visit = script(Design { in_place, ..PICTURE }, &[WRONG, Move::Done, RIGHT, Move::Send]);
        assert_eq!((visit.site.page, visit.last().form), (Page::Thanks, Some(FormOutcome::Sent)));
        assert!(visit.site.received.iter().all(|form| form.is_whole));
        assert_eq!(visit.world.attempts, [Some(AttemptEnd::Refused), Some(AttemptEnd::Sent)]);
    }
}

#[test]
fn three_wrong_answers_end_the_action_and_two_if_no_error_names_the_captcha() {
    for (names_error, sent) in [(true, 3), (false, 2)] {
        let visit = script(Design { names_error, ..PICTURE }, &[WRONG, Move::Done].repeat(5));
        assert_eq!((visit.site.received.len(), visit.last().reason_code), (sent, Some(ReasonCode::AnswerRejected)));
    }
}

#[test]
fn a_captcha_that_comes_after_the_first_send_is_asked_about() {
    let visit = script(Design { captcha_comes_late: true, ..PICTURE }, &[RIGHT, Move::Done]);
    assert_eq!((visit.site.received.len(), visit.site.page), (2, Page::Thanks));
}

#[test]
fn a_wrong_password_beside_a_new_captcha_is_left_to_the_script() {
    let visit = script(Design { refuses_password: true, ..PICTURE }, &[RIGHT, Move::Done, RIGHT, Move::Done]);
    assert_eq!((visit.site.received.len(), visit.last().form), (1, Some(FormOutcome::Sent)));
}

#[test]
fn a_reload_just_after_a_second_refusal_is_no_success() {
    let design = Design { proof: Proof::Token, in_place: true, sends_itself_ms: Some(0), answers_in_ms: 1, ..PICTURE };
    let moves = [WRONG, WRONG, Move::Reload].map(|a_move| (50, a_move));
    judge(&Visit::play(design, Agent::Script, &moves), Agent::Script);
}

#[test]
fn a_click_is_not_repeated_on_a_page_that_somebody_went_to_during_the_refill() {
    let moves = [(2_000, WRONG), (2_000, Move::Done), (60_000, Move::LeaveDuringRefill)];
    let visit = Visit::play(PICTURE, Agent::Script, &moves);
    assert_eq!((visit.last().reason_code, visit.pressed_on), (Some(ReasonCode::PageChanged), vec![Page::Form]));
}

#[test]
fn a_held_click_survives_a_reload_and_not_a_link() {
    assert_eq!(script(PICTURE, &[Move::Reload, RIGHT, Move::Done]).site.page, Page::Thanks);
    assert_eq!(script(PICTURE, &[Move::FollowLink]).last().reason_code, Some(ReasonCode::PageChanged));
}
