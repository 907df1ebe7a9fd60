use super::*;
use crate::gate::samples::*;
use crate::model::Policy;

fn request() -> HelpRequest {
    HelpRequest { handlers: Handlers { count: 2, ..Handlers::default() }, facts: facts() }
}

/// The first of two handlers has job 1, and half of the 100 s.
fn asked() -> (Handoff, Shared) {
    let (mut handoff, mut shared) = (Handoff::default(), Shared::new(Policy::Callback));
    assert_eq!(handoff.begin(100_000, request(), 0, &mut shared.outbox), 50_000);
    (handoff, shared)
}

#[test]
fn the_next_handler_gets_the_time_that_is_left_and_the_last_ends_it() {
    let (mut handoff, mut shared) = asked();
    handoff.on_reply(1, Reply::Error("down".into()), request(), 10, &mut shared.outbox);
    assert_eq!(handoff.hold(), Some((HoldCause::Handler, 100_000)));
    assert_eq!(handoff.on_reply(1, Reply::Decline, request(), 15, &mut shared.outbox), Sequel::Nothing);
    handoff.on_reply(2, Reply::Decline, request(), 20, &mut shared.outbox);
    assert_eq!(Handoff::restore(handoff.save()).ending(), Some((Stop::block(ReasonCode::Declined), 20)));
    assert_eq!(stopped(&mut shared.outbox), [(1, Some(EpisodeEnd::Escalated)), (2, Some(EpisodeEnd::Declined))]);
}

#[test]
fn a_person_at_work_gets_more_time_and_so_do_the_calls() {
    let (mut handoff, mut shared) = asked();
    handoff.on_reply(1, Reply::Working, request(), 40_000, &mut shared.outbox);
    assert_eq!((handoff.hold(), handoff.extended_deadline()), (Some((HoldCause::Person, 100_000)), Some(150_000)));
}

#[test]
fn a_done_that_the_page_contradicts_is_refused_once() {
    let (mut handoff, mut shared) = asked();
    handoff.on_reply(1, Reply::Done, request(), 10, &mut shared.outbox);
    shared.outbox.take_effects();
    (0..2).for_each(|_| handoff.refuse_done(&mut shared.outbox));
    assert!(matches!(shared.outbox.take_effects()[..], [Effect::StillShowing { job: 1 }]));
    assert!(handoff.is_asked() && !handoff.has_said_done());
}

#[test]
fn a_reset_that_fails_calls_for_an_abort() {
    let (mut handoff, mut shared) = asked();
    let answer = Answer { action: HandlerAction::RetryNewSession, ..Answer::default() };
    assert_eq!(handoff.on_reply(1, Reply::Answer(answer), request(), 10, &mut shared.outbox), Sequel::NewSession);
    handoff.reset_session(10, &mut shared.outbox);
    let sequel = handoff.on_reply(2, Reply::Error("down".into()), request(), 20, &mut shared.outbox);
    assert_eq!(sequel, Sequel::Abort(ReasonCode::RetryNewSession));
}
